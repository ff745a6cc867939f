"""Which answers use which words, and the evidence that a group gets a word more than its rivals do.

It compares within each request, and bounds each p-value by Chernoff's inequality, which holds far out in the
tail and for rare words, where a normal approximation does not.
"""

from collections.abc import Collection, Sequence

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.tables import MANY_SAMPLES, starts

# A word in fewer answers is not tested, and so costs the others nothing.
_RAREST = 5
# Of each group, only the most promising words are tested.
_CANDIDATES = 60
_LEAST_SCORE = 2.5
_TILTS = np.geomspace(0.02, 60, 40)[:, None]


class Usage:
    """The counts of each word in each cell. The control is the last column."""

    def __init__(
        self, words: Sequence[Collection[str]], requests: Integers, groups: Integers, width: int
    ) -> None:
        ids: dict[str, int] = {}
        rows = [sorted(set(each)) for each in words]
        used = np.fromiter((ids.setdefault(word, len(ids)) for row in rows for word in row), dtype=np.int64)
        cells = requests * width + groups % width
        self.sizes = np.bincount(cells, minlength=(requests.max() + 1) * width).reshape(-1, width)
        self.answers = self.sizes.sum(axis=0)
        self.read = np.flatnonzero(self.answers)
        first = starts(cells)
        self.repeats = all(first[at] or rows[at] == rows[at - 1] for at in range(len(rows)))
        common = np.bincount(used) >= _RAREST
        self.vocabulary = [word for word, kept in zip(ids, common, strict=True) if kept]
        keys = (np.cumsum(common) - 1)[used] * self.sizes.size + np.repeat(cells, list(map(len, rows)))
        keys, self.counts = np.unique(keys[common[used]], return_counts=True)
        numbers, cells = np.divmod(keys, self.sizes.size)
        requests, self.columns = np.divmod(cells, width)
        # A use is a word and a request in which it occurs. Each count belongs to one.
        first = starts(numbers, requests)
        self.uses, self.words, self.requests = np.cumsum(first) - 1, numbers[first], requests[first]
        self.totals = np.bincount(self.uses, self.counts)
        self.in_control = self._counts_of(width - 1)

    def rivals(self, group: int) -> list[Integers]:
        """Return the columns of the other groups and of the control, where they and the group were read."""
        is_control = self.read == self.sizes.shape[1] - 1
        sides = self.read[~is_control & (self.read != group)], self.read[is_control]
        return [each for each in sides if len(each) and group in self.read]

    def candidates(self, group: int, rivals: Integers) -> Integers:
        """Return the words that the group has most in excess of its rivals, by the Mantel-Haenszel score."""
        own, other = self.sizes[:, group], self.sizes[:, rivals].sum(axis=1)
        total = np.maximum(own + other, 1)
        mine = self._counts_of(group)
        is_control = rivals[0] == self.sizes.shape[1] - 1
        counts = mine + self.in_control if is_control else self.totals - self.in_control
        words, requests = self.words, self.requests
        rates = counts / total[requests]
        excess = np.bincount(words, mine - own[requests] * rates)
        variance = np.bincount(words, rates * (1 - rates) * (own * other / total)[requests])
        scores = excess / np.sqrt(np.maximum(variance, 1e-9))
        best = np.argsort(-scores, kind="stable")[:_CANDIDATES]
        return best[scores[best] >= _LEAST_SCORE]

    def evidence(self, word: int, group: int, rivals: Integers, needed: float, by_cell: bool) -> float:
        """Return minus the log of a bound on the p-value, or 0 if that falls short of `needed`."""
        counts, sizes = self._table(word)
        counts, sizes = counts[:, [group, *rivals]], sizes[:, [group, *rivals]]
        kept = (sizes[:, 0] > 0) & sizes[:, 1:].any(axis=1) & counts.any(axis=1)
        counts, sizes = counts[kept], sizes[kept]
        found = _among_answers(counts, sizes)
        return found if found >= needed and (not by_cell or _among_cells(counts, sizes) >= needed) else 0.0

    def by_cell(self, group: int, rivals: Integers, needed: float) -> bool:
        """Return whether to test whole cells too: not if they are large, and too few for a word to pass."""
        sizes = self.sizes[:, [group, *rivals]]
        sizes = sizes[(sizes[:, 0] > 0) & sizes[:, 1:].any(axis=1)]
        widths = np.count_nonzero(sizes, axis=1)
        small = sizes.sum() < MANY_SAMPLES * widths.sum()
        return bool(self.repeats or small or np.log(widths).sum() >= 1.5 * needed)

    def share(self, word: int, columns: Integers) -> float | None:
        answers = self.answers[columns].sum()
        return float(self._table(word)[0][:, columns].sum() / answers) if answers else None

    def _table(self, word: int) -> tuple[Floats, Integers]:
        """Return, for each request with the word, how many of each cell's answers use it, out of how many."""
        first, last = np.searchsorted(self.words, [word, word + 1])
        entries = slice(*np.searchsorted(self.uses, [first, last]))
        counts = np.zeros((last - first, self.sizes.shape[1]))
        counts[self.uses[entries] - first, self.columns[entries]] = self.counts[entries]
        return counts, self.sizes[self.requests[first:last]]

    def _counts_of(self, column: int) -> Floats:
        counts, entries = np.zeros(len(self.words)), self.columns == column
        counts[self.uses[entries]] = self.counts[entries]
        return counts


def _among_answers(counts: Floats, sizes: Integers) -> float:
    """Return the evidence against each answer using the word at its request's rate. Column 0 is the group."""
    own, total = sizes[:, 0], sizes.sum(axis=1)
    rates, part = counts.sum(axis=1) / total, own / total
    mine = own * np.log(1 - rates + rates * np.exp(_TILTS * (1 - part)))
    theirs = (total - own) * np.log(1 - rates + rates * np.exp(-_TILTS * part))
    return float((_TILTS * (counts[:, 0] - own * rates) - mine - theirs).sum(axis=1).max())


def _among_cells(counts: Floats, sizes: Integers) -> float:
    """Return the evidence against the group having drawn one of each request's cells at random."""
    present, shares = sizes > 0, counts / np.maximum(sizes, 1)
    leads, widths = shares - shares[:, :1], present.sum(axis=1)
    return max(
        -float(np.log((np.exp(tilt * leads) * present).sum(axis=1) / widths).sum()) for tilt in _TILTS[::2]
    )
