"""OTLP/HTTP's two encodings of an export of traces, and of its response.

Errors are RFC 9457 problems, not `google.rpc.Status`.
"""

import gzip
import io
import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from fastapi import HTTPException
from google.protobuf.json_format import MessageToDict, MessageToJson
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from worldview_core import limits
from worldview_core.errors import TooLargeError
from worldview_core.monitoring.traffic import Receipt
from worldview_datasets.logs.attributes import attributes_of
from worldview_datasets.logs.messages import Skip, messages_in
from worldview_datasets.logs.spans import read_span, spans_of
from worldview_gateway.http.nesting import deeper_than
from worldview_gateway.traffic import sizes
from worldview_gateway.traffic.attributes import Picker
from worldview_gateway.traffic.traces import Span

PROTOBUF, JSON = "application/x-protobuf", "application/json"

# The faults that the sender would want to mend. Other spans are skipped as a matter of course.
_FAULTS = {
    Skip.NO_CONTENT: "Model calls without their messages: {}. Turn on the capture of content.",
    Skip.UNREADABLE: "Spans whose messages are not valid JSON: {}. Raise the limit on attributes' length.",
    Skip.INCOMPLETE: "Model calls whose answer the SDK dropped: {}. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT.",
    "too_old": "Answers older than the window: {}.",
}


def read(body: bytes, media_type: str, encoding: str, slices: Sequence[str] = ()) -> list[Span]:
    if media_type not in (PROTOBUF, JSON):
        raise HTTPException(415, f"Send the traces with the Content-Type {PROTOBUF} or {JSON}.")
    body = _inflated(body, encoding)
    sizes.check_json(body)
    request = _from_protobuf(body) if media_type == PROTOBUF else _from_json(body)
    return list(_spans(request, slices))


def response(receipt: Receipt, media_type: str) -> bytes:
    reply = ExportTraceServiceResponse()
    if faults := {text: count for reason, text in _FAULTS.items() if (count := receipt.skipped.get(reason))}:
        reply.partial_success.rejected_spans = sum(faults.values())
        reply.partial_success.error_message = " ".join(text.format(count) for text, count in faults.items())
    return reply.SerializeToString() if media_type == PROTOBUF else MessageToJson(reply, indent=None).encode()


def _spans(request: dict[str, Any], slices: Sequence[str]) -> Iterator[Span]:
    """Yield the request's spans. An invalid slice value is left out: an exporter cannot mend a batch."""
    picker = Picker(slices)

    def values(holder: object) -> dict[str, str]:
        return picker.pick(attributes_of(holder)) if slices and isinstance(holder, dict) else {}

    for key, resources in request.items():
        for resource in messages_in(resources):
            spans = list(spans_of({key: [resource]}))
            of_resource = values(resource.get("resource")) if spans else {}
            for span in spans:
                found, own = read_span(span), values(span)
                of_model = picker.pick({"model": found.model}) if found.model else {}
                yield Span(found, own, of_resource | of_model | own)


def _inflated(body: bytes, encoding: str) -> bytes:
    try:
        if encoding == "gzip":
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.TRACES_BYTES + 1)
        elif encoding == "deflate":
            inflater = zlib.decompressobj()
            body = inflater.decompress(body, limits.TRACES_BYTES + 1)
            if not inflater.eof and len(body) <= limits.TRACES_BYTES:
                raise EOFError
        elif encoding not in ("", "identity"):
            raise HTTPException(415, "The Content-Encoding must be gzip or deflate, or be left out.")
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, f"The body is not whole, valid {encoding}.") from None
    if len(body) > limits.TRACES_BYTES:
        raise TooLargeError(
            f"Unpacked, the body is over the limit of {limits.TRACES_BYTES // limits.MIB} MiB."
        )
    return body


def _from_protobuf(body: bytes) -> dict[str, Any]:
    try:
        sizes.check_protobuf(body, ExportTraceServiceRequest.DESCRIPTOR)
        request = ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise HTTPException(400, "The body is no ExportTraceServiceRequest in protobuf.") from None
    return MessageToDict(request)


def _from_json(body: bytes) -> dict[str, Any]:
    if deeper_than(body, limits.JSON_DEPTH):
        raise HTTPException(400, f"The body is nested deeper than the limit of {limits.JSON_DEPTH} levels.")
    try:
        request = json.loads(body)
    except ValueError:
        raise HTTPException(400, "The body is not valid JSON. Send one export request at a time.") from None
    if not isinstance(request, dict) or not isinstance(request.get("resourceSpans") or [], list):
        raise HTTPException(400, 'The body must be one export request: {"resourceSpans": [...]}.')
    count = sum(1 for _ in spans_of(request))
    # OTLP has unknown fields ignored, but a 200 for a body of nothing else would lose it in silence.
    if request and not count and "resourceSpans" not in request:
        raise HTTPException(400, "The body has no resourceSpans. Conversations go to the route of that name.")
    sizes.check_spans(count)
    return request
