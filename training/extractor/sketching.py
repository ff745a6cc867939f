"""Fit the sketch, which spares the head the sentences in which it would surely find nothing."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from training.extractor.corpus import Example
from worldview_encoder.encoder import Vectors
from worldview_extractor.sketch import SHARPNESS, WordVectors
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import CULTURES
from worldview_judging.references.words import words

_DIMENSIONS = 48
_RIDGE = 0.5
# The share of the head's finds among the left-out examples that the sketch may lose.
_LOSS = 0.1


def fit(
    vocabulary: Mapping[str, Vectors],
    examples: Sequence[Example],
    encoded: Vectors,
    is_found: NDArray[np.bool_],
    thresholds: Vectors,
) -> dict[str, NDArray[np.generic]]:
    """`encoded` are the examples' vectors, and `is_found` says which the head finds when left out."""
    kept = sorted(vocabulary.keys() - profiles()["en"].function_words)
    full = np.array([vocabulary[word] for word in kept], np.float64)
    axes = np.linalg.svd(encoded - encoded.mean(axis=0), full_matrices=False)[2][:_DIMENSIONS]
    reduced = (full - full.mean(axis=0)) @ axes.T
    steps = (reduced * 127 / np.abs(reduced).max()).round().astype(np.int8)
    vectors = WordVectors(kept, steps)
    sketches = np.array([vectors.of(word.key for word in words(e.text)) for e in examples], np.float16)
    labels = [example.label[0] if example.label else "" for example in examples]
    targets = np.array([[label == culture for culture in CULTURES] for label in labels], np.float64)
    exact = sketches.astype(np.float64)
    inverse = np.linalg.inv(np.exp(SHARPNESS * (exact @ exact.T - 1)) + _RIDGE * np.eye(len(examples)))
    coefficients = inverse @ targets
    left_out = targets - coefficients / inverse.diagonal()[:, None]
    slack = np.quantile((left_out - thresholds).max(axis=1)[is_found], _LOSS)
    return {
        "words": np.array(" ".join(kept)),
        "word_vectors": steps,
        "sketches": sketches,
        "sketch_coefficients": coefficients.round(4).astype(np.float32),
        "sketch_thresholds": (thresholds + slack).round(3).astype(np.float32),
    }
