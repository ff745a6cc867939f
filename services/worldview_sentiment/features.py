"""What a head is shown of a view beside its tokens' vectors: where each token stands, and n-grams."""

import re
import zlib
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from worldview_encoder.encoder import Vectors
from worldview_sentiment.masking import Span, View

Buckets: TypeAlias = NDArray[np.int64]

BUCKETS = 2**17

_BREAK = re.compile(r"[,;:，；：،؛]| (?:but|whereas|while|than|and) ")
# A few flags stand beside hundreds of an encoder's numbers, and are learnt too slowly at a height of 1.
FLAG = 3


def places(view: View, offsets: Sequence[Span]) -> Vectors:
    """A row for each token, which says whether it is likely to speak of the view's culture."""
    starts = np.array([start for start, _ in offsets])
    ends = np.array([end for _, end in offsets])
    order = np.arange(len(offsets))

    def away(span: Span) -> NDArray[np.int64]:
        first, beyond = ends.searchsorted(span[0], "right"), starts.searchsorted(span[1])
        return np.maximum(np.maximum(first - order, order - beyond + 1), 0)

    rows = np.zeros((len(offsets), 7), np.float32)
    own = away(view.target)
    rows[:, 0] = own == 0
    rows[:, 1] = ends <= view.target[0]
    rows[:, 2] = 0.8**own
    rows[:, 3] = view.target == (0, len(view.text))
    if view.others:
        other = np.min([away(span) for span in view.others], axis=0)
        breaks = np.array([0, *(found.end() for found in _BREAK.finditer(view.text))])
        clauses = breaks.searchsorted(starts, "right")
        is_own = np.isin(clauses, clauses[own == 0])
        rows[:, 4] = other < own
        rows[:, 5] = np.isin(clauses, clauses[other == 0]) & ~is_own
        rows[:, 6] = is_own
    return FLAG * rows


def word_grams(words: Sequence[str]) -> Buckets:
    """Words and pairs of words, which are cheap enough to take from every English excerpt."""
    grams = {*words, *map(" ".join, zip(["^", *words], [*words, "$"], strict=True))}
    return np.array(sorted(zlib.crc32(gram.encode()) % BUCKETS for gram in grams), np.int64)
