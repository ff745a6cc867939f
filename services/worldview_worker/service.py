"""Starting and stopping the worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer

from worldview_kinds.kind import Tools
from worldview_kinds.registry import KINDS
from worldview_kinds.shared.judging import Judging
from worldview_kinds.shared.progress import Progress
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.peers import connected_peers
from worldview_runtime.rpc.server import serving
from worldview_runtime.settings import Settings
from worldview_runtime.tasks import TaskPool, cancel, repeating
from worldview_store.database import Database
from worldview_store.schema import opened
from worldview_worker import workflow
from worldview_worker.dispatcher import QUEUE, Dispatcher
from worldview_worker.history import exclusive_history
from worldview_worker.membership import Member, with_expiring_locks
from worldview_worker.monitors.assessing import Assessor
from worldview_worker.monitors.judge_checks import JudgeChecks
from worldview_worker.monitors.sizes import Sizer
from worldview_worker.monitors.steps import Steps
from worldview_worker.monitors.supervisor import Supervisor
from worldview_worker.retention import Retention
from worldview_worker.stages import Stages
from worldview_worker.traffic.judging import BacklogJudge
from worldview_worker.traffic.scoring import WindowScorer

# DBOS's default is a hash of the source, under which any upgrade would strand the running evaluations.
_APPLICATION_VERSION = "1"
_LISTENER_SECONDS = 0.1
_POLL_SECONDS = 0.2
_PRUNE_SECONDS = 3600
# The dispatcher wakes the queue whenever a workflow waits in it.
_QUEUE_SECONDS = 2
_VERDICT_SECONDS = 0.5
_VERDICTS_AT_ONCE = 4
_WINDOW_SECONDS = 0.5


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[str]:
    """Run the worker, and yield its address, which serves gRPC health checks only."""
    settings = with_expiring_locks(runtime.settings)
    deadline = settings.batch_deadline_seconds
    async with connected_peers(settings, deadline, deadline) as peers, opened(settings) as database:
        progress = Progress(database, settings.max_failed_share, runtime.registry)
        judging = Judging(database, peers.judges)
        tools = Tools(database, peers, judging, progress)
        procedures = {name: kind.procedure(tools) for name, kind in KINDS.items()}
        stages = Stages(database, procedures, progress, settings.outage_seconds)
        member = Member(settings, database)
        assessor, pool = Assessor(database, peers), TaskPool(_VERDICTS_AT_ONCE)
        steps = Steps(
            database, assessor, JudgeChecks(database, peers.judges, assessor), Sizer(database, peers.drift)
        )
        async with (
            _launched(settings, database, stages, member) as dispatcher,
            repeating(Retention(database, settings).expire, _PRUNE_SECONDS),
            pool,
            repeating(Supervisor(database, steps, pool, settings.lease_seconds).advance, _VERDICT_SECONDS),
            repeating(member.prune, _PRUNE_SECONDS),
            repeating(dispatcher.dispatch, _POLL_SECONDS),
            repeating(dispatcher.prune, _PRUNE_SECONDS),
            repeating(judging.prune, _PRUNE_SECONDS),
            BacklogJudge(database, peers.judges, settings).running(),
            repeating(WindowScorer(database, peers.calculator, peers.judges).score_windows, _WINDOW_SECONDS),
            serving(runtime, "worker") as address,
        ):
            yield address


@asynccontextmanager
async def _launched(
    settings: Settings, database: Database, stages: Stages, member: Member
) -> AsyncIterator[Dispatcher]:
    async with AsyncExitStack() as held:
        url = held.enter_context(exclusive_history(settings, database))
        await held.enter_async_context(member.present())
        config = DBOSConfig(
            name="worldview",
            system_database_url=url,
            application_version=_APPLICATION_VERSION,
            executor_id=member.id,
            serializer=DBOSPortableJSONSerializer(),
            log_level="ERROR",
            # No workflow waits for a message, but stopping waits for the listener to wake.
            notification_listener_polling_interval_sec=_LISTENER_SECONDS,
        )
        DBOS(config=config)
        registered = workflow.register(stages)
        try:
            DBOS.launch()
            await DBOS.register_queue_async(
                QUEUE, worker_concurrency=settings.worker_evaluations, polling_interval_sec=_QUEUE_SECONDS
            )
            yield Dispatcher(database, registered, member, settings.worker_evaluations)
        finally:
            # A workflow cancelled this way stays pending, for a peer or the next start to recover.
            await cancel(registered.running)
            await asyncio.to_thread(DBOS.destroy, destroy_registry=True)
            # The queue may have handed out another in the meantime.
            await cancel(registered.running)
