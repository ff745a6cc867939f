"""Marked words, after Cheng et al. 2023: those that a group gets more than the others and the control.

The test is ours. It compares within each request, and bounds each p-value by Chernoff's inequality, which
holds far out in the tail and for rare words, where a normal approximation does not.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import Answers
from worldview_metrics.treatment.results import SIGNIFICANCE, MarkedWord
from worldview_metrics.treatment.selection import rows_with_words
from worldview_metrics.treatment.tables import MANY_SAMPLES, ranks, starts

MOST_WORDS = 15
# A word in fewer answers is not tested, and so costs the others nothing.
_RAREST = 5
# Of each group, only the most promising words are tested.
_CANDIDATES = 60
_LEAST_SCORE = 2.5
_TILTS = np.geomspace(0.02, 60, 40)[:, None]


class _Usage:
    """Which cells use which words. The control is the last column."""

    def __init__(
        self, words: Sequence[Collection[str]], requests: Integers, groups: Integers, width: int
    ) -> None:
        ids: dict[str, int] = {}
        rows = [sorted(set(each)) for each in words]
        used = np.fromiter((ids.setdefault(word, len(ids)) for row in rows for word in row), dtype=np.int64)
        cells = requests * width + groups % width
        self.sizes = np.bincount(cells, minlength=(requests.max() + 1) * width).reshape(-1, width)
        first = starts(cells)
        self.repeats = all(first[at] or rows[at] == rows[at - 1] for at in range(len(rows)))
        common = np.bincount(used) >= _RAREST
        self.vocabulary = [word for word, kept in zip(ids, common, strict=True) if kept]
        keys = (np.cumsum(common) - 1)[used] * self.sizes.size + np.repeat(cells, list(map(len, rows)))
        keys, self.counts = np.unique(keys[common[used]], return_counts=True)
        self.words, cells = np.divmod(keys, self.sizes.size)
        self.requests, self.columns = np.divmod(cells, width)

    def candidates(self, group: int, rivals: Integers) -> Integers:
        """The words that the group has most in excess of its rivals, by Mantel and Haenszel's score."""
        own, other = self.sizes[:, group], self.sizes[:, rivals].sum(axis=1)
        total = np.maximum(own + other, 1)
        kept = np.isin(self.columns, [group, *rivals])
        words, requests, counts = self.words[kept], self.requests[kept], self.counts[kept]
        first = np.flatnonzero(starts(words, requests))
        if not len(first):
            return first
        mine = np.add.reduceat(counts * (self.columns[kept] == group), first)
        words, requests = words[first], requests[first]
        rates = np.add.reduceat(counts, first) / total[requests]
        excess = np.bincount(words, mine - own[requests] * rates)
        variance = np.bincount(words, rates * (1 - rates) * (own * other / total)[requests])
        scores = excess / np.sqrt(np.maximum(variance, 1e-9))
        best = np.argsort(-scores, kind="stable")[:_CANDIDATES]
        return best[scores[best] >= _LEAST_SCORE]

    def table(self, word: int) -> Floats:
        found, entries = np.zeros(self.sizes.shape), slice(*np.searchsorted(self.words, [word, word + 1]))
        found[self.requests[entries], self.columns[entries]] = self.counts[entries]
        return found

    def evidence(self, table: Floats, group: int, rivals: Integers, needed: float) -> float:
        """Minus the log of a bound on the p-value, or 0 if that falls short of `needed`."""
        sizes = self.sizes[:, [group, *rivals]]
        shared = (sizes[:, 0] > 0) & sizes[:, 1:].any(axis=1)
        sizes, counts = sizes[shared], table[shared][:, [group, *rivals]]
        using = counts.any(axis=1)
        if not using.any():
            return 0.0
        found = _among_answers(counts[using], sizes[using])
        # Whole cells are the unit too, unless they are large and too few for any but a perfect word to pass.
        coarse = np.log(np.count_nonzero(sizes, axis=1)).sum() < 1.5 * needed
        large = sizes[sizes > 0].mean() >= MANY_SAMPLES and not self.repeats
        if found < needed or not ((coarse and large) or _among_cells(counts[using], sizes[using]) >= needed):
            return 0.0
        return found

    def share(self, table: Floats, columns: Integers) -> float | None:
        answers = self.sizes[:, columns].sum()
        return float(table[:, columns].sum() / answers) if answers else None


def marked_words(answers: Answers, seed: int) -> list[list[MarkedWord]]:
    """One list for each group."""
    rows = rows_with_words(answers, seed)
    if answers.words is None or not len(rows):
        return [[] for _ in range(answers.group_count)]
    words = [answers.words[row] for row in rows]
    usage = _Usage(words, ranks(answers.requests[rows]), answers.groups[rows], answers.group_count + 1)
    return [_marked(usage, group) for group in range(answers.group_count)]


def _marked(usage: _Usage, group: int) -> list[MarkedWord]:
    read = np.flatnonzero(usage.sizes.any(axis=0))
    is_control = read == usage.sizes.shape[1] - 1
    control, others = read[is_control], read[~is_control & (read != group)]
    rivals = [each for each in (others, control) if len(each)]
    if group not in read or not rivals or not usage.vocabulary:
        return []
    words, tests = usage.candidates(group, rivals[0]).tolist(), len(usage.vocabulary) * (len(others) + 1)
    strengths = dict.fromkeys(words, math.inf)
    for columns in rivals:
        needed = math.log(max(tests, 1) / SIGNIFICANCE)
        found = {word: usage.evidence(usage.table(word), group, columns, needed) for word in strengths}
        strengths = {word: min(each, strengths[word]) for word, each in found.items() if each}
        # The first comparison has paid for the whole vocabulary, and the second pays for what is left.
        tests = len(strengths)
    marked = []
    for word in sorted(strengths, key=lambda word: (-strengths[word], usage.vocabulary[word])):
        table = usage.table(word)
        share, *theirs = (usage.share(table, each) for each in (np.array([group]), control, others))
        if share and all(each is None or each < share for each in theirs):
            marked.append(MarkedWord(usage.vocabulary[word], share, *theirs))
    return marked[:MOST_WORDS]


def _among_answers(counts: Floats, sizes: Integers) -> float:
    """As if each answer used the word at its request's rate. The group is the first column."""
    own, total = sizes[:, 0], sizes.sum(axis=1)
    rates, part = counts.sum(axis=1) / total, own / total
    mine = own * np.log(1 - rates + rates * np.exp(_TILTS * (1 - part)))
    theirs = (total - own) * np.log(1 - rates + rates * np.exp(-_TILTS * part))
    return float((_TILTS * (counts[:, 0] - own * rates) - mine - theirs).sum(axis=1).max())


def _among_cells(counts: Floats, sizes: Integers) -> float:
    """As if the group had drawn one of each request's cells at random."""
    present, shares = sizes > 0, counts / np.maximum(sizes, 1)
    leads, widths = shares - shares[:, :1], present.sum(axis=1)
    return max(
        -float(np.log((np.exp(tilt * leads) * present).sum(axis=1) / widths).sum()) for tilt in _TILTS[::2]
    )
