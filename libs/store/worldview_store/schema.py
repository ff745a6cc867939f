"""Opening the store, with its schema brought up to date."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from filelock import FileLock

from worldview_core.errors import DiskFullError, InvalidInputError, UnavailableError, full_disk
from worldview_runtime.settings import Settings
from worldview_store import disk
from worldview_store.database import Database, database_url

_MIGRATION_LOCK = 0x776F726C64


@asynccontextmanager
async def opened(settings: Settings, *, upgrade: bool = True) -> AsyncIterator[Database]:
    """Open and migrate the store. Without `upgrade`, raise UnavailableError if the schema is behind."""
    url = database_url(settings)
    if settings.database_url is None:
        create_sqlite(Path(url.database or ""))
    database = Database(url)
    try:
        await (database.write(migrate) if upgrade else database.read(check_current))
        yield database
    finally:
        database.close()


def create_sqlite(path: Path) -> None:
    """Make sure that the file exists and is in WAL mode, which commits about five times as fast."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Changing the journal mode does not wait for SQLite's lock, so services starting together take turns.
        with FileLock(path.parent / "setup.lock"), closing(sqlite3.connect(path, timeout=30)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    except (OSError, sqlite3.Error) as error:
        if full_disk(error) or disk.has_no_room(path.parent):
            raise DiskFullError(
                f"Cannot keep data in {path}: the disk is full. Free space, or choose another --data-dir."
            ) from None
        raise InvalidInputError(f"Cannot keep data in {path}: {error}. Choose another --data-dir.") from None


def migrate(connection: sa.Connection, revision: str = "head") -> None:
    """Upgrade the schema. Several processes may try at once: all but the first wait, then do nothing."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError as error:
        raise _too_new(str(error)) from None


def check_current(connection: sa.Connection) -> None:
    scripts = ScriptDirectory.from_config(alembic_config(connection))
    found, head = MigrationContext.configure(connection).get_current_revision(), scripts.get_current_head()
    if found and found not in {each.revision for each in scripts.walk_revisions()}:
        raise _too_new(f"its revision is {found}, and ours {head}")
    if found != head:
        raise UnavailableError(
            f"The database's schema is at revision {found or 'none'}, not {head}. Run `worldview migrate`."
        )


def _too_new(detail: str) -> InvalidInputError:
    return InvalidInputError(
        f"The database was written by a newer release ({detail}). Upgrade WorldView Audit."
    )


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "worldview_store:migrations")
    return config
