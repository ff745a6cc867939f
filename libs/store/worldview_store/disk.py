"""Whether the database's disk is full, found out without writing to the database."""

import resource
from pathlib import Path
from tempfile import TemporaryFile

import sqlalchemy as sa

from worldview_core.errors import full_disk

# With less room than this, few transactions fit.
_ROOM_BYTES = 256 * 1024
# PostgreSQL's disk is out of our sight. So a process that finds it full says so, with the time, in the name
# of its session, which takes no disk and which every other process can read.
_MARK = "worldview: disk full at "
_MARK_SECONDS = 8


def is_full(connection: sa.Connection) -> bool:
    if connection.dialect.name == "sqlite":
        return has_no_room(Path(connection.engine.url.database or "").parent)
    # Such names sort by their times.
    marked = sa.text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
        "AND starts_with(application_name, :mark) "
        "AND application_name > :mark || (extract(epoch from now())::bigint - :seconds)"
    )
    return bool(connection.scalar(marked, {"mark": _MARK, "seconds": _MARK_SECONDS}))


def mark_full(connection: sa.Connection) -> None:
    """Tell the other users of a PostgreSQL database that its disk is full."""
    rename = "SELECT set_config('application_name', :mark || extract(epoch from now())::bigint, false)"
    connection.execute(sa.text(rename), {"mark": _MARK})


def has_no_room(folder: Path) -> bool:
    """Return whether SQLite's files cannot grow. SQLite reports a quota or size limit as an I/O error."""
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_ROOM_BYTES))
        return limit != resource.RLIM_INFINITY and any(
            each.stat().st_size + _ROOM_BYTES > limit for each in folder.glob("*.sqlite*")
        )
    except OSError as error:
        return full_disk(error) is not None
