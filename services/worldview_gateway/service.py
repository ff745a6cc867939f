"""Starting and stopping the gateway."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn

from worldview_core.access import is_loopback
from worldview_core.errors import InvalidInputError
from worldview_gateway.app import create_app
from worldview_gateway.context import Services
from worldview_gateway.monitors.scheduler import Scheduler
from worldview_runtime.logs import logger
from worldview_runtime.process import Runtime, address
from worldview_runtime.rpc.peers import connected_peers
from worldview_runtime.settings import Settings
from worldview_runtime.tasks import repeating
from worldview_store.access import activity
from worldview_store.access.keyring import Keyring
from worldview_store.schema import opened

log = logger("gateway")

_DEFAULT_PORT = 8000
_PRUNE_SECONDS = 3600
_SCHEDULE_SECONDS = 1


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Leave signals to whoever started the gateway, who may have other services to stop."""
        return nullcontext()


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[str]:
    settings = runtime.settings
    deadlines = settings.request_deadline_seconds, settings.chat_deadline_seconds
    async with connected_peers(settings, *deadlines) as peers, opened(settings) as database:
        keyring = Keyring(settings, database, exposed=not is_loopback(settings.host))
        await keyring.refresh()
        _warn_of_gaps(settings, keyring)
        config = uvicorn.Config(
            create_app(Services(runtime, database, peers), keyring),
            lifespan="off",
            ws="none",
            # httptools is faster, but buffers headers of any length before a token is looked at, and drops
            # the body of a request with `Upgrade: h2c`, which Java's client sends.
            http="h11",
            proxy_headers=False,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=int(settings.shutdown_seconds),
        )
        server = _Server(config)

        async def prune_activity() -> None:
            await database.write(activity.prune, settings.activity_days * 86_400)

        with _listener(settings.host, _DEFAULT_PORT if settings.port is None else settings.port) as listener:
            host, port, *_ = listener.getsockname()
            serving = asyncio.create_task(server.serve([listener]))
            log.info("listening", service="gateway", address=f"http://{address(host, port)}")
            try:
                async with (
                    repeating(prune_activity, _PRUNE_SECONDS),
                    repeating(Scheduler(database).fire, _SCHEDULE_SECONDS)
                    if settings.fire_schedules
                    else nullcontext(),
                ):
                    yield address(host, port)
            finally:
                server.should_exit = True
                await serving
                log.info("stopped", service="gateway")


def _warn_of_gaps(settings: Settings, keyring: Keyring) -> None:
    if keyring.required and keyring.empty and not settings.oidc_issuer:
        log.warning("every request needs a token, and there is none: run `worldview tokens create`")
    if keyring.required and not (settings.grpc_token or settings.grpc_tls_dir):
        log.warning("the API needs tokens but the services behind it do not: set WORLDVIEW_GRPC_TOKEN")


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InvalidInputError(
            f"The gateway cannot listen on {address(host, port)}: {error.strerror}. Choose another --port."
        ) from None
    # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
