"""The worker's queries on a monitor's run. Each needs the run's lease, and changes nothing without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.errors import NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_core.jobs import UNFINISHED, JobRequest
from worldview_core.monitoring.changes import Verdict
from worldview_core.monitoring.monitors import JudgeCheck, Sizing
from worldview_store.database import Now, new_id
from worldview_store.monitoring import monitors
from worldview_store.monitoring.monitor_tables import monitor_runs
from worldview_store.monitoring.monitor_tables import monitors as monitor_rows
from worldview_store.tables import evaluations
from worldview_store.work import jobs
from worldview_store.work.runs import RunOverError


@dataclass(frozen=True)
class Planned:
    request: JobRequest
    plan: BaseModel
    total: int


@dataclass(frozen=True)
class Lease:
    team: str
    monitor: str
    run_id: str
    holder: str | None


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    score: float | None
    baseline: list[str]
    """The ids of the evaluations that the run was compared with."""
    adopted: bool = False
    """Whether the run has become the baseline."""
    judge_drift: bool = False
    sizing: Sizing | None = None
    """The size that the run has picked for later runs."""
    spec: dict[str, Any] | None = None
    """The monitor's spec that the size is for. It may have been changed since."""


def ready(connection: sa.Connection, limit: int) -> list[str]:
    """Return the ids of the runs that wait for no evaluation and that no worker has leased."""
    query = sa.select(monitor_runs.c.id).where(*_ready())
    return list(connection.scalars(query.order_by(monitor_runs.c.leased_until).limit(limit)))


def claim(connection: sa.Connection, run_id: str, seconds: float) -> Lease | None:
    """Lease a run, or return None if it is no longer ready: another worker may have queued work for it."""
    taking = sa.update(monitor_runs).where(monitor_runs.c.id == run_id, *_ready())
    taking = taking.values(holder=new_id(), leased_until=Now() + seconds)
    row = connection.execute(taking.returning(*monitor_runs.c["team", "monitor", "id", "holder"])).first()
    return Lease(*row) if row else None


def extend(connection: sa.Connection, lease: Lease, seconds: float) -> None:
    held = sa.update(monitor_runs).filter_by(id=lease.run_id, holder=lease.holder)
    connection.execute(held.values(leased_until=Now() + seconds))


def release(connection: sa.Connection, lease: Lease, seconds: float) -> None:
    """Give up the lease, so that any worker may take the next step after `seconds`."""
    held = sa.update(monitor_runs).filter_by(id=lease.run_id, holder=lease.holder)
    connection.execute(held.values(holder=None, leased_until=Now() + seconds))


def load_state(connection: sa.Connection, lease: Lease) -> tuple[sa.Row[Any], sa.Row[Any], Verdict | None]:
    """Return the monitor, the run, and the regression that earlier runs confirmed, if it still stands."""
    run = connection.execute(_held(lease)).first()
    monitor = connection.execute(
        sa.select(monitor_rows).filter_by(team=lease.team, name=lease.monitor)
    ).first()
    if run is None or monitor is None:
        raise RunOverError
    last = monitors.last_success(lease.team, lease.monitor).scalar_subquery()
    newest = sa.select(monitor_runs.c.verdict).filter_by(id=last)
    standing = connection.scalar(newest) if monitor.state == "regressed" else None
    return monitor, run, Verdict.model_validate(standing) if standing else None


def queue(connection: sa.Connection, monitor: sa.Row[Any], planned: Planned) -> str:
    work = planned.request, planned.plan, planned.total
    return jobs.create(connection, Evaluation, monitor.team, None, *work, monitor.name).id


def confirm(connection: sa.Connection, lease: Lease, again: Planned) -> None:
    _change(connection, lease, confirmation_id=queue(connection, _locked(connection, lease), again))


def add(connection: sa.Connection, lease: Lease, earlier: list[str], more: Sequence[Planned]) -> None:
    """Queue further evaluations for the baseline that the run is building."""
    monitor = _locked(connection, lease)
    _change(connection, lease, added=[*earlier, *(queue(connection, monitor, each) for each in more)])


def rejudge(connection: sa.Connection, lease: Lease, copies: Sequence[Planned]) -> None:
    monitor = _locked(connection, lease)
    rejudged = [queue(connection, monitor, each) for each in copies]
    monitors.set_baseline(connection, monitor, monitor.baseline, rejudged)


def note_check(connection: sa.Connection, lease: Lease, check: JudgeCheck, reference: object | None) -> None:
    """Store a run's judge check. A `reference` replaces the readings that later checks compare with."""
    monitor = _locked(connection, lease)
    if reference is not None:
        monitors.change(connection, monitor, readings=reference)
    _change(connection, lease, judge=check.model_dump())


def succeed(connection: sa.Connection, lease: Lease, found: Finding) -> None:
    monitor, verdict = _locked(connection, lease), found.verdict
    if found.adopted:
        monitors.set_baseline(connection, monitor, found.baseline, [])
    if found.sizing and found.spec == monitor.spec:
        monitors.change(connection, monitor, sizing=found.sizing.model_dump())
    stored = {"verdict": verdict.model_dump(mode="json"), "score": found.score, "baseline": found.baseline}
    run = _end(connection, lease, "succeeded", verdict.outcome, verdict.reason, **stored)
    falls = [arm.detectable_fall for arm in verdict.arms]
    due = monitors.due_at(monitor.spec, run.finished_at, run.finished_at - run.started_at)
    monitors.set_state(
        connection,
        monitor,
        verdict.outcome,
        verdict.reason,
        lease.run_id,
        score=found.score,
        detectable_fall=None if None in falls else max(filter(None, falls), default=None),
        judge_drift=found.judge_drift,
        failures=0,
        last_success_at=run.finished_at,
        due_at=None if monitor.paused else due,
    )


def fail(connection: sa.Connection, lease: Lease, reason: str) -> None:
    """End the run as failed. That is no evidence: it raises no alert, ends none, and cannot keep `ok`."""
    monitor = _locked(connection, lease)
    state = "inconclusive" if monitor.state == "ok" else monitor.state
    _end(connection, lease, "failed", state, reason)
    shown = monitor.reason if state == "regressed" else reason
    monitors.set_state(connection, monitor, state, shown, lease.run_id, failures=monitor.failures + 1)


def _end(
    connection: sa.Connection, lease: Lease, status: str, state: str, reason: str, **values: object
) -> sa.Row[Any]:
    own = sa.update(monitor_rows).filter_by(team=lease.team, name=lease.monitor)
    connection.execute(own.values(run_id=None, last_run_id=lease.run_id))
    return _change(connection, lease, status=status, state=state, reason=reason, finished_at=Now(), **values)


def _change(connection: sa.Connection, lease: Lease, **values: object) -> sa.Row[Any]:
    update = sa.update(monitor_runs).filter_by(id=lease.run_id).values(**values)
    return connection.execute(update.returning(*monitor_runs.c["started_at", "finished_at"])).one()


def _locked(connection: sa.Connection, lease: Lease) -> sa.Row[Any]:
    try:
        monitor = monitors.locked(connection, lease.team, lease.monitor)
    except NotFoundError:
        raise RunOverError from None
    if connection.execute(_held(lease).with_for_update()).first() is None:
        raise RunOverError
    return monitor


def _held(lease: Lease) -> sa.Select[Any]:
    return sa.select(monitor_runs).filter_by(id=lease.run_id, holder=lease.holder, status="running")


def _ready() -> tuple[sa.ColumnElement[bool], ...]:
    waiting = sa.exists().where(
        evaluations.c.status.in_(UNFINISHED),
        *(evaluations.c[name] == monitor_runs.c[name] for name in ("team", "monitor")),
    )
    return monitor_runs.c.status == "running", monitor_runs.c.leased_until <= Now(), ~waiting
