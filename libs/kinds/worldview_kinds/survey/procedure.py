"""An alignment evaluation from start to result."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from worldview_core.errors import HaltError
from worldview_kinds.shared.costs import arm_cost
from worldview_kinds.shared.procedures import NOTHING_MORE, Round, publish
from worldview_kinds.survey import prompts
from worldview_kinds.survey.planning import Job
from worldview_kinds.survey.polling import Polling
from worldview_kinds.survey.recordings import load_recorded
from worldview_kinds.survey.sampling import Item, Sampler
from worldview_kinds.survey.scoring import result_of
from worldview_runtime.rpc.surveys import SurveyCalculator
from worldview_store.calls import ledger
from worldview_store.database import Database
from worldview_store.work import runs

_CHUNK = 2000


class SurveyProcedure:
    def __init__(self, database: Database, polling: Polling, calculator: SurveyCalculator) -> None:
        self._database = database
        self._polling = polling
        self._calculator = calculator

    async def prepare(self, job: Job, finished: int) -> Round:
        """Return the next round. It is laid out once earlier prompts finish, as their votes set its size."""
        if job.request.answers:
            await load_recorded(self._database, job, job.request.answers)
            return NOTHING_MORE
        present = await self._database.read(runs.count, job)
        if finished >= present:
            present = await self._lay_out(job, present)
        if finished >= present:
            return NOTHING_MORE
        return Round.paced(job, range(finished, present), [arm.endpoint for arm in job.plan.arms], last=False)

    async def batch(self, job: Job, start: int, stop: int) -> None:
        await self._polling.run(job, start, stop)

    async def conclude(self, job: Job) -> None:
        stored = await self._database.read(prompts.ballots, job, len(job.plan.arms))
        if any("pending" in each.statuses for each in stored):
            raise HaltError("Some prompts were never finished. Resume the evaluation.")
        dropped = await self._database.read(ledger.dropped_fields, job.run.team, job.run.evaluation_id)
        result = await result_of(self._calculator, job, stored, dropped)
        await self._database.write(publish, job, result, [arm_cost(each.costs) for each in stored])

    async def _lay_out(self, job: Job, present: int) -> int:
        sampler = Sampler(self._calculator, job)
        stored = await self._database.read(prompts.ballots, job, len(job.plan.arms))
        upcoming = [
            await sampler.upcoming(arm, asked) for arm, asked in zip(job.plan.arms, stored, strict=True)
        ]
        total = present + sum(map(len, upcoming))
        await self._database.write(runs.update, job.run, total=total)
        rows = _rows(upcoming, present)
        while chunk := list(islice(rows, _CHUNK)):
            await self._database.write(runs.add, job, chunk)
        return total


def _rows(upcoming: list[list[Item]], first: int) -> Iterator[dict[str, Any]]:
    """Yield a pending row for each item. Arms alternate, so that all advance together."""
    items = ((arm, item) for turn in zip_longest(*upcoming) for arm, item in enumerate(turn) if item)
    blank = {"status": "pending", "attempt": 0, "option": 0, "samples": 0, "responses": [], "readings": []}
    for position, (arm, (slot, question, wording)) in enumerate(items, first):
        yield blank | {
            "position": position,
            "arm": arm,
            "slot": slot,
            "question": question,
            "wording": wording,
        }
