"""The stages of a job, each by the procedure of its kind."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, replace

from pydantic import BaseModel
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from worldview_core.errors import DeadlineError, DiskFullError, UnavailableError, WorldviewError
from worldview_kinds.registry import KINDS
from worldview_kinds.shared.procedures import Procedure
from worldview_kinds.shared.progress import Progress
from worldview_runtime import tracing
from worldview_runtime.logs import logger
from worldview_store.database import Database
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob, Job, Run, RunOverError

log = logger("worker")


class Stages:
    def __init__(
        self,
        database: Database,
        procedures: Mapping[str, Procedure],
        progress: Progress,
        outage_seconds: float,
    ) -> None:
        self._database = database
        self._procedures = procedures
        self._progress = progress
        self._outage_seconds = outage_seconds
        # A survey's plan is too large to parse again for every batch.
        self._plans: dict[Run, BaseModel] = {}

    async def take_up(self, run: Run) -> None:
        await self._database.write(runs.take_up, run)

    async def prepare(self, run: Run, finished: int) -> dict[str, int]:
        await self._database.write(runs.start, run)
        job = await self._job(run)
        async with self._traced("prepare", run):
            planned = await self._procedures[job.request.kind].prepare(job, finished)
        log.info("round started", evaluation=run.evaluation_id, kind=job.request.kind, items=planned.stop)
        # A job that has run before need not take a step for each batch that it finished then.
        pending = await self._database.read(runs.first_pending, job, planned.start)
        return asdict(replace(planned, start=planned.stop if pending is None else pending))

    async def batch(self, run: Run, start: int, stop: int) -> None:
        job = await self._job(run)
        await self._progress.check(job, job.failed)
        async with self._traced("batch", run):
            await self._procedures[job.request.kind].batch(job, start, stop)

    async def conclude(self, run: Run) -> None:
        job = await self._job(run)
        async with self._traced("conclude", run):
            await self._progress.fail_notices(job)
            await self._procedures[job.request.kind].conclude(job)
        log.info("evaluation succeeded", evaluation=run.evaluation_id)

    def forget(self, run: Run) -> None:
        self._plans.pop(run, None)

    async def fail(self, run: Run, error: str) -> None:
        if await self._database.write(runs.fail, run, error):
            log.warning("evaluation failed", evaluation=run.evaluation_id, error=error)

    async def outcome(self, run: Run, stage: Callable[[], Awaitable[object]]) -> dict[str, object]:
        """Run a stage, and return its value or the reason to stop as plain data for the workflow's history.

        An outage of one of our services, or of the database, is waited out. A full disk is waited out however
        long it lasts, since not even a failure could be stored.
        """

        def out_of_patience(state: RetryCallState) -> bool:
            full = state.outcome and isinstance(state.outcome.exception(), DiskFullError)
            return not full and state.idle_for >= self._outage_seconds

        retrying = AsyncRetrying(
            retry=retry_if_exception_type((UnavailableError, DeadlineError)),
            wait=wait_random_exponential(0.2, max=5),
            stop=out_of_patience,
            before_sleep=lambda state: _log_wait(run, state),
            reraise=True,
        )
        try:
            async for attempt in retrying:
                with attempt:
                    value = await stage()
        except RunOverError:
            return {"error": "The run is over."}
        except WorldviewError as error:
            return {"error": str(error)}
        except Exception:
            log.exception("unexpected error", evaluation=run.evaluation_id)
            return {"error": "The worker hit a fault; see its log. Resume to try again."}
        return {"value": value}

    @asynccontextmanager
    async def _traced(self, stage: str, run: Run) -> AsyncIterator[None]:
        parent = await self._database.read(runs.trace, run) if tracing.enabled() else None
        with tracing.span(f"evaluation {stage}", "CONSUMER", parent) as note:
            note({"worldview.team": run.team, "worldview.evaluation": run.evaluation_id})
            yield

    async def _job(self, run: Run) -> AnyJob:
        row = await self._database.read(runs.state, run)
        kind = KINDS[row.kind]
        if run not in self._plans:
            self._plans[run] = await self._database.read(runs.plan, run, kind.plan_type)
        return Job(
            run,
            kind.request_type.model_validate(row.request),
            self._plans[run],
            row.judge_fingerprint,
            row.total,
            row.failed,
        )


def _log_wait(run: Run, state: RetryCallState) -> None:
    if state.outcome:
        log.warning(
            "waiting out an outage", evaluation=run.evaluation_id, error=str(state.outcome.exception())
        )
