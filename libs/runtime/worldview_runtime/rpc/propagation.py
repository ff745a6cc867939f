"""Carrying the current trace to the service that is called."""

from typing import Any

import grpc

from worldview_runtime import tracing


def trace_interceptors() -> list[Any]:
    """Return the interceptors that pass the trace on, or none if tracing is off: each costs a task a call."""
    return [_Unary(), _Streaming()] if tracing.enabled() else []


# There are two classes, since a channel files each interceptor under one kind of call only.
class _Unary(grpc.aio.UnaryUnaryClientInterceptor):
    async def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        return await continuation(_traced(client_call_details), request)


class _Streaming(grpc.aio.UnaryStreamClientInterceptor):
    async def intercept_unary_stream(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        return await continuation(_traced(client_call_details), request)


def _traced(details: Any) -> Any:
    return details._replace(metadata=grpc.aio.Metadata(*(details.metadata or ()), *tracing.headers().items()))
