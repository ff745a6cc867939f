"""Starting runs: on their schedule, and on request.

A scheduled time fires once, however many gateways there are. A command other than `worldview serve` fires
none, even on the same store.
"""

from contextlib import suppress

from worldview_core.errors import NotFoundError, UnavailableError, WorldviewError
from worldview_core.monitoring.monitors import MonitorRun
from worldview_gateway import submission
from worldview_runtime.logs import logger
from worldview_store.database import Database
from worldview_store.monitoring import monitor_runs, monitors
from worldview_store.monitoring.monitor_steps import Planned

log = logger("monitors")


class Scheduler:
    """Starts the runs that are due. Every gateway has one, and the monitor's row decides which fires."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def fire(self) -> None:
        for team, name in await self._database.read(monitor_runs.due):
            # It may have been deleted since it was listed.
            with suppress(NotFoundError):
                planned = await _planned(self._database, team, name)
                await self._database.write(monitor_runs.fire, team, name, planned)


async def run_now(database: Database, team: str, name: str) -> MonitorRun:
    return await database.write(monitor_runs.run_now, team, name, await _planned(database, team, name))


async def _planned(database: Database, team: str, name: str) -> Planned | str:
    """Plan a run on the endpoints as they are now, or return the reason why it cannot be planned."""
    try:
        request = await database.read(monitors.request_of, team, name)
        return Planned(request, *await database.read(submission.plan, team, request))
    except (NotFoundError, UnavailableError):
        raise
    except WorldviewError as error:
        return str(error)
    except Exception:
        # One monitor's fault must not keep those after it from their turn.
        log.exception("unexpected error", team=team, monitor=name)
        return "The gateway hit a fault; see its log."
