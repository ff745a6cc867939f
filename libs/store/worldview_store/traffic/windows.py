"""Queries on a stream's rolling window, and the numbers of a day of its history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.monitoring.traffic import Window
from worldview_metrics.slices import value_of
from worldview_store.database import DAY, Now, upsert
from worldview_store.evidence.tallies import Group
from worldview_store.traffic import attributes, history, streams, tables
from worldview_store.traffic.tables import conversations

_TEXTS = {"conversation", "question", "answer", "error"}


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
    # By each slice's name: the answers that have each value, and the groups of the commonest values.
    values: dict[str, Counter[str]] = field(default_factory=dict)
    slices: dict[str, dict[str, Group]] = field(default_factory=dict)


def claim(connection: sa.Connection, seconds: float) -> streams.Row | None:
    """Lease, for `seconds`, a stream whose window or history has changed, and return it."""
    if stream := connection.execute(_changed().with_for_update(skip_locked=True)).first():
        streams.update(connection, stream.id, resting_until=Now() + seconds)
    return stream


def any_changed(connection: sa.Connection) -> bool:
    return connection.execute(_changed()).first() is not None


def tally(connection: sa.Connection, stream: streams.Row, cultures: Sequence[str]) -> Tally:
    spec = streams.spec_of(stream)
    found = Tally(Group.of(cultures), stream.now - spec.window_seconds)
    answers = _judged(stream.id).where(conversations.c.time > found.since)
    answers = answers.order_by(conversations.c.time.desc(), conversations.c.key)
    # Counted first, so that a name with a value for each user does not take a group for each.
    own = answers.filter_by(judge_fingerprint=stream.judge_fingerprint)
    found.values = attributes.counts(connection, own, spec.slices)
    for name, values in found.values.items():
        commonest = values.most_common(limits.SLICE_VALUES)
        found.slices[name] = {value: Group(found.group.tallier) for value, _ in commonest}
    clusters: dict[str, int] = {}
    for count, row in enumerate(_numbers(connection, answers), start=1):
        found.changes_at = row.time + spec.window_seconds
        if count == limits.WINDOW_ANSWERS:
            found.since, found.capped = row.time, True
        if row.judge_fingerprint != stream.judge_fingerprint:
            found.foreign += 1
            continue
        fields = row._asdict() if found.slices else {}
        parts = (groups.get(value_of(name, fields) or "") for name, groups in found.slices.items())
        _add(row, clusters, found.group, *filter(None, parts))
        if found.shown_until is None and found.group.statuses["scored"] == spec.min_answers:
            found.shown_until = found.changes_at
    return found


def tally_day(connection: sa.Connection, day: streams.Row, cultures: Sequence[str]) -> tuple[Group, float]:
    """Return a day's answers, and the time of the last."""
    answers = _judged(day.stream_id).filter_by(judge_fingerprint=day.judge_fingerprint)
    answers = answers.where(conversations.c.time >= day.since, conversations.c.time < day.since + DAY)
    group, newest = Group.of(cultures), day.since
    clusters: dict[str, int] = {}
    # They are ordered by a digest, so that a day with too many is sampled evenly and not by its last hours.
    for row in _numbers(connection, answers.order_by(*conversations.c["cluster", "key"])):
        _add(row, clusters, group)
        newest = max(newest, row.time)
    return group, newest


def publish(connection: sa.Connection, claimed: streams.Row, found: Tally, window: Window) -> None:
    stream = streams.locked(connection, claimed.id)
    if stream is None:
        return
    overtaken = stream.window and Window.model_validate(stream.window).until > window.until
    if (stream.spec, stream.judge_fingerprint) == (claimed.spec, claimed.judge_fingerprint) and not overtaken:
        streams.update(
            connection,
            stream.id,
            window=window.model_dump(mode="json", exclude={"slices"}),
            scored_revision=claimed.revision,
            changes_at=found.changes_at,
            shown_until=found.shown_until,
        )
        row = {"scores": window.model_dump(mode="json", include={"slices"})["slices"] or {}}
        insert = upsert(connection, tables.slices).values(stream_id=stream.id, team=stream.team, **row)
        connection.execute(insert.on_conflict_do_update(index_elements=["stream_id"], set_=row))


def postpone(connection: sa.Connection, claimed: streams.Row, seconds: float) -> None:
    """Postpone a stream's next scoring by `seconds`, unless its settings changed since it was claimed."""
    if (stream := streams.locked(connection, claimed.id)) and stream.spec == claimed.spec:
        streams.update(connection, stream.id, resting_until=Now() + seconds)


def _judged(stream_id: str) -> sa.Select[str]:
    query = sa.select(conversations.c.id).filter_by(stream_id=stream_id)
    return query.where(conversations.c.status != "pending").limit(limits.WINDOW_ANSWERS)


def _numbers(connection: sa.Connection, answers: sa.Select[str]) -> Iterator[streams.Row]:
    numbers = (each for each in conversations.c if each.name not in _TEXTS)
    # A group takes rows of an evaluation's shape.
    query = answers.with_only_columns(*numbers, sa.null().label("gaps"), conversations.c.id.label("position"))
    return iter(connection.execute(query.execution_options(yield_per=1000)))


def _add(row: streams.Row, clusters: dict[str, int], whole: Group, *parts: Group) -> None:
    tallied = whole.tallied(row, row.question_tag or row.cluster)
    for group in (whole, *parts):
        group.add(row, clusters.setdefault(row.cluster, len(clusters)), tallied)


def _changed() -> sa.Select[*tuple[object, ...]]:
    stream = tables.streams.c
    changed = (stream.revision != stream.scored_revision) | (stream.changes_at <= Now())
    due = (changed & stream.judge_fingerprint.is_not(None)) | sa.exists().where(history.CHANGED)
    query = sa.select(tables.streams, Now().label("now"))
    return query.where(due, stream.resting_until <= Now()).order_by(stream.resting_until).limit(1)
