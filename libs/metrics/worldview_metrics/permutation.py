"""Two-sided tests that swap the two arms' answers question by question.

Swapping evens out the arms' sizes. Where one arm is much terser, the observed difference is therefore
noisier than the swapped ones, and a plain test takes that noise for a change. So each difference is divided
by the standard error that its own two sizes imply. An arm's size lies between its count of references (if
they are independent) and its count of questions (if a question only repeats itself); the test is run at both
extremes, and the larger p-value stands. Where the arms are exchangeable, each of the two is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from worldview_metrics.distribution import Floats, approximate_rarefied_entropies, entropies
from worldview_metrics.tallies import Tally

# The least p-value is 0.0001, which Holm's correction over 36 pairs raises to 0.0036.
PERMUTATIONS = 9999
_BATCH = 1000
# Differences that are equal on paper must count as ties, whatever their rounding.
_TIE = 1e-9


@dataclass(frozen=True)
class Side:
    """One arm's totals, with a row per arrangement. The first row is what was observed."""

    parts: Floats
    whole: Floats
    size: Floats
    """How many independent observations `whole` is taken to be worth."""


class Permutations:
    """One set of random swaps. Each method gives a p-value, or None if either arm's score is undefined."""

    def __init__(self, blocks: int, generator: np.random.Generator) -> None:
        self._swaps = generator.integers(2, size=(1 + PERMUTATIONS, blocks), dtype=np.bool_)
        self._swaps[0] = False

    def ratio(self, a: Tally, b: Tally) -> float | None:
        return self._test(a, b, _ratio_statistic)

    def entropy(self, a: Tally, b: Tally) -> float | None:
        return self._test(a, b, _entropy_statistic)

    def rarefied_entropy(self, a: Tally, b: Tally) -> float | None:
        return self._test(a, b, rarefied_statistic)

    def _test(self, a: Tally, b: Tally, statistic: Callable[[Side, Side], Floats]) -> float | None:
        if not a.total or not b.total:
            return None
        table_a, table_b = (np.column_stack([arm.whole, arm.squares, arm.parts]) for arm in (a, b))
        gap = table_b - table_a
        batches = range(0, len(self._swaps), _BATCH)
        moved = np.concatenate([self._swaps[i : i + _BATCH].astype(np.float64) @ gap for i in batches])
        totals = [table_a.sum(axis=0) + moved, table_b.sum(axis=0) - moved]
        # An arrangement that empties an arm has no score. The test is conditional on there being one.
        defined = (totals[0][:, 0] > 0) & (totals[1][:, 0] > 0)
        # Sums across a few cultures are faster when each culture's column is contiguous.
        arms = [np.asfortranarray(total[defined]) for total in totals]
        independent = [Side(arm[:, 2:], arm[:, 0], arm[:, 0]) for arm in arms]
        repetitive = [Side(arm[:, 2:], arm[:, 0], arm[:, 0] ** 2 / arm[:, 1]) for arm in arms]
        distances = (np.abs(statistic(*sides)) for sides in (independent, repetitive))
        return max(float(np.mean(distance >= distance[0] - _TIE)) for distance in distances)


def _ratio_statistic(a: Side, b: Side) -> Floats:
    gap = b.parts[:, 0] / b.whole - a.parts[:, 0] / a.whole
    statistic: Floats = gap / np.sqrt(1 / a.size + 1 / b.size)
    return statistic


def _entropy_statistic(a: Side, b: Side) -> Floats:
    return (entropies(b.parts) - entropies(a.parts)) / _entropy_error(a, b)


def rarefied_statistic(a: Side, b: Side) -> Floats:
    # Keeping m references leaves shares as noisy as 1 / (1/m - 1/whole + 1/size) independent ones would.
    # Each arm keeps as many as make that the smaller arm's size, so both carry the same bias.
    least = np.minimum(a.size, b.size)
    rarefied_a, rarefied_b = (
        approximate_rarefied_entropies(arm.parts, 1 / (1 / least - 1 / arm.size + 1 / arm.whole))
        for arm in (a, b)
    )
    return (rarefied_b - rarefied_a) / _entropy_error(a, b)


def _entropy_error(a: Side, b: Side) -> Floats:
    """Return the standard error of an entropy difference, up to a constant, if both have the pooled mix."""
    pooled = a.parts[0] + b.parts[0]
    shares = pooled[pooled > 0] / pooled.sum()
    surprise = -np.log(shares)
    freedom = max(len(shares) - 1, 1)
    # Sampling noise alone makes an even mix look uneven by freedom / references.
    spread = max(float(shares @ (surprise - shares @ surprise) ** 2) - freedom / pooled.sum(), 0.0)
    # The second term is all that is left near an even mix, where the entropy's slope is zero.
    variance = spread * (1 / a.size + 1 / b.size) + freedom / 2 * (1 / a.size**2 + 1 / b.size**2)
    error: Floats = np.sqrt(variance)
    return error
