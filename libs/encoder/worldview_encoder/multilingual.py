"""Token vectors in some fifty languages, by a BERT encoder that numpy runs from its safetensors file."""

import json
import re
import threading
from pathlib import Path

import numpy as np

from worldview_core.text import storable
from worldview_encoder.encoder import MAX_CHARACTERS, MAX_TOKENS, Tokens, Vectors
from worldview_encoder.files import MULTILINGUAL, Files, locate, missing
from worldview_runtime.settings import DEFAULT_MULTILINGUAL_ENCODER

# Only this many of twelve layers run. The last ones keep a text's topic and blur what is said of it.
_LAYERS = 8
_HEADS = 12
_CHUNK = re.compile(r"\S+")


class MultilingualEncoder:
    """A BERT encoder that any number of threads may share. It reads only the word vectors in use."""

    def __init__(self, files: Files) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = self._ids("")
        self._weights = _mapped(files.model)
        # A file that lacks a layer is to fail now, and not on the first text.
        self.encode_tokens("")

    def encode_tokens(self, text: str) -> Tokens:
        """Return the text's tokens, each with the offsets of the space-delimited chunk that it is in."""
        ids: list[int] = []
        offsets: list[tuple[int, int]] = []
        for chunk in _CHUNK.finditer(text[:MAX_CHARACTERS]):
            own = self._ids(chunk[0])[1:-1][: MAX_TOKENS - 2 - len(ids)]
            ids += own
            offsets += [chunk.span()] * len(own)
        vectors = self._embedded([self._opening, *ids, self._closing])
        for layer in range(_LAYERS):
            vectors = self._layer(f"encoder.layer.{layer}", vectors)
        return Tokens(vectors[1:-1], tuple(offsets))

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(storable(text), encode_special_tokens=True).ids

    def _embedded(self, ids: list[int]) -> Vectors:
        words, positions, types = (
            self._weights[f"embeddings.{part}_embeddings.weight"]
            for part in ("word", "position", "token_type")
        )
        return self._normalised("embeddings", words[ids] + positions[: len(ids)] + types[0])

    def _layer(self, name: str, vectors: Vectors) -> Vectors:
        attended = self._dense(f"{name}.attention.output.dense", self._attention(name, vectors))
        vectors = self._normalised(f"{name}.attention.output", vectors + attended)
        wide = self._dense(f"{name}.intermediate.dense", vectors)
        # GELU by its usual approximation, since numpy has no error function.
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))
        return self._normalised(f"{name}.output", vectors + self._dense(f"{name}.output.dense", wide))

    def _attention(self, name: str, vectors: Vectors) -> Vectors:
        queries, keys, values = (
            self._dense(f"{name}.attention.self.{part}", vectors)
            .reshape(len(vectors), _HEADS, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) * queries.shape[2] ** -0.5
        weights = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed: Vectors = weights / weights.sum(axis=2, keepdims=True) @ values
        return mixed.swapaxes(0, 1).reshape(vectors.shape)

    def _dense(self, name: str, vectors: Vectors) -> Vectors:
        # With the large matrix first, BLAS copies less of it.
        return (self._weights[f"{name}.weight"] @ vectors.T).T + self._weights[f"{name}.bias"]

    def _normalised(self, name: str, vectors: Vectors) -> Vectors:
        centred = vectors - vectors.mean(axis=1, keepdims=True)
        scaled: Vectors = centred / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-12)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _mapped(path: Path) -> dict[str, Vectors]:
    """Memory-map the float32 tensors of a safetensors file: a length, a JSON index, then the bytes."""
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int(content[:8].view("<u8")[0])
    return {
        name: content[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(content[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


_loaded: dict[str, MultilingualEncoder] = {}
_loading = threading.Lock()


def load_multilingual(source: str = DEFAULT_MULTILINGUAL_ENCODER) -> MultilingualEncoder:
    """Return the shared encoder for a hub name or a folder. It may download: keep it off the event loop.

    Raises HaltError if it cannot be had. A failure is not remembered, so the next call tries again.
    """
    with _loading:
        if source not in _loaded:
            files = locate(source, MULTILINGUAL)
            try:
                _loaded[source] = MultilingualEncoder(files)
            except Exception as error:  # The tokenizer's errors have no other base.
                reason = f"its files are not a BERT encoder's ({type(error).__name__})"
                raise missing(source, reason, MULTILINGUAL) from error
        return _loaded[source]
