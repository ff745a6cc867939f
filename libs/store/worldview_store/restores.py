"""Restoring a backup, without the tokens and the overdue schedules that it holds."""

import os
import sqlite3
import subprocess
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from worldview_core.errors import InvalidInputError
from worldview_store.access import tokens
from worldview_store.monitoring import monitors
from worldview_store.tables import evaluations


@dataclass(frozen=True)
class Restored:
    revoked: list[tokens.Token]
    rescheduled: int


def copy_sqlite(backup: Path, target: Path) -> None:
    """Copy a backup, with any commits in its write-ahead log, to a file that does not exist yet."""
    try:
        with (
            closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.execute(f"SELECT 1 FROM {evaluations.name} LIMIT 1")
            source.backup(copy)
    except sqlite3.Error as error:
        raise InvalidInputError(f"{backup} cannot be restored as a SQLite store: {error}.") from None


def load_dump(backup: Path, url: sa.URL) -> None:
    """Load a file of `pg_dump --format=custom` into an empty database: all of it, or nothing."""
    # The password stays off the command line, which every user of the machine can read.
    address = url._replace(drivername="postgresql", password=None).render_as_string()
    environment = dict(os.environ) | ({"PGPASSWORD": url.password} if url.password else {})
    command = [
        "pg_restore",
        "--no-owner",
        "--single-transaction",
        f"--dbname={address}",
        str(backup.resolve()),
    ]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    except FileNotFoundError:
        raise InvalidInputError(
            "pg_restore is not on PATH. Load the dump where it is, then run `worldview restore --in-place`."
        ) from None
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise InvalidInputError(f"Nothing was restored. The database must exist and be empty. {cause}")


def settle(connection: sa.Connection, kept: Collection[str], by: str) -> Restored:
    """Revoke all tokens but the `kept`, since the backup cannot know which were revoked after it was made."""
    active = [each.id for each in tokens.listed(connection) if each.state == "active"]
    revoked = [tokens.revoke(connection, each, by) for each in active if each not in kept]
    return Restored(revoked, monitors.reschedule(connection))
