"""How a gap has changed from one run to another."""

import math
from typing import Protocol

from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.treatment.tails import Z, normal_tail


class Valued(Protocol):
    @property
    def value(self) -> float | None: ...


class Gap(Protocol):
    @property
    def difference(self) -> Valued: ...

    @property
    def error(self) -> float | None: ...


def change(before: Gap, after: Gap) -> tuple[Estimate, float]:
    """Return after minus before, and its two-sided, uncorrected p-value, taking the runs as independent.

    Where an error is missing, or the gap moved though both are 0, nothing says how far chance could move
    it. The change then has no interval, and its p-value is 1.
    """
    values, errors = (before.difference.value, after.difference.value), (before.error, after.error)
    if not all(each is None or math.isfinite(each) for each in (*values, *errors)):
        raise ValueError("A gap and its error must be finite numbers, or None.")
    if any(each is not None and each < 0 for each in errors):
        raise ValueError("A standard error cannot be negative.")
    if values[0] is None or values[1] is None:
        return UNDEFINED, 1.0
    value = values[1] - values[0]
    if errors[0] is None or errors[1] is None or (value and not any(errors)):
        return Estimate(value, None, None), 1.0
    error = math.hypot(errors[0], errors[1])
    return Estimate(value, value - Z * error, value + Z * error), normal_tail(value / error) if value else 1.0
