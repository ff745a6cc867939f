"""The workers' queries on answers that wait for the judge. A lease that lapses frees them for another."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from worldview_core.analyses import CountedJudgment
from worldview_core.inclusivity import AnswerStatus
from worldview_core.monitoring.traffic import Totals, TrafficSpec
from worldview_store.database import Now
from worldview_store.traffic import history, streams, tables, texts
from worldview_store.traffic.tables import conversations


@dataclass(frozen=True)
class Waiting:
    id: str
    answer: str
    declined: bool
    attempt: int
    user_turns: dict[str, Any] | None


@dataclass(frozen=True)
class Verdict:
    id: str
    status: AnswerStatus
    judgment: CountedJudgment


def streams_with_work(connection: sa.Connection) -> list[streams.Row]:
    """Return the streams that have answers due, in random order so that a busy one starves no other."""
    due = sa.exists().where(streams.PENDING, conversations.c.due_at <= _now(connection))
    query = sa.select(*tables.streams.c["id", "team", "name", "spec"]).where(due)
    return list(
        connection.execute(query.where(tables.streams.c.halted_until <= Now()).order_by(sa.func.random()))
    )


def claim(connection: sa.Connection, stream_id: str, count: int, seconds: float) -> list[Waiting]:
    query = (
        sa.select(*conversations.c["id", "answer", "declined", "attempt", "user_turns"])
        .filter_by(stream_id=stream_id, status="pending")
        .where(conversations.c.due_at <= _now(connection))
        .order_by(conversations.c.due_at)
    )
    claimed = [
        Waiting(*row) for row in connection.execute(query.limit(count).with_for_update(skip_locked=True))
    ]
    postpone(connection, [each.id for each in claimed], seconds)
    return claimed


def postpone(connection: sa.Connection, /, ids: Collection[str], seconds: float, **changes: Any) -> None:
    # It never waits for a row, so it can be part of no deadlock.
    free = _pending(ids).with_for_update(skip_locked=True).correlate(None)
    update = sa.update(conversations).where(conversations.c.id.in_(free))
    connection.execute(update.values(due_at=Now() + seconds, **changes))


def retry(connection: sa.Connection, waiting: Waiting, seconds: float) -> None:
    postpone(connection, [waiting.id], seconds, attempt=waiting.attempt + 1)


def halt(connection: sa.Connection, stream_id: str, error: str, seconds: float) -> None:
    streams.update(connection, stream_id, error=error, halted_until=Now() + seconds)


def settle(
    connection: sa.Connection,
    stream_id: str,
    used: TrafficSpec,
    fingerprint: str,
    verdicts: Sequence[Verdict],
) -> None:
    """Store verdicts, except on answers that have one already or from a judge that has been replaced."""
    stream = streams.locked(connection, stream_id)
    if stream is None or (spec := streams.spec_of(stream)).choice != used.choice:
        return
    waiting = _pending([each.id for each in verdicts]).add_columns(conversations.c.time)
    still = {row.id: row.time for row in connection.execute(waiting.with_for_update())}
    if not (verdicts := [each for each in verdicts if each.id in still]):
        return
    rows = []
    for each in verdicts:
        row: dict[str, Any] = each.judgment.model_dump() | {
            "at": each.id,
            "status": each.status,
            "judge_fingerprint": fingerprint,
        }
        rows.append(row if spec.keep_texts else row | texts.blanks(row))
    connection.execute(sa.update(conversations).filter_by(id=sa.bindparam("at")), rows)
    history.note(connection, stream, ((time, fingerprint) for time in still.values()))
    judged = Counter(stream.totals.get("judged")) + Counter(each.status for each in verdicts)
    totals = Totals.model_validate(stream.totals | {"judged": judged})
    streams.update(
        connection,
        stream_id,
        totals=totals.model_dump(),
        judge_fingerprint=fingerprint,
        revision=stream.revision + 1,
        error=None,
    )


def _pending(ids: Collection[str]) -> sa.Select[str]:
    return sa.select(conversations.c.id).where(
        conversations.c.id.in_(ids), conversations.c.status == "pending"
    )


def _now(connection: sa.Connection) -> float:
    """Fetch the database's time as a value, since PostgreSQL will not search an index for a running clock."""
    return connection.execute(sa.select(Now())).scalar_one()
