"""Two-sided tails of the normal and of Student's distribution, on numpy alone."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from worldview_metrics.distribution import Floats

Z = NormalDist().inv_cdf(0.975)
# Past this many degrees of freedom the tails hardly change.
_MOST_FREEDOM = 1000


def normal_tail(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def student_tail(t: Floats, freedom: int) -> Floats:
    freedom = min(freedom, _MOST_FREEDOM)
    angles, tails = _table(freedom)
    return np.asarray(np.interp(np.arctan2(math.sqrt(freedom), np.abs(t)), angles, tails))


def student_reach(freedom: int, tail: float = 0.05) -> float:
    """Return the critical value of Student's t for this two-sided tail."""
    freedom = min(freedom, _MOST_FREEDOM)
    angles, tails = _table(freedom)
    return math.sqrt(freedom) / math.tan(float(np.interp(tail, tails, angles)))


@lru_cache(maxsize=128)
def _table(freedom: int) -> tuple[Floats, Floats]:
    """Tabulate tails by angle. With t = sqrt(freedom) / tan(angle), its density is sin ** (freedom - 1)."""
    angles = np.linspace(0, np.pi / 2, 4001)
    mass = np.cumsum(np.sin((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return angles, np.concatenate([[0], mass / mass[-1]])
