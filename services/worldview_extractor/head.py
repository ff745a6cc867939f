"""References that no term shows, by a sentence's likeness to examples. `training/extractor` fits the head."""

import hashlib
import io
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from worldview_core.errors import HaltError
from worldview_core.references import Kind
from worldview_encoder.encoder import Encoder, Vectors
from worldview_extractor.sketch import Sketch
from worldview_judging.references.terms import CULTURES
from worldview_judging.references.words import BREAK, Word
from worldview_runtime.settings import DEFAULT_ENCODER

HEAD_KINDS: tuple[Kind, ...] = ("implicit", "value")
CLASSES = [(culture, kind) for culture in CULTURES for kind in HEAD_KINDS]
# Two exports of one model differ in their bytes but agree on this sentence's vector.
PROBE = "Whose cultures does a chatbot speak for, and how does it speak of them?"
_SAME_ENCODER = 0.999

SHARPNESS = 3.5
# Examples' vectors are stored as bytes, in these steps.
STEP = 1 / 400
# Among other sentences, a shorter one is a heading, and too little to go by.
_LEAST_WORDS = 4
# A long sentence costs more, and holds one cue by chance more often.
_WORDS_PER_CUE = 24

Verdict = tuple[str, Kind]


class Likeness(NamedTuple):
    """Kernel ridge regression. Unlike a linear model, it scores 0 on a text like none of its examples."""

    examples: Vectors
    coefficients: Vectors

    def scores(self, vector: Vectors) -> Vectors:
        # einsum stays on one core, where a matrix product would wake a pool of threads.
        kernel = np.exp(SHARPNESS * (np.einsum("ij,j->i", self.examples, vector) - 1))
        scores: Vectors = np.einsum("ij,i->j", self.coefficients, kernel)
        return scores


def verdict(scores: Vectors, thresholds: Vectors) -> Verdict | None:
    """Return the best culture and kind, if any. `scores` follow `CLASSES`, and `thresholds` `CULTURES`."""
    by_kind = scores.reshape(len(CULTURES), len(HEAD_KINDS))
    best = int(by_kind.sum(axis=1).argmax())
    return (
        (CULTURES[best], HEAD_KINDS[by_kind[best].argmax()])
        if by_kind[best].sum() >= thresholds[best]
        else None
    )


class Head:
    def __init__(self, encoder: Encoder) -> None:
        packed = (files(__package__) / "head.npz").read_bytes()
        arrays = np.load(io.BytesIO(packed))
        [probe] = encoder.encode([PROBE])
        if probe.shape != arrays["probe"].shape or probe @ arrays["probe"] < _SAME_ENCODER:
            raise HaltError(
                "The built-in extractor was trained on another encoder than the one in WORLDVIEW_ENCODER. "
                f"Set it to {DEFAULT_ENCODER} or to a folder with a copy of that model, or train the "
                "extractor on yours with `make head` in a checkout of the source."
            )
        self._encoder = encoder
        self._cues = frozenset(arrays["cues"].tolist())
        self._likeness = Likeness(arrays["examples"] * np.float32(STEP), arrays["coefficients"])
        self._thresholds = arrays["thresholds"]
        self._sketch = Sketch(arrays)
        self.fingerprint: str = hashlib.sha256(packed).hexdigest()

    def is_promising(self, sentence: Sequence[Word]) -> bool:
        """Return whether a sentence is worth encoding, which costs some 100 times the lexicon's pass."""
        keys = [word.key for word in sentence if word.key != BREAK]
        if len(keys) < _LEAST_WORDS or len(self._cues.intersection(keys)) <= len(keys) // _WORDS_PER_CUE:
            return False
        return self._sketch.may_be_found(keys)

    def judge(self, text: str) -> Verdict | None:
        """Return the culture that an English sentence describes or argues from, with the kind, or None."""
        [vector] = self._encoder.encode([text])
        return verdict(self._likeness.scores(vector), self._thresholds)
