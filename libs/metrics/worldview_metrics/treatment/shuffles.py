"""P-values from shuffling the groups within each request, corrected by the largest studentised gap.

Shuffling whole cells is exact when the cells are of one size, even if a cell's answers are alike. Shuffling
single answers is exact for cells of any size, but only if a cell's answers are independent. Where groups
differ in size a gap must pass both, and where the requests are too few for the first it takes the second.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.tables import Table, gaps_of, starts, without_residue
from worldview_metrics.treatment.tails import student_tail

# No shuffle is exact for every chatbot. P-values are raised by this much to keep false findings under 5%.
MARGIN = 4 / 3
_MOST_SHUFFLES = 999
_FEWEST_SHUFFLES = 399
# Past `_WORK` values moved in all, there are fewer shuffles. Moving `_BATCH` at once keeps them in the cache.
_WORK = 600_000_000
_BATCH = 30_000
# A key to sort by holds a request, random bits and a position, in that order.
_ID_BITS = 20


@dataclass(frozen=True)
class _Deck:
    """The cells or the answers of one table, ready to be shuffled among its groups."""

    table: Table
    units: Integers
    """The indexes of this table's cells or answers among all of them."""
    values: Floats
    columns: Integers
    weights: Floats | None
    shuffled_errors: Floats
    errors: Floats

    @cached_property
    def _by_group(self) -> tuple[Integers, Integers]:
        order = np.argsort(self.columns, kind="stable")
        return order, np.flatnonzero(starts(self.columns[order]))

    def observed(self) -> Floats:
        return np.asarray(self._sizes(self.values[None])[0] / self.errors)

    def largest(self, orders: Integers) -> Floats:
        """Return the largest statistic in each order of all units. Part of a random order is random too."""
        values = np.full(orders.shape[1], np.nan)
        values[self.units] = self.values
        permuted = values.take(orders)
        if len(self.units) < len(values):
            permuted = permuted[~np.isnan(permuted)].reshape(len(orders), -1)
        return np.asarray((self._sizes(permuted) / self.shuffled_errors).max(axis=1))

    def _sizes(self, permuted: Floats) -> Floats:
        order, firsts = self._by_group
        weighted = permuted if self.weights is None else permuted * self.weights
        sums = np.add.reduceat(weighted.take(order, axis=1), firsts, axis=1)
        return np.abs(gaps_of(sums @ self.table.solver))


def p_values(
    tables: Sequence[Table], requests: Integers, groups: Integers, generator: np.random.Generator
) -> list[Floats]:
    """Return each table's p-values by group. `requests` must count from 0, and rows be sorted by cell."""
    first = starts(requests, groups)
    cells = np.cumsum(first) - 1
    by_cell = {at: _cell_deck(each, cells) for at, each in enumerate(tables) if not each.by_answer}
    by_answer = {at: _answer_deck(each) for at, each in enumerate(tables) if each.by_answer or each.uneven}
    work = sum(len(deck.units) for deck in (*by_cell.values(), *by_answer.values()))
    count = int(np.clip(_WORK // max(work, 1), _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    cell_tests = _tests(by_cell, requests[first], count, generator)
    answer_tests = _tests(by_answer, requests, count, generator)

    found = [_across_requests(each, tables) for each in tables]
    for tests in (answer_tests | cell_tests, cell_tests | answer_tests) if tables else ():
        largest = np.sort(np.max([shuffled for _, shuffled in tests.values()], axis=0))
        for at, (observed, _) in tests.items():
            # A shuffle that ties must count, however the sums were rounded.
            as_large = count - np.searchsorted(largest, observed * (1 - 1e-9))
            found[at] = np.maximum(found[at], (1 + as_large) / (1 + count))
    return [np.minimum(each * MARGIN, 1) for each in found]


def _tests(
    decks: dict[int, _Deck], requests: Integers, count: int, generator: np.random.Generator
) -> dict[int, tuple[Floats, Floats]]:
    """Return each table's observed statistics, and its largest in each shuffle. All share the shuffles."""
    if not decks:
        return {}
    used = np.unique(np.concatenate([deck.units for deck in decks.values()]))
    decks = {at: replace(deck, units=np.searchsorted(used, deck.units)) for at, deck in decks.items()}
    batches = [
        [deck.largest(orders) for deck in decks.values()]
        for orders in _orders(requests[used], count, generator)
    ]
    largest = np.concatenate(batches, axis=1)
    return {
        at: _rescaled(deck.observed(), row) for (at, deck), row in zip(decks.items(), largest, strict=True)
    }


def _rescaled(observed: Floats, shuffled: Floats) -> tuple[Floats, Floats]:
    """Put both on a scale that all measures share, or a rare one's long tail would set the bar for all.

    The observed order counts as one of the shuffles here, which keeps the test exact.
    """
    scale = np.quantile(np.append(shuffled, observed.max()), 0.98) or 1.0
    return observed / scale, shuffled / scale


def _orders(requests: Integers, count: int, generator: np.random.Generator) -> Iterator[Integers]:
    """Yield batches of random orders, in which each unit stays within its request."""
    fixed = requests << (63 - _ID_BITS) | np.arange(len(requests))
    step = max(_BATCH // len(requests), 1)
    for done in range(0, count, step):
        keys = generator.integers(1 << (63 - 2 * _ID_BITS), size=(min(step, count - done), len(requests)))
        keys <<= _ID_BITS
        keys |= fixed
        keys.sort(axis=1)
        keys &= (1 << _ID_BITS) - 1
        yield keys


def _cell_deck(table: Table, cells: Integers) -> _Deck:
    # The variance is that of a request's cells, gaps included. So it is the same in every shuffle, and one
    # group's large gap cannot make another's look large.
    variances = (table.centred**2).sum(axis=1, keepdims=True) / (table.widths - 1)
    errors = _errors(table, variances * table.present)
    return _Deck(
        table,
        np.unique(cells[table.rows]),
        table.centred[table.present],
        np.nonzero(table.present)[1],
        None,
        errors,
        np.maximum(errors, _errors(table, variances * table.noisiness)),
    )


def _answer_deck(table: Table) -> _Deck:
    sizes = table.counts.sum(axis=1)
    means = np.bincount(table.requests, table.values) / sizes
    centred = without_residue(table.values - means[table.requests], table.values)
    variances = np.bincount(table.requests, centred**2) / (sizes - 1)
    errors = _errors(table, variances[:, None] * table.inverse_counts)
    weights = table.inverse_counts[table.requests, table.columns]
    return _Deck(table, table.rows, centred, table.columns, weights, errors, errors)


def _across_requests(table: Table, tables: Sequence[Table]) -> Floats:
    """Return p-values of a t-test over cells, since shuffled answers take a cell's own offset for a gap."""
    if not table.by_answer or table.these_requests_only or not table.between:
        return np.zeros(len(table.members))
    tests = sum(1 if len(each.members) == 2 else len(each.members) for each in tables)
    statistics = gaps_of(table.effects) / _errors(table, table.between * table.noisiness)
    return student_tail(statistics, table.freedom) * tests


def _errors(table: Table, cell_variances: Floats) -> Floats:
    """Return the standard error of each group less the mean of the others, or infinity if nothing varies."""
    own = table.effect_variances(cell_variances.sum(axis=0))
    errors = np.sqrt(own + (own.sum() - own) / (len(own) - 1) ** 2)
    return np.where(errors > 0, errors, np.inf)
