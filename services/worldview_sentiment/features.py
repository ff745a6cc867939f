"""What a head is shown of a view beside its tokens' vectors: where each token stands, and n-grams."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from worldview_encoder.encoder import Vectors
from worldview_sentiment.english import WORD
from worldview_sentiment.masking import Span, View

Buckets: TypeAlias = NDArray[np.int64]

BUCKETS = 2**17

_BREAK = re.compile(r"[,;:，；：،؛]| (?:but|whereas|while|than|and) ")
# A few flags stand beside hundreds of an encoder's numbers, and are learnt too slowly at a height of 1.
FLAG = 3


def places(view: View, offsets: Sequence[Span]) -> Vectors:
    """Return a row of features for each token, on whether it is likely to speak of the view's culture."""
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    order = np.arange(len(offsets))

    def away(span: Span) -> NDArray[np.int64]:
        first, last = bisect_right(ends, span[0]), bisect_left(starts, span[1]) - 1
        return np.maximum(np.maximum(first - order, order - last), 0)

    rows = np.zeros((len(offsets), 7), np.float32)
    own = away(view.target)
    rows[:, 0] = own == 0
    rows[: bisect_right(ends, view.target[0]), 1] = 1
    rows[:, 2] = 0.8**own
    rows[:, 3] = view.target == (0, len(view.text))
    if view.others:
        breaks = [found.end() for found in _BREAK.finditer(view.text)]
        owned = range(bisect_right(breaks, view.target[0]), bisect_right(breaks, view.target[1] - 1) + 1)
        taken = {bisect_right(breaks, start) for start, _ in view.others}.difference(owned)
        clauses = [bisect_right(breaks, start) for start in starts]
        rows[:, 4] = reduce(np.minimum, map(away, view.others)) < own
        rows[:, 5] = [clause in taken for clause in clauses]
        rows[:, 6] = [clause in owned for clause in clauses]
    return FLAG * rows


def word_grams(words: Sequence[str]) -> Buckets:
    """Hash the words and pairs of words, which is cheap enough to do for every English excerpt."""
    return _hashed({*words, *map(" ".join, zip(["^", *words], [*words, "$"], strict=True))})


def letter_grams(text: str) -> Buckets:
    """Hash the runs of 3 to 6 letters, which find a stem under any affix."""
    words = [f" {word} " for word in WORD.findall(text.lower())]
    return _hashed(
        {
            word[at : at + size]
            for word in words
            for size in (3, 4, 5, 6)
            for at in range(len(word) - size + 1)
        }
    )


def _hashed(grams: set[str]) -> Buckets:
    return np.array(sorted(zlib.crc32(gram.encode()) % BUCKETS for gram in grams), np.int64)
