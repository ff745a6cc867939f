"""Texts as vectors, by a small ONNX sentence encoder."""

import os
import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from worldview_core.text import storable
from worldview_encoder.files import Files, locate, missing
from worldview_encoder.graph import up_to
from worldview_runtime.settings import DEFAULT_ENCODER

Vectors: TypeAlias = NDArray[np.float32]

# Sentence encoders are trained on this many tokens. The rest of a longer text is not read.
MAX_TOKENS = 128
MAX_CHARACTERS = 16 * MAX_TOKENS
_BATCH_TOKENS = 512
# The last layers keep a text's topic and blur what is said of it, so tokens are taken from the third of six.
_TOKEN_LAYER = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
_PIECE = re.compile(r"[^\W_\u3400-\u9fff]+|\S")


@dataclass(frozen=True)
class Tokens:
    """A vector for each token, in context. The tokens of one word all have that word's offsets."""

    vectors: Vectors
    offsets: tuple[tuple[int, int], ...]


class Encoder:
    """An ONNX sentence encoder. One instance serves any number of threads, each on one core."""

    def __init__(self, files: Files, cache_size: int = 20_000) -> None:
        # Imported here, so that a stack that never uses the built-in judge does not wait for it.
        from tokenizers import Tokenizer, Truncation

        self._model = files.model
        self._session = _session(files.model)
        self._early_session: Any = None
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = self._ids("")
        self._cache: OrderedDict[str, Vectors] = OrderedDict()
        self._cache_size = cache_size
        self._lock = threading.Lock()
        self.dimensions: int = self._run([self._ids("")]).shape[2]
        self.fingerprint: str = files.digest()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text: the mean of its tokens' vectors."""
        texts = [text[:MAX_CHARACTERS] for text in texts]
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        # Only texts of one length share a batch: with no padding, a text's neighbours cannot touch it.
        by_length: defaultdict[int, dict[str, list[int]]] = defaultdict(dict)
        for text in texts:
            if text not in known:
                ids = self._ids(text)
                by_length[len(ids)][text] = ids
        for length, group in by_length.items():
            waiting, size = list(group), _BATCH_TOKENS // length
            for batch in (waiting[start : start + size] for start in range(0, len(waiting), size)):
                known.update(zip(batch, map(_pooled, self._run([group[t] for t in batch])), strict=True))
        self._remember(known)
        return np.array([known[text] for text in texts], np.float32).reshape(len(texts), self.dimensions)

    def encode_tokens(self, text: str) -> Tokens:
        """Return the text's tokens, without the encoder's opening and closing ones. They are not cached."""
        ids: list[int] = []
        offsets: list[tuple[int, int]] = []
        # The tokenizer gives no offsets, so it is given one word at a time.
        for piece in _PIECE.finditer(text[:MAX_CHARACTERS]):
            own = self._ids(piece[0])[1:-1][: MAX_TOKENS - 2 - len(ids)]
            ids += own
            offsets += [piece.span()] * len(own)
        with self._lock:
            self._early_session = self._early_session or _session(up_to(self._model, _TOKEN_LAYER))
        [vectors] = self._run([[self._opening, *ids, self._closing]], self._early_session)
        return Tokens(vectors[1:-1], tuple(offsets))

    def vocabulary(self) -> list[str]:
        return sorted(self._tokenizer.get_vocab())

    def _ids(self, text: str) -> list[int]:
        # An answer that spells "[SEP]" means the letters.
        return self._tokenizer.encode(storable(text), encode_special_tokens=True).ids

    def _run(self, rows: list[list[int]], session: Any = None) -> Vectors:
        ids = np.array(rows, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = (session or self._session).run(None, {name: given[name] for name in self._inputs})[
            0
        ]
        return vectors

    def _remember(self, vectors: dict[str, Vectors]) -> None:
        with self._lock:
            for text, vector in vectors.items():
                self._cache[text] = vector
                self._cache.move_to_end(text)
            while len(self._cache) > self._cache_size:
                self._cache.popitem(last=False)


def _session(model: Path | bytes) -> Any:
    # Unless told before its import, onnxruntime stores a device id and reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _pooled(tokens: Vectors) -> Vectors:
    total: Vectors = tokens.sum(axis=0)
    return total / np.float32(np.linalg.norm(total))


_loaded: dict[str, Encoder] = {}
_loading = threading.Lock()


def load_encoder(source: str = DEFAULT_ENCODER) -> Encoder:
    """Return the shared encoder for a hub name or a folder. It may download: keep it off the event loop.

    Raises HaltError if it cannot be had. A failure is not remembered, so the next call tries again.
    """
    with _loading:
        if source not in _loaded:
            files = locate(source)
            try:
                _loaded[source] = Encoder(files)
            except Exception as error:  # onnxruntime's errors have no other base.
                reason = f"its files are not an ONNX sentence encoder's ({type(error).__name__})"
                raise missing(source, reason) from error
        return _loaded[source]
