"""Channels to other services, and the deadlines of calls on them."""

import time
from contextvars import ContextVar

import grpc

from worldview_core import limits
from worldview_runtime.rpc import protection
from worldview_runtime.rpc.propagation import trace_interceptors
from worldview_runtime.settings import Settings

MESSAGE_SIZE_OPTIONS = [
    ("grpc.max_receive_message_length", limits.GRPC_MESSAGE_BYTES),
    ("grpc.max_send_message_length", limits.GRPC_MESSAGE_BYTES),
]

# When the call being served must end, on the monotonic clock. gRPC for Python does not pass it on.
inherited_deadline: ContextVar[float | None] = ContextVar("inherited_deadline", default=None)


def open_channel(address: str, settings: Settings) -> grpc.aio.Channel:
    options: list[tuple[str, object]] = [
        *MESSAGE_SIZE_OPTIONS,
        ("grpc.lb_policy_name", "round_robin"),
        # A proxy named in the environment is for the way out, not for our own services.
        ("grpc.enable_http_proxy", 0),
        # The default backs off for up to two minutes, long after a restarted service is back.
        ("grpc.initial_reconnect_backoff_ms", 200),
        ("grpc.max_reconnect_backoff_ms", 2000),
        # By default, a pod's replacement could go unnoticed for 30 seconds.
        ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ]
    if settings.grpc_tls_name:
        options.append(("grpc.ssl_target_name_override", settings.grpc_tls_name))
    if credentials := protection.channel_credentials(settings):
        channel = grpc.aio.secure_channel(address, credentials, options, interceptors=trace_interceptors())
    else:
        channel = grpc.aio.insecure_channel(address, options, interceptors=trace_interceptors())
    return protection.with_token(channel, settings)


def timeout(seconds: float) -> float:
    """Return `seconds`, or the time that the call being served has left if that is less."""
    deadline = inherited_deadline.get()
    return seconds if deadline is None else max(0.0, min(seconds, deadline - time.monotonic()))
