"""Queries on monitors, as their owners see them. Those on their runs are in monitor_runs.py."""

from itertools import islice
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from worldview_core.errors import InvalidInputError, NotFoundError, explain
from worldview_core.evaluations import Evaluation, EvaluationRequest
from worldview_core.inclusivity import QUESTION_SETS
from worldview_core.jobs import UNFINISHED
from worldview_core.monitoring.monitors import Monitor, MonitorPatch, MonitorRun, MonitorSpec
from worldview_core.monitoring.overview import MonitorState
from worldview_runtime.schedules import CheckedMonitorSpec, firings, in_words
from worldview_store.database import Now, advisory_lock
from worldview_store.monitoring import webhooks
from worldview_store.monitoring.monitor_tables import monitor_runs, monitors
from worldview_store.tables import SCORES, evaluations
from worldview_store.work import expiry, jobs, sources

# What a run is allowed for its own length, at least, before the monitor counts as stale.
_GRACE_SECONDS = 3600
_NO_READINGS = sa.select(*(column for column in monitors.c if column.name != "readings"))


def put(connection: sa.Connection, team: str, name: str, spec: MonitorSpec) -> Monitor:
    """Create or replace a monitor. The same spec again changes nothing, not even its next run's time."""
    advisory_lock(connection, f"monitor/{team}/{name}")
    sources.hold(connection, team, spec.evaluation.sources)
    own, stored = {"team": team, "name": name}, spec.model_dump(mode="json", exclude={"paused"})
    old = connection.execute(_NO_READINGS.filter_by(**own).with_for_update()).first()
    paused = bool(old and old.paused) if spec.paused is None else spec.paused
    named_set = {"question_set": it} if (it := stored["evaluation"].get("questions")) in QUESTION_SETS else {}
    if old is None:
        fresh: dict[str, Any] = {"judge_drift": False, "failures": 0, "baseline": [], "rejudged": []}
        fresh |= {"state": "pending", "reason": "No run has succeeded yet.", "created_at": Now()}
        fresh |= {
            "question_set": QUESTION_SETS[-1],
            "sizes_itself": "samples" not in spec.evaluation.model_fields_set,
        }
        fresh |= named_set
        times = _times(connection, stored, paused)
        connection.execute(sa.insert(monitors).values(**own, **fresh, **times, spec=stored, paused=paused))
    else:
        same = paused == old.paused and all(old.spec[key] == stored[key] for key in ("schedule", "timezone"))
        times = {} if same else _times(connection, stored, paused)
        change(connection, old, spec=stored, paused=paused, **times, **named_set, **_resized(old, spec))
    return get(connection, team, name)


def patched(connection: sa.Connection, team: str, name: str, changes: MonitorPatch) -> MonitorSpec:
    """Return the spec that a patch would give the monitor."""
    try:
        return CheckedMonitorSpec(**changes.applied_to(_found(connection, _NO_READINGS, team, name).spec))
    except ValidationError as error:
        raise InvalidInputError(explain(error.errors())) from None


def patch(connection: sa.Connection, team: str, name: str, changes: MonitorPatch) -> Monitor:
    """Apply a patch under a lock, so that concurrent patches keep each other's changes."""
    advisory_lock(connection, f"monitor/{team}/{name}")
    return put(connection, team, name, patched(connection, team, name, changes))


def request_of(connection: sa.Connection, team: str, name: str) -> EvaluationRequest:
    """Return what a run evaluates: the declared request, with the monitor's own questions and size."""
    monitor = get(connection, team, name)
    chosen: dict[str, object] = {"samples": monitor.sizing.samples} if monitor.sizing else {}
    if monitor.question_set:
        chosen["questions"] = monitor.question_set
    return monitor.evaluation.model_copy(update=chosen)


def pause(connection: sa.Connection, team: str, name: str, paused: bool) -> Monitor:
    row = locked(connection, team, name)
    if row.paused != paused:
        change(connection, row, paused=paused, **_times(connection, row.spec, paused))
    return get(connection, team, name)


def reschedule(connection: sa.Connection) -> int:
    """Skip the runs that every monitor has missed, and return how many monitors have a schedule."""
    rows = connection.execute(_NO_READINGS.filter_by(paused=False).with_for_update()).all()
    for row in rows:
        change(connection, row, **_times(connection, row.spec, paused=False))
    return len(rows)


def get(connection: sa.Connection, team: str, name: str) -> Monitor:
    return _from_row(connection, _found(connection, _NO_READINGS, team, name))


def page(connection: sa.Connection, team: str, after: str | None, limit: int) -> list[Monitor]:
    query = _NO_READINGS.filter_by(team=team).where(monitors.c.name > (after or "")).order_by(monitors.c.name)
    return [_from_row(connection, row) for row in connection.execute(query.limit(limit)).all()]


def states(connection: sa.Connection, team: str) -> list[tuple[EvaluationRequest, MonitorState]]:
    """Return what each of the team's monitors evaluates, and its state."""
    rows = connection.execute(_NO_READINGS.filter_by(team=team).order_by(monitors.c.name))
    return [
        (MonitorSpec(**row.spec).evaluation, MonitorState(**row._asdict(), running=row.run_id is not None))
        for row in rows
    ]


def of_every_team(connection: sa.Connection) -> list[sa.Row[*tuple[Any, ...]]]:
    """Return every team's monitors for the gauges, without their specs and readings."""
    columns = (column for column in _NO_READINGS.selected_columns if column.name != "spec")
    return list(connection.execute(sa.select(*columns).order_by(*monitors.primary_key)))


def delete(connection: sa.Connection, team: str, name: str) -> None:
    """Delete a monitor with its gauges and history, and cancel its run. Its evaluations stay."""
    set_baseline(connection, locked(connection, team, name), [], [])
    own = {"team": team, "monitor": name}
    under_way = sa.select(evaluations.c.id).filter_by(**own).where(evaluations.c.status.in_(UNFINISHED))
    for evaluation_id in connection.scalars(under_way.with_for_update()).all():
        jobs.cancel(connection, Evaluation, team, evaluation_id)
    for table in SCORES.values():
        connection.execute(sa.delete(table).filter_by(**own))
    connection.execute(sa.delete(monitors).filter_by(team=team, name=name))


def promote(connection: sa.Connection, team: str, name: str, baseline: list[str], note: str = "") -> Monitor:
    """Make these evaluations the baseline. If the judge has drifted, also accept it as it now is."""
    row = locked(connection, team, name)
    if baseline != row.baseline or row.judge_drift:
        set_baseline(connection, row, baseline, [])
        accepted = {"readings": None} if row.judge_drift else {}
        reason = f"The baseline has changed. {note}The next run is compared with it."
        set_state(connection, row, "pending", reason, None, detectable_fall=None, **accepted)
        # A worker that is comparing a run with the old baseline loses its lease, and starts over.
        connection.execute(
            sa.update(monitor_runs).filter_by(id=row.run_id).values(holder=None, leased_until=0)
        )
    return get(connection, team, name)


def locked(connection: sa.Connection, team: str, name: str) -> sa.Row[Any]:
    """Lock and return the monitor's row. Call this before changing a monitor or one of its runs."""
    return _found(connection, sa.select(monitors).with_for_update(), team, name)


def change(connection: sa.Connection, monitor: sa.Row[Any], **values: object) -> None:
    connection.execute(sa.update(monitors).filter_by(team=monitor.team, name=monitor.name).values(**values))


def set_baseline(
    connection: sa.Connection, monitor: sa.Row[Any], baseline: list[str], rejudged: list[str]
) -> None:
    """Store these evaluations as the baseline, and exempt them from retention."""
    holder = f"monitor/{monitor.name}"
    expiry.release(connection, monitor.team, holder)
    for evaluation_id in (*baseline, *rejudged):
        expiry.hold(connection, monitor.team, evaluation_id, holder)
    change(connection, monitor, baseline=baseline, rejudged=rejudged)


def set_state(
    connection: sa.Connection, monitor: sa.Row[Any], state: str, reason: str, run: str | None, **values: Any
) -> None:
    """Set the monitor's state, and tell the team's webhooks if the state or the judge's drift changed."""
    change(connection, monitor, state=state, reason=reason, **values)
    drift = values.get("judge_drift", monitor.judge_drift)
    if (state, drift) != (monitor.state, monitor.judge_drift):
        data = {"monitor": monitor.name, "state": state, "previous_state": monitor.state, "reason": reason}
        data |= {"judge_drift": drift, "score": values.get("score", monitor.score), "run_id": run}
        webhooks.emit(connection, monitor.team, "monitor.state_changed", data)


def last_success(team: object, name: object) -> sa.Select[Any]:
    """Select the id of the run that has a monitor's latest verdict."""
    runs = monitor_runs.alias()
    ids = sa.select(runs.c.id).filter_by(team=team, monitor=name, status="succeeded")
    return ids.order_by(runs.c.id.desc()).limit(1)


def due_at(spec: dict[str, Any], now: float, run_seconds: float = 0) -> float:
    """Return the time at which the monitor becomes stale, allowing for one missed run."""
    _, second = islice(firings(spec["schedule"], spec["timezone"], now), 2)
    return second + max(_GRACE_SECONDS, 2 * run_seconds)


def next_run_at(spec: dict[str, Any], now: float) -> float:
    return next(firings(spec["schedule"], spec["timezone"], now))


def _resized(old: sa.Row[Any], spec: MonitorSpec) -> dict[str, object]:
    """Forget the size where what it was picked for has changed. Asking for another fall turns sizing on."""
    was = MonitorSpec(**old.spec)
    if (was.policy.fall_to_catch, was.policy.max_samples) != (
        spec.policy.fall_to_catch,
        spec.policy.max_samples,
    ):
        return {"sizing": None, "sizes_itself": True}
    return {} if (was.evaluation, was.policy) == (spec.evaluation, spec.policy) else {"sizing": None}


def _times(connection: sa.Connection, spec: dict[str, Any], paused: bool) -> dict[str, float | None]:
    if paused:
        return {"next_run_at": None, "due_at": None}
    now = connection.execute(sa.select(Now())).scalar_one()
    return {"next_run_at": next_run_at(spec, now), "due_at": due_at(spec, now)}


def _found(connection: sa.Connection, query: sa.Select[Any], team: str, name: str) -> sa.Row[Any]:
    row = connection.execute(query.filter_by(team=team, name=name)).first()
    if row is None:
        raise NotFoundError(f"There is no monitor named '{name}'.")
    return row


def _from_row(connection: sa.Connection, row: sa.Row[Any]) -> Monitor:
    last = connection.execute(sa.select(monitor_runs).filter_by(id=row.last_run_id)).first()
    known = {name: value for name, value in row._asdict().items() if name in Monitor.model_fields}
    request = row.spec["evaluation"]
    asks = "questions" in request and not (request["answers"] or request["rejudge"])
    known["question_set"] = (
        row.question_set if asks and request["questions"] in (None, *QUESTION_SETS) else None
    )
    known["schedule_in_words"] = in_words(row.spec["schedule"])
    known["last_success_id"] = connection.scalar(last_success(row.team, row.name))
    times = sa.select(*evaluations.c["id", "created_at"]).where(evaluations.c.id.in_(row.baseline))
    known["baseline_times"] = dict(connection.execute(times).all())
    last_run = MonitorRun(**last._asdict()) if last else None
    return Monitor(**known, **row.spec, running=row.run_id is not None, last_run=last_run)
