"""Queries on a stream's history: a point for each day and judge, which outlives that day's answers."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from worldview_core.monitoring.traffic import TrafficPoint
from worldview_core.scores.audit import Scores
from worldview_store.database import DAY, Now, upsert
from worldview_store.traffic import streams, tables
from worldview_store.traffic.tables import conversations, days

CHANGED = (days.c.stream_id == tables.streams.c.id) & days.c.changed_in.is_not(None)


def day_of(time: float) -> float:
    """Return the midnight, in UTC, at which the day of this time began."""
    return time // DAY * DAY


def note(connection: sa.Connection, stream: streams.Row, answers: Iterable[tuple[float, str | None]]) -> None:
    """Mark the days that the stream's next revision changes. Each answer is a time and its judge, if any."""
    touched = sorted({(day_of(time), judge) for time, judge in answers if judge})
    if not touched:
        return
    change = {"changed_in": stream.revision + 1}
    insert = upsert(connection, days).values(stream_id=stream.id, team=stream.team, closed=False, **change)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["stream_id", "since", "judge_fingerprint"], set_=change, where=~days.c.closed
        ),
        [{"since": since, "judge_fingerprint": judge} for since, judge in touched],
    )


def changed(connection: sa.Connection, stream_id: str) -> list[streams.Row]:
    query = sa.select(*days.c["id", "stream_id", "since", "judge_fingerprint", "changed_in"])
    query = query.where(days.c.stream_id == stream_id, days.c.changed_in.is_not(None))
    return list(connection.execute(query.order_by(days.c.since)))


def publish(connection: sa.Connection, day: streams.Row, scores: Scores | None, newest: float) -> None:
    """Store a day's scores. It stays marked if it has changed again since `day` was read."""
    streams.locked(connection, day.stream_id)
    # A slower worker must not undo what another has published for good.
    update = sa.update(days).where(days.c.id == day.id, days.c.changed_in.is_not(None))
    connection.execute(
        update.values(
            scores=scores and scores.model_dump(mode="json"),
            finished_at=newest,
            changed_in=sa.func.nullif(days.c.changed_in, day.changed_in),
        )
    )


def settled_until(connection: sa.Connection, stream: streams.Row) -> float:
    """Return the midnight before which no day can take an answer, has one waiting, or is yet to be scored."""
    waiting = sa.select(sa.func.min(conversations.c.time)).filter_by(stream_id=stream.id, status="pending")
    unscored = sa.select(sa.func.min(days.c.since)).where(CHANGED, tables.streams.c.id == stream.id)
    times = [
        stream.now - streams.spec_of(stream).window_seconds,
        *map(connection.scalar, (waiting, unscored)),
    ]
    return day_of(min(each for each in times if each is not None))


def close(connection: sa.Connection, stream_id: str, times: Iterable[float]) -> None:
    """Keep these days' points as they are, since their answers are being dropped.

    Under a longer window, a late answer would otherwise replace all that its day had.
    """
    own = days.c.stream_id == stream_id, days.c.since.in_(set(map(day_of, times)))
    connection.execute(sa.delete(days).where(*own, days.c.scores.is_(None)))
    connection.execute(sa.update(days).where(*own).values(closed=True))


def expire(connection: sa.Connection, kept_days: float) -> None:
    connection.execute(sa.delete(days).where(days.c.since < Now() - (kept_days + 1) * DAY))


def page(
    connection: sa.Connection, team: str, name: str, before: int | None, limit: int
) -> list[TrafficPoint]:
    """Return a stream's points, the latest day first, whatever the order in which the days arrived."""
    stream_id = connection.scalar(sa.select(tables.streams.c.id).filter_by(team=team, name=name))
    query = sa.select(days).where(days.c.stream_id == stream_id, days.c.scores.is_not(None))
    if before is not None:
        cursor = sa.literal(before, sa.BigInteger)
        since = connection.scalar(sa.select(days.c.since).filter_by(stream_id=stream_id, id=cursor))
        if since is None:
            return []
        query = query.where((days.c.since < since) | ((days.c.since == since) & (days.c.id < cursor)))
    rows = connection.execute(query.order_by(days.c.since.desc(), days.c.id.desc()).limit(limit))
    return [_point(name, row) for row in rows]


def _point(name: str, day: sa.Row[Any]) -> TrafficPoint:
    facts = {"until": day.since + DAY, "basis": {"judge": day.judge_fingerprint}, "on_gauges": True}
    return TrafficPoint.model_validate(
        {**day._mapping, **day.scores, **streams.series(day.team, name), **facts}
    )
