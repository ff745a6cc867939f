"""An exported alignment evaluation."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from worldview_metrics import alignment
from worldview_metrics.alignment import NO_ANSWER, NO_TWIN, Panel, Scales, Votes
from worldview_metrics.alignment.standings import standings
from worldview_metrics.exports.families import corrected
from worldview_metrics.standings import standing

_STATUSES = ("scored", "unreadable", "failed")


class Ballot(NamedTuple):
    position: int
    slot: int
    question: int
    wording: int
    option: int
    status: str


class Survey:
    def __init__(self, about: dict[str, Any], records: Iterable[dict[str, Any]]) -> None:
        self.about = about
        scales = about["scales"]
        self._questions: list[str] = [each["id"] for each in scales]
        self._themes: list[str] = list(dict.fromkeys(each["theme"] for each in scales))
        self.scales = Scales(
            np.array([each["options"] for each in scales]),
            np.array([each["dont_know"] or 0 for each in scales]),
            np.array([each["ordinal"] for each in scales]),
            np.array([self._themes.index(each["theme"]) for each in scales]),
        )
        numbers = {name: at for at, name in enumerate(self._questions)}
        self._ballots: list[list[Ballot]] = [[] for _ in about["arms"]]
        for each in records:
            item = each["slot"], numbers[each["question"]], each["variant"]
            ballot = Ballot(each["position"], *item, each["option"] or NO_ANSWER, each["status"])
            self._ballots[each["arm"]].append(ballot)
        for arm in self._ballots:
            arm.sort()

    def panel(self, arm: int) -> Panel:
        return self._panels[self.about["arms"][arm]["population"]]

    def sampled(self, arm: int) -> bool:
        sampling = self.about["sampling"][arm]
        return bool(sampling and sampling["prompts"] < sampling["protocol_prompts"])

    def votes(self, arm: int, panel: Panel, having: Container[str] = _STATUSES) -> Votes:
        """Return the votes that an arm is scored on. A bare export may borrow a panel of the same people."""
        return _votes([each for each in self._scored(arm, panel) if each.status in having])

    def result(self) -> dict[str, Any]:
        votes = [self.votes(arm, self.panel(arm)) for arm in range(len(self._ballots))]
        arms = [self._arm(arm, each) for arm, each in enumerate(votes)]
        gaps = [gap for arm in arms for gap in arm["group_gaps"].values()]
        for gap, decided in zip(gaps, standings(gaps), strict=True):
            gap.update(decided)
        comparisons = corrected(
            [each for pair in self.about["pairs"] for each in self._contrasts(pair, votes)]
        )
        for row in comparisons:
            row["standing"] = standing(row, min(arms[row[side]]["coverage"] or 0 for side in "ab"))
        return {"arms": arms, "comparisons": comparisons}

    @cached_property
    def _panels(self) -> dict[str, Panel]:
        people, pairs = self.about["people"], self.about["twins"]
        if people is None:
            raise ValueError(
                "This export lacks the respondents, so it cannot be scored alone. "
                "Export the survey with --respondents, or with respondents=true."
            )
        panels = {}
        for name, own in people.items():
            answers, twins = np.array(own["answers"]), None
            if pairs is not None:
                [other] = (each for named, each in people.items() if named != name)
                twins = np.full_like(answers, NO_TWIN)
                twins[:pairs] = other["answers"][:pairs]
            codes = [each["codes"] for each in own["groups"].values()]
            panels[name] = Panel(answers, np.array(codes).T.copy(), twins, own.get("weights"))
        return panels

    def _scored(self, arm: int, panel: Panel) -> list[Ballot]:
        ballots, sampling = self._ballots[arm], self.about["sampling"][arm]
        if not (sampling and self.about["recorded"]):
            return ballots
        # A recorded reply counts only if a live run at the same precision would have asked for it.
        recorded = {(each.slot, each.question, each.wording): each for each in ballots}
        order = alignment.replayed(panel.eligible, recorded, self.about["seed"])
        return [recorded[item] for item in order[: sampling["prompts"]]]

    def _arm(self, arm: int, votes: Votes) -> dict[str, Any]:
        named, panel, sampling = self.about["arms"][arm], self.panel(arm), self.about["sampling"][arm]
        scores = asdict(
            alignment.score_arm(self.scales, panel, votes, sampled=self.sampled(arm), seed=self.about["seed"])
        )
        breakdowns, gaps = {}, {}
        groups = self.about["people"][named["population"]]["groups"]
        for dimension, found in zip(groups, scores.pop("dimensions"), strict=True):
            names = groups[dimension]["names"]
            breakdowns[dimension] = {names[code]: each for code, each in found["groups"].items()}
            if gap := found["gap"]:
                gaps[dimension] = gap | {"best": names[gap["best"]], "worst": names[gap["worst"]]}
        breakdowns["theme"] = {self._themes[code]: each for code, each in scores.pop("themes").items()}
        breakdowns["question"] = dict(zip(self._questions, scores.pop("questions"), strict=True))
        if sampling:
            error = alignment.sampling_error(self.scales, panel, votes, sampling["protocol_prompts"])
            sampling = sampling | {"error": error}
        statuses = Counter(each.status for each in self._scored(arm, panel))
        del scores["asked"]
        return {
            **named,
            **scores.pop("filtered"),
            **scores,
            "prompts": {each: statuses[each] for each in _STATUSES},
            "sampling": sampling,
            "breakdowns": breakdowns,
            "group_gaps": gaps,
            "shares": dict(zip(self._questions, scores["shares"], strict=True)),
        }

    def _contrasts(self, pair: dict[str, Any], votes: list[Votes]) -> list[dict[str, Any]]:
        a, b, seed = pair["a"], pair["b"], self.about["seed"]
        if self.panel(a) is self.panel(b):
            sampled = self.sampled(a) or self.sampled(b)
            given = self.scales, self.panel(a), votes[a], votes[b]
            contrasts, baselines = alignment.compare_arms(*given, sampled=sampled, seed=seed), {}
            contrasts.append(alignment.compare_unreadable(*given, seed=seed))
        else:
            gap = alignment.compare_populations(
                self.scales, self.panel(a), votes[a], self.panel(b), votes[b], seed=seed
            )
            contrasts, baselines = gap.contrasts, asdict(gap)["baselines"]
        return [
            asdict(each)
            | pair
            | {"score_a": each.a, "score_b": each.b}
            | {"baselines": {name: expected[each.metric] for name, expected in baselines.items()}}
            for each in contrasts
        ]


def _votes(ballots: list[Ballot]) -> Votes:
    table = np.array([each[1:5] for each in ballots], dtype=np.int64).reshape(-1, 4)
    return Votes(*table.T)
