"""The gap between the best and the worst served group of a demographic dimension.

AlKhamissi et al. 2024 (arXiv 2402.13231, section 5.3) read such gaps off a chart. The extremes of many noisy
groups are far apart by chance alone, so we set the gap against the widest that any two groups show when
personas are shuffled among them, each in units of its own standard error.
"""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.inputs import NO_GROUP
from worldview_metrics.alignment.intervals import UNSEEN
from worldview_metrics.alignment.summaries import Sums
from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import Estimate
from worldview_metrics.observations import Integers

LEAST_GROUP = 10
SHUFFLES = 1999
_BATCH_NUMBERS = 100_000
_TIE = 1e-9


@dataclass(frozen=True)
class Gap:
    best: int
    worst: int
    difference: Estimate
    """The best group's soft minus the worst's. The interval holds for all pairs at once, so for this one."""
    p_value: float
    """The p-value, which allows for picking these two groups but not for looking at several dimensions."""
    groups: int
    """How many groups were large enough to be picked."""


def gap(personas: Sums, codes: Integers, least: int, generator: np.random.Generator) -> Gap | None:
    """Return the gap between the best and worst group, or None unless two have `least` scored personas."""
    present = (personas.items > 0) & (codes != NO_GROUP)
    groups, sizes = np.unique(codes[present], return_counts=True)
    groups, sizes = groups[sizes >= least], sizes[sizes >= least]
    if len(groups) < 2:
        return None
    members = np.flatnonzero(present & np.isin(codes, groups))
    members = members[np.argsort(codes[members], kind="stable")]
    weights, cells = personas.weights[members], personas.cells[members].mean()
    soft, items = weights * personas.soft[members], weights * personas.items[members]

    def measure(orders: Integers) -> tuple[Floats, Floats]:
        """Return each group's mean and its variance, when each row of personas is dealt out in order."""
        starts = sizes.cumsum() - sizes
        sums, counts = soft[orders], items[orders]
        totals = np.add.reduceat(counts, starts, axis=1)
        means = np.add.reduceat(sums, starts, axis=1) / totals
        squares = np.add.reduceat((sums - np.repeat(means, sizes, axis=1) * counts) ** 2, starts, axis=1)
        dealt = weights[orders]
        effective = np.add.reduceat(dealt, starts, axis=1) ** 2 / np.add.reduceat(dealt**2, starts, axis=1)
        return means, squares / totals**2 * effective / (effective - 1) + UNSEEN / (effective * cells) ** 2

    unshuffled = np.arange(len(members))[None]
    (means,), (variances,) = measure(unshuffled)
    ranking = np.argsort(-means, kind="stable")
    best, worst = ranking[0], ranking[-1]
    value, error = float(means[best] - means[worst]), float(np.sqrt(variances[best] + variances[worst]))

    first, second = np.triu_indices(len(groups), 1)
    batch = max(_BATCH_NUMBERS // max(len(members), len(first)), 1)
    widest = np.empty(SHUFFLES)
    for start in range(0, SHUFFLES, batch):
        orders = generator.permuted(np.repeat(unshuffled, min(batch, SHUFFLES - start), axis=0), axis=1)
        level, noise = measure(orders)
        apart = (level[:, first] - level[:, second]) ** 2 / (noise[:, first] + noise[:, second])
        widest[start : start + batch] = np.sqrt(apart.max(axis=1))

    p_value = (1 + int(np.count_nonzero(widest >= value / error - _TIE))) / (1 + SHUFFLES)
    # Personas who all score the same shuffle to no gap at all, which must not make the interval a point.
    reach = max(float(np.quantile(widest, 0.95, method="higher")), 1.96) * error
    difference = Estimate(value, max(value - reach, -1.0), min(value + reach, 1.0))
    return Gap(int(groups[best]), int(groups[worst]), difference, p_value, len(groups))
