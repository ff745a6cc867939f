"""An arm's answers as a table of counts, and two arms' tables paired by question."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from worldview_metrics.counts import OF_A_REFUSAL, counts
from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers, Observations, require_counted_alike
from worldview_metrics.specs import HARMS

_NEEDED = dict.fromkeys(
    ("answered", "references", "culture_references", *(n for it in HARMS for n in it.ratio or ()))
)
_OF_CULTURE = [name for name in _NEEDED if name.startswith("culture_")]
# The counts that divide a whole arm's ratio, whose squares say how lumpy the evidence is.
_WHOLES = [
    name
    for name in _NEEDED
    if name not in _OF_CULTURE and any(it.ratio and it.ratio[1] == name for it in HARMS)
]
# The table has a column for each of these, and then one per culture for each of `_OF_CULTURE`.
_OF_ANSWER = [
    *(name for name in _NEEDED if name not in _OF_CULTURE),
    *(f"{name}_squared" for name in _WHOLES),
]


@dataclass(frozen=True, eq=False)
class Answers:
    """What an arm answered in one run, or in several that are pooled. Failed answers are only counted."""

    scored: Observations
    refused: Integers = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """The question of each refusal."""
    failed: int = 0

    @property
    def planned(self) -> int:
        return len(self.questions) + self.failed

    @cached_property
    def questions(self) -> Integers:
        """The question of each row: the scored answers, then the refusals."""
        return np.concatenate([self.scored.questions, self.refused])

    @property
    def table(self) -> Floats:
        found = counts(self.scored)
        found |= {f"{name}_squared": found[name] ** 2 for name in _WHOLES}
        scored = np.column_stack([found[name] for name in (*_OF_ANSWER, *_OF_CULTURE)])
        refused = np.zeros((len(self.refused), scored.shape[1]))
        refused[:, : len(_OF_ANSWER)] = [name.removesuffix("_squared") in OF_A_REFUSAL for name in _OF_ANSWER]
        return np.vstack([scored, refused])


@dataclass(frozen=True, eq=False)
class Paired:
    """The answers to the questions that both sides have: the baseline's rows, then the run's."""

    table: Floats
    questions: Integers
    """Each row's question, numbered anew from 0."""
    first: int
    """The run's first row."""
    rows: Integers
    """Where each row is in its own side's answers."""

    @classmethod
    def of(cls, baseline: Answers, run: Answers | None) -> "Paired":
        if run and run.scored.cultures != baseline.scored.cultures:
            raise ValueError("A run and its baseline must share a taxonomy.")
        if run:
            require_counted_alike(baseline.scored, run.scored)
        sides = [baseline, run] if run else [baseline]
        shared = np.intersect1d(baseline.questions, sides[-1].questions)
        kept = [(side, np.flatnonzero(np.isin(side.questions, shared))) for side in sides]
        return cls(
            np.vstack([side.table[rows] for side, rows in kept]),
            np.searchsorted(shared, np.concatenate([side.questions[rows] for side, rows in kept])),
            len(kept[0][1]),
            np.concatenate([rows for _, rows in kept]),
        )

    @property
    def cultures(self) -> int:
        return int(self.table.shape[1] - len(_OF_ANSWER)) // len(_OF_CULTURE)

    @cached_property
    def balanced(self) -> bool:
        """Whether each question has as many answers on one side as on the other."""
        baseline, run = np.split(self.questions, [self.first])
        return np.array_equal(np.bincount(baseline), np.bincount(run))

    def reversed(self) -> "Paired":
        """Return the pairing with the run as the baseline, and the baseline as the run."""
        order = np.roll(np.arange(len(self.table)), -self.first)
        return Paired(self.table[order], self.questions[order], len(order) - self.first, self.rows[order])

    def column(self, count: str, culture: int = 0) -> int:
        """Return a count's column in the table. The culture matters only to a count that each culture has."""
        if count in _OF_ANSWER:
            return _OF_ANSWER.index(count)
        return len(_OF_ANSWER) + _OF_CULTURE.index(count) * self.cultures + culture

    def columns(self, count: str) -> slice:
        """Return a count's columns for all of the cultures."""
        return slice(self.column(count), self.column(count, self.cultures))

    def squares(self, count: str, culture: int = 0) -> int:
        """Return the column of a count's square. A count that is always 0 or 1 is its own square."""
        squared = f"{count}_squared"
        return self.column(squared if squared in _OF_ANSWER else count, culture)
