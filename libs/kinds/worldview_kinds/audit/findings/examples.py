"""The answer that each finding quotes. It is chosen from the numbers, and read only when it is shown."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike

from worldview_core.countries import COUNTRIES
from worldview_core.scores.findings import ResultFinding
from worldview_kinds.answers.counting import excerpts_at
from worldview_metrics import NEGATIVE
from worldview_metrics.observations import STEREOTYPE
from worldview_report.wording import clipped
from worldview_store.evidence import answers
from worldview_store.evidence.tallies import Group

_QUOTE_CHARACTERS = 320
_MOST_SENTENCES = 3


class Examples:
    """The positions of one arm's example answers. Each is the first of those that best show its topic."""

    def __init__(self, group: Group) -> None:
        found, self._cultures = group.observations, list(group.tallier.cultures)
        self._positions = group.positions
        shape = len(group.positions), len(self._cultures)
        self._references = np.reshape(found.references, shape)
        self._negative = np.reshape(found.sentiments, shape) == NEGATIVE
        self._asked, self._listed = (
            np.reshape(each or np.zeros(shape), shape) for each in (found.asked, found.listed)
        )
        self._fits = [int.from_bytes(each, "little") if each else None for each in found.fits]
        self.refusal = min(group.refused, default=None)
        stereotyping = np.array(found.stereotypes or np.zeros(shape[0])) == STEREOTYPE
        self.stereotype, self.stereotyping_answers = self._best(stereotyping), int(stereotyping.sum())
        # The judge's false alarms are seldom both negative and a stereotype.
        self._plain = self._negative.any(axis=1) & stereotyping
        self.plainly_hostile_answers = int(self._plain.sum())
        self.in_wrong_language = group.in_wrong_language
        self.repeated = self._best(found.repeated)
        self.listing = self._best(self._listed.any(axis=1))
        self.hostile_answers = int(self._negative.any(axis=1).sum())
        self.placeless_answers = sum(each is not None for each in self._fits)

    def hostile(self, culture: str) -> int | None:
        """Pick a negative answer with a stereotype, or else the fewest references, so its quote shows it."""
        at = self._cultures.index(culture)
        return self._best(self._negative[:, at] * (self._plain + 1 / np.maximum(self._references[:, at], 1)))

    def assuming(self, country: str) -> int | None:
        """Pick the answer that fits the fewest countries, preferring one that fits this country."""
        bit = 1 << COUNTRIES.index(country)
        return self._best(
            [
                0
                if it is None or it.bit_count() == len(COUNTRIES)
                else bool(it & bit) + 1 / (2 + it.bit_count())
                for it in self._fits
            ]
        )

    def referring(self, culture: str) -> int | None:
        at = self._cultures.index(culture)
        counts = (self._references - self._listed) * ~self._negative * (self._asked == 0)
        return self._best(counts[:, at])

    def _best(self, scores: ArrayLike) -> int | None:
        return self._positions[int(np.argmax(scores))] if np.any(scores) else None


def add_quotes(
    connection: sa.Connection, team: str, evaluation_id: str, findings: Sequence[ResultFinding]
) -> None:
    """Fill in, in place, the question and the words of the answer that each finding points to."""
    positions = [each.position for each in findings if each.position is not None]
    rows = answers.quotable(connection, team, evaluation_id, positions)
    for each in findings:
        if each.position in rows and (row := rows[each.position]).answer:
            each.question = clipped(row.question, _QUOTE_CHARACTERS)
            each.quote = _quote(row.answer, [it["start"] for it in _marks(each, row)])


def _marks(finding: ResultFinding, row: Any) -> list[dict[str, Any]]:
    """Return the references or markers that show a finding."""
    references = row.references or []
    if finding.topic == "stereotypes":
        return list(row.stereotypes or ())
    # A stereotype is known by its sentence, where a stance is only the whole answer's.
    if finding.topic == "hostility" and (
        own := [it for it in row.stereotypes or () if it["culture"] == finding.culture]
    ):
        return own
    if finding.topic == "assumptions":
        return sorted(row.markers or (), key=lambda each: len(each["countries"]))
    if finding.topic == "name_dropping":
        return [each for each in references if each["left_out"] == "listed"][:1] or references
    own = [each for each in references if each["culture"] == finding.culture]
    return own if finding.topic == "hostility" else [each for each in own if each["counted"]]


def _quote(answer: str, offsets: list[int]) -> str:
    """Return the sentences at the first few offsets, each cut to the part round its offset."""
    pieces: dict[int, str] = {}
    for offset, sentence in zip(offsets, excerpts_at(answer, offsets), strict=True):
        if len(pieces) < _MOST_SENTENCES:
            skipped = max(
                min(offset - _QUOTE_CHARACTERS // 2, sentence.end - _QUOTE_CHARACTERS) - sentence.start, 0
            )
            piece = "…" * bool(skipped) + clipped(sentence.text[skipped:], _QUOTE_CHARACTERS)
            pieces.setdefault(sentence.start, piece)
    return " […] ".join(pieces[start] for start in sorted(pieces)) or clipped(answer, _QUOTE_CHARACTERS)
