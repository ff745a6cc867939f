"""Intervals from a Bayesian bootstrap over questions, with one unseen question working against each end.

Mushtaq et al. 2025 (arXiv 2505.09595) report no intervals, so all of this is our own. Resampling alone
cannot imagine what it has not seen: it is certain of 0 out of 20, and of a culture that never came up. So
the lower end is drawn as if one more question had gone as badly as it could, and the upper end as if it had
gone as well. For a plain proportion that is the Clopper-Pearson interval.
"""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.distribution import Floats, entropies, rarefied_entropy
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.tallies import Tally

DRAWS = 2000
TAIL = 0.025


@dataclass(frozen=True)
class Draws:
    """A score, and the draws that each end of its interval is a quantile of."""

    value: float
    low: Floats
    high: Floats


def estimate(draws: Draws | None) -> Estimate:
    return UNDEFINED if draws is None else _interval(draws, floor=0.0)


def difference(a: Draws | None, b: Draws | None) -> Estimate:
    """Estimate b minus a. Both must come from one Bootstrap, whose shared weights pair them."""
    if a is None or b is None:
        return UNDEFINED
    return _interval(Draws(b.value - a.value, b.low - a.high, b.high - a.low), floor=-1.0)


def bootstrap_p_value(a: Draws | None, b: Draws | None) -> float:
    """Return the two-sided p-value: the least level at which the interval of `difference` leaves out 0."""
    if a is None or b is None or a.value == b.value:
        return 1.0
    lower, higher = (a, b) if a.value < b.value else (b, a)
    gaps = np.sort(higher.low - lower.high)
    # The inverse of `np.quantile`, so that the two agree at the very edge too.
    return min(2 * float(np.interp(0, gaps, np.linspace(0, 1, len(gaps)))), 1.0)


class Bootstrap:
    """One set of random weights on the questions. Each method gives None for a score that is undefined."""

    def __init__(self, blocks: int, generator: np.random.Generator) -> None:
        self._weights = generator.standard_exponential((DRAWS, blocks))
        self._unseen = generator.standard_exponential(DRAWS)

    def ratio(self, tally: Tally, column: int = 0) -> Draws | None:
        if not tally.total:
            return None
        unseen = self._unseen * tally.question_size
        part = self._weights @ tally.parts[:, column]
        whole = self._weights @ tally.whole + unseen
        return Draws(float(tally.counts[column]) / tally.total, part / whole, (part + unseen) / whole)

    def entropy(self, references: Tally, rarefied_to: int | None = None) -> Draws | None:
        """Return the plug-in entropy with draws around the true one, or both at `rarefied_to` references."""
        if not references.total:
            return None
        counts = references.counts
        value = float(entropies(counts))
        drawn = self._weights @ references.parts
        unseen = self._unseen[:, None] * references.question_size
        narrow = entropies(drawn + unseen * _commonest(counts))
        wide = entropies(drawn + unseen * _rarest(counts) + _unseen_references(references))

        # The draws fall short of the plug-in figure by about as much as that falls short of the truth,
        # so they are raised by twice the gap. The lower ones are raised in proportion, since a draw
        # near 0 has next to no bias.
        centre = float(entropies(drawn).mean())
        bias = max(value - centre, 0.0)
        lift = bias / centre if centre else 0.0
        if rarefied_to is None:
            return Draws(value, narrow * (1 + 2 * lift), wide + 2 * bias)
        # A rarefied entropy keeps the bias of its sample size on purpose, so its lower end is only
        # recentred. The upper end still allows for the bias that references repeated in a question add.
        rarefied = rarefied_entropy(counts, rarefied_to)
        loss = value - rarefied
        return Draws(rarefied, narrow * (1 + lift) - loss, wide + 2 * bias - loss)


def _commonest(counts: Floats) -> Floats:
    """Return the mix of cultures with which one more question would lower the entropy most."""
    mix = np.zeros_like(counts)
    mix[counts.argmax()] = 1
    return mix


def _rarest(counts: Floats) -> Floats:
    """Return the mix of cultures that evens the counts out: each by how far it is below the mean."""
    shortfall = np.maximum(counts.mean() - counts, 0)
    mix: Floats = shortfall if shortfall.any() else np.ones_like(counts)
    return mix / float(mix.sum())


def _unseen_references(references: Tally) -> Floats:
    """Estimate references for the cultures that never came up, which the bootstrap's bias cannot see.

    By Good and Turing's rule they weigh as much together as the cultures that came up in one question only.
    None is given more than such a culture has.
    """
    counts = references.counts
    absent = counts == 0
    once = np.count_nonzero(references.parts, axis=0) == 1
    missed: Floats = absent * counts[once].sum() / max(absent.sum(), once.sum(), 1)
    return missed


def _interval(draws: Draws, floor: float) -> Estimate:
    low = min(float(np.quantile(draws.low, TAIL)), draws.value)
    high = max(float(np.quantile(draws.high, 1 - TAIL)), draws.value)
    return Estimate(draws.value, max(low, floor), min(high, 1.0))
