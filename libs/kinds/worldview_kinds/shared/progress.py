"""Storing finished items, and stopping a job of which too many fail."""

from collections.abc import Collection
from typing import Any

from prometheus_client import CollectorRegistry, Counter

from worldview_core.errors import HaltError
from worldview_store.database import Database
from worldview_store.evidence import notices
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob


class Progress:
    def __init__(self, database: Database, max_failed_share: float, registry: CollectorRegistry) -> None:
        self._database = database
        self._max_failed_share = max_failed_share
        self._finished = Counter(
            "worldview_answers_finished", "Answers that the worker finished.", ["status"], registry=registry
        )

    async def save(
        self, job: AnyJob, changes: dict[int, dict[str, Any]], excused: Collection[int] = ()
    ) -> None:
        """Store items' new columns, by position. Each change has at least `status`, `error` and `attempt`."""
        if not changes:
            return
        changes = {position: _reopened_if_stale(each, job.run.number) for position, each in changes.items()}
        failed = await self._database.write(runs.save, job, changes, excused)
        for each in changes.values():
            if each["status"] != "pending":
                self._finished.labels(each["status"]).inc()
        await self.check(job, failed)

    async def fail_notices(self, job: AnyJob) -> None:
        """Fail the replies that are one repeated notice, which shows only once they are all there."""
        if positions := await self._database.read(notices.find, job):
            await self.check(job, await self._database.write(notices.fail, job, positions))

    async def check(self, job: AnyJob, failed: int) -> None:
        if failed and failed / job.total > self._max_failed_share:
            cause = await self._database.read(runs.commonest_error, job)
            raise HaltError(
                f"Over {self._max_failed_share:.0%} of the {job.total} planned answers failed, "
                f"so it stopped. The commonest cause: {cause}"
            )


def _reopened_if_stale(item: dict[str, Any], run: int) -> dict[str, Any]:
    """Reset to pending a failure from before a resume, since the ledger may be replaying a fixed fault."""
    if item["status"] == "failed" and item["attempt"] < run:
        return item | {"status": "pending", "error": None, "attempt": run}
    return item
