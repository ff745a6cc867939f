"""The worker's queries on jobs. Each names a run, and changes nothing once that run is over."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import WorldviewError
from worldview_core.jobs import UNFINISHED, ArmCost, JobRequest
from worldview_store.database import Now, upsert
from worldview_store.evidence.items import count as count_items
from worldview_store.tables import ITEMS, evaluations
from worldview_store.work import endings

Request = TypeVar("Request", bound=JobRequest)
Plan = TypeVar("Plan", bound=BaseModel)


class RunOverError(WorldviewError):
    """The job has ended, or was cancelled, deleted, queued again or taken over, since this run began."""


@dataclass(frozen=True)
class Run:
    team: str
    evaluation_id: str
    number: int
    tenure: int = 0
    turn: int = 0


@dataclass(frozen=True)
class Job(Generic[Request, Plan]):
    run: Run
    request: Request
    plan: Plan
    judge_fingerprint: str | None
    total: int
    failed: int

    @property
    def scope(self) -> Scope:
        request = self.request
        return Scope(
            self.run.team, self.run.evaluation_id, max_concurrency=request.concurrency, **dict(request.budget)
        )

    @property
    def items(self) -> sa.Table:
        return ITEMS[self.request.kind]

    @property
    def own(self) -> dict[str, str]:
        """The columns that mark a row as this job's."""
        return {"team": self.run.team, "evaluation_id": self.run.evaluation_id}


AnyJob = Job[Any, Any]


def running(connection: sa.Connection) -> list[Run]:
    """Return the runs that have a place at a worker, and so should have a workflow."""
    query = sa.select(*evaluations.c["team", "id", "run", "tenure", "turn"]).filter_by(status="running")
    return [Run(*row) for row in connection.execute(query.order_by(evaluations.c.queued_at))]


def restart(connection: sa.Connection, run: Run) -> None:
    """End this turn and begin the next at once, for a run whose workflow is lost."""
    update(connection, run, turn=run.turn + 1, tenure=0)


def state(connection: sa.Connection, run: Run) -> sa.Row[Any]:
    columns = evaluations.c["kind", "request", "judge_fingerprint", "total", "failed"]
    row = connection.execute(sa.select(*columns).where(_current(run))).first()
    if row is None:
        raise RunOverError
    return row


def take_up(connection: sa.Connection, run: Run) -> None:
    """Record this worker's tenure, which ends the run for any worker of an earlier tenure."""
    update(connection, run, tenure=run.tenure)


def start(connection: sa.Connection, run: Run) -> None:
    update(connection, run, status="running", started_at=sa.func.coalesce(evaluations.c.started_at, Now()))


def plan(connection: sa.Connection, run: Run, shape: type[Plan]) -> Plan:
    """Return the job's plan, which does not change within a run."""
    stored = connection.scalar(sa.select(evaluations.c.plan).where(_current(run)))
    if stored is None:
        raise RunOverError
    return shape.model_validate(stored)


def trace(connection: sa.Connection, run: Run) -> dict[str, str]:
    return connection.scalar(sa.select(evaluations.c.trace).where(_current(run))) or {}


def count(connection: sa.Connection, job: AnyJob) -> int:
    return count_items(connection, job.items, job.run.team, job.run.evaluation_id)


def first_pending(connection: sa.Connection, job: AnyJob, start: int) -> int | None:
    positions = job.items.c.position
    query = sa.select(positions).filter_by(**job.own, status="pending").where(positions >= start)
    first: int | None = connection.scalar(query.order_by(positions).limit(1))
    return first


def add(connection: sa.Connection, job: AnyJob, items: Sequence[dict[str, Any]]) -> None:
    """Lay out items of work. Adding one again changes nothing."""
    update(connection, job.run, done=evaluations.c.done)
    insert = upsert(connection, job.items).on_conflict_do_nothing()
    connection.execute(insert, [job.own | each for each in items])


def adopt_judge(connection: sa.Connection, job: AnyJob, fingerprint: str) -> None:
    """Set the judge. What another judge found before a resume is judged again: a result never mixes two."""
    if state(connection, job.run).judge_fingerprint == fingerprint:
        return
    update(connection, job.run, judge_fingerprint=fingerprint)
    # A refusal has no references, but a judge may have read it for a rubric.
    found = (job.items.c[name].is_not(None) for name in ("references", "measures") if name in job.items.c)
    judged = sa.update(job.items).filter_by(**job.own).where(sa.or_(*found))
    connection.execute(judged.values(status="pending", references=None, sentiment=None))
    recount(connection, job)


def recount(connection: sa.Connection, job: AnyJob) -> None:
    finished = (
        sa.select(sa.func.count())
        .select_from(job.items)
        .filter_by(**job.own)
        .where(job.items.c.status != "pending")
    )
    update(connection, job.run, done=finished.scalar_subquery())


def save(
    connection: sa.Connection, job: AnyJob, changes: dict[int, dict[str, Any]], excused: Collection[int] = ()
) -> int:
    """Store the outcomes of pending items, by position. Saving one again changes nothing.

    Return the job's count of failed items, without the `excused`, whose failure is no reason to stop.
    """
    # Taking the job's row first orders this against a cancel or a resume.
    failed = update(connection, job.run, done=evaluations.c.done)
    positions = job.items.c.position
    pending = sa.select(positions).filter_by(**job.own, status="pending").where(positions.in_(changes))
    fresh = [{"at": position, **changes[position]} for position in connection.scalars(pending)]
    if not fresh:
        return failed
    items = sa.update(job.items).filter_by(evaluation_id=job.run.evaluation_id, position=sa.bindparam("at"))
    connection.execute(items, fresh)
    statuses = [each["status"] for each in fresh]
    done = evaluations.c.done + len(statuses) - statuses.count("pending")
    failed += sum(each["status"] == "failed" and each["at"] not in excused for each in fresh)
    return update(connection, job.run, done=done, failed=failed)


def commonest_error(connection: sa.Connection, job: AnyJob) -> str | None:
    errors = job.items.c.error
    query = sa.select(errors).filter_by(**job.own, status="failed").group_by(errors)
    error: str | None = connection.scalar(query.order_by(sa.func.count().desc(), errors).limit(1))
    return error


def succeed(
    connection: sa.Connection, run: Run, result: BaseModel, costs: Sequence[ArmCost | None] = ()
) -> None:
    update(
        connection,
        run,
        status="succeeded",
        result=result.model_dump(mode="json"),
        costs=[cost.model_dump() if cost else None for cost in costs],
        finished_at=Now(),
    )
    endings.announce(connection, run.team, run.evaluation_id)


def fail(connection: sa.Connection, run: Run, error: str) -> bool:
    """End the run as failed, and return whether it was this call that ended it."""
    ending = sa.update(evaluations).where(_current(run))
    if not connection.execute(ending.values(status="failed", error=error, finished_at=Now())).rowcount:
        return False
    endings.announce(connection, run.team, run.evaluation_id)
    return True


def update(connection: sa.Connection, /, run: Run, **values: object) -> int:
    """Change the job's row, and return its count of failed items. Raise RunOverError if the run is over."""
    change = sa.update(evaluations).where(_current(run)).values(**values)
    failed: int | None = connection.scalar(change.returning(evaluations.c.failed))
    if failed is None:
        raise RunOverError
    return failed


def _current(run: Run) -> sa.ColumnElement[bool]:
    return sa.and_(
        evaluations.c.team == run.team,
        evaluations.c.id == run.evaluation_id,
        evaluations.c.run == run.number,
        evaluations.c.turn == run.turn,
        evaluations.c.tenure <= run.tenure,
        evaluations.c.status.in_(UNFINISHED),
    )
