"""OpenTelemetry traces, on when the standard OTEL_* variables say where to send them.

Off, nothing of OpenTelemetry is imported here and every function returns at once. A span holds only what
is noted on it by name, and of an exception only its type: its text may quote an answer or a secret.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from worldview_runtime.span_notes import Note, SpanKindName

if TYPE_CHECKING:
    from worldview_runtime.spans import Spans


_OFF: AbstractContextManager[Note] = nullcontext(lambda _: None)
# This is global since tracing, like logging, belongs to the process.
spans: "Spans | None" = None


def enabled() -> bool:
    return spans is not None


def span(
    name: str, kind: SpanKindName, parent: Mapping[str, str] | None = None
) -> AbstractContextManager[Note]:
    """Open a span, which yields a function that sets attributes. `parent` is another process's `headers`."""
    return spans.started(name, kind, parent) if spans else _OFF


def headers() -> dict[str, str]:
    """Return the W3C trace context by which another process continues the current span."""
    return spans.headers() if spans else {}


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """Trace while the block runs, if the environment asks for it, and send the remaining spans at its end."""
    global spans
    if not _asked_for(os.environ):
        yield
        return
    from worldview_runtime.spans import Spans

    spans = running = Spans(service, os.environ)
    try:
        yield
    finally:
        spans = None
        running.provider.shutdown()


def _asked_for(environment: Mapping[str, str]) -> bool:
    if environment.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return False
    if exporters := environment.get("OTEL_TRACES_EXPORTER"):
        return "otlp" in exporters.lower().replace(",", " ").split()
    return any(environment.get(f"OTEL_EXPORTER_OTLP_{each}ENDPOINT") for each in ("", "TRACES_"))
