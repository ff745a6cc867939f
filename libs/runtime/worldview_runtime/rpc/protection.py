"""Keeping strangers out of the gRPC services, by a shared token, mutual TLS or both.

The services believe the team and the budget that a call names, so whoever may call them may do anything.
"""

import hmac
import re
import ssl
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Self, cast

import grpc

from worldview_core.access import is_loopback
from worldview_core.errors import InvalidInputError
from worldview_runtime.settings import Settings

_HEALTH = "/grpc.health.v1.Health/"


def check_protected(settings: Settings, service: str) -> None:
    if not (is_loopback(settings.host) or settings.grpc_token or settings.grpc_tls_dir):
        raise InvalidInputError(
            f"The {service} service will not listen on {settings.host} for anyone to call. "
            "Give every service WORLDVIEW_GRPC_TOKEN, or WORLDVIEW_GRPC_TLS_DIR for mutual TLS."
        )


def server_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    if not (files := _tls_files(settings)):
        return None
    authority, key, certificate = files
    return grpc.ssl_server_credentials([(key, certificate)], authority, require_client_auth=True)


def channel_credentials(settings: Settings) -> grpc.ChannelCredentials | None:
    files = _tls_files(settings)
    return grpc.ssl_channel_credentials(*files) if files else None


def token_checks(settings: Settings) -> list[grpc.aio.ServerInterceptor]:
    return [_TokenCheck(bearers)] if (bearers := _bearers(settings)) else []


def with_token(channel: grpc.aio.Channel, settings: Settings) -> grpc.aio.Channel:
    bearers = _bearers(settings)
    return cast(grpc.aio.Channel, _TokenChannel(channel, bearers[0])) if bearers else channel


class _TokenCheck(grpc.aio.ServerInterceptor):
    def __init__(self, bearers: list[str]) -> None:
        self._bearers = [each.encode() for each in bearers]

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get("authorization", "")).encode()
        known = any(hmac.compare_digest(given, each) for each in self._bearers)
        # Kubernetes' probes can send no token.
        if known or handler_call_details.method.startswith(_HEALTH):
            return await continuation(handler_call_details)
        # A handler of streams is called before any message is read.
        return grpc.stream_stream_rpc_method_handler(_refuse)


async def _refuse(_requests: object, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "Send WORLDVIEW_GRPC_TOKEN as a bearer token.")


class _TokenChannel:
    """A channel that adds the token. Call credentials would need TLS, and an interceptor a task per call."""

    def __init__(self, channel: grpc.aio.Channel, bearer: str) -> None:
        self._channel = channel
        self._header = "authorization", bearer

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._channel, name)
        if name in {"unary_unary", "unary_stream", "stream_unary", "stream_stream"}:
            return lambda *args, **kwargs: self._signing(found(*args, **kwargs))
        return found

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._channel.close(None)

    def _signing(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, metadata: Iterable[Any] | None = None, **options: Any) -> Any:
            return method(*args, metadata=(*(metadata or ()), self._header), **options)

        return call


def _bearers(settings: Settings) -> list[str]:
    """Return the bearer tokens. The first is sent and all are accepted, to allow a rolling change."""
    if settings.grpc_token is None:
        return []
    tokens = [each.strip() for each in settings.grpc_token.get_secret_value().split(",")]
    if not all(re.fullmatch(r"[!-~]{16,}", each) for each in tokens):
        raise InvalidInputError("WORLDVIEW_GRPC_TOKEN must be 16 or more ASCII characters, with no space.")
    return [f"Bearer {each}" for each in tokens]


def _tls_files(settings: Settings) -> tuple[bytes, bytes, bytes] | None:
    """Read the authority, key and certificate, which are named as in a Secret from cert-manager."""
    if (folder := settings.grpc_tls_dir) is None:
        return None
    authority, key, certificate = folder / "ca.crt", folder / "tls.key", folder / "tls.crt"
    try:
        # gRPC would report a bad file as a port in use, or as a peer that is down.
        ssl.create_default_context(cafile=authority).load_cert_chain(certificate, key, password="")
        return authority.read_bytes(), key.read_bytes(), certificate.read_bytes()
    except OSError as error:
        raise InvalidInputError(
            f"WORLDVIEW_GRPC_TLS_DIR must hold ca.crt, tls.crt and its tls.key, in PEM ({error.strerror})."
        ) from None
