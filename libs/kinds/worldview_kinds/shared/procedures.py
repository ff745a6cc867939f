"""What a kind of job must provide for the one workflow to run it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, Self

import sqlalchemy as sa

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.evaluations import ResultWithArms
from worldview_core.jobs import ArmCost
from worldview_core.scores.latest import LATEST
from worldview_store.gauges import scores
from worldview_store.tables import evaluations
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob

_LARGEST_BATCH = 64
_SMALLEST_BATCH = 8


@dataclass(frozen=True)
class Round:
    """The positions to finish, how many of them make a batch, and how many batches overlap."""

    start: int
    stop: int
    size: int
    overlap: int
    last: bool = True

    @classmethod
    def paced(
        cls, job: AnyJob, positions: range, endpoints: Iterable[Endpoint | None], *, last: bool = True
    ) -> Self:
        """Size a round so that every connection stays busy, and a stop wastes little work."""
        limits = {each.name: each.spec.max_concurrency for each in endpoints if each}
        if not limits:
            return cls(positions.start, positions.stop, _LARGEST_BATCH, 2, last)
        connections = min(sum(limits.values()), job.request.concurrency or math.inf)
        size = int(min(max(connections, _SMALLEST_BATCH), _LARGEST_BATCH))
        return cls(positions.start, positions.stop, size, 2 * math.ceil(connections / size) + 1, last)


NOTHING_MORE = Round(0, 0, 1, 1)


class Procedure(Protocol):
    """The steps of a job. Each can be repeated after a crash or a resume, and pays for nothing twice."""

    async def prepare(self, job: AnyJob, finished: int) -> Round:
        """Lay out the next round's items. Those before position `finished` are done."""

    async def batch(self, job: AnyJob, start: int, stop: int) -> None:
        """Finish the pending items in a range of positions."""

    async def conclude(self, job: AnyJob) -> None:
        """Store the result."""


def publish(
    connection: sa.Connection,
    job: AnyJob,
    result: ResultWithArms,
    costs: list[ArmCost | None],
) -> None:
    """Store the result and update its gauges, in one transaction."""
    if job.request.moves_gauges and result.kind in LATEST:
        # Taking the job's row first orders this against a cancel. The copy takes the gauges' warnings.
        runs.update(connection, job.run, done=evaluations.c.done)
        result = result.model_copy(deep=True)
        scores.publish(connection, job.run.team, job.run.evaluation_id, result)
    runs.succeed(connection, job.run, result, costs)
