"""Many small writes in few transactions."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import sqlalchemy as sa
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from worldview_core.errors import DiskFullError, UnavailableError
from worldview_runtime.logs import logger
from worldview_store.database import Database, Query

log = logger("store")

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")
_Bulk = Callable[[sa.Connection, list[Any]], Sequence[Any]]
_Write = tuple[_Bulk, Any, asyncio.Future[Any]]

# A transaction costs about as much as ten rows do, so it waits this long for more writes.
_LINGER_SECONDS = 0.001


class GroupCommit:
    """A writer that puts all writes that arrive during one commit into the next, and commits in order.

    An outage is waited out for `patience` seconds, since a write may hold a reply that is already paid for.
    A full disk is waited out however long it lasts: no new call can be made meanwhile, so little piles up.
    """

    def __init__(self, database: Database, patience: float) -> None:
        self._database = database
        self._patience = patience
        self._waiting: list[_Write] = []
        self._committing: asyncio.Task[None] | None = None

    async def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query in the next transaction, and return its result once the write is durable."""
        return await self.add(lambda connection, _: [query(connection, *args, **kwargs)], None)

    def add(self, bulk: Callable[[sa.Connection, list[Item]], Sequence[T]], item: Item) -> asyncio.Future[T]:
        """Queue an item for `bulk`, which gets all its queued items at once and returns a result for each.

        The write is made even if nobody waits for it.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((bulk, item, done))
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit_all())
        return done

    async def flush(self) -> None:
        if self._committing:
            await self._committing

    async def _commit_all(self) -> None:
        while self._waiting:
            await asyncio.sleep(_LINGER_SECONDS)
            group, self._waiting = self._waiting, []
            await self._commit(group)

    def _out_of_patience(self, state: RetryCallState) -> bool:
        if state.outcome and isinstance(error := state.outcome.exception(), DiskFullError):
            if state.attempt_number == 1:
                log.warning("waiting out an outage", error=str(error))
            return False
        return (state.seconds_since_start or 0) >= self._patience

    async def _commit(self, group: list[_Write]) -> None:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(UnavailableError),
            wait=wait_random_exponential(0.05, max=2),
            stop=self._out_of_patience,
            reraise=True,
        )
        try:
            results: list[tuple[_Write, Any]] = await retrying(self._database.write, _run, group)
        except Exception as error:
            if len(group) > 1 and not isinstance(error, UnavailableError):
                # One bad write must not take the others with it.
                for write in group:
                    await self._commit([write])
            else:
                for *_, done in group:
                    if not done.cancelled():
                        done.set_exception(error)
        else:
            for (*_, done), result in results:
                if not done.cancelled():
                    done.set_result(result)


def _run(connection: sa.Connection, group: list[_Write]) -> list[tuple[_Write, Any]]:
    by_query: dict[_Bulk, list[_Write]] = {}
    for write in group:
        by_query.setdefault(write[0], []).append(write)
    # Queries run in one order everywhere, so that two replicas seldom wait for each other's locks.
    return [
        pair
        for bulk, writes in sorted(by_query.items(), key=lambda each: each[0].__name__)
        for pair in zip(writes, bulk(connection, [item for _, item, _ in writes]), strict=True)
    ]
