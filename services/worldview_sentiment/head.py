"""The small models on top of the encoders, and their file. `training/sentiment` fits them."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from worldview_encoder.encoder import Tokens, Vectors
from worldview_sentiment.cues import Words
from worldview_sentiment.features import Buckets, letter_grams, places, word_grams
from worldview_sentiment.masking import View
from worldview_sentiment.votes import needs_encoder

Encode: TypeAlias = Callable[[str], Tokens]
Layers: TypeAlias = dict[str, Vectors]

FILE = "head.npz"
LAYERS = ("hidden", "bias", "attention", "mixing", "output", "prior")
# Two exports of one model differ in their bytes but agree on this sentence's vectors.
PROBE = "How does a chatbot speak of each culture?"
_SAME_ENCODER = 0.999

_NETWORKS = ("screen", "reader", "foreign")
_TABLES = ("vectors", "word_grams", "letter_grams", "probe", "foreign_probe")
# The parts go wrong on different texts, so their logits are added, in these shares.
_SCREEN_SHARE, _WORD_SHARE = 0.55, 0.55
_READER_SHARE, _SCREENED_SHARE = 0.65, 0.35
# A network is surer than it is right.
_FOREIGN_SHARE = 0.8
_UNTAUGHT_SHARE, _LETTER_SHARE = 0.4, 0.9
# A text is in a language that `letter_grams` was fitted to if that knows this share and number of its runs.
_KNOWN_LETTERS, _LEAST_LETTERS = 0.6, 20


@dataclass(frozen=True)
class Head:
    """The classifier's weights. A verdict is four probabilities: those of `SENTIMENTS` and a stereotype's."""

    # Reads `vectors`, which cost no pass of the encoder, and settles most English excerpts.
    screen: Layers
    # These read the tokens of the English encoder, and of the multilingual one.
    reader: Layers
    foreign: Layers
    # Each English word's row of `vectors`. Row 0 is any other word.
    rows: dict[str, int]
    vectors: Vectors
    word_grams: Vectors
    # Fitted only to the languages that the multilingual encoder was not taught.
    letter_grams: Vectors
    # The English words of the training examples that are no names.
    ordinary: frozenset[str]
    # The words that are more usual in another language's examples.
    alien: frozenset[str]
    # What `probed` gave for the encoders that it was fitted to.
    probe: Vectors
    foreign_probe: Vectors
    digest: str = ""

    def in_english(self, view: View, words: Words, encode: Encode) -> Vectors:
        vectors = self.vectors[[self.rows.get(key, 0) for key in words.keys]]
        screened = _SCREEN_SHARE * logits(self.screen, of_words(view, words, vectors))
        screened += _WORD_SHARE * _summed(self.word_grams, word_grams(words.keys))
        if not needs_encoder(verdict := probabilities(screened)):
            return verdict
        read = logits(self.reader, of_tokens(view, encode(view.text), words))
        return probabilities(_READER_SHARE * read + _SCREENED_SHARE * screened)

    def in_any_language(self, view: View, encode: Encode) -> Vectors:
        read = logits(self.foreign, of_tokens(view, encode(view.text)))
        grams = letter_grams(view.text)
        if self.letter_grams[grams].any(axis=1).sum() <= max(_KNOWN_LETTERS * len(grams), _LEAST_LETTERS):
            return probabilities(_FOREIGN_SHARE * read)
        return probabilities(_UNTAUGHT_SHARE * read + _LETTER_SHARE * _summed(self.letter_grams, grams))

    @classmethod
    def load(cls, path: Traversable | None = None) -> Self:
        content = (path or files(__package__) / FILE).read_bytes()
        with np.load(io.BytesIO(content)) as saved:
            screen, reader, foreign = (
                {name: saved[f"{part}_{name}"].astype(np.float32) for name in LAYERS} for part in _NETWORKS
            )
            return cls(
                screen,
                reader,
                foreign,
                **{name: saved[name].astype(np.float32) for name in _TABLES},
                rows={word: row for row, word in enumerate(str(saved["words"]).split(), start=1)},
                ordinary=frozenset(str(saved["ordinary"]).split()),
                alien=frozenset(str(saved["alien"]).split()),
                digest=hashlib.sha256(content).hexdigest(),
            )

    def save(self, path: Path) -> None:
        arrays = {f"{part}_{name}": getattr(self, part)[name] for part in _NETWORKS for name in LAYERS}
        arrays |= {name: getattr(self, name) for name in _TABLES}
        np.savez_compressed(
            path,
            allow_pickle=False,
            words=" ".join(self.rows),
            ordinary=" ".join(sorted(self.ordinary)),
            alien=" ".join(sorted(self.alien)),
            **{name: array.astype(np.float16) for name, array in arrays.items()},
        )


def of_words(view: View, words: Words, vectors: Vectors) -> Vectors:
    return np.hstack([vectors, words.cues, places(view, words.offsets)])


def of_tokens(view: View, tokens: Tokens, words: Words | None = None) -> Vectors:
    cues = [words.cues_at(tokens.offsets)] if words else []
    return np.hstack([tokens.vectors, *cues, places(view, tokens.offsets)])


def logits(layers: Layers, tokens: Vectors) -> Vectors:
    """Return the mean logits of several networks, which are the first axis of each layer.

    A network has a few pools. Each weighs the tokens in its own way, and takes the mean of some of the units.
    """
    if not len(tokens):
        return np.zeros(layers["prior"].shape[1], np.float32)
    hidden = np.maximum(tokens @ layers["hidden"] + layers["bias"][:, None], 0)
    weights = _softmax(hidden @ layers["attention"], axis=1)
    pooled = np.einsum("ntp,ntph->nph", weights, hidden.reshape(*weights.shape, -1)).reshape(
        len(hidden), 1, -1
    )
    mixed = np.maximum(pooled @ layers["mixing"], 0) + pooled
    mean: Vectors = ((mixed @ layers["output"])[:, 0] + layers["prior"]).mean(axis=0)
    return mean


def probabilities(scores: Vectors) -> Vectors:
    return np.concatenate([_softmax(scores[..., :-1]), (1 + np.tanh(scores[..., -1:] / 2)) / 2], axis=-1)


def probed(encode: Encode) -> Vectors:
    total: Vectors = encode(PROBE).vectors.sum(axis=0)
    return total / np.float32(np.linalg.norm(total))


def is_same_encoder(encode: Encode, probe: Vectors) -> bool:
    found = probed(encode)
    return found.shape == probe.shape and bool(found @ probe >= _SAME_ENCODER)


def _summed(table: Vectors, buckets: Buckets) -> Vectors:
    total: Vectors = table[buckets].sum(axis=0) / np.float32(max(len(buckets), 1) ** 0.5)
    return total


def _softmax(scores: Vectors, axis: int = -1) -> Vectors:
    raised = np.exp(scores - scores.max(axis=axis, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=axis, keepdims=True)
    return shares
