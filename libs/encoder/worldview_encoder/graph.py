"""The first layers of an ONNX model as a model of their own, since onnxruntime always runs a whole graph."""

from collections.abc import Iterator
from pathlib import Path

# Numbers of fields in ONNX's protobuf schema: a model's, two of a graph's, a node's and an output's.
_GRAPH = 7
_NODE, _OUTPUT = 1, 12
_NODE_OUTPUT = 2
_NAME = 1

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def up_to(model: Path, tensor: str) -> bytes:
    """Return the model with that tensor as its only output, or unchanged if it has no such tensor."""
    content, name = model.read_bytes(), tensor.encode()
    kept: list[bytes | memoryview] = []
    graph: list[bytes | memoryview] = []
    is_made = False
    for number, body, whole in _fields(memoryview(content)):
        if number != _GRAPH:
            kept.append(whole)
            continue
        # Nodes are stored in an order in which they can be run, so none after the tensor's own is needed.
        for part, inner, entry in _fields(body):
            if part != _OUTPUT and not (part == _NODE and is_made):
                graph.append(entry)
            if part == _NODE and not is_made:
                is_made = any(field == _NODE_OUTPUT and value == name for field, value, _ in _fields(inner))
    graph.append(_field(_OUTPUT, _field(_NAME, name)))
    return b"".join([*kept, _heading(_GRAPH, sum(map(len, graph))), *graph]) if is_made else content


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Yield each field's number, its body, and all its bytes."""
    start = 0
    while start < len(message):
        tag, body = _varint(message, start)
        if tag & 7 == _VARINT:
            end = _varint(message, body)[1]
        elif tag & 7 == _DELIMITED:
            size, body = _varint(message, body)
            end = body + size
        else:
            end = body + _FIXED_SIZES[tag & 7]
        yield tag >> 3, message[body:end], message[start:end]
        start = end


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    end = start
    while message[end] & 128:
        end += 1
    return sum((byte & 127) << 7 * place for place, byte in enumerate(message[start : end + 1])), end + 1


def _field(number: int, body: bytes) -> bytes:
    return _heading(number, len(body)) + body


def _heading(number: int, size: int) -> bytes:
    heading = bytearray([number << 3 | _DELIMITED])
    while size > 127:
        heading.append(size & 127 | 128)
        size >>= 7
    return bytes([*heading, size])
