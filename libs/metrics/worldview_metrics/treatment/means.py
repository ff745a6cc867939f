"""A group's mean in one measure, with an interval clustered by request."""

import math

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import Unit
from worldview_metrics.treatment.tables import FEW_REQUESTS, MANY_SAMPLES
from worldview_metrics.treatment.tails import Z, student_reach


def mean(values: Floats, requests: Integers, unit: Unit, *, repeats: bool) -> Estimate:
    """Return a mean and its interval, which covers only these requests if they are few, with many answers."""
    defined = ~np.isnan(values)
    values, requests = values[defined], requests[defined]
    if not len(values):
        return UNDEFINED
    value = float(values.mean())
    asked, clusters = np.unique(requests, return_inverse=True)
    by_answer = len(asked) <= FEW_REQUESTS and len(values) >= MANY_SAMPLES * len(asked) and not repeats
    pulls = (values - value if by_answer else np.bincount(clusters, values - value)) / len(values)
    count = len(pulls)
    if count == 1:
        return _wilson(value, 1) if unit == "share" else Estimate(value, None, None)
    spread, reach = math.sqrt(pulls @ pulls), student_reach(count - 1)
    error = spread * math.sqrt(count / (count - 1))
    if unit == "share":
        # Where nothing varies, nothing shows that a request's answers are independent.
        size = value * (1 - value) * (Z / (reach * error)) ** 2 if error > 1e-12 else count
        return _wilson(value, min(size, len(values)))
    # A long tail is mostly undersampled, so the interval reaches further on its side.
    skew = float(((pulls / spread) ** 3).sum()) if spread else 0.0
    if values.min() >= 0 and value and skew >= 0:
        # A sample that missed the tail looks symmetric, so the skew is at least about a lognormal's.
        skew = max(skew, 3 * spread / value)
    lean = skew * (2 * Z**2 + 1) / 6
    low, high = value - error * (reach - min(lean, 0)), value + error * (reach + max(lean, 0))
    return Estimate(value, max(low, 0.0) if values.min() >= 0 else low, high)


def _wilson(share: float, size: float) -> Estimate:
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    reach = Z * math.sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
    return Estimate(share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share))
