"""A job as a DBOS workflow: rounds of overlapping batches, and a conclusion.

Only ids pass through it; the answers are in the store. A running job replays its history after a
restart, so a change to the order of steps needs `DBOS.patch_async`.
"""

import asyncio
import contextvars
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from dbos import DBOS

from worldview_kinds.shared.procedures import Round
from worldview_runtime.tasks import cancel
from worldview_store.work.runs import Run
from worldview_worker.stages import Stages

NAME = "evaluate"
Outcome = dict[str, Any]


@dataclass(frozen=True)
class Workflow:
    evaluate: Callable[[str, str, int], Coroutine[Any, Any, None]]
    running: set[asyncio.Task[Any]]
    executing: Counter[str]
    """The ids of the workflows whose code is running here, whatever DBOS has managed to record of them."""


def id_of(run: Run) -> str:
    """Return the id of the run's workflow. Each turn of each run has a workflow of its own."""
    return f"{run.evaluation_id}.{run.number}" + (f".{run.turn}" if run.turn else "")


def _turn_in(workflow_id: str) -> int:
    _evaluation, _number, *turn = workflow_id.split(".")
    return int(turn[0]) if turn else 0


def register(stages: Stages) -> Workflow:
    running: set[asyncio.Task[Any]] = set()
    executing: Counter[str] = Counter()

    @DBOS.step(name="prepare", preemptible=True)
    async def prepare(run: Run, finished: int) -> Outcome:
        return await stages.outcome(run, lambda: stages.prepare(run, finished))

    @DBOS.step(name="batch", preemptible=True)
    async def batch(run: Run, start: int, stop: int) -> Outcome:
        return await stages.outcome(run, lambda: stages.batch(run, start, stop))

    @DBOS.step(name="conclude", preemptible=True)
    async def conclude(run: Run) -> Outcome:
        return await stages.outcome(run, lambda: stages.conclude(run))

    async def overlapping_batches(run: Run, planned: Round) -> str | None:
        """Run the batches, and return the first error. Steps start in order, so replays keep their ids."""
        under_way: set[asyncio.Future[Outcome]] = set()
        starts = iter(range(planned.start, planned.stop, planned.size))
        error = None
        try:
            while True:
                while (
                    not error
                    and len(under_way) < planned.overlap
                    and (start := next(starts, None)) is not None
                ):
                    under_way.add(
                        asyncio.ensure_future(batch(run, start, min(start + planned.size, planned.stop)))
                    )
                if not under_way:
                    return error
                done, _ = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    error = error or task.result().get("error")
                under_way -= done
        finally:
            await cancel(under_way)

    async def rounds(run: Run) -> str | None:
        """Prepare and run each round in turn, and return the first error, if any."""
        finished = 0
        while True:
            prepared = await prepare(run, finished)
            if "error" in prepared:
                return str(prepared["error"])
            planned = Round(**prepared["value"])
            if (error := await overlapping_batches(run, planned)) or planned.last:
                return error
            finished = planned.stop

    async def carry_out(run: Run) -> None:
        try:
            await stages.outcome(run, lambda: stages.take_up(run))
            if error := await rounds(run) or (await conclude(run)).get("error"):
                # This is no step: its number would depend on how many batches began before the error.
                await stages.outcome(run, lambda: stages.fail(run, error))
        finally:
            stages.forget(run)

    @DBOS.workflow(name=NAME)
    async def evaluate(team: str, evaluation_id: str, number: int) -> None:
        nonlocal executing
        task, workflow_id = asyncio.current_task(), DBOS.workflow_id or ""
        assert task
        running.add(task)
        task.add_done_callback(running.discard)
        executing += Counter([workflow_id])
        try:
            # In an empty context, since DBOS would otherwise make a step of it, and replay the first answer.
            tenure = asyncio.create_task(_tenure(workflow_id), context=contextvars.Context())
            await carry_out(Run(team, evaluation_id, number, await tenure, _turn_in(workflow_id)))
        finally:
            executing -= Counter([workflow_id])

    return Workflow(evaluate, running, executing)


async def _tenure(workflow_id: str) -> int:
    """Return how many times DBOS has handed the workflow out, or -1 if another worker now has it.

    DBOS keeps a worker that was taken for dead from recording steps. This keeps it out of the store too.
    """
    status = await DBOS.get_workflow_status_async(workflow_id)
    return (status.recovery_attempts or 0) if status and status.executor_id == DBOS.executor_id else -1
