"""Queries on the queue: which jobs have a place at a worker, which wait for one, and why.

A job is `running` while it has a place. A lane is the jobs of one team that call the same endpoints.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from worldview_core.errors import database_disk_full
from worldview_core.jobs import UNFINISHED, JobRequest, JobState
from worldview_core.judges import BUILTIN
from worldview_store import disk
from worldview_store.calls import capacity, silences
from worldview_store.database import Now
from worldview_store.tables import evaluations

# With room at a worker, a job has its place well within this time.
_PICKUP_SECONDS = 2


@dataclass(frozen=True)
class Running:
    id: str
    team: str
    lane: str
    turn: int
    seconds: float
    """How long it has had its place."""
    concluding: bool
    """Whether its items are all done, so that it waits for no endpoint."""


@dataclass(frozen=True)
class Lane:
    """The queued jobs of a lane. `turn` and `seconds`, the time waited, are those of the first in line."""

    team: str
    lane: str
    jobs: int
    turn: int
    seconds: float


def lane_of(request: JobRequest) -> str:
    return " ".join(sorted(request.endpoints - {BUILTIN}))


def any_unfinished(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(evaluations.c.status.in_(UNFINISHED)))))


def running(connection: sa.Connection) -> list[Running]:
    seconds = Now() - sa.func.coalesce(evaluations.c.turn_began_at, evaluations.c.queued_at)
    concluding = (evaluations.c.total > 0) & (evaluations.c.done >= evaluations.c.total)
    query = sa.select(*evaluations.c["id", "team", "lane", "turn"], seconds, concluding)
    return [Running(*list(row)) for row in connection.execute(query.filter_by(status="running"))]


def lanes(connection: sa.Connection) -> list[Lane]:
    key = evaluations.c["team", "lane"]
    lines = sa.select(*key, sa.func.count().label("jobs"), sa.func.min(evaluations.c.id).label("first"))
    line = lines.filter_by(status="queued").group_by(*key).subquery()
    query = sa.select(*line.c["team", "lane", "jobs"], evaluations.c.turn, Now() - evaluations.c.queued_at)
    joined = query.join_from(line, evaluations, evaluations.c.id == line.c.first)
    return [Lane(*list(row)) for row in connection.execute(joined)]


def admit(connection: sa.Connection, team: str, lane: str) -> None:
    """Give a place to the oldest queued job of a lane."""
    line = sa.select(evaluations.c.id).filter_by(status="queued", team=team, lane=lane)
    first = connection.scalar(line.order_by(evaluations.c.id).limit(1))
    started_at = sa.func.coalesce(evaluations.c.started_at, Now())
    update = sa.update(evaluations).filter_by(id=first, status="queued")
    connection.execute(update.values(status="running", turn_began_at=Now(), started_at=started_at))


def requeue(connection: sa.Connection, job_id: str) -> None:
    """Put a running job back in the queue. Its work is kept, and calls in flight finish into the ledger."""
    update = sa.update(evaluations).filter_by(id=job_id, status="running")
    connection.execute(update.values(status="queued", turn=evaluations.c.turn + 1, tenure=0, queued_at=Now()))


def add_reasons(connection: sa.Connection, team: str, jobs: Sequence[JobState]) -> None:
    """Set `waiting` on each job that is held back. It speaks of no other team's jobs or endpoints."""
    unfinished = [job for job in jobs if job.status in UNFINISHED]
    full = bool(unfinished) and disk.is_full(connection)
    reasons: dict[tuple[str, str], str | None] = {}
    for job in unfinished:
        key = job.status, lane_of(job.request)
        if key not in reasons:
            reasons[key] = str(database_disk_full()) if full else _reason(connection, team, job)
        job.waiting = reasons[key]
        if job.status == "running" and not job.waiting:
            job.waiting = silences.silence(connection, team, job)


def _reason(connection: sa.Connection, team: str, job: JobState) -> str | None:
    if job.status == "running":
        return capacity.delay(connection, team, job.request.endpoints)
    lane = lane_of(job.request)
    placed = sa.select(sa.func.count()).select_from(evaluations).filter_by(status="running")
    if alike := connection.scalar(placed.filter_by(team=team, lane=lane)):
        names = " and ".join(f"'{name}'" for name in lane.split())
        work = f"call {names}" if lane else "call no endpoint"
        return f"It is waiting its turn behind your team's other jobs that {work} ({alike} running)."
    if connection.scalar(placed):
        return "It is waiting for a place at a worker. Teams take turns, as do jobs for different endpoints."
    waited = sa.select(Now() - evaluations.c.queued_at).filter_by(team=team, status="queued")
    if (connection.scalar(waited.order_by(evaluations.c.id).limit(1)) or 0) > _PICKUP_SECONDS:
        return "No worker has taken it up. Check that one is running."
    return None
