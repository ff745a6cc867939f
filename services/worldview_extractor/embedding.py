"""An answer as a vector, for the distance between groups."""

import numpy as np

from worldview_encoder.encoder import Encoder

# The encoder reads about this many words at once. An answer's opening pieces stand for the whole.
_PIECE_WORDS = 90
_PIECES = 3


def embedded(encoder: Encoder, text: str) -> bytes:
    """Return the mean of the pieces' vectors, weighted by their words, in signed bytes."""
    words = text.split(maxsplit=_PIECE_WORDS * _PIECES)[: _PIECE_WORDS * _PIECES]
    pieces = [words[at : at + _PIECE_WORDS] for at in range(0, len(words), _PIECE_WORDS)]
    if not pieces:
        return b""
    vector = np.array(list(map(len, pieces))) @ encoder.encode([" ".join(each) for each in pieces])
    return bytes(np.round(127 * vector / np.abs(vector).max()).astype(np.int8))
