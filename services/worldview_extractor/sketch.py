"""A rough guess at the head's scores from a fixed vector for each word, at little of the encoder's cost."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from worldview_encoder.encoder import Vectors

SHARPNESS = 2.5


class WordVectors:
    def __init__(self, vocabulary: Iterable[str], vectors: NDArray[np.int8]) -> None:
        self._rows = {word: row for row, word in enumerate(vocabulary)}
        self._vectors = vectors

    def of(self, spellings: Iterable[str]) -> Vectors:
        """Return the unit vector of the sum of the distinct known words, or zeros if there is none."""
        rows = [self._rows[spelling] for spelling in self._rows.keys() & spellings]
        # A sum of integers does not depend on their order.
        total = self._vectors[rows].sum(axis=0).astype(np.float32)
        direction: Vectors = total / np.float32(np.linalg.norm(total) or 1)
        return direction


class Sketch:
    def __init__(self, arrays: Mapping[str, NDArray[np.generic]]) -> None:
        self._words = WordVectors(str(arrays["words"]).split(), arrays["word_vectors"].astype(np.int8))
        self._examples = arrays["sketches"].astype(np.float32)
        self._coefficients = arrays["sketch_coefficients"].astype(np.float32)
        self._thresholds = arrays["sketch_thresholds"].astype(np.float32)

    def may_be_found(self, spellings: Iterable[str]) -> bool:
        """Return whether the head may well find a culture in a sentence of these words."""
        likeness = np.einsum("ij,j->i", self._examples, self._words.of(spellings))
        scores = np.einsum("ij,i->j", self._coefficients, np.exp(SHARPNESS * (likeness - 1)))
        return bool((scores >= self._thresholds).any())
