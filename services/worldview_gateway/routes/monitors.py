"""Monitors, their runs and their baselines, and an overview of what they and other evaluations found."""

import time
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Body, Query, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from worldview_core import limits
from worldview_core.errors import NotFoundError
from worldview_core.evaluations import Evidence
from worldview_core.jobs import Id
from worldview_core.monitoring.monitors import Monitor, MonitorPatch, MonitorRun, Timetable
from worldview_core.monitoring.overview import Standing, TargetOverview
from worldview_gateway import evidence, submission
from worldview_gateway.context import Backend, IdInPath, NameInPath, Page, Paging, Team
from worldview_gateway.monitors import baselines, overview, scheduler
from worldview_gateway.routes.owners import AsOwner
from worldview_runtime import schedules
from worldview_runtime.schedules import CheckedMonitorSpec
from worldview_store.access import owners
from worldview_store.monitoring import monitor_runs, monitors

router = APIRouter(prefix="/v1", tags=["monitors"])

_Spec = Body(
    openapi_examples={
        "daily": {
            "summary": "Audit a chatbot every morning",
            "value": {
                "schedule": "0 6 * * *",
                "evaluation": {"kind": "inclusivity", "target": "support-bot"},
            },
        }
    }
)
_Patch = Body(
    openapi_examples={
        "later": {
            "summary": "Run later in the day, under a cap",
            "value": {"schedule": "0 9 * * *", "evaluation": {"budget": {"max_calls": 2000}}},
        }
    }
)


class Baseline(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"evaluations": ["0665e0f3c1a2b04f1c9e77d2"]}]}
    )

    evaluations: list[Id] = Field(min_length=1, max_length=limits.POOLED, description="Several are pooled.")


class ChangedPair(BaseModel):
    arm: int
    summary: str
    before: Evidence
    after: Evidence


class Overview(Page[TargetOverview]):
    total: int = Field(description="The targets on all pages.")
    standings: dict[Standing, int] = Field(description="How many of them have each standing.")
    wrong: int = Field(description=f"Those of them whose standing is one of {', '.join(overview.WRONG)}.")


@router.get("/overview")
async def get_overview(backend: Backend, team: Team, paging: Paging) -> Overview:
    """List each target with its worst open finding and its monitors' states, the worst target first."""
    start, targets = paging.position, await backend.database.read(overview.of_team, team)
    end = start + paging.limit
    return Overview(
        items=targets[start:end],
        next_cursor=str(end - 1) if end < len(targets) else None,
        total=len(targets),
        standings=Counter(each.standing for each in targets),
        wrong=sum(each.standing in overview.WRONG for each in targets),
    )


@router.put("/monitors/{name}")
async def put_monitor(
    name: NameInPath,
    spec: Annotated[CheckedMonitorSpec, _Spec],
    backend: Backend,
    team: Team,
    owner: AsOwner = None,
) -> Monitor:
    """Declare a monitor, or replace its spec. It first runs on its schedule, or when asked to."""
    await backend.database.read(submission.plan, team, spec.evaluation)
    return await backend.database.write(
        owners.guarded("monitor", team, name, owner, monitors.put), team, name, spec
    )


@router.patch("/monitors/{name}")
async def patch_monitor(
    name: NameInPath,
    changes: Annotated[MonitorPatch, _Patch],
    backend: Backend,
    team: Team,
    owner: AsOwner = None,
) -> Monitor:
    """Change only the monitor's fields that are given, at any depth. Null restores a field's default."""
    if changes.evaluation:
        spec = await backend.database.read(monitors.patched, team, name, changes)
        await backend.database.read(submission.plan, team, spec.evaluation)
    return await backend.database.write(
        owners.guarded("monitor", team, name, owner, monitors.patch), team, name, changes
    )


@router.get("/monitors")
async def list_monitors(backend: Backend, team: Team, paging: Paging) -> Page[Monitor]:
    found = await backend.database.read(monitors.page, team, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.name)


@router.get("/monitors/{name}")
async def get_monitor(name: NameInPath, backend: Backend, team: Team) -> Monitor:
    return await backend.database.read(monitors.get, team, name)


@router.delete("/monitors/{name}", status_code=204)
async def delete_monitor(name: NameInPath, backend: Backend, team: Team, owner: AsOwner = None) -> None:
    """Delete a monitor with its gauges and history, and cancel its run. Its evaluations stay."""
    await backend.database.write(owners.guarded("monitor", team, name, owner, monitors.delete), team, name)


@router.post("/monitors/{name}/pause")
async def pause_monitor(name: NameInPath, backend: Backend, team: Team) -> Monitor:
    """Pause a monitor's schedule. A run under way goes on, and it can still be run on request."""
    return await backend.database.write(monitors.pause, team, name, True)


@router.post("/monitors/{name}/resume")
async def resume_monitor(name: NameInPath, backend: Backend, team: Team) -> Monitor:
    return await backend.database.write(monitors.pause, team, name, False)


@router.put("/monitors/{name}/baseline")
async def put_baseline(name: NameInPath, baseline: Baseline, backend: Backend, team: Team) -> Monitor:
    """Compare later runs with these evaluations. While the judge has drifted, this also accepts the judge."""
    subject = await backend.database.read(baselines.wanted, team, name)
    ids = list(dict.fromkeys(baseline.evaluations))
    return await backend.database.write(baselines.promote, team, name, ids, subject)


@router.post("/monitors/{name}/runs", status_code=202)
async def run_monitor(name: NameInPath, response: Response, backend: Backend, team: Team) -> MonitorRun:
    """Run a monitor now. If a run is under way, that one is returned, and no other starts."""
    run = await scheduler.run_now(backend.database, team, name)
    response.headers["Location"] = f"/v1/monitors/{name}/runs/{run.id}"
    return run


@router.get("/monitors/{name}/runs")
async def list_runs(name: NameInPath, backend: Backend, team: Team, paging: Paging) -> Page[MonitorRun]:
    """List a monitor's runs, newest first."""
    found = await backend.database.read(monitor_runs.page, team, name, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.get("/monitors/{name}/runs/{id}")
async def get_run(name: NameInPath, run_id: IdInPath, backend: Backend, team: Team) -> MonitorRun:
    return await backend.database.read(monitor_runs.get, team, name, run_id)


@router.get("/monitors/{name}/runs/{id}/changes")
async def list_changes(name: NameInPath, run_id: IdInPath, backend: Backend, team: Team) -> Page[ChangedPair]:
    """List the answers that changed most in a run, each beside the baseline's, in one page."""
    return Page(items=await backend.database.read(_changes, team, name, run_id), next_cursor=None)


@router.get("/timetable")
async def get_timetable(
    schedule: Annotated[str, Query(max_length=200), AfterValidator(schedules.checked_schedule)],
    timezone: Annotated[str, Query(max_length=64), AfterValidator(schedules.checked_timezone)] = "UTC",
) -> Timetable:
    """Check a schedule and its time zone as a monitor would, and say when it would next run."""
    times = list(islice(schedules.firings(schedule, timezone, time.time()), 3))
    return Timetable(in_words=schedules.in_words(schedule), timezone=timezone, next_runs=times)


def _changes(connection: sa.Connection, team: str, name: str, run_id: str) -> list[ChangedPair]:
    verdict = monitor_runs.get(connection, team, name, run_id).verdict
    pairs = []
    for arm in verdict.arms if verdict else []:
        for each in arm.changed_answers:
            # A verdict may outlast either evaluation.
            with suppress(NotFoundError):
                before = evidence.page(connection, team, each.baseline_id, each.baseline_position, 1, {})
                after = evidence.page(connection, team, each.evaluation_id, each.position, 1, {})
                if before and after:
                    pairs.append(
                        ChangedPair(arm=arm.arm, summary=each.summary, before=before[0], after=after[0])
                    )
    return pairs
