"""Queries on durable jobs, as their owners see them. The worker's are in runs.py.

`view` is the class of job that is meant, so that a question job is never returned as an evaluation.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.chatbots.budgets import Budget
from worldview_core.errors import ConflictError, InvalidInputError, NotFoundError
from worldview_core.fingerprint import fingerprint
from worldview_core.jobs import UNFINISHED, JobRequest, JobState, Progress, Status, Usage
from worldview_runtime import tracing
from worldview_store.database import Now, new_id, upsert
from worldview_store.tables import ITEMS, evaluations, ledger, spending
from worldview_store.work import endings, erasures, queue, sources

J = TypeVar("J", bound=JobState)
Plan = TypeVar("Plan", bound=BaseModel)

_WITH_USAGE = sa.select(
    *(column for column in evaluations.c if column.name != "plan"),
    *spending.c["calls", "input_tokens", "output_tokens", "cost", "unpriced"],
).outerjoin(
    spending, (spending.c.team == evaluations.c.team) & (spending.c.evaluation_id == evaluations.c.id)
)


@dataclass(frozen=True)
class Backlog:
    team: str
    status: Status
    count: int
    longest_wait_seconds: float


def replayed(
    connection: sa.Connection, view: type[J], team: str, key: str | None, request: JobRequest
) -> J | None:
    """Return the job that an earlier request with this Idempotency-Key made, if there is one."""
    if key is None:
        return None
    query = _WITH_USAGE.where(evaluations.c.team == team, evaluations.c.idempotency_key == key)
    row = connection.execute(query).first()
    if row and row.request_fingerprint != _fingerprint(request):
        raise InvalidInputError("This Idempotency-Key was used with a different request. Use a new key.")
    return _from_row(view, row) if row else None


def create(
    connection: sa.Connection,
    view: type[J],
    team: str,
    key: str | None,
    request: JobRequest,
    plan: BaseModel,
    total: int,
    monitor: str | None = None,
) -> J:
    """Queue a job. The row is the job: workers find it, so no crash can fall between the two."""
    sources.hold(connection, team, request.datasets)
    job_id = new_id()
    insert = upsert(connection, evaluations).values(
        id=job_id,
        team=team,
        kind=request.kind,
        status="queued",
        run=0,
        request=request.model_dump(mode="json"),
        plan=plan.model_dump(mode="json"),
        datasets=request.datasets,
        idempotency_key=key,
        request_fingerprint=_fingerprint(request),
        total=total,
        monitor=monitor,
        lane=queue.lane_of(request),
        done=0,
        failed=0,
        trace=tracing.headers(),
        created_at=Now(),
        queued_at=Now(),
    )
    connection.execute(insert.on_conflict_do_nothing(index_elements=["team", "idempotency_key"]))
    return replayed(connection, view, team, key, request) or get(connection, view, team, job_id)


def get(connection: sa.Connection, view: type[J], team: str, job_id: str, *, lock: bool = False) -> J:
    job = _from_row(view, _row(connection, view, team, job_id, lock=lock))
    queue.add_reasons(connection, team, [job])
    return job


def plan_of(connection: sa.Connection, job: JobState, shape: type[Plan]) -> Plan:
    plan = connection.scalar(sa.select(evaluations.c.plan).filter_by(id=job.id))
    if plan is None:
        raise NotFoundError(f"The {job.NOUN} '{job.id}' has been deleted.")
    return shape.model_validate(plan)


def has_replies(connection: sa.Connection, team: str, job_id: str) -> bool:
    """Return whether any model has answered for the job. The ledger has even replies after a cancel."""
    replies = sa.select(ledger.c.step).filter_by(team=team, evaluation_id=job_id)
    answered = replies.where(ledger.c.reply["status"].as_string() != "failed")
    return connection.scalar(answered.limit(1)) is not None


def page(
    connection: sa.Connection,
    view: type[J],
    team: str,
    status: Status | None,
    before: str | None,
    limit: int,
    target: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> list[J]:
    query, request = _of(view, team).order_by(evaluations.c.id.desc()).limit(limit), evaluations.c.request
    if target:
        among = sa.cast(request["targets"], sa.Text).contains(f'"{target}"', autoescape=True)
        query = query.where((request["target"].as_string() == target) | among)
    for key, text in (labels or {}).items():
        query = query.where(request["labels", key].as_string() == text)
    if status:
        query = query.where(evaluations.c.status == status)
    if before:
        query = query.where(evaluations.c.id < before)
    found = [_from_row(view, row) for row in connection.execute(query)]
    queue.add_reasons(connection, team, found)
    return found


def cancel(connection: sa.Connection, view: type[J], team: str, job_id: str) -> J:
    status = _row(connection, view, team, job_id, lock=True).status
    if status in UNFINISHED:
        update = sa.update(evaluations).filter_by(id=job_id)
        connection.execute(update.values(status="cancelled", finished_at=Now()))
        endings.announce(connection, team, job_id)
    elif status != "cancelled":
        raise ConflictError(f"The {view.NOUN} has already {status}, so it cannot be cancelled.")
    return get(connection, view, team, job_id)


def resume(
    connection: sa.Connection, view: type[J], team: str, job_id: str, plan: BaseModel, budget: Budget | None
) -> J:
    """Queue a stopped job again. What is done is kept, and what failed is tried anew."""
    row = _row(connection, view, team, job_id, lock=True)
    if row.status not in {"failed", "cancelled"}:
        raise ConflictError(
            f"Only a failed or cancelled {view.NOUN} can be resumed; this one is {row.status}."
        )
    erasures.refuse_if_begun(connection, team, job_id, "it cannot be resumed. Submit it anew")
    reopened = connection.execute(
        sa.update(ITEMS[row.kind])
        .filter_by(evaluation_id=job_id, status="failed")
        .values(status="pending", error=None, attempt=row.run + 1)
    )
    connection.execute(
        sa.update(evaluations)
        .filter_by(id=job_id)
        .values(
            status="queued",
            run=row.run + 1,
            tenure=0,
            turn=0,
            lane=queue.lane_of(_from_row(view, row).request),
            request=row.request | ({"budget": budget.model_dump()} if budget else {}),
            plan=plan.model_dump(mode="json"),
            done=row.done - reopened.rowcount,
            failed=0,
            error=None,
            # `monitor_resumes` gives it back to its monitor if that still waits for it.
            monitor=None,
            trace=tracing.headers(),
            queued_at=Now(),
            finished_at=None,
        )
    )
    return get(connection, view, team, job_id)


def erase(connection: sa.Connection, view: type[JobState], team: str, job_id: str) -> None:
    """Begin to erase its answers. `erasures.finish` does the rest."""
    if _row(connection, view, team, job_id, lock=True).status in UNFINISHED:
        raise ConflictError(f"The {view.NOUN} has not finished. Cancel it first.")
    sources.refuse_if_in_use(connection, team, job_id)
    erasures.begin(connection, team, job_id)


def delete(connection: sa.Connection, view: type[JobState], team: str, job_id: str) -> None:
    erase(connection, view, team, job_id)
    connection.execute(sa.delete(evaluations).filter_by(id=job_id))
    for table in (ledger, spending):
        connection.execute(sa.delete(table).filter_by(team=team, evaluation_id=job_id))


def backlog(connection: sa.Connection) -> list[Backlog]:
    groups = evaluations.c.team, evaluations.c.status
    wait = Now() - sa.func.min(evaluations.c.queued_at)
    query = sa.select(*groups, sa.func.count(), wait).group_by(*groups)
    return [Backlog(*row) for row in connection.execute(query)]


def _of(view: type[JobState], team: str) -> sa.Select[Any]:
    return _WITH_USAGE.where(evaluations.c.team == team, evaluations.c.kind.in_(view.KINDS))


def _row(
    connection: sa.Connection, view: type[JobState], team: str, job_id: str, *, lock: bool
) -> sa.Row[Any]:
    query = _of(view, team).where(evaluations.c.id == job_id)
    row = connection.execute(query.with_for_update(of=evaluations) if lock else query).first()
    if row is None:
        raise NotFoundError(f"There is no {view.NOUN} with the id '{job_id}'.")
    return row


def _from_row(view: type[J], row: sa.Row[Any]) -> J:
    progress = Progress(done=row.done, total=row.total)
    usage = Usage(
        calls=row.calls or 0,
        input_tokens=row.input_tokens,
        output_tokens=row.output_tokens,
        cost=None if row.unpriced else row.cost or 0,
        arms=row.costs or [],
    )
    return view.model_validate({**row._mapping, "progress": progress, "usage": usage})


def _fingerprint(request: JobRequest) -> str:
    # Without the defaults, so that a field added in a later release leaves old keys valid.
    return fingerprint(request.model_dump(mode="json", exclude_defaults=True))
