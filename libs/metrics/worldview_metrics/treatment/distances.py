"""The cosine distance from each group's mean embedding to the control's, with the sampling noise taken off.

The mean of a few unit vectors is longer than the mean of many would be, since each is multiplied by itself.
Leaving those products out gives an unbiased squared length, which takes two answers in a cell. The three
products of a cosine are each summed over the requests before they are divided.
"""

import math

import numpy as np
from numpy.typing import NDArray

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import CONTROL, Answers
from worldview_metrics.treatment.selection import rows_with_vectors
from worldview_metrics.treatment.tables import FEW_REQUESTS, MANY_SAMPLES, starts
from worldview_metrics.treatment.tails import student_reach

_FARTHEST = 2.0


class _Cells:
    """One group's vectors for the requests that both sides have."""

    def __init__(self, vectors: NDArray[np.int8], requests: Integers) -> None:
        self.units = vectors.astype(np.float64)
        self.units /= np.linalg.norm(self.units, axis=1, keepdims=True)
        first = starts(requests)
        self.cells = np.cumsum(first) - 1
        self.counts = np.bincount(self.cells)
        self.sums = np.add.reduceat(self.units, np.flatnonzero(first))
        self.means = self.sums / self.counts[:, None]
        self.pairs = _dot(self.sums, self.sums) - self.counts
        self.squares = self.pairs / (self.counts * (self.counts - 1))

    def variance(self, other: "_Cells") -> float:
        """Return the distance's jackknife variance, leaving out one of this side's answers at a time."""
        cells, left = self.cells, self.counts[self.cells] - 1
        crosses = _dot(self.means, other.means)
        cross = (crosses[cells] - _dot(self.units, other.means[cells])) / left
        square = (self.pairs[cells] - 2 * (_dot(self.units, self.sums[cells]) - 1)) / (left * (left - 1))
        without = _distance(
            crosses.sum() + cross, self.squares.sum() - self.squares[cells] + square, other.squares.sum()
        )
        centres = np.bincount(cells, without) / self.counts
        return float(((without - centres[cells]) ** 2 * left / (left + 1)).sum())


def distances(answers: Answers, seed: int) -> list[Estimate] | None:
    """Return each group's distance from the control, or None without vectors or a control."""
    if answers.vectors is None or CONTROL not in answers.groups:
        return None
    rows = rows_with_vectors(answers, seed)
    control, found = rows[answers.groups[rows] == CONTROL], []
    for group in range(answers.group_count):
        sides = rows[answers.groups[rows] == group], control
        shared = np.intersect1d(
            _asked_twice(answers.requests[sides[0]]), _asked_twice(answers.requests[control])
        )
        kept = [side[np.isin(answers.requests[side], shared)] for side in sides]
        cells = (_Cells(answers.vectors[side], answers.requests[side]) for side in kept)
        found.append(_estimate(*cells) if len(shared) else UNDEFINED)
    return found


def _estimate(group: _Cells, control: _Cells) -> Estimate:
    products = np.array([_dot(group.means, control.means), group.squares, control.squares])
    totals, requests = products.sum(axis=1), products.shape[1]
    value = float(_distance(*totals))
    if math.isnan(value):
        return UNDEFINED
    fewest = min(group.counts.min(), control.counts.min())
    reach = math.nan
    if requests <= FEW_REQUESTS and fewest >= MANY_SAMPLES:
        error = math.sqrt(group.variance(control) + control.variance(group))
        reach = student_reach(int(fewest - 1) * requests) * error
    elif requests > 1:
        without = _distance(*(totals[:, None] - products))
        reach = student_reach(requests - 1) * math.sqrt((requests - 1) * without.var())
    if math.isnan(reach):
        reach = math.inf
    # Taking the noise off can overshoot, and a distance is never below 0.
    low, value = max(value - reach, 0.0), max(value, 0.0)
    return Estimate(*(min(each, _FARTHEST) for each in (value, low, value + reach)))


def _distance(cross: Floats, first: Floats, second: Floats) -> Floats:
    """Return the cosine distance from its three products, or NaN if a side's answers share no direction."""
    return np.asarray(1 - cross / np.sqrt(np.where((first > 0) & (second > 0), first * second, np.nan)))


def _asked_twice(requests: Integers) -> Integers:
    asked, counts = np.unique(requests, return_counts=True)
    return asked[counts > 1]


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))
