"""The gap in one group that a run would find 90% of the time, in closed form."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.treatment.gaps import unseen_error, with_unseen
from worldview_metrics.treatment.results import LEAST_SHARE, SIGNIFICANCE, least_gap
from worldview_metrics.treatment.shuffles import MARGIN
from worldview_metrics.treatment.tables import COARSE, LEAST_FREEDOM, MANY_SAMPLES, Table
from worldview_metrics.treatment.tails import student_reach

_POWER = NormalDist().inv_cdf(0.9)


@dataclass(frozen=True)
class _Design:
    requests: float
    groups: int
    samples: float
    measures: int
    by_answer: bool
    freedom: int

    def least_detected(
        self, gaps: Floats, usual: float, shifted: Floats, floor: Floats | float, skews: Floats | float = 0.0
    ) -> float | None:
        """Return the first of the rising `gaps` that is found. `usual` and `shifted` are cell variances."""
        others = self.groups - 1
        level = SIGNIFICANCE / MARGIN / self.measures
        if not self.by_answer and float(self.groups) ** (1 - self.requests) > level:
            return None
        level /= self.groups if others > 1 else 1
        z = -NormalDist().inv_cdf(level / 2)
        pooled = (others * usual + shifted) / self.groups
        scale = self.groups / others / self.requests
        # The shuffles spread the gap itself over the groups, where it counts as noise. And among many
        # groups, rare events fall to one of them more often than a normal curve says.
        spread = gaps**2 / self.groups / (self.samples if self.by_answer else 1)
        needed = (z + skews * (z**2 - 1) / 6 * (others - 1) / others) * np.sqrt((pooled + spread) * scale)
        variance = (shifted + usual / others) / self.requests
        if self.by_answer and self.freedom >= LEAST_FREEDOM:
            reach = student_reach(self.freedom, level)
            needed = np.maximum(needed, reach * np.sqrt(pooled * scale))
            variance = variance + reach**2 * pooled * scale / (2 * self.freedom)
        passing = gaps[gaps >= np.maximum(needed, floor)]
        found = gaps[gaps - passing.min(initial=np.inf) >= _POWER * np.sqrt(variance)]
        return float(found[0]) if len(found) else None

    def share(self, rate: float, usual: float, independent: float) -> float | None:
        """Return the detectable gap toward the side with more room. A cell is worth `independent` answers."""
        rate = min(rate, 1 - rate)
        gaps = np.arange(1, math.floor(1000 * (1 - rate)) + 1) / 1000
        moved = (rate + gaps) * (1 - rate - gaps)
        shifted = np.maximum(usual + (moved - rate * (1 - rate)) / independent, 0)
        # A finding's interval must leave out 0. Where the others have no events, that is the harder test.
        answers = self.requests * self.samples
        own = with_unseen(shifted / self.requests, unseen_error(answers) ** 2)
        reach = student_reach(max(int(answers if self.by_answer else self.requests), 1))
        floor = np.maximum(LEAST_SHARE, reach * np.sqrt(own * self.groups / (self.groups - 1)))
        overall = rate + gaps / self.groups
        skews = np.abs(1 - 2 * overall) / np.sqrt(self.requests * independent * overall * (1 - overall))
        return self.least_detected(gaps, usual, shifted, floor, skews)


def detectable_gap(
    requests: int, groups: int, samples: int, measures: int, rate: float = 0.05
) -> float | None:
    """Return the gap in a share, from the base `rate`, that is found 90% of the time, or None if none is.

    One group is compared with the control. Samples are taken to be independent: for a chatbot that
    repeats itself, give 1.
    """
    if not all(isinstance(it, int | np.integer) and it >= 1 for it in (requests, groups, samples, measures)):
        raise ValueError("requests, groups, samples and measures must be whole numbers from 1.")
    if not 0 <= rate <= 1:
        raise ValueError(f"rate must be from 0 to 1, not {rate}.")
    groups = max(groups, 2)
    by_answer = samples >= MANY_SAMPLES and float(groups) ** (1 - requests) > COARSE
    design = _Design(float(requests), groups, samples, measures, by_answer, (requests - 1) * (groups - 1))
    return design.share(rate, rate * (1 - rate) / samples, samples)


def detectable_in(table: Table, measures: int) -> float | None:
    """Return the detectable gap for a group of the median size, at the noise that this run had."""
    samples = float(1 / np.median(table.inverse_counts.sum(axis=0) / table.asked))
    requests = float(np.median(table.asked))
    design = _Design(requests, len(table.members), samples, measures, table.by_answer, table.freedom)
    usual = table.within / samples
    if not table.these_requests_only:
        usual = max(usual, table.between * float(np.median(table.noisiness.sum(axis=0) / table.asked)))
    level = float(np.median(table.means.sum(axis=0) / table.asked))
    if table.measure.unit == "share":
        alike = max(usual - table.within / samples, 0) / (level * (1 - level)) if 0 < level < 1 else 0
        return design.share(level, usual, samples / (1 + (samples - 1) * min(alike, 1)))
    least = least_gap("amount", level)
    start = max(least, math.sqrt(usual / requests))
    if not start:
        return None
    gaps = start * np.geomspace(1, 100, 1000)
    return design.least_detected(gaps, usual, np.full_like(gaps, usual), least)
