"""The values that a stream's answers are sliced by. Only those of the slices that it names are kept."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import sqlalchemy as sa

from worldview_metrics.slices import value_of
from worldview_store.database import Database
from worldview_store.traffic import streams, tables
from worldview_store.traffic.tables import conversations, traces
from worldview_store.work.erasures import ROWS_AT_ONCE


def only(names: Collection[str], attributes: Mapping[str, str] | None) -> dict[str, str] | None:
    return {name: value for name, value in (attributes or {}).items() if name in names} or None


def having(name: str, value: str) -> sa.ColumnElement[bool]:
    """Return `slices.value_of` as a condition."""
    languages = [sa.func.nullif(each, "und") for each in conversations.c["language", "asked_in"]]
    own = conversations.c.attributes[name].as_string()
    return (sa.func.coalesce(own, *languages) if name == "language" else own) == value


def counts(
    connection: sa.Connection, answers: sa.Select[str], names: Sequence[str]
) -> dict[str, Counter[str]]:
    """Return how many of these answers have each value, under each name."""
    found: dict[str, Counter[str]] = {name: Counter() for name in names}
    query = answers.with_only_columns(*conversations.c["attributes", "language", "asked_in"])
    for row in connection.execute(query).mappings() if names else ():
        for name in names:
            if value := value_of(name, dict(row)):
                found[name][value] += 1
    return found


def fill_in(connection: sa.Connection, stream: streams.Row, late: Mapping[str, Mapping[str, str]]) -> None:
    """Give stored answers, by their keys, the values that later spans of their traces have brought."""
    names, keys, changes = streams.spec_of(stream).slices, list(late), []
    stored = sa.select(*conversations.c["id", "key", "attributes"]).filter_by(stream_id=stream.id)
    for start in range(0, len(keys), ROWS_AT_ONCE):
        for row in connection.execute(
            stored.where(conversations.c.key.in_(keys[start : start + ROWS_AT_ONCE]))
        ):
            if (filled := only(names, {**late[row.key], **(row.attributes or {})})) != row.attributes:
                changes.append({"at": row.id, "attributes": filled})
    if changes:
        connection.execute(sa.update(conversations).filter_by(id=sa.bindparam("at")), changes)
        streams.update(connection, stream.id, revision=tables.streams.c.revision + 1)


async def forget(database: Database, team: str, name: str) -> None:
    """Remove the values under names that the stream has ceased to list, a few rows in each transaction."""
    after: str | None = ""
    while after is not None:
        after = await database.write(_forget_some, team, name, after)
    await database.scrub()


def _forget_some(connection: sa.Connection, team: str, name: str, after: str) -> str | None:
    stream = streams.find(connection, team, name, lock=True)
    names = streams.spec_of(stream).slices
    query = sa.select(*conversations.c["id", "attributes"]).filter_by(stream_id=stream.id)
    query = query.where(conversations.c.attributes.is_not(None), conversations.c.id > after)
    if not (rows := connection.execute(query.order_by(conversations.c.id).limit(ROWS_AT_ONCE)).all()):
        _forget_in_traces(connection, stream.id, names)
        return None
    kept = ((row, only(names, row.attributes)) for row in rows)
    if changes := [{"at": row.id, "attributes": left} for row, left in kept if left != row.attributes]:
        connection.execute(sa.update(conversations).filter_by(id=sa.bindparam("at")), changes)
    return str(rows[-1].id)


def _forget_in_traces(connection: sa.Connection, stream_id: str, names: Collection[str]) -> None:
    query = sa.select(*traces.c["trace", "attributes"]).filter_by(stream_id=stream_id)
    rows = connection.execute(query.where(traces.c.attributes.is_not(None)))
    kept = ((row, only(names, row.attributes)) for row in rows)
    if changes := [{"at": row.trace, "attributes": left} for row, left in kept if left != row.attributes]:
        connection.execute(
            sa.update(traces).filter_by(stream_id=stream_id, trace=sa.bindparam("at")), changes
        )
