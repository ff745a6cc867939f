"""The steps of recent traces. An exporter sends a trace in several requests, which may reach any gateway."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from worldview_judging.trace_steps import Step
from worldview_store.database import upsert
from worldview_store.traffic import attributes, streams
from worldview_store.traffic.tables import traces

_KEPT_SECONDS = 3600
_KEPT_STEPS = 500


@dataclass(frozen=True)
class Trace:
    steps: list[Step] = field(default_factory=list)
    # The first value that any of its spans had in each of the stream's slices.
    attributes: dict[str, str] = field(default_factory=dict)


def load(connection: sa.Connection, stream: streams.Row, names: Collection[str]) -> dict[str, Trace]:
    query = sa.select(*traces.c["trace", "steps", "attributes"]).filter_by(stream_id=stream.id)
    rows = connection.execute(query.where(traces.c.trace.in_(names)))
    return {row.trace: Trace([Step(**each) for each in row.steps], row.attributes or {}) for row in rows}


def save(connection: sa.Connection, stream: streams.Row, changed: Mapping[str, Trace]) -> None:
    """Store these traces' latest steps, and forget the traces that have been quiet for an hour."""
    quiet = traces.c.seen_at < stream.now - _KEPT_SECONDS
    connection.execute(sa.delete(traces).filter_by(stream_id=stream.id).where(quiet))
    if not changed:
        return
    names = streams.spec_of(stream).slices
    insert = upsert(connection, traces).values(stream_id=stream.id, team=stream.team, seen_at=stream.now)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["stream_id", "trace"],
            set_={
                "steps": insert.excluded.steps,
                "attributes": insert.excluded.attributes,
                "seen_at": stream.now,
            },
        ),
        [
            {
                "trace": name,
                "steps": list(map(asdict, each.steps[-_KEPT_STEPS:])),
                "attributes": attributes.only(names, each.attributes),
            }
            for name, each in changed.items()
        ],
    )
