"""Resuming a job, and with it the monitor's run that failed when the job did."""

from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.chatbots.budgets import Budget
from worldview_core.jobs import JobState
from worldview_core.monitoring.monitors import MonitorSpec
from worldview_store.monitoring import monitors
from worldview_store.monitoring.monitor_tables import monitor_runs
from worldview_store.monitoring.monitor_tables import monitors as monitor_rows
from worldview_store.tables import evaluations
from worldview_store.work import jobs
from worldview_store.work.jobs import J

# A monitor that has changed only in these still watches the same thing.
_PACE = {"budget", "concurrency"}


def resume(connection: sa.Connection, team: str, job: J, plan: BaseModel, budget: Budget | None) -> J:
    """Resume a job and its monitor's run. If it is too late for the run, the job goes on by itself."""
    own = sa.select(monitor_rows).filter_by(team=team, name=job.monitor)
    monitor = connection.execute(own.with_for_update()).first() if job.monitor else None
    run = _waiting_run(connection, monitor, job) if monitor else None
    if monitor is None or run is None:
        return jobs.resume(connection, type(job), team, job.id, plan, budget)
    if budget in (None, job.request.budget):
        # The cap may have been raised on the monitor.
        budget = _larger(job.request.budget, MonitorSpec(**monitor.spec).evaluation.budget)
    jobs.resume(connection, type(job), team, job.id, plan, budget)
    connection.execute(sa.update(evaluations).filter_by(id=job.id).values(monitor=monitor.name))
    _reopen(connection, monitor, run)
    return jobs.get(connection, type(job), team, job.id)


def _waiting_run(connection: sa.Connection, monitor: sa.Row[Any], job: JobState) -> sa.Row[Any] | None:
    """Return the job's run, unless another is under way, a later one succeeded, or the monitor changed."""
    runs = sa.select(monitor_runs).filter_by(team=monitor.team, monitor=monitor.name)
    if job.id in monitor.rejudged:
        queuing = runs.where(monitor_runs.c.started_at <= job.created_at.timestamp())
    else:
        queuing = runs.where(
            (monitor_runs.c.evaluation_id == job.id) | (monitor_runs.c.confirmation_id == job.id)
        )
    run = connection.execute(queuing.order_by(monitor_runs.c.id.desc()).limit(1)).first()
    if run is None or monitor.run_id not in {None, run.id}:
        return None
    if connection.execute(
        runs.filter_by(status="succeeded").where(monitor_runs.c.id >= run.id).limit(1)
    ).first():
        return None
    asked = connection.scalar(sa.select(evaluations.c.request).filter_by(id=run.evaluation_id))
    if asked is None:
        return None
    then, now = (
        MonitorSpec(**spec).evaluation for spec in (monitor.spec | {"evaluation": asked}, monitor.spec)
    )
    return run if then.model_dump(exclude=_PACE) == now.model_dump(exclude=_PACE) else None


def _reopen(connection: sa.Connection, monitor: sa.Row[Any], run: sa.Row[Any]) -> None:
    """Set the run to `running` again. A worker that is about to fail the run loses its lease."""
    unended = dict.fromkeys(("holder", "state", "reason", "finished_at"))
    reopening = sa.update(monitor_runs).filter_by(id=run.id)
    connection.execute(reopening.values(**unended, status="running", leased_until=0))
    if run.status == "running":
        return
    ended = sa.select(monitor_runs.c.id).filter_by(team=monitor.team, monitor=monitor.name)
    ended = ended.where(monitor_runs.c.status != "running").order_by(monitor_runs.c.finished_at.desc())
    monitors.change(
        connection,
        monitor,
        run_id=run.id,
        last_run_id=connection.scalar(ended.limit(1)),
        failures=max(monitor.failures - 1, 0),
        reason=monitor.reason if monitor.state == "regressed" else "A run that had failed has been resumed.",
    )


def _larger(one: Budget, other: Budget) -> Budget:
    """Return the larger of each of two budgets' caps, where None means unlimited."""
    pairs = {name: (cap, getattr(other, name)) for name, cap in one}
    return Budget(**{name: None if None in caps else max(caps) for name, caps in pairs.items()})
