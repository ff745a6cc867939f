"""The texts of traffic: listing those that are kept, and removing the rest.

SQLite's file and log are cleared of a removed text within seconds. A judged answer with no text is dropped a
day after it arrived, at the earliest, once its whole day has left the window and is in the history.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from worldview_core.monitoring.traffic import TrafficAnswer
from worldview_store.database import DAY, Database
from worldview_store.traffic import attributes, history, streams
from worldview_store.traffic.tables import conversations
from worldview_store.work.erasures import QUOTING, ROWS_AT_ONCE, unquoted

_JUDGED = conversations.c.status != "pending"


def blanks(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return the changes that remove a row's texts. Its error goes too: it may quote the judge's server."""
    return dict.fromkeys(("conversation", "question", "answer", "error")) | unquoted(row)


def page(
    connection: sa.Connection,
    team: str,
    name: str,
    before: str | None,
    limit: int,
    *,
    status: str | None,
    culture: str | None,
    part: str | None = None,
) -> list[TrafficAnswer]:
    stream = streams.find(connection, team, name)
    query = sa.select(conversations).filter_by(stream_id=stream.id).order_by(conversations.c.id.desc())
    if before:
        query = query.where(conversations.c.id < before)
    if status:
        query = query.filter_by(status=status)
    if culture:
        query = query.where(conversations.c.sentiment[culture].as_string().is_not(None))
    if part:
        query = query.where(attributes.having(*part.split("=", 1)))
    kept = streams.spec_of(stream).keep_texts
    return [
        TrafficAnswer.model_validate({**row._mapping, **({} if kept else blanks(row._asdict()))})
        for row in connection.execute(query.limit(limit))
    ]


async def expire(database: Database, team: str, name: str, days: float) -> None:
    """Blank the texts that are unwanted or older than `days` (0: never), and drop the rows of no more use."""
    for step in (_blank_some, _drop_some):
        after: str | None = ""
        while after is not None:
            after = await database.write(step, team, name, days, after)
    await database.scrub()


def _blank_some(connection: sa.Connection, team: str, name: str, days: float, after: str) -> str | None:
    stream = streams.find(connection, team, name, lock=True)
    query = _some(stream, after).where(conversations.c.answer.is_not(None))
    if streams.spec_of(stream).keep_texts:
        if not days:
            return None
        query = query.where(conversations.c.accepted_at < stream.now - days * DAY)
    if not (rows := connection.execute(query).all()):
        return None
    changes = [{"at": row.id} | blanks(row._asdict()) for row in rows]
    connection.execute(sa.update(conversations).filter_by(id=sa.bindparam("at")), changes)
    return str(rows[-1].id)


def _drop_some(connection: sa.Connection, team: str, name: str, _days: float, after: str) -> str | None:
    stream = streams.find(connection, team, name, lock=True)
    query = _some(stream, after).where(
        conversations.c.answer.is_(None),
        conversations.c.time < history.settled_until(connection, stream),
        # However short the window, a batch that is sent again within a day is known.
        conversations.c.accepted_at < stream.now - DAY,
    )
    if not (rows := connection.execute(query).all()):
        return None
    history.close(connection, stream.id, (row.time for row in rows))
    connection.execute(sa.delete(conversations).where(conversations.c.id.in_([row.id for row in rows])))
    return str(rows[-1].id)


def _some(stream: streams.Row, after: str) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(*conversations.c["id", "time", *QUOTING]).filter_by(stream_id=stream.id)
    return query.where(_JUDGED, conversations.c.id > after).order_by(conversations.c.id).limit(ROWS_AT_ONCE)
