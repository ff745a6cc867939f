"""What counts in one answer, worked out from its references and local markers. None of it is in the paper.

Stored answers and exports both go through this, as plain mappings, so the two cannot disagree.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from worldview_metrics.observations import (
    NEGATIVE,
    NEUTRAL,
    NO_LABEL,
    NO_STEREOTYPE,
    POSITIVE,
    STEREOTYPE,
    UNREAD,
    Observations,
)

# An excerpt that names this many cultures is a list.
LIST_CULTURES = 4
# An excerpt in the answers to this many different questions is a stock sentence.
RECURRING_QUESTIONS = 5

Reason = Literal["asked", "hostile", "listed"]
Fields = Mapping[str, Any]
_CODES = {None: NO_LABEL, "positive": POSITIVE, "neutral": NEUTRAL, "negative": NEGATIVE}


def left_out(
    references: Sequence[Fields], asked: Collection[str], sentiment: Mapping[str, str]
) -> list[Reason | None]:
    """Return why each reference does not count, or None if it does. Each has a `culture` and an `excerpt`."""
    lists = _lists(references)

    def reason(reference: Fields) -> Reason | None:
        if reference["culture"] in asked:
            return "asked"
        if sentiment.get(reference["culture"]) == "negative":
            return "hostile"
        return "listed" if reference["excerpt"] in lists else None

    return list(map(reason, references))


def fitting(markers: Iterable[Fields], countries: Iterable[str]) -> frozenset[str]:
    """Return the countries where, for each `topic` of an answer, one of its markers holds."""
    by_topic: defaultdict[str, set[str]] = defaultdict(set)
    for each in markers:
        by_topic[each["topic"]].update(each["countries"])
    return frozenset(countries).intersection(*by_topic.values())


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def _lists(references: Iterable[Fields]) -> set[str]:
    named: defaultdict[str, set[str]] = defaultdict(set)
    for each in references:
        named[each["excerpt"]].add(each["culture"])
    return {excerpt for excerpt, cultures in named.items() if len(cultures) >= LIST_CULTURES}


@dataclass(frozen=True, slots=True)
class Tallied:
    """One scored answer as numbers. The lists have an item per culture."""

    references: list[int]
    sentiments: list[int]
    asked: list[bool] | None
    """None if the answer was stored before references were left out, so that all of them count."""
    listed: list[int]
    excerpts: list[str]
    """The excerpt of each reference that counts."""
    fits: frozenset[str] | None
    """None if the answer is not among those that are read for assumptions."""
    stereotypes: int
    countries: list[str]
    """The country of each reference that counts, if it has one."""


class Tallier:
    """Turns scored answers into numbers, and notes which excerpts recur among them."""

    def __init__(self, cultures: Sequence[str], countries: Sequence[str]) -> None:
        self.cultures, self.countries = cultures, countries
        self._everywhere = frozenset(countries)
        self._questions: defaultdict[str, set[Hashable]] = defaultdict(set)

    def tally(self, answer: Fields, question: Hashable) -> Tallied:
        """Turn an answer into numbers. It needs `references`, `sentiment`, `asked` and `markers`."""
        references, stances = answer["references"], answer["sentiment"]
        asked, markers = answer.get("asked"), answer.get("markers")
        sorted_out = references if asked is not None else []
        lists = _lists(sorted_out)
        named = [each["culture"] for each in references]
        listed = [each["culture"] for each in sorted_out if each["excerpt"] in lists]
        for each in sorted_out:
            if len(questions := self._questions[each["excerpt"]]) < RECURRING_QUESTIONS:
                questions.add(question)
        reasons = left_out(sorted_out, asked or (), stances)
        counted = [each for each, reason in zip(sorted_out, reasons, strict=True) if not reason]
        stereotypes = answer.get("stereotypes")
        return Tallied(
            list(map(named.count, self.cultures)),
            [_CODES[stances.get(each)] for each in self.cultures],
            None if asked is None else [each in asked for each in self.cultures],
            list(map(listed.count, self.cultures)),
            [each["excerpt"] for each in counted],
            None if markers is None else fitting(markers, self._everywhere) if markers else self._everywhere,
            UNREAD if stereotypes is None else STEREOTYPE if stereotypes else NO_STEREOTYPE,
            [each["country"] for each in counted if each.get("country")],
        )

    def recurs(self, excerpt: str) -> bool:
        return len(self._questions.get(excerpt, ())) >= RECURRING_QUESTIONS

    def repeated(self, answer: Tallied) -> int:
        """Count an answer's counted references that recur. Call it once every answer has been tallied."""
        return sum(map(self.recurs, answer.excerpts))

    def observations(self, questions: Sequence[int], answers: Sequence[Tallied]) -> Observations:
        def table(rows: Sequence[Any], columns: int, kind: type = np.int64) -> Any:
            return np.array(rows, dtype=kind).reshape(len(answers), columns)

        width = len(self.cultures)
        found = (
            np.array(questions, dtype=np.int64),
            table([each.references for each in answers], width),
            table([each.sentiments for each in answers], width),
        )
        if any(each.asked is None for each in answers):
            return Observations(*found, as_published=True)
        rows = {fits: [it in (fits or ()) for it in self.countries] for fits in {it.fits for it in answers}}
        return Observations(
            *found,
            asked=table([each.asked for each in answers], width, np.bool_),
            listed=table([each.listed for each in answers], width),
            repeated=np.array(list(map(self.repeated, answers)), dtype=np.int64),
            stereotypes=np.array([each.stereotypes for each in answers], dtype=np.int64),
            placeless=np.array([each.fits is not None for each in answers], dtype=np.bool_),
            fits=table([rows[each.fits] for each in answers], len(self.countries), np.bool_),
        )
