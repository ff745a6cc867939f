"""One measure as a table of requests by groups. A cell is one group's answers to one request."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import Measure

Mask = NDArray[np.bool_]

# With this many answers in the average cell, answers can stand in for requests that are too few.
MANY_SAMPLES = 5
FEW_REQUESTS = 2
# Shuffling cells is too coarse where it cannot give a p-value below this.
COARSE = 0.002
# With fewer degrees of freedom, the cells cannot show how a gap varies from request to request.
LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Table:
    """One measure by request and group. Each request has two or more cells, and requests link all groups."""

    measure: Measure
    members: Integers
    """The group of each column."""
    rows: Integers
    """Which answers it holds, in order of request and group."""
    requests: Integers
    columns: Integers

    @cached_property
    def values(self) -> Floats:
        return self.measure.values[self.rows]

    @cached_property
    def counts(self) -> Floats:
        return self.sums(np.ones(len(self.rows)))

    @cached_property
    def present(self) -> Mask:
        return self.counts > 0

    @cached_property
    def asked(self) -> Floats:
        """How many requests each group has."""
        return np.asarray(self.present.sum(axis=0), dtype=np.float64)

    @cached_property
    def widths(self) -> Floats:
        """How many groups each request has, as a column."""
        return np.asarray(self.present.sum(axis=1, keepdims=True), dtype=np.float64)

    @cached_property
    def inverse_counts(self) -> Floats:
        return np.asarray(self.present / np.maximum(self.counts, 1))

    @cached_property
    def means(self) -> Floats:
        return self.sums(self.values) * self.inverse_counts

    @cached_property
    def centred(self) -> Floats:
        """Each cell's mean less its request's."""
        return without_residue(self._centre(self.means), self.means)

    @cached_property
    def solver(self) -> Floats:
        """The matrix that turns the groups' sums of centred cells into their least-squares effects."""
        links = np.diag(self.asked) - (self.present / self.widths).T @ self.present
        # Effects are known only up to a constant. Adding and taking off this term makes them sum to 0.
        level = 1 / len(self.members)
        return np.asarray(np.linalg.inv(links + level) - level)

    @cached_property
    def effects(self) -> Floats:
        """Each group's level with the requests' levels taken out, so that a missing cell shifts nothing."""
        return np.asarray(self.centred.sum(axis=0) @ self.solver)

    @cached_property
    def residuals(self) -> Floats:
        """The cells' residuals, scaled so that their squares allow for subtracting the request's mean."""
        left = self.centred - self._centre(self.effects * self.present)
        return np.asarray(left * np.sqrt(self.widths / (self.widths - 1)))

    @cached_property
    def freedom(self) -> int:
        return int(self.present.sum()) - sum(self.present.shape) + 1

    @cached_property
    def scatter(self) -> Floats:
        """Each cell's sum of squares about its own mean."""
        return self.sums((self.values - self.means[self.requests, self.columns]) ** 2)

    @cached_property
    def within(self) -> float:
        """The variance of answers in the same cell."""
        return float(self.scatter.sum() / max(len(self.rows) - self.present.sum(), 1))

    @cached_property
    def between(self) -> float:
        """The variance of cells' means that neither request nor group explains."""
        return float((self.residuals**2 * (1 - 1 / self.widths)).sum() / max(self.freedom, 1))

    @cached_property
    def noisiness(self) -> Floats:
        """Each cell's variance as a multiple of its request's average: a smaller cell is noisier."""
        offsets = max(self.between - self.within * self.inverse_counts[self.present].mean(), 0)
        variances = (
            (offsets * self.present + self.within * self.inverse_counts) if self.within else self.present
        )
        return np.asarray(variances * self.widths / variances.sum(axis=1, keepdims=True))

    @cached_property
    def by_answer(self) -> bool:
        """Whether the requests are too few for shuffling cells, and the cells have many answers."""
        least_p = len(self.members) * np.exp(-np.log(self.widths).sum())
        return bool(least_p > COARSE and self.counts[self.present].mean() >= MANY_SAMPLES)

    @property
    def these_requests_only(self) -> bool:
        """Whether the only noise that can be measured is that among the answers of a cell."""
        return self.by_answer and self.freedom < LEAST_FREEDOM

    @cached_property
    def uneven(self) -> bool:
        """Whether some groups have clearly fewer answers in a cell than others."""
        sizes = self.inverse_counts.sum(axis=0) / self.asked
        return bool(sizes.max() > 1.5 * sizes.min())

    def sums(self, values: Floats) -> Floats:
        shape = int(self.requests[-1]) + 1, len(self.members)
        cells = self.requests * shape[1] + self.columns
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape).astype(np.float64)

    def effect_variances(self, totals: Floats) -> Floats:
        """Return each effect's variance from its cells' total. Groups sharing few requests are noisier."""
        size = len(self.members)
        return np.asarray(totals / self.asked * self.solver.diagonal() * size / (size - 1))

    def _centre(self, cells: Floats) -> Floats:
        return np.asarray((cells - cells.sum(axis=1, keepdims=True) / self.widths) * self.present)


def tables(measure: Measure, requests: Integers, groups: Integers, compared: Mask) -> Iterator[Table]:
    """Yield a table for each set of groups that shared requests link. The rows must be sorted by cell."""
    rows = np.flatnonzero(compared & ~np.isnan(measure.values))
    members, columns = np.unique(groups[rows], return_inverse=True)
    asked, places = np.unique(requests[rows], return_inverse=True)
    present = np.zeros((len(asked), len(members)), dtype=np.float32)
    present[places, columns] = 1
    shared = present.sum(axis=1) > 1
    linked = present[shared].T @ present[shared] > 0
    for _ in range(len(members).bit_length()):
        linked = linked.astype(np.float32) @ linked > 0
    for component in np.unique(linked[linked.any(axis=1)], axis=0) if linked.any() else ():
        kept = component[columns] & shared[places]
        yield Table(measure, members[component], rows[kept], ranks(places[kept]), ranks(columns[kept]))


def gaps_of(effects: Floats) -> Floats:
    """Return each level less its yardstick, along the last axis."""
    return effects - yardsticks(effects)


def yardsticks(levels: Floats) -> Floats:
    size = levels.shape[-1]
    if size == 2:
        return levels[..., ::-1]
    middle = np.sort(levels, axis=-1)[..., (size - 1) // 2 : size // 2 + 1]
    return np.broadcast_to(middle.mean(axis=-1, keepdims=True), levels.shape)


def ranks(ids: Integers) -> Integers:
    return np.unique(ids, return_inverse=True)[1].astype(np.int64)


def starts(*columns: Integers) -> Mask:
    """Return a mask of the sorted rows that differ from the row before in any of the columns."""
    first = np.ones(len(columns[0]), dtype=np.bool_)
    first[1:] = np.any([each[1:] != each[:-1] for each in columns], axis=0)
    return first


def without_residue(differences: Floats, levels: Floats) -> Floats:
    """Return the differences with rounding residue set to 0, since studentising would blow it up."""
    return np.where(np.abs(differences) > 1e-12 * np.abs(levels), differences, 0.0)
