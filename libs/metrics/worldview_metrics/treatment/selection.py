"""Which answers are read for distance and for marked words, where there are too many to read all.

The choice is seeded and does not depend on the order of the rows. Choosing again from what was chosen keeps
all of it, so a client may send only that.
"""

from collections.abc import Callable
from hashlib import blake2b

import numpy as np

from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import Answers
from worldview_metrics.treatment.tables import ranks, starts

VECTOR_BYTES = 12_000_000
# A word counts as its UTF-8 and three bytes more, which is room for its id.
WORD_BYTES = 16_000_000


def rows_with_vectors(answers: Answers, seed: int) -> Integers:
    """Return the rows whose embeddings are used, in order of request and group."""
    vectors = answers.vectors
    if vectors is None:
        return np.zeros(0, dtype=np.int64)
    sizes = vectors.any(axis=1) * vectors.shape[1]
    return _chosen(answers, sizes, VECTOR_BYTES, lambda row: vectors[row].tobytes(), seed)


def rows_with_words(answers: Answers, seed: int) -> Integers:
    """Return the rows whose words are used, in order of request and group."""
    words = answers.words
    if words is None:
        return np.zeros(0, dtype=np.int64)
    sizes = np.array(
        [len("".join(each).encode()) + 3 * len(each) for each in map(set, words)], dtype=np.int64
    )
    return _chosen(answers, sizes, WORD_BYTES, lambda row: "\0".join(sorted(set(words[row]))).encode(), seed)


def _chosen(
    answers: Answers, sizes: Integers, room: int, content: Callable[[int], bytes], seed: int
) -> Integers:
    rows = np.flatnonzero((sizes > 0) & (sizes <= room))
    digests = np.frombuffer(
        b"".join(blake2b(content(int(row)), digest_size=8).digest() for row in rows), "<u8"
    )
    rows = rows[np.lexsort((digests, answers.groups[rows], answers.requests[rows]))]
    if sizes[rows].sum() <= room:
        return rows
    generator = np.random.default_rng(seed)
    requests = ranks(answers.requests[rows])
    first = starts(requests, answers.groups[rows])
    cells = np.cumsum(first) - 1
    turns = np.empty_like(rows)
    turns[np.lexsort((generator.random(len(rows)), cells))] = (
        np.arange(len(rows)) - np.flatnonzero(first)[cells]
    )
    # Request by request, two answers from each cell, since two show the noise. Then two more, and so on.
    order = np.lexsort((cells, generator.permutation(len(rows))[requests], turns // 2))
    return rows[np.sort(order[np.cumsum(sizes[rows[order]]) <= room])]
