"""What a monitor has found, as a BiasMonitor's status."""

from pydantic.alias_generators import to_camel

from worldview_core.monitoring.monitors import Monitor, MonitorRun
from worldview_operator.resources import Json
from worldview_operator.status import READY, Event, Report, present, timestamp

_REGRESSED = {"pending": None, "ok": False, "regressed": True, "inconclusive": None}
# The rest of a status is the monitor's, and goes when the gateway has no monitor.
_OPERATORS_OWN = {"observedGeneration", "applied", "runRequest"}


def show(report: Report, monitor: Monitor | None) -> None:
    if monitor is None:
        conditions = [each for each in report.status.get("conditions", ()) if each["type"] == READY]
        report.set(**dict.fromkeys(report.status.keys() - _OPERATORS_OWN) | {"conditions": conditions})
        return
    run = monitor.last_run
    if run and run.id != report.status.get("lastRun", {}).get("id"):
        report.events.append(_ending(run))
    report.set(
        state=monitor.state,
        running=monitor.running,
        **{to_camel(monitor.evaluation.MONITORED): _rounded(monitor.score)},
        detectableFall=_rounded(monitor.detectable_fall),
        baseline=monitor.baseline or None,
        failures=monitor.failures,
        lastRun=_run(run) if run else None,
        lastSuccessTime=timestamp(monitor.last_success_at),
        nextRunTime=timestamp(monitor.next_run_at),
    )
    _state(report, monitor)
    _judge(report, monitor)


def _state(report: Report, monitor: Monitor) -> None:
    reason = monitor.state.title()
    before = report.set_condition("Regressed", _REGRESSED[monitor.state], reason, monitor.reason)
    if before.get("reason", "Pending") != reason:
        warning = monitor.state in {"regressed", "inconclusive"}
        report.events.append(Event(reason, monitor.reason, warning))


def _judge(report: Report, monitor: Monitor) -> None:
    if monitor.judge_drift:
        event = Event("JudgeDrifted", "The judge reads fixed texts otherwise than at the baseline.", True)
    else:
        event = Event("JudgeSteady", "No drift of the judge has been seen.")
    before = report.set_condition("JudgeDrift", monitor.judge_drift, event.reason, event.message)
    if before.get("reason", "JudgeSteady") != event.reason:
        report.events.append(event)


def _ending(run: MonitorRun) -> Event:
    if run.status == "failed":
        return Event("RunFailed", f"Run {run.id} failed. {run.reason or ''}".strip(), warning=True)
    score = "has no score" if run.score is None else f"scored {run.score:.3f}"
    return Event("RunSucceeded", f"Run {run.id} {score}.")


def _run(run: MonitorRun) -> Json:
    return present(
        {
            "id": run.id,
            "status": run.status,
            "message": run.reason,
            "evaluation": run.evaluation_id,
            "confirmation": run.confirmation_id,
            "completionTime": timestamp(run.finished_at),
        }
    )


def _rounded(score: float | None) -> float | None:
    """Round a score to three places, since kubectl prints every digit."""
    return None if score is None else round(score, 3)
