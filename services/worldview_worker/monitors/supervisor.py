"""Finds the runs that are ready for their next step, and holds each one's lease while it is taken."""

from contextlib import suppress

from worldview_core.errors import DeadlineError, UnavailableError, WorldviewError
from worldview_runtime.logs import logger
from worldview_runtime.tasks import TaskPool, repeating
from worldview_store.database import Database
from worldview_store.monitoring import monitor_steps
from worldview_store.monitoring.monitor_steps import Lease
from worldview_store.work.runs import RunOverError
from worldview_worker.monitors.steps import Steps

log = logger("monitors")

_OUTAGE_PAUSE_SECONDS = 5


class Supervisor:
    """Advances monitors' runs on every worker. A dead worker's step is taken again when its lease ends."""

    def __init__(self, database: Database, steps: Steps, pool: TaskPool, lease_seconds: float) -> None:
        self._database = database
        self._steps = steps
        self._pool = pool
        self._lease_seconds = lease_seconds

    async def advance(self) -> None:
        for run_id in await self._database.read(monitor_steps.ready, self._pool.room):
            if lease := await self._database.write(monitor_steps.claim, run_id, self._lease_seconds):
                self._pool.start(self._hold(lease))

    async def _hold(self, lease: Lease) -> None:
        async def extend() -> None:
            await self._database.write(monitor_steps.extend, lease, self._lease_seconds)

        pause = 0
        async with repeating(extend, self._lease_seconds / 4):
            try:
                with suppress(RunOverError):
                    await self._step(lease)
            except (UnavailableError, DeadlineError) as error:
                log.warning("waiting out an outage", monitor=lease.monitor, error=str(error))
                pause = _OUTAGE_PAUSE_SECONDS
        await self._database.write(monitor_steps.release, lease, pause)

    async def _step(self, lease: Lease) -> None:
        try:
            await self._steps.take(lease)
            return
        except (RunOverError, UnavailableError, DeadlineError):
            raise
        except WorldviewError as error:
            reason = str(error)
        except Exception:
            log.exception("unexpected error", team=lease.team, monitor=lease.monitor)
            reason = "The worker hit a fault; see its log."
        await self._database.write(monitor_steps.fail, lease, reason)
        log.warning("run failed", team=lease.team, monitor=lease.monitor, error=reason)
