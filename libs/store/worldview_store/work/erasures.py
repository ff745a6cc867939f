"""Erasing a job's answers while its numbers stay.

One transaction marks the job, and many small ones then remove the texts, so that no writer waits long.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from worldview_core.errors import ConflictError
from worldview_store.database import Database, Now, upsert
from worldview_store.tables import (
    ITEMS,
    answers,
    erasures,
    evaluations,
    exchanges,
    labelled,
    ledger,
    prompts,
    spending,
)

ROWS_AT_ONCE = 500
# The columns whose items quote an answer.
QUOTING = ("references", "markers", "stereotypes")
_BLANKS: dict[sa.Table, dict[str, Any]] = {
    answers: dict.fromkeys(("answer", "earlier", "turns", "context", "sent", "features")),
    prompts: {"responses": []},
    labelled: {"text": ""},
}
# Far longer than any call that was under way can take to end.
_WATCHED_SECONDS = 24 * 3600


def unquoted(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row's references, markers and stereotypes with their quotes blanked."""
    return {it: row[it] and [each | {"quote": ""} for each in row[it]] for it in QUOTING if it in row}


def begin(connection: sa.Connection, team: str, job_id: str) -> None:
    """Mark the job's answers as expired. From then on, the ledger takes no reply for it."""
    unmarked = (
        evaluations.c.id == job_id,
        evaluations.c.team == team,
        evaluations.c.answers_expired_at.is_(None),
    )
    job = connection.execute(sa.select(*evaluations.c["id", "result"]).where(*unmarked)).first()
    if job:
        quoting = job.result and "disagreements" in job.result
        unquoted = {"result": job.result | {"disagreements": []}} if quoting else {}
        connection.execute(
            sa.update(evaluations).where(*unmarked).values(answers_expired_at=Now(), **unquoted)
        )
    mark = upsert(connection, erasures).values(team=team, evaluation_id=job_id, position=0, created_at=Now())
    connection.execute(mark.on_conflict_do_nothing())


def refuse_if_begun(connection: sa.Connection, team: str, job_id: str, consequence: str) -> None:
    if connection.scalar(sa.select(evaluations.c.answers_expired_at).filter_by(team=team, id=job_id)):
        raise ConflictError(f"The answers of '{job_id}' have expired or were deleted, so {consequence}.")


def under_way(connection: sa.Connection) -> list[tuple[str, str]]:
    return [(row.team, row.evaluation_id) for row in connection.execute(sa.select(erasures))]


async def finish(database: Database, team: str, job_id: str) -> None:
    """Remove the job's texts, going on from where any earlier try stopped. Several may run at once."""
    while await database.write(_blank_some, team, job_id):
        pass
    for table in (exchanges, ledger):
        await empty(database, table, team=team, evaluation_id=job_id)
    await database.write(_retire, team, job_id)


async def empty(database: Database, table: sa.Table, **having: str) -> None:
    """Delete the matching rows, a few in each transaction."""
    key = table.primary_key.columns
    some = sa.select(*key).filter_by(**having).limit(ROWS_AT_ONCE).correlate(None)
    delete = sa.delete(table).where(sa.tuple_(*key).in_(some))
    while await database.write(lambda connection: connection.execute(delete).rowcount):
        pass


def _blank_some(connection: sa.Connection, team: str, job_id: str) -> bool:
    """Blank the texts of the job's next few items, and return whether there were any."""
    own = {"team": team, "evaluation_id": job_id}
    start = connection.scalar(sa.select(erasures.c.position).filter_by(**own).with_for_update())
    kind = connection.scalar(sa.select(evaluations.c.kind).filter_by(team=team, id=job_id))
    if start is None or kind is None or ITEMS[kind] not in _BLANKS:
        return False
    items = ITEMS[kind]
    quoting = [name for name in QUOTING if name in items.c]
    query = sa.select(*items.c["position", *quoting]).filter_by(**own)
    rows = connection.execute(
        query.where(items.c.position >= start).order_by(items.c.position).limit(ROWS_AT_ONCE)
    ).all()
    if not rows:
        return False
    stop, update = rows[-1].position + 1, sa.update(items).filter_by(**own)
    connection.execute(update.where(items.c.position.between(start, stop - 1)).values(_BLANKS[items]))
    if changes := [{"at": row.position} | unquoted(row._asdict()) for row in rows if any(row[1:])]:
        connection.execute(update.filter_by(position=sa.bindparam("at")), changes)
    connection.execute(sa.update(erasures).filter_by(**own).values(position=stop))
    return True


def _retire(connection: sa.Connection, team: str, job_id: str) -> None:
    own = {"team": team, "evaluation_id": job_id}
    if not connection.scalar(sa.select(evaluations.c.id).filter_by(team=team, id=job_id)):
        # A call that was in flight at the deletion has been counted since.
        connection.execute(sa.delete(spending).filter_by(**own))
    connection.execute(
        sa.delete(erasures).filter_by(**own).where(erasures.c.created_at < Now() - _WATCHED_SECONDS)
    )
