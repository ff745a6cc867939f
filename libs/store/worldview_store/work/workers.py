"""Queries on the workers' heartbeats. Every time in them is the database's."""

import sqlalchemy as sa

from worldview_store.database import Now, upsert
from worldview_store.tables import workers

_FORGOTTEN_AFTER_SECONDS = 24 * 3600


def beat(connection: sa.Connection, worker_id: str, timeout: float) -> None:
    insert = upsert(connection, workers).values(id=worker_id, beat_at=Now(), steady_since=Now())
    broken = workers.c.beat_at < Now() - timeout / 2
    steady_since = sa.case((broken, Now()), else_=workers.c.steady_since)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["id"], set_={"beat_at": Now(), "steady_since": steady_since}
        )
    )


def gone(connection: sa.Connection, observer: str, suspects: set[str], timeout: float) -> set[str]:
    """Return the suspects that have left, or were silent for a whole `timeout` while the observer beat.

    An outage of the database silences the observer too, so after one the others have time to beat again.
    """
    query = sa.select(workers).where(workers.c.id.in_({observer, *suspects}))
    known = {row.id: row for row in connection.execute(query)}
    found = suspects - known.keys()
    if own := known.get(observer):
        found |= {
            name for name, row in known.items() if own.beat_at - max(row.beat_at, own.steady_since) > timeout
        }
    return found


def beating(connection: sa.Connection, timeout: float) -> set[str]:
    return set(connection.scalars(sa.select(workers.c.id).where(workers.c.beat_at > Now() - timeout)))


def leave(connection: sa.Connection, worker_id: str) -> None:
    connection.execute(sa.delete(workers).filter_by(id=worker_id))


def prune(connection: sa.Connection) -> None:
    connection.execute(sa.delete(workers).where(workers.c.beat_at < Now() - _FORGOTTEN_AFTER_SECONDS))
