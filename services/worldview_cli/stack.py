"""Starting one service, or all of them in this process."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from enum import StrEnum
from importlib import import_module

from prometheus_client import start_http_server
from pydantic import SecretStr

from worldview_core.access import is_loopback, new_secret
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_runtime import tracing
from worldview_runtime.logs import logger
from worldview_runtime.process import Runtime, address
from worldview_runtime.settings import LOCAL_WORKER, Settings

log = logger("stack")


class Service(StrEnum):
    """The services, in the order of starting: each needs only those before it."""

    generation = "generation"
    extractor = "extractor"
    sentiment = "sentiment"
    calculator = "calculator"
    orchestrator = "orchestrator"
    worker = "worker"
    gateway = "gateway"
    operator = "operator"


@asynccontextmanager
async def everything(settings: Settings) -> AsyncIterator[str]:
    """Start all services but the operator, talking gRPC on loopback, and yield the gateway's URL."""
    # Settled here, since generation itself is on loopback however exposed the gateway is.
    runtime = Runtime.of(settings if is_loopback(settings.host) else settings.binding_credentials(True))
    # Always under a token: the gateway may come to need tokens as it runs, and these ports would bypass it.
    token = settings.grpc_token or SecretStr(new_secret())
    runtime = runtime.with_settings(grpc_token=token, grpc_tls_dir=None, grpc_tls_name=None, health_port=None)
    async with AsyncExitStack() as services:
        services.enter_context(tracing.exporting("worldview"))
        for service in Service:
            if service is Service.gateway:
                yield f"http://{await _start(services, service, runtime)}"
            elif service is not Service.operator:
                internal = runtime.with_settings(host="127.0.0.1", port=0)
                bound = await _start(services, service, internal)
                if f"{service}_address" in Settings.model_fields:
                    runtime = runtime.with_settings(**{f"{service}_address": bound})


@asynccontextmanager
async def alone(service: Service, settings: Settings) -> AsyncIterator[str]:
    # The gateway may hold tokens that this process cannot see. Guarded gRPC is the sign of such a deployment.
    guarded = settings.grpc_token or settings.grpc_tls_dir
    runtime = Runtime.of(settings.binding_credentials(True) if guarded else settings)
    async with AsyncExitStack() as services:
        services.enter_context(tracing.exporting(f"worldview-{service}"))
        if service is not Service.gateway:
            await _serve_metrics(services, service, runtime)
        yield await _start(services, service, runtime)


async def by_itself(settings: Settings) -> Settings:
    """Return settings for a command's own services, whose worker must not take up a deployment's jobs."""
    # Nor may it delete, under default periods, what a server with longer ones keeps in the same store,
    # or pay for the runs of that server's monitors.
    settings = settings.model_copy(update={"answers_days": 0, "scores_days": 0, "fire_schedules": False})
    if settings.database_url is None or settings.worker_id:
        return settings
    # Imported here, since most commands and services never open the store.
    from worldview_store import schema
    from worldview_store.work import workers

    async with schema.opened(settings) as database:
        if await database.read(workers.beating, settings.worker_timeout_seconds) - {LOCAL_WORKER}:
            raise ConflictError(
                "Workers are running on this database. Reach their gateway with --server URL."
            )
    # Under a fixed id, the same command takes up its own work at once after a crash.
    return settings.model_copy(update={"worker_id": LOCAL_WORKER})


def on_signal() -> asyncio.Event:
    """Return an event that the first SIGTERM or Ctrl-C sets. A second ends the process at once."""
    asked = asyncio.Event()
    loop = asyncio.get_running_loop()
    numbers = signal.SIGINT, signal.SIGTERM

    def stop() -> None:
        asked.set()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

    for number in numbers:
        loop.add_signal_handler(number, stop)
    return asked


async def _start(services: AsyncExitStack, service: Service, runtime: Runtime) -> str:
    # At the default of 700 allocations, a fifth of the time goes on looking for cycles among loaded modules.
    gc.set_threshold(50_000)
    # The store's thread waits this long for the interpreter after each statement, while calls wait for it.
    sys.setswitchinterval(0.001)
    # Imported here, so that a container loads its own service's libraries only.
    module = import_module(f"worldview_{service}.service")
    bound: str = await services.enter_async_context(module.running(runtime))
    return bound


async def _serve_metrics(services: AsyncExitStack, service: Service, runtime: Runtime) -> None:
    host, port = runtime.settings.host, runtime.settings.metrics_port or 0
    try:
        if service is Service.generation:
            from worldview_generation.metrics_page import serving_metrics

            port = await services.enter_async_context(serving_metrics(runtime))
        else:
            server, _ = start_http_server(port, host, runtime.registry)
            services.callback(server.server_close)
            services.callback(server.shutdown)
            port = server.server_port
    except OSError as error:
        raise InvalidInputError(f"Cannot serve metrics on {address(host, port)}: {error.strerror}.") from None
    log.info("serving metrics", service=service, address=f"http://{address(host, port)}/metrics")
