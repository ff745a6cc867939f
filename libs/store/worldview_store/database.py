"""The connection to the store, and the little that differs between SQLite and PostgreSQL."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement

from worldview_core.errors import InvalidInputError, UnavailableError, database_disk_full, full_disk
from worldview_runtime.settings import Settings
from worldview_store import disk

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[sa.Connection, P], T]

DAY = 24 * 3600

_CONNECTIONS = 8
_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    "json_serializer": lambda value: to_json(value).decode(),
    "json_deserializer": from_json,
}


class Now(FunctionElement[float]):
    """Seconds since the epoch on the database's clock."""

    type = sa.Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "extract(epoch from clock_timestamp())::double precision"


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    """Return an INSERT that takes ON CONFLICT, in the connection's dialect."""
    return insert_for(connection.dialect.name, table)


def insert_for(dialect: str, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def advisory_lock(connection: sa.Connection, name: str) -> None:
    """Lock this name until the transaction ends. SQLite needs no lock, since it has one writer."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(name, 0))))


def new_id() -> str:
    """Return a new id. Ids sort by age, so an id is also a cursor."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir.resolve() / "worldview.sqlite"))
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in {"postgres", "postgresql"}:
        raise InvalidInputError(
            "WORLDVIEW_DATABASE_URL must look like postgresql://user:password@host/database. "
            "For SQLite, leave it unset and choose the folder with --data-dir."
        )
    return url.set(drivername="postgresql+psycopg")


class Database:
    """Runs queries, each a function of a connection, in one transaction and off the event loop."""

    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.engine = _sqlite_engine(url) if url.get_backend_name() == "sqlite" else _postgresql_engine(url)
        self._threads = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="store")
        # SQLite's writers poll for its one lock. A queue of our own is fairer, and leaves readers free.
        single = url.get_backend_name() == "sqlite"
        self._writers = ThreadPoolExecutor(1, thread_name_prefix="store-writer") if single else self._threads

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(False, lambda connection: query(connection, *args, **kwargs))

    async def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(True, lambda connection: query(connection, *args, **kwargs))

    async def scrub(self) -> bool:
        """Empty SQLite's log, which holds copies of deleted text. Return False if a reader blocked that."""

        def truncate() -> bool:
            # It has its own connection, which gives up at once, since writers wait while it runs.
            with closing(sqlite3.connect(self.url.database or "", timeout=0.1)) as connection:
                try:
                    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
                except sqlite3.OperationalError:
                    return False

        return self.url.get_backend_name() != "sqlite" or await asyncio.wrap_future(
            self._writers.submit(truncate)
        )

    def close(self) -> None:
        self._writers.shutdown()
        self._threads.shutdown()
        self.engine.dispose()

    async def _run(self, writes: bool, query: Callable[[sa.Connection], T]) -> T:
        def run() -> T:
            with self._transaction(writes) as connection:
                return query(connection)

        # It runs in the caller's context, so that a query can note the trace that it is part of.
        threads = self._writers if writes else self._threads
        return await asyncio.wrap_future(threads.submit(copy_context().run, run))

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect().execution_options(writes=writes) as connection, connection.begin():
                yield connection
        except sa.exc.DBAPIError as error:
            if not (isinstance(error, sa.exc.OperationalError) or error.connection_invalidated):
                raise
            raise self._outage(error) from None

    def _outage(self, error: sa.exc.DBAPIError) -> UnavailableError:
        if self.url.get_backend_name() == "sqlite":
            if full_disk(error) or disk.has_no_room(Path(self.url.database or "").parent):
                return database_disk_full()
        elif full_disk(error):
            with suppress(sa.exc.DBAPIError), self.engine.begin() as connection:
                disk.mark_full(connection)
            return database_disk_full()
        return UnavailableError(f"The database is unavailable ({str(error.orig).splitlines()[0]}).")


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    return sa.create_engine(
        url,
        **_ENGINE_OPTIONS,
        pool_size=_CONNECTIONS,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5},
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url, **_ENGINE_OPTIONS, pool_size=_CONNECTIONS + 1, connect_args={"timeout": 30}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys=ON")
        # Builds differ on whether deleted text stays in the file.
        connection.execute("PRAGMA secure_delete=ON")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A transaction that reads and only then asks for the write lock fails at once instead of waiting.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
