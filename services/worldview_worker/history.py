"""Where DBOS keeps its history, and a worker's sole claim to its own part of it.

A worker that starts takes up every unfinished workflow under its id, so two must never share one.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import sqlalchemy as sa
from filelock import FileLock, Timeout

from worldview_core.errors import ConflictError
from worldview_runtime.settings import Settings
from worldview_store.database import Database
from worldview_store.schema import create_sqlite


def exclusive_history(settings: Settings, database: Database) -> AbstractContextManager[str]:
    """Lock this worker's history, and give DBOS's URL: a schema beside ours, or on SQLite its own file."""
    if settings.database_url is None:
        return _on_sqlite(settings, database)
    if settings.worker_id is None:
        # An id that the worker made up is its own.
        return nullcontext(database.url.render_as_string(hide_password=False))
    return _on_postgresql(settings, database)


@contextmanager
def _on_sqlite(settings: Settings, database: Database) -> Iterator[str]:
    path = settings.data_dir.resolve() / "workflows.sqlite"
    create_sqlite(path)
    try:
        lock = FileLock(path.with_name("worker.lock")).acquire(timeout=0)
    except Timeout:
        raise ConflictError(
            f"Another WorldView Audit is running on {path.parent}. "
            "Reach it with --server URL, or choose another --data-dir."
        ) from None
    with lock:
        yield database.url.set(database=str(path)).render_as_string()


@contextmanager
def _on_postgresql(settings: Settings, database: Database) -> Iterator[str]:
    key = sa.func.hashtext(f"worldview worker {settings.worker_id}")
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(key))):
                raise ConflictError(
                    f"A worker with the id '{settings.worker_id}' is running on this database. Reach its "
                    "gateway with --server URL, or set another WORLDVIEW_WORKER_ID."
                )
            yield database.url.render_as_string(hide_password=False)
        finally:
            # The lock lasts as long as the connection, which must therefore not go back to the pool.
            connection.invalidate()
