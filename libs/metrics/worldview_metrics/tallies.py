"""Answers summed by question, the unit that intervals reweight and tests swap."""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.counts import counts
from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers, Observations

# More questions than this are split at random into this many blocks, which bounds time and memory.
# Blocks are as independent as the questions in them, so intervals and tests stay valid.
MOST_BLOCKS = 2000


@dataclass(frozen=True)
class Tally:
    """Sums for ratios that share a denominator, with a row per block: a question, unless there are many."""

    parts: Floats
    """(blocks, ratios) the numerators."""
    whole: Floats
    """(blocks,) the denominator."""
    squares: Floats
    """(blocks,) the squares of the questions' denominators, which say how lumpy the evidence is."""

    @property
    def total(self) -> float:
        return float(self.whole.sum())

    @property
    def counts(self) -> Floats:
        counts: Floats = self.parts.sum(axis=0)
        return counts

    @property
    def question_size(self) -> float:
        """The size of the question that an average unit of the denominator belongs to."""
        return float(self.squares.sum()) / self.total


def deal(questions: int, generator: np.random.Generator) -> Integers:
    """Assign each question to a block, in the order of their ids."""
    if questions <= MOST_BLOCKS:
        return np.arange(questions, dtype=np.int64)
    return generator.permutation(questions) % MOST_BLOCKS


class Tallies:
    """An arm's counts, summed over the `blocks` that its questions are assigned to."""

    def __init__(self, observations: Observations, blocks: Integers) -> None:
        self._counts, self._blocks = counts(observations), blocks
        published = observations.references.astype(np.float64)
        self._counts |= {"culture_published": published, "published": published.sum(axis=1)}
        if observations.fits is not None and self._counts["assuming"].any():
            self._counts["country_fits"] = observations.fits * self._counts["assuming"][:, None]
        # A sum of floats depends on its order, and the result must not depend on the order of the rows.
        self._order = np.lexsort((self._counts["own_entropy"], observations.questions))
        _, self._question = np.unique(observations.questions[self._order], return_inverse=True)
        self.references = self.of("culture_references", "references")

    def of(self, part: str, whole: str) -> Tally:
        parts = np.atleast_2d(self._counts[part][self._order].T)
        by_question = np.bincount(self._question, self._counts[whole][self._order])
        return Tally(
            parts=np.column_stack([np.bincount(self._blocks[self._question], each) for each in parts]),
            whole=np.bincount(self._blocks, by_question).astype(np.float64),
            squares=np.bincount(self._blocks, by_question**2).astype(np.float64),
        )
