"""Queries on a stream's rolling window."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.monitoring.traffic import Window
from worldview_store.database import Now
from worldview_store.evidence.tallies import Group
from worldview_store.traffic import streams, tables
from worldview_store.traffic.tables import conversations


@dataclass
class Tally:
    group: Group
    since: float
    # Answers in the window that another judge judged.
    foreign: int = 0
    capped: bool = False
    changes_at: float | None = None
    # None if it has too few scored answers.
    shown_until: float | None = None


def claim(connection: sa.Connection, seconds: float) -> streams.Row | None:
    """A stream whose window has changed. Other workers leave it alone for `seconds`."""
    if stream := connection.execute(_changed().with_for_update(skip_locked=True)).first():
        streams.update(connection, stream.id, resting_until=Now() + seconds)
    return stream


def any_changed(connection: sa.Connection) -> bool:
    return connection.execute(_changed()).first() is not None


def tally(connection: sa.Connection, stream: streams.Row, cultures: Sequence[str]) -> Tally:
    spec = streams.spec_of(stream)
    found = Tally(Group.of(cultures), stream.now - spec.window_seconds)
    numbers = [
        each for each in conversations.c if each.name not in {"conversation", "question", "answer", "error"}
    ]
    query = (
        # A group takes rows of an evaluation's shape.
        sa.select(*numbers, sa.null().label("gaps"), conversations.c.id.label("position"))
        .filter_by(stream_id=stream.id)
        .where(conversations.c.time > found.since, conversations.c.status != "pending")
        .order_by(conversations.c.time.desc(), conversations.c.key)
        .limit(limits.WINDOW_ANSWERS)
        .execution_options(yield_per=1000)
    )
    clusters: dict[str, int] = {}
    for count, row in enumerate(connection.execute(query), start=1):
        found.changes_at = row.time + spec.window_seconds
        if count == limits.WINDOW_ANSWERS:
            found.since, found.capped = row.time, True
        if row.judge_fingerprint != stream.judge_fingerprint:
            found.foreign += 1
            continue
        tallied = found.group.tallied(row, row.question_tag or row.cluster)
        found.group.add(row, clusters.setdefault(row.cluster, len(clusters)), tallied)
        if found.shown_until is None and found.group.statuses["scored"] == spec.min_answers:
            found.shown_until = found.changes_at
    return found


def publish(
    connection: sa.Connection, claimed: streams.Row, found: Tally, window: Window, rest: float
) -> None:
    stream = streams.locked(connection, claimed.id)
    if stream is None:
        return
    streams.update(connection, stream.id, resting_until=Now() + rest)
    overtaken = stream.window and Window.model_validate(stream.window).until > window.until
    if (stream.spec, stream.judge_fingerprint) == (claimed.spec, claimed.judge_fingerprint) and not overtaken:
        streams.update(
            connection,
            stream.id,
            window=window.model_dump(mode="json"),
            scored_revision=claimed.revision,
            changes_at=found.changes_at,
            shown_until=found.shown_until,
        )


def _changed() -> sa.Select[*tuple[object, ...]]:
    stream = tables.streams.c
    changed = (stream.revision != stream.scored_revision) | (stream.changes_at <= Now())
    query = sa.select(tables.streams, Now().label("now")).where(stream.judge_fingerprint.is_not(None))
    return query.where(changed, stream.resting_until <= Now()).order_by(stream.resting_until).limit(1)
