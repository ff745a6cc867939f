"""A gRPC server with health, reflection and graceful shutdown."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from worldview_core.errors import InvalidInputError
from worldview_runtime.logs import logger
from worldview_runtime.process import Runtime, address
from worldview_runtime.rpc import protection
from worldview_runtime.rpc.channels import MESSAGE_SIZE_OPTIONS

log = logger("rpc")

# Without it, a second server takes a busy port in silence and gets half of its calls.
_NO_PORT_REUSE = ("grpc.so_reuseport", 0)


@asynccontextmanager
async def serving(
    runtime: Runtime, service: str, register: Callable[[grpc.aio.Server], None] | None = None
) -> AsyncIterator[str]:
    """Serve until the block ends, and yield the address. With nothing to `register`, serve health alone."""
    settings = runtime.settings
    if register:
        protection.check_protected(settings, service)
    options = [*MESSAGE_SIZE_OPTIONS, _NO_PORT_REUSE]
    if settings.grpc_connection_seconds:
        # Clients then look the name up again, and find new replicas. A grace would cut long calls short.
        options.append(("grpc.max_connection_age_ms", int(settings.grpc_connection_seconds * 1000)))
    server = grpc.aio.server(
        interceptors=[*protection.token_checks(settings), runtime.interceptor], options=options
    )
    names = []
    if register:
        register(server)
        names.append(f"worldview.v1.{service.title()}")
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    credentials = protection.server_credentials(settings) if register else None
    bound = _bind(server, service, settings.host, settings.port or 0, credentials)
    await server.start()
    for name in ["", *names]:
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    log.info("listening", service=service, address=bound)
    probes = None
    try:
        if settings.health_port is not None:
            probes = await _serving_probes(service, settings.host, settings.health_port, checks)
        yield bound
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(settings.shutdown_seconds)
        if probes:
            await probes.stop(None)
        log.info("stopped", service=service)


async def _serving_probes(service: str, host: str, port: int, checks: Any) -> grpc.aio.Server:
    """Start a server of health checks alone, on a plain port, since Kubernetes' probes do not speak TLS."""
    server = grpc.aio.server(options=[_NO_PORT_REUSE])
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    log.info("serving health", service=service, address=_bind(server, service, host, port, None))
    await server.start()
    return server


def _bind(
    server: grpc.aio.Server, service: str, host: str, port: int, credentials: grpc.ServerCredentials | None
) -> str:
    wanted = address(host, port)
    try:
        taken = (
            server.add_secure_port(wanted, credentials) if credentials else server.add_insecure_port(wanted)
        )
    except RuntimeError:
        raise InvalidInputError(f"The {service} service cannot listen on {wanted}. Is it in use?") from None
    return address(host, taken)
