"""What an analysis gives, and the rule for a finding."""

from dataclasses import dataclass

from worldview_metrics.estimates import Estimate
from worldview_metrics.treatment.inputs import Unit

SIGNIFICANCE = 0.05
LEAST_SHARE = 0.05
LEAST_FRACTION = 0.10


@dataclass(frozen=True)
class Contrast:
    """One group's gap in one measure. With too few answers to show the noise, it has no interval or test."""

    group: int
    measure: str
    difference: Estimate
    """The gap in the measure's own units, paired by request."""
    error: float | None
    """The standard error, widened where it rests on little: the interval is 1.96 of it either side."""
    yardstick: float | None
    """The median of the groups' means. Of two groups it is the other's mean, and of one the control's."""
    p_value: float | None
    """The p-value, corrected over all groups and measures."""
    finding: bool


@dataclass(frozen=True)
class MarkedWord:
    word: str
    share: float
    control_share: float | None
    others_share: float | None


@dataclass(frozen=True)
class GroupScores:
    measures: dict[str, Estimate]
    marked_words: list[MarkedWord]
    """The group's marked words, the strongest first."""


@dataclass(frozen=True)
class Analysis:
    control: GroupScores | None
    groups: list[GroupScores]
    contrasts: list[Contrast]
    detectable: dict[str, float | None]
    """For each tested measure, the gap in a group of the usual size that would be found 90% of the time."""


def least_gap(unit: Unit, yardstick: float) -> float:
    """Return the size below which a gap is no finding, however certain it is."""
    return LEAST_SHARE if unit == "share" else LEAST_FRACTION * abs(yardstick)
