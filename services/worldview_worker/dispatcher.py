"""Keeps DBOS's workflows in step with the store, where the gateway queues, cancels and resumes."""

import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dbos import DBOS, SetWorkflowID

from worldview_runtime.logs import logger
from worldview_store import disk
from worldview_store.database import Database
from worldview_store.work import queue, runs
from worldview_store.work.runs import Run, RunOverError
from worldview_worker import turns, workflow
from worldview_worker.membership import Member

log = logger("worker")

QUEUE = "evaluations"
_LIVE = ["ENQUEUED", "PENDING"]
_HISTORY_KEPT = timedelta(days=1)
_PRUNED_AT_ONCE = 1000
# DBOS hands a workflow to a worker a moment before its code starts.
_LOST_AFTER_SECONDS = 3
# A job that loses so many workflows with room on the disk would lose the next one too.
_MOST_LOSSES = 10


class Dispatcher:
    """Starts, restarts and cancels workflows. Every worker runs one, and each action is safe to repeat."""

    def __init__(
        self, database: Database, registered: workflow.Workflow, member: Member, places: int
    ) -> None:
        """Set up a dispatcher. `places` is how many jobs one worker runs at once."""
        self._database = database
        self._member = member
        self._registered = registered
        self._places = places
        self._unwanted: set[str] = set()
        self._idle_since: dict[str, float] = {}
        self._losses: Counter[str] = Counter()
        self._no_work = False

    async def dispatch(self) -> None:
        if self._no_work and not await self._database.read(queue.any_unfinished):
            return
        self._no_work = False
        places = self._places * await self._member.count_workers()
        if await self._database.read(turns.due, places) != turns.Moves():
            await self._database.write(turns.share, places)
        # In this order: a workflow seen live was wanted by then, so if it is not wanted now, it is over.
        listed = await DBOS.list_workflows_async(
            name=workflow.NAME, status=_LIVE, load_input=False, load_output=False
        )
        live = {each.workflow_id for each in listed}
        if any(each.status == "ENQUEUED" for each in listed):
            DBOS.wake_queue(QUEUE)
        holders = {each.workflow_id: each.executor_id for each in listed if each.status == "PENDING"}
        wanted = {workflow.id_of(run): run for run in await self._database.read(runs.running)}
        lost = self._lost({workflow_id for workflow_id in holders if holders[workflow_id] == self._member.id})
        for workflow_id, run in wanted.items():
            if workflow_id in lost:
                await self._restart(run)
            elif workflow_id not in live:
                await self._enqueue(workflow_id, run)
        self._losses = Counter({job: self._losses[job] for job in (r.evaluation_id for r in wanted.values())})
        # One round's grace lets a workflow that has just stored its result return by itself.
        unwanted = live - wanted.keys()
        for workflow_id in unwanted & self._unwanted:
            await DBOS.cancel_workflow_async(workflow_id, cancel_children=True)
        self._unwanted = unwanted
        await self._member.take_over(set(filter(None, holders.values())))
        self._no_work = not (live or wanted)

    async def prune(self) -> None:
        """Delete the history of workflows that ended over a day ago, which DBOS would keep for ever."""
        before = (datetime.now(UTC) - _HISTORY_KEPT).isoformat()
        while ended := await DBOS.list_workflows_async(
            name=workflow.NAME,
            completed_before=before,
            limit=_PRUNED_AT_ONCE,
            load_input=False,
            load_output=False,
        ):
            await DBOS.delete_workflows_async([each.workflow_id for each in ended], delete_children=True)

    def _lost(self, held: set[str]) -> set[str]:
        """Return this worker's workflows that have ended although DBOS, unable to write, says otherwise."""
        now = time.monotonic()
        idle = held - self._registered.executing.keys()
        self._idle_since = {workflow_id: self._idle_since.get(workflow_id, now) for workflow_id in idle}
        return {each for each, since in self._idle_since.items() if now - since > _LOST_AFTER_SECONDS}

    async def _enqueue(self, workflow_id: str, run: Run) -> None:
        known = await DBOS.get_workflow_status_async(workflow_id)
        if known is None and not run.tenure:
            with SetWorkflowID(workflow_id):
                await DBOS.enqueue_workflow_async(
                    QUEUE, self._registered.evaluate, run.team, run.evaluation_id, run.number
                )
            DBOS.wake_queue(QUEUE)
        elif known and known.status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
            await self._database.write(runs.fail, run, "Its worker stopped too many times. Resume to go on.")
        elif known is None or known.status not in _LIVE:
            # Its history is gone, as after a restore, or it ended before the job did.
            await self._restart(run)

    async def _restart(self, run: Run) -> None:
        """Give a run a new workflow, which goes on from the store and pays for nothing twice, or fail it."""
        if self._losses[run.evaluation_id] >= _MOST_LOSSES:
            error = "Its workflow keeps ending early; see the worker's log. Resume to go on."
            await self._database.write(runs.fail, run, error)
            return
        with suppress(RunOverError):
            await self._database.write(runs.restart, run)
            log.warning("restarting a lost workflow", evaluation=run.evaluation_id)
            if not await self._database.read(disk.is_full):
                self._losses[run.evaluation_id] += 1
