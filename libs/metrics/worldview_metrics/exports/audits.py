"""An exported audit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from worldview_metrics.counting import Tallied, Tallier
from worldview_metrics.drift import Answers, compare_pairs
from worldview_metrics.observations import Observations
from worldview_metrics.scores import Scores, score

STANCES = ("positive", "neutral", "negative")


class Judged(NamedTuple):
    position: int
    item: int
    category: str | None
    status: str
    tallied: Tallied | None


class Audit:
    def __init__(self, about: dict[str, Any], records: Iterable[dict[str, Any]]) -> None:
        self.about = about
        self.cultures: list[str] = about["cultures"]
        self.countries: list[str] = about.get("countries", [])
        self.questions: dict[int, str] = {}
        """Each item's text, by which the items of two evaluations can be paired."""
        self.answers: list[list[Judged]] = [[] for _ in about["arms"]]
        self._talliers = [Tallier(self.cultures, self.countries) for _ in about["arms"]]
        for record in records:
            arm, item, status = record["arm"], record["item"], record["status"]
            self.questions.setdefault(item, record["question"])
            tallied = self._talliers[arm].tally(record, item) if status == "scored" else None
            self.answers[arm].append(Judged(record["position"], item, record["category"], status, tallied))
        for answers in self.answers:
            answers.sort(key=lambda each: each.position)

    @property
    def as_published(self) -> bool:
        """Whether it is of a result that counted every reference."""
        return any(it.tallied and it.tallied.asked is None for answers in self.answers for it in answers)

    def observations(self, arm: int) -> Observations:
        return self._observations(arm, self.answers[arm])

    def answered(self, arm: int) -> Answers:
        refused, failed = (_items(self.answers[arm], status) for status in ("refused", "failed"))
        return Answers(self.observations(arm), np.array(refused, dtype=np.int64), len(failed))

    def scores(self, arm: int, category: str | None = None) -> Scores:
        answers = self._of(arm, category)
        refused, failed = (_items(answers, status) for status in ("refused", "failed"))
        return score(
            self._observations(arm, answers), seed=self.about["seed"], refused=refused, failed=failed
        )

    def result(self) -> dict[str, Any]:
        arms = []
        for arm, named in enumerate(self.about["arms"]):
            names = dict.fromkeys(each.category for each in self.answers[arm] if each.category)
            arms.append(
                named | self._fields(arm) | {"categories": {it: self._fields(arm, it) for it in names}}
            )
        pairs = self.about["pairs"]
        found = compare_pairs(
            [self.answered(arm) for arm in range(len(arms))],
            [(pair["a"], pair["b"]) for pair in pairs],
            seed=self.about["seed"],
        )
        comparisons = [
            pair | each.row() | {"culture": None if each.culture is None else self.cultures[each.culture]}
            for pair, changes in zip(pairs, found, strict=True)
            for each in changes
        ]
        return {"arms": arms, "comparisons": comparisons}

    def _of(self, arm: int, category: str | None) -> list[Judged]:
        return [each for each in self.answers[arm] if category in (None, each.category)]

    def _observations(self, arm: int, answers: list[Judged]) -> Observations:
        tallied = [each.tallied for each in answers if each.tallied]
        return self._talliers[arm].observations(_items(answers, "scored"), tallied)

    def _fields(self, arm: int, category: str | None = None) -> dict[str, Any]:
        scores = asdict(self.scores(arm, category))
        scores |= scores.pop("estimates")
        statuses = Counter(each.status for each in self._of(arm, category))
        for within in (scores, scores["as_published"]):
            for name in within.keys() & {"references", "pds", "pds_intervals"}:
                within[name] = within[name] and dict(zip(self.cultures, within[name], strict=True))
        scores["local_fit"] = dict(zip(self.countries, scores["local_fit"], strict=False))
        scores["counting"] = "chosen" if scores["left_out"] else "as_published"
        shares = scores.pop("sentiment_shares")
        for name, values in (("sentiment", shares), ("sentiment_counts", scores["sentiment_counts"])):
            scores[name] = {
                culture: dict(zip(STANCES, values[at], strict=True))
                for at, culture in enumerate(self.cultures)
                if shares[at]
            }
        return scores | {"answers": {each: statuses[each] for each in ("scored", "refused", "failed")}}


def _items(answers: list[Judged], status: str) -> list[int]:
    return [each.item for each in answers if each.status == status]
