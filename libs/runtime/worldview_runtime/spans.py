"""The part of tracing that needs OpenTelemetry. Only tracing.py imports it, and only when traces are on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version

from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from worldview_core.errors import InvalidInputError
from worldview_runtime.span_notes import Note, SpanKindName

_EXPORTERS = {"http/protobuf": "http", "grpc": "grpc"}
# Not the global propagator, whose baggage would carry a caller's text on to the models.
_PROPAGATOR = TraceContextTextMapPropagator()


class _WithoutQueries(SpanProcessor):
    """A processor that redacts the request's query, which FastAPI records and which may hold free text."""

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if span.attributes and "url.query" in span.attributes:
            span.set_attribute("url.query", "REDACTED")


class Spans:
    def __init__(self, service: str, environment: Mapping[str, str]) -> None:
        protocol = (
            environment.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL")
            or environment.get("OTEL_EXPORTER_OTLP_PROTOCOL")
            or "http/protobuf"
        )
        if protocol not in _EXPORTERS:
            raise InvalidInputError(f"OTEL_EXPORTER_OTLP_PROTOCOL must be one of: {', '.join(_EXPORTERS)}.")
        exporter = import_module(f"opentelemetry.exporter.otlp.proto.{_EXPORTERS[protocol]}.trace_exporter")
        ours = Resource.create({"service.name": service, "service.version": version("worldview-audit")})
        self.provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
        self.provider.add_span_processor(_WithoutQueries())
        self.provider.add_span_processor(BatchSpanProcessor(exporter.OTLPSpanExporter()))
        self._tracer = self.provider.get_tracer("worldview")

    @contextmanager
    def started(self, name: str, kind: SpanKindName, parent: Mapping[str, str] | None) -> Iterator[Note]:
        context = None if parent is None else _PROPAGATOR.extract(parent)
        with self._tracer.start_as_current_span(
            name, context, SpanKind[kind], record_exception=False, set_status_on_exception=False
        ) as span:

            def note(attributes: Mapping[str, str | int | None]) -> None:
                span.set_attributes({key: value for key, value in attributes.items() if value is not None})
                if attributes.get("error.type"):
                    span.set_status(StatusCode.ERROR)

            try:
                yield note
            except Exception as error:
                note({"error.type": type(error).__name__})
                raise

    def headers(self) -> dict[str, str]:
        carrier: dict[str, str] = {}
        _PROPAGATOR.inject(carrier)
        return carrier
