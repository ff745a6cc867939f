"""What happens around every request: a limit on its size, metrics, a log line, and no traceback."""

import re
import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worldview_core import limits
from worldview_core.errors import full_disk
from worldview_gateway.http.nesting import deeper_than, more_values_than
from worldview_gateway.http.problems import problem
from worldview_runtime.logs import logger

log = logger("gateway")

_CLIENT_GONE = 499
_TRACES = re.compile(r"/v1/traffic/[^/]+/v1/traces")
_BATCHES = re.compile(r"/v1/traffic/[^/]+/conversations|/v1/metrics/(alignment|treatment)")


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = scope["path"] == "/v1/datasets"
        # Traces may be protobuf or compressed, so their own route checks the depth.
        traces = _TRACES.fullmatch(scope["path"])
        limit = limits.UPLOAD_BYTES if upload else limits.TRACES_BYTES if traces else limits.JSON_BODY_BYTES
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0
        pieces: list[bytes] = []

        async def limited() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    if not (upload or traces):
                        pieces.append(message.get("body", b""))
                        if not message.get("more_body"):
                            _check_shape(scope["path"], pieces)
                    return message
            # Not one of our errors, which FastAPI would turn into a 400 while it parses a body.
            raise HTTPException(413, f"The body is over the limit of {limit // limits.MIB} MiB.")

        await self._app(scope, limited, send)


def _check_shape(path: str, pieces: list[bytes]) -> None:
    body = b"".join(pieces)
    pieces.clear()
    if deeper_than(body, limits.JSON_DEPTH):
        raise HTTPException(400, f"The body is nested deeper than the limit of {limits.JSON_DEPTH} levels.")
    most = limits.JSON_BATCH_VALUES if _BATCHES.fullmatch(path) else limits.JSON_VALUES
    if more_values_than(body, most):
        raise HTTPException(413, f"The body holds more than the limit of {most:,} JSON values.")


class RequestMetrics:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = ["method", "route"]
        self._requests = Counter(
            "worldview_http_requests", "HTTP requests served.", [*labels, "status"], registry=registry
        )
        self._seconds = Histogram(
            "worldview_http_request_seconds", "Their duration.", labels, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()
        status = None

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception as error:
            log.exception("unexpected error")
            if status is None:
                full = full_disk(error)
                fault = (503, str(full)) if full else (500, "The gateway hit a fault; see its log.")
                await problem(scope["path"], *fault)(scope, receive, noting)
        finally:
            # Labels hold the route's template, never the path, which has ids and free text in it.
            route = getattr(scope.get("route"), "path", "unmatched")
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            seconds = time.monotonic() - started
            self._requests.labels(method, route, status or _CLIENT_GONE).inc()
            self._seconds.labels(method, route).observe(seconds)
            routine = status == 200 and (method == "GET" or route.startswith("/v1/metrics/"))
            report = log.debug if routine else log.info
            report("request", method=method, route=route, status=status, seconds=round(seconds, 4))
