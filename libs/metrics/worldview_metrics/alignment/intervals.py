"""95% intervals from a jackknife, which resamples by leaving out one persona (or question) at a time.

AlKhamissi et al. 2024 (arXiv 2402.13231) report no intervals, so all of this is our own. A survey's
breakdowns have many small groups, where the jackknife with Student's t holds up and percentiles do not.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate

# Resampling is certain of 0 out of 20. So every variance is raised as if two more cells had each fallen
# the whole range from the mean, which takes the upper end of 0 out of n close to the rule of three's 3 / n.
UNSEEN = 2.0

_Z = 1.959964
_FIRST_QUANTILES = (12.7062, 4.3027, 3.1824, 2.7764)


def t_quantile(freedom: int) -> float:
    """Return the 97.5th percentile of Student's t: tabled to 4 degrees of freedom, then Cornish-Fisher."""
    if freedom <= len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[max(freedom, 1) - 1]
    return _Z + 2.372271 / freedom + 2.822499 / freedom**2 + 2.55585 / freedom**3 + 1.58953 / freedom**4


def effective_size(weights: ArrayLike) -> float:
    """Return Kish's (Σw)² / Σw²: how many equally weighted people would tell as much as these do."""
    each = np.asarray(weights, dtype=np.float64)
    return float(each.sum()) ** 2 / float(each @ each)


def t_interval(value: float, variance: float, clusters: int, floor: float = 0.0) -> Estimate:
    """Return the value with its t interval, which is the whole range if there is only one cluster."""
    value = min(max(value, floor), 1.0)
    reach = t_quantile(clusters - 1) * math.sqrt(variance) if clusters > 1 else math.inf
    return Estimate(value, max(value - reach, floor), min(value + reach, 1.0))


def mean(
    sums: Floats,
    counts: Floats,
    cells: float,
    *,
    weights: Floats | None = None,
    floor: float = 0.0,
    indirect: Floats | float = 0.0,
    more_variance: float = 0.0,
) -> Estimate:
    """Estimate the total of `sums` over that of `counts`. Both have an entry per cluster, over `cells` cells.

    `floor` is -1 for a difference. `indirect` is what each cluster adds to the sums of the others. Each
    cluster's sum, count and indirect part are multiplied by its entry in `weights`.
    """
    weights = np.ones(len(counts)) if weights is None else weights
    sums, counts, indirect = weights * sums, weights * counts, weights * indirect
    total = float(counts.sum())
    if not total:
        return UNDEFINED
    value = float(sums.sum()) / total
    clusters = int(np.count_nonzero(counts))
    if clusters == 1:
        return t_interval(value, 0.0, clusters, floor)
    shifts = (sums - value * counts + indirect) / (total - counts)
    effective = effective_size(weights[counts > 0])
    variance = (clusters - 1) / clusters * float(shifts @ shifts) + UNSEEN / (
        cells * effective / clusters
    ) ** 2
    return t_interval(value, variance + more_variance, round(effective), floor)
