"""Queries that start a monitor's runs, and list them. The worker's are in monitor_steps.py."""

from typing import Any, Literal

import sqlalchemy as sa

from worldview_core.errors import NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import Verdict
from worldview_core.monitoring.monitors import MonitorRun
from worldview_store.database import DAY, Now, new_id
from worldview_store.monitoring import monitor_steps, monitors
from worldview_store.monitoring.monitor_steps import Planned
from worldview_store.monitoring.monitor_tables import monitor_runs
from worldview_store.monitoring.monitor_tables import monitors as monitor_rows
from worldview_store.tables import evaluations


def due(connection: sa.Connection) -> list[tuple[str, str]]:
    query = sa.select(*monitor_rows.c["team", "name"]).where(monitor_rows.c.next_run_at <= Now())
    return [(team, name) for team, name in connection.execute(query.order_by(monitor_rows.c.next_run_at))]


def fire(connection: sa.Connection, team: str, name: str, planned: Planned | str) -> None:
    """Start a due run once, however many gateways try. Missed times make one run, or none during a run."""
    monitor = monitors.locked(connection, team, name)
    now = connection.execute(sa.select(Now())).scalar_one()
    if monitor.next_run_at is not None and monitor.next_run_at <= now:
        monitors.change(connection, monitor, next_run_at=monitors.next_run_at(monitor.spec, now))
        if monitor.run_id is None:
            _start(connection, monitor, "schedule", planned)


def run_now(connection: sa.Connection, team: str, name: str, planned: Planned | str) -> MonitorRun:
    monitor = monitors.locked(connection, team, name)
    return get(connection, team, name, monitor.run_id or _start(connection, monitor, "manual", planned))


def get(connection: sa.Connection, team: str, name: str, run_id: str) -> MonitorRun:
    row = connection.execute(sa.select(monitor_runs).filter_by(team=team, monitor=name, id=run_id)).first()
    if row is None:
        raise NotFoundError(f"The monitor '{name}' has no run with the id '{run_id}'.")
    return MonitorRun(**row._asdict())


def page(connection: sa.Connection, team: str, name: str, before: str | None, limit: int) -> list[MonitorRun]:
    monitors.get(connection, team, name)
    query = sa.select(monitor_runs).filter_by(team=team, monitor=name).order_by(monitor_runs.c.id.desc())
    if before:
        query = query.where(monitor_runs.c.id < before)
    return [MonitorRun(**row._asdict()) for row in connection.execute(query.limit(limit))]


def judged(connection: sa.Connection, team: str, evaluation: Evaluation) -> tuple[Verdict | None, list[str]]:
    """Return the verdict of the run that an evaluation was part of, and the baseline that it used."""
    query = sa.select(*monitor_runs.c["verdict", "baseline"]).filter_by(team=team, monitor=evaluation.monitor)
    part = (monitor_runs.c.evaluation_id == evaluation.id) | (monitor_runs.c.confirmation_id == evaluation.id)
    row = connection.execute(query.where(part)).first()
    if not (row and row.verdict) or overruled_by(connection, team, evaluation.id):
        return None, []
    return Verdict.model_validate(row.verdict), row.baseline


def overruled_by(connection: sa.Connection, team: str, evaluation_id: str) -> str | None:
    """Return the id of the evaluation that a run shows in place of this, its first, if the two differ."""
    run = sa.select(monitor_runs.c.confirmation_id).filter_by(team=team, evaluation_id=evaluation_id)
    if (second := connection.scalar(run.filter_by(status="succeeded"))) is None:
        return None
    results = sa.select(evaluations.c.result).filter_by(team=team)
    one, other = (connection.scalar(results.filter_by(id=each)) for each in (evaluation_id, second))
    return None if one == other else str(second)


def one_for_each_run(scores: sa.Table, team: str, name: str | None) -> sa.ColumnElement[bool]:
    """Leave out the scores of a run's first evaluation, once its confirming one has scores too."""
    second = scores.alias()
    firsts = sa.select(monitor_runs.c.evaluation_id).filter_by(team=team, **{"monitor": name} if name else {})
    return scores.c.evaluation_id.not_in(
        firsts.join(second, second.c.evaluation_id == monitor_runs.c.confirmation_id)
    )


def prune(connection: sa.Connection, days: float) -> None:
    """Delete old runs, except a monitor's last and its last with a verdict, which a regression rests on."""
    verdict = monitors.last_success(*monitor_rows.c["team", "name"]).correlate(monitor_rows).scalar_subquery()
    last = sa.exists().where(
        monitor_rows.c.team == monitor_runs.c.team,
        monitor_rows.c.name == monitor_runs.c.monitor,
        (monitor_rows.c.last_run_id == monitor_runs.c.id) | (verdict == monitor_runs.c.id),
    )
    connection.execute(sa.delete(monitor_runs).where(monitor_runs.c.finished_at < Now() - days * DAY, ~last))


def _start(
    connection: sa.Connection,
    monitor: sa.Row[Any],
    trigger: Literal["schedule", "manual"],
    planned: Planned | str,
) -> str:
    """Start a run, and return its id. If `planned` is the reason for having no plan, the run fails."""
    run_id, team = new_id(), monitor.team
    row = {"id": run_id, "team": team, "monitor": monitor.name, "trigger": trigger, "status": "running"}
    if isinstance(planned, Planned):
        row["evaluation_id"] = monitor_steps.queue(connection, monitor, planned)
    connection.execute(sa.insert(monitor_runs).values(**row, leased_until=0, started_at=Now()))
    monitors.change(connection, monitor, run_id=run_id)
    if isinstance(planned, str):
        lease = monitor_steps.Lease(team, monitor.name, run_id, None)
        monitor_steps.fail(connection, lease, f"The run could not start. {planned}")
    return run_id
