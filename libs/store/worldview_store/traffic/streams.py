"""Queries on streams of traffic."""

from typing import Any

import sqlalchemy as sa

from worldview_core.errors import NotFoundError
from worldview_core.monitoring.traffic import Totals, TrafficSpec, TrafficStream, Window
from worldview_core.scores.audit import OLD_WAY, Scores
from worldview_core.scores.latest import LatestAudit
from worldview_store.database import Now, new_id, upsert
from worldview_store.traffic.tables import conversations, days, slices, streams

Row = sa.Row[*tuple[Any, ...]]

PENDING = (conversations.c.stream_id == streams.c.id) & (conversations.c.status == "pending")


def put(connection: sa.Connection, team: str, name: str, spec: TrafficSpec) -> TrafficStream:
    blank = {"totals": {}, "halted_until": 0, "revision": 0, "scored_revision": 0, "resting_until": 0}
    insert = upsert(connection, streams).values(
        id=new_id(), team=team, name=name, spec=spec.model_dump(), **blank
    )
    connection.execute(insert.on_conflict_do_nothing())
    stream = find(connection, team, name, lock=True)
    before = spec_of(stream)
    changes: dict[str, Any] = {"spec": spec.model_dump(), "halted_until": 0}
    if spec.choice != before.choice:
        changes |= {"judge_fingerprint": None, "window": None, "error": None}
    if spec != before:
        changes["resting_until"] = 0
    if any(
        getattr(spec, each) != getattr(before, each) for each in ("window_seconds", "min_answers", "slices")
    ):
        changes["revision"] = stream.revision + 1
    if spec.min_answers != before.min_answers:
        still_open = sa.update(days).filter_by(stream_id=stream.id, closed=False)
        connection.execute(still_open.values(changed_in=changes["revision"]))
    if set(before.slices) - set(spec.slices):
        connection.execute(sa.delete(slices).filter_by(stream_id=stream.id))
    if before.keep_texts and not spec.keep_texts:
        # The judge has yet to read these answers, but needs nothing else. `texts.expire` blanks the others.
        waiting = sa.update(conversations).filter_by(stream_id=stream.id, status="pending")
        connection.execute(waiting.values(conversation=None, question=None))
    update(connection, stream.id, **changes)
    return get(connection, team, name)


def find(connection: sa.Connection, team: str, name: str, *, lock: bool = False) -> Row:
    query = sa.select(streams, Now().label("now")).filter_by(team=team, name=name)
    if stream := connection.execute(query.with_for_update() if lock else query).first():
        return stream
    raise NotFoundError(f"There is no traffic stream named '{name}'. Make it with PUT /v1/traffic/{name}.")


def locked(connection: sa.Connection, stream_id: str) -> Row | None:
    """Lock and return the stream's row, or return None if it has been deleted."""
    return connection.execute(sa.select(streams).filter_by(id=stream_id).with_for_update()).first()


def spec_of(stream: Row) -> TrafficSpec:
    return TrafficSpec.model_validate(stream.spec)


def slices_of(connection: sa.Connection, team: str, name: str) -> list[str]:
    """Return the names that a stream slices by, or an empty list if there is no such stream."""
    spec = connection.scalar(sa.select(streams.c.spec).filter_by(team=team, name=name).with_for_update())
    return TrafficSpec.model_validate(spec or {}).slices


def update(connection: sa.Connection, stream_id: str, **changes: Any) -> None:
    connection.execute(sa.update(streams).filter_by(id=stream_id).values(changes))


def get(connection: sa.Connection, team: str, name: str) -> TrafficStream:
    query = _with_backlog().where(streams.c.id == find(connection, team, name).id)
    for row in connection.execute(query):
        return _sliced(connection, row)
    raise NotFoundError(f"The traffic stream '{name}' has just been deleted.")


def page(connection: sa.Connection, team: str, after: str | None, limit: int) -> list[TrafficStream]:
    query = _with_backlog().where(streams.c.team == team, streams.c.name > (after or ""))
    return [_from_row(row) for row in connection.execute(query.limit(limit))]


def of_every_team(connection: sa.Connection) -> list[tuple[str, TrafficStream]]:
    """Return every team's streams for the gauges, with their slices only where those have gauges."""
    rows = connection.execute(_with_backlog()).all()
    return [
        (row.team, _sliced(connection, row) if spec_of(row).slice_gauges else _from_row(row)) for row in rows
    ]


def latest(connection: sa.Connection, team: str) -> list[LatestAudit]:
    rows = connection.execute(_with_backlog().where(streams.c.team == team))
    return [scores for row in rows if (scores := as_latest(team, _from_row(row)))]


def as_latest(team: str, stream: TrafficStream) -> LatestAudit | None:
    if not (stream.window and stream.window.scores):
        return None
    return LatestAudit.model_validate(
        series(team, stream.name) | dict(stream.window.scores) | {"finished_at": stream.window.until}
    )


def series(team: str, name: str) -> dict[str, str | None]:
    """Return the labels of a stream's scores. Traffic is the chatbot as it is, so it is `baseline`."""
    origin = {"source": "traffic", "monitor": "", "evaluation_id": None}
    return {"team": team, "target": name, "strategy": "baseline", **origin}


def delete(connection: sa.Connection, stream_id: str) -> None:
    connection.execute(sa.delete(streams).filter_by(id=stream_id))


def _with_backlog() -> sa.Select[*tuple[Any, ...]]:
    backlog = sa.select(sa.func.count()).where(PENDING).scalar_subquery().label("backlog")
    oldest = sa.select(sa.func.min(conversations.c.accepted_at)).where(PENDING).scalar_subquery()
    return sa.select(streams, backlog, oldest.label("oldest"), Now().label("now")).order_by(streams.c.name)


def _sliced(connection: sa.Connection, row: Row) -> TrafficStream:
    stream = _from_row(row)
    if window := stream.window:
        stored = window.scores and connection.scalar(sa.select(slices.c.scores).filter_by(stream_id=row.id))
        window.slices = {
            name: {value: Scores.model_validate(each) for value, each in parts.items()}
            for name, parts in (stored or {}).items()
        }
    return stream


def _from_row(row: Row) -> TrafficStream:
    window = Window.model_validate(row.window) if row.window else None
    if window and window.scores and window.scores.counting == "as_published":
        window.warnings = list(dict.fromkeys([OLD_WAY, *window.warnings]))
    # Decided by the reader, so that scores end on time even while no worker runs.
    if window and window.scores and row.now >= row.shown_until:
        window.scores, window.warnings = None, ["Too many of these answers have since left the window."]
    return TrafficStream(
        **row.spec,
        name=row.name,
        backlog=row.backlog,
        backlog_age_seconds=max(0, row.now - row.oldest) if row.backlog else 0,
        error=row.error if row.backlog else None,
        totals=Totals.model_validate(row.totals),
        window=window,
    )
