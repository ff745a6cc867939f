"""A worker among its peers: its id, its heartbeat, and taking over from one that is gone."""

import math
import os
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from dbos import DBOS
from pydantic import SecretStr

from worldview_core.errors import UnavailableError
from worldview_runtime.logs import logger
from worldview_runtime.settings import LOCAL_WORKER, Settings
from worldview_runtime.tasks import repeating
from worldview_store.database import Database, database_url
from worldview_store.work import workers

log = logger("worker")

_BEATS_PER_TIMEOUT = 6


class Member:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._timeout = settings.worker_timeout_seconds
        # SQLite has one worker, which finds its own work again under a fixed id.
        unique = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self.id = settings.worker_id or (unique if settings.database_url else LOCAL_WORKER)

    @asynccontextmanager
    async def present(self) -> AsyncIterator[None]:
        """Send heartbeats during the block. When it ends, peers may take over this worker's jobs at once."""
        await self.beat()
        log.info("joined", worker=self.id)
        try:
            async with repeating(self.beat, self._timeout / _BEATS_PER_TIMEOUT):
                yield
        finally:
            # If the database is away, the peers notice the silence instead.
            with suppress(UnavailableError):
                await self._database.write(workers.leave, self.id)

    async def beat(self) -> None:
        await self._database.write(workers.beat, self.id, self._timeout)

    async def take_over(self, holders: set[str]) -> None:
        """Queue the workflows of those `holders` that are gone. Several peers may do so at once."""
        if others := holders - {self.id}:
            for gone in await self._database.read(workers.gone, self.id, others, self._timeout):
                if recovered := await DBOS.recover_workflows_async([gone]):
                    log.warning("taking over", worker=gone, evaluations=len(recovered))

    async def count_workers(self) -> int:
        """Count the live workers, this one included."""
        others = await self._database.read(workers.beating, math.inf) - {self.id}
        gone = await self._database.read(workers.gone, self.id, others, self._timeout) if others else set()
        return 1 + len(others - gone)

    async def prune(self) -> None:
        await self._database.write(workers.prune)


def with_expiring_locks(settings: Settings) -> Settings:
    """Make idle transactions time out, so that a worker that is cut off does not keep its rows locked."""
    if settings.database_url is None:
        return settings
    url = database_url(settings)
    # The URL's own options come last, and so win.
    options = [
        f"-c idle_in_transaction_session_timeout={round(2000 * settings.worker_timeout_seconds)}",
        *url.normalized_query.get("options", ()),
    ]
    url = url.update_query_dict({"options": " ".join(options)})
    return settings.model_copy(update={"database_url": SecretStr(url.render_as_string(hide_password=False))})
