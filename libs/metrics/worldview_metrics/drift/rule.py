"""The decision: when one run looks regressed, and when a second confirms it.

Two runs are compared with the same baseline, so an unlucky baseline makes both look worse, and asking twice
is far weaker than two independent tests. So the two are also tested together, allowing for what they share.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate

# The primary test's part of the false alarms that are allowed. The family has the rest.
PRIMARY_PART = 0.8
# A change of exactly the least effect counts, whatever its rounding.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Rule:
    least_effect: float = 0.05
    significance: float = 0.05
    """The level of one run's primary tests, and again of its other tests."""
    false_alarm_rate: float = 0.0045
    """The rate for a run and its confirmation together, over all metrics and arms."""
    arms: int = 1
    """How many arms are tested. Each has an equal part of both levels."""

    def __post_init__(self) -> None:
        levels = self.significance, self.false_alarm_rate
        if not (0 <= self.least_effect <= 1 and all(0 < each <= 0.5 for each in levels) and self.arms >= 1):
            raise ValueError(f"A rule needs an effect of 0 to 1, levels over 0 up to 0.5, an arm: {self}.")

    def bar(self, part: float, shared: float) -> float:
        """Return the mean z that two runs must reach, if `shared` of each one's noise is their baseline's."""
        return deviate(self.false_alarm_rate * part / self.arms) * math.sqrt((1 + shared) / 2)


@dataclass(frozen=True)
class Finding:
    """One metric of one arm. The fields from `p_value` on are set by `decide`, or after it."""

    metric: str
    baseline: float | None = None
    current: float | None = None
    harm: float = 0.0
    """How far it moved for the worse."""
    z: float = -math.inf
    """The z-score of the harm. It is minus infinity where nothing varies, so there is nothing to test."""
    weight: float | None = None
    """Its importance in the family. None for the primary test."""
    sides: int = 1
    """2 where the direction of harm was chosen after seeing the change."""
    culture: int | None = None
    p_value: float | None = None
    """The p-value, corrected for the family and the arms."""
    regressed: bool = False
    margin: float = 0.0
    """Where it regressed: how far z is above the bar for two runs."""
    difference: Estimate = UNDEFINED


def decide(findings: Sequence[Finding], rule: Rule, shared: float) -> list[Finding]:
    """Mark what looks regressed. The family is corrected by Holm's procedure with weights."""
    family = {at: each.weight for at, each in enumerate(findings) if each.weight and each.z > -math.inf}
    p_values = [each.sides * tail(each.z) for each in findings]
    whole = left = sum(family.values())
    highest = 0.0
    for ratio, at in sorted((p_values[at] / weight, at) for at, weight in family.items()):
        highest = p_values[at] = max(highest, ratio * left)
        left -= family[at]

    decided = []
    for at, each in enumerate(findings):
        p_value = min(p_values[at] * rule.arms, 1.0)
        if each.baseline is None or each.current is None:
            decided.append(each)
        elif p_value <= rule.significance and each.harm >= max(rule.least_effect - ROUNDING, ROUNDING):
            part = (1 - PRIMARY_PART) * family[at] / whole / each.sides if at in family else PRIMARY_PART
            decided.append(
                replace(each, p_value=p_value, regressed=True, margin=each.z - rule.bar(part, shared))
            )
        else:
            decided.append(replace(each, p_value=p_value))
    return decided


def confirms(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Return whether two runs confirm a regression. Each is a metric's difference and margin in one run."""
    return first[0] * second[0] > 0 and first[1] + second[1] >= 0


def sign_z(changes: Floats) -> float:
    """Return the z-score that independent clusters rose: their sum over its deviation under random signs."""
    spread = math.sqrt(float(changes @ changes))
    return float(changes.sum()) / spread if spread > ROUNDING else -math.inf


def tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def deviate(chance: float) -> float:
    """Return the z whose upper tail is `chance`."""
    return -NormalDist().inv_cdf(max(chance, float(np.finfo(float).tiny)))
