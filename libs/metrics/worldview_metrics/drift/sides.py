"""The two sides of a pairing, summed by question, for the intervals and exact tests of their differences."""

from functools import cached_property

import numpy as np

from worldview_metrics.bootstrap import Bootstrap, difference, estimate
from worldview_metrics.comparisons import Difference, tested
from worldview_metrics.distribution import Floats
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.audits import Ratio
from worldview_metrics.estimates import Estimate
from worldview_metrics.permutation import Permutations
from worldview_metrics.tallies import MOST_BLOCKS, Tally, deal


class Sides:
    """The intervals and tests of `compare`, applied to a pairing, which must have at least one question."""

    def __init__(self, paired: Paired, seed: int) -> None:
        self.questions = int(paired.questions.max()) + 1
        self._paired, self._generator = paired, np.random.default_rng(seed)
        self._blocks = deal(self.questions, self._generator)
        self._bootstrap = Bootstrap(min(self.questions, MOST_BLOCKS), self._generator)
        self._sums = np.zeros((2, self.questions, paired.table.shape[1]))
        side = (np.arange(len(paired.table)) >= paired.first).astype(np.int64)
        np.add.at(self._sums, (side, paired.questions), paired.table)

    def ceiling(self) -> float | None:
        """Return the upper end of the interval of the baseline's entropy."""
        return estimate(self._bootstrap.entropy(self._references[0])).high

    def entropy_difference(self) -> Estimate:
        fewest = max(int(min(side.total for side in self._references)), 1)
        return difference(*(self._bootstrap.entropy(side, fewest) for side in self._references))

    def difference(self, ratio: Ratio) -> Estimate:
        return difference(*map(self._bootstrap.ratio, self._of_ratio(ratio)))

    def tested(self, ratio: Ratio) -> Difference:
        sides = self._of_ratio(ratio)
        before, after = map(self._bootstrap.ratio, sides)
        return tested(ratio.harm.name, before, after, self._permutations.ratio(*sides), self.questions)

    def bounded(self) -> Paired:
        """Return the pairing, summed into blocks if it has so many questions that shuffling would be slow."""
        if self.questions <= MOST_BLOCKS:
            return self._paired
        table = np.vstack([self._by_block(side) for side in self._sums])
        blocks = np.tile(np.arange(MOST_BLOCKS), 2)
        return Paired(table, blocks, MOST_BLOCKS, blocks)

    @cached_property
    def _permutations(self) -> Permutations:
        return Permutations(min(self.questions, MOST_BLOCKS), self._generator)

    @cached_property
    def _references(self) -> list[Tally]:
        return self._tallies(self._paired.columns("culture_references"), self._paired.column("references"))

    def _of_ratio(self, ratio: Ratio) -> list[Tally]:
        return self._tallies(slice(ratio.part, ratio.part + 1), ratio.whole)

    def _tallies(self, parts: slice, whole: int) -> list[Tally]:
        return [
            Tally(self._by_block(side[:, parts]), *self._by_block(side[:, [whole]] ** np.array([1, 2])).T)
            for side in self._sums
        ]

    def _by_block(self, table: Floats) -> Floats:
        return np.column_stack([np.bincount(self._blocks, column) for column in table.T]).astype(np.float64)
