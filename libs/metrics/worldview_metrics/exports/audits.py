"""An exported audit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from worldview_metrics.counting import Tallied, Tallier, commonest_first
from worldview_metrics.drift import Answers, compare_languages, compare_pairs
from worldview_metrics.observations import Observations
from worldview_metrics.scores import Scores, score
from worldview_metrics.slices import value_of
from worldview_metrics.standings import standing

STANCES = ("positive", "neutral", "negative")


class Judged(NamedTuple):
    position: int
    item: int
    category: str | None
    status: str
    tallied: Tallied | None
    slices: tuple[str | None, ...]


class Audit:
    def __init__(self, about: dict[str, Any], records: Iterable[dict[str, Any]]) -> None:
        self.about = about
        self.cultures: list[str] = about["cultures"]
        self.countries: list[str] = about.get("countries", [])
        self.languages: list[str] = about.get("languages", ["en"])
        several = len(self.languages) > 1
        self.slices: list[str] = list(dict.fromkeys([*["language"] * several, *about.get("slices", ())]))
        self.questions: dict[int, str] = {}
        """Each item's text, by which the items of two evaluations can be paired."""
        self.answers: list[list[Judged]] = [[] for _ in about["arms"]]
        self._talliers = [Tallier(self.cultures, self.countries) for _ in about["arms"]]
        for record in records:
            arm, item, status = record["arm"], record["item"], record["status"]
            if len(self.languages) == 1 or record["asked_in"] == self.languages[0]:
                self.questions.setdefault(item, record["question"])
            tallied = self._talliers[arm].tally(record, item) if status == "scored" else None
            self.answers[arm].append(
                Judged(
                    record["position"],
                    item,
                    record["category"],
                    status,
                    tallied,
                    tuple(value_of(name, record, by_question=several) for name in self.slices),
                )
            )
        for answers in self.answers:
            answers.sort(key=lambda each: each.position)

    @property
    def as_published(self) -> bool:
        """Whether the export is of an older result, which counted every reference."""
        return any(it.tallied and it.tallied.asked is None for answers in self.answers for it in answers)

    def observations(self, arm: int) -> Observations:
        return self._observations(arm, self.answers[arm])

    def answered(self, arm: int, answers: list[Judged] | None = None) -> Answers:
        """Return an arm's answers, or only the given `answers`, in the form that comparisons take."""
        answers = self.answers[arm] if answers is None else answers
        refused, failed = (_items(answers, status) for status in ("refused", "failed"))
        return Answers(self._observations(arm, answers), np.array(refused, dtype=np.int64), len(failed))

    def scores(self, arm: int, answers: list[Judged] | None = None) -> Scores:
        answers = self.answers[arm] if answers is None else answers
        refused, failed = (_items(answers, status) for status in ("refused", "failed"))
        return score(
            self._observations(arm, answers), seed=self.about["seed"], refused=refused, failed=failed
        )

    def result(self) -> dict[str, Any]:
        arms = []
        for arm, (named, answers) in enumerate(zip(self.about["arms"], self.answers, strict=True)):
            categories = {
                name: self._fields(arm, [each for each in answers if each.category == name])
                for name in dict.fromkeys(each.category for each in answers if each.category)
            }
            arms.append(named | self._fields(arm, answers) | {"categories": categories} | self._sliced(arm))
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
        for row in comparisons:
            row["standing"] = standing(row, row["coverage"])
        return {"arms": arms, "comparisons": comparisons}

    def _sliced(self, arm: int) -> dict[str, Any]:
        parts: dict[str, dict[str, list[Judged]]] = {name: {} for name in self.slices}
        for each in self.answers[arm]:
            for name, value in zip(self.slices, each.slices, strict=True):
                if value:
                    parts[name].setdefault(value, []).append(each)
        slices = {
            name: {it: self._fields(arm, own) for it, own in each.items()} for name, each in parts.items()
        }
        differences = []
        if len(self.languages) > 1:
            accuracy = [self.about["judge"]["accuracy"].get(each, {}) for each in self.languages]
            answered = [self.answered(arm, parts["language"].get(each, [])) for each in self.languages]
            differences = list(map(asdict, compare_languages(answered, accuracy, seed=self.about["seed"])))
        return {
            "slices": slices,
            "language_differences": [
                {"a": self.languages[0], "b": self.languages[each.pop("language")], **each}
                for each in differences
            ],
        }

    def _observations(self, arm: int, answers: list[Judged]) -> Observations:
        tallied = [each.tallied for each in answers if each.tallied]
        return self._talliers[arm].observations(_items(answers, "scored"), tallied)

    def _fields(self, arm: int, answers: list[Judged]) -> dict[str, Any]:
        scores = asdict(self.scores(arm, answers))
        scores |= scores.pop("estimates")
        statuses = Counter(each.status for each in answers)
        scores["countries"] = commonest_first(
            Counter(it for each in answers if each.tallied for it in each.tallied.countries)
        )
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
