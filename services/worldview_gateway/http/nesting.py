"""How deep a JSON text is and how many values it has, found in linear time and without parsing it."""

import json

import numpy as np
import numpy.typing as npt

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_STEPS = bytes.maketrans(b"[{]},", b"\x01\x01\xff\xff\x00")


def deeper_than(body: bytes, levels: int) -> bool:
    if body.count(b"[") + body.count(b"{") <= levels:
        return False
    return bool(_steps(body).cumsum(dtype=np.int32).max(initial=0) > levels)


def more_values_than(body: bytes, values: int) -> bool:
    """Return whether the JSON has over so many values. An empty list or object counts as two."""
    if body.count(b",") + body.count(b"[") + body.count(b"{") < values:
        return False
    return bool(np.count_nonzero(_steps(body) >= 0) >= values)


def _steps(body: bytes) -> npt.NDArray[np.int8]:
    """Return 1 for each opening bracket, -1 for each closing one and 0 for each comma, outside strings."""
    # The parser also takes UTF-16 and UTF-32, in which any byte may be part of a letter.
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):
        body = body.decode(encoding, "replace").encode()
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _NOT_STRUCTURE)
    steps = np.frombuffer(marks, np.int8)
    quotes = steps == ord('"')
    outside_strings = ~(np.logical_xor.accumulate(quotes) | quotes)
    return steps[outside_strings]  # type: ignore[no-any-return]
