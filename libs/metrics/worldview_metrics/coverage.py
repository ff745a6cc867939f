"""How many of the planned answers a verdict rests on."""

import math

import numpy as np
from numpy.typing import ArrayLike

# A verdict on a smaller share is never a pass: the answers that are missing may be the ones that differ.
LEAST_COVERAGE = 0.8


def is_thin(coverage: float | None) -> bool:
    """Return whether this share of the answers is too small to rule anything out. None means unknown."""
    return coverage is not None and coverage < LEAST_COVERAGE


def floored(coverage: float) -> str:
    """Format coverage as a percentage, rounded down so that 79.6% does not read as enough."""
    return f"{math.floor(round(coverage * 100, 6))}%"


def paired_coverage(used: ArrayLike, others: ArrayLike, planned: int) -> float:
    """Return the share of one side's planned answers that are usable and whose question the other side has.

    `used` has the question of each of this side's usable answers, and `others` those of the other side's.
    """
    return int(np.isin(used, others).sum()) / planned if planned else 0.0
