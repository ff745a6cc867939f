"""An evaluation that asks and judges, from start to result."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from worldview_core.errors import NotFoundError
from worldview_core.evaluations import ResultWithArms
from worldview_core.jobs import ArmCost
from worldview_kinds.answers.batches import Batches
from worldview_kinds.shared.judging import Judging
from worldview_kinds.shared.procedures import Round, publish
from worldview_store.database import Database
from worldview_store.evidence import answers, notices
from worldview_store.work import erasures, runs
from worldview_store.work.runs import AnyJob

CHUNK = 500
_COPIED = {
    *("position", "arm", "model", "strategy", "item", "sample", "question", "earlier", "category"),
    *("answer", "truncated", "gaps", "asked_in", "turns", "context", "attributes"),
    *("group", "cue", "sent", "profile"),
}


@dataclass(frozen=True)
class AskingProcedure:
    database: Database
    judging: Judging
    batches: Batches
    # It adds a row for each planned answer, and goes on from where an earlier try stopped.
    lay_out: Callable[[Database, AnyJob], Awaitable[None]]
    # Costs are kept out of the result, so that the same answers always give the same result.
    result: Callable[[AnyJob], Awaitable[tuple[ResultWithArms, list[ArmCost | None]]]]

    async def prepare(self, job: AnyJob, finished: int) -> Round:
        await self.judging.adopt(job)
        await (self._copy(job) if job.request.rejudge else self.lay_out(self.database, job))
        if not job.request.target_names:
            # Refusals may have been laid out as done.
            await self.database.write(runs.recount, job)
        elif job.run.number:
            await self.database.write(notices.forget, job, await self.database.read(notices.find, job))
        return Round.paced(job, range(job.total), [job.plan.judge, *(arm.endpoint for arm in job.plan.arms)])

    async def batch(self, job: AnyJob, start: int, stop: int) -> None:
        await self.batches.run(job, start, stop)

    async def conclude(self, job: AnyJob) -> None:
        await self.database.write(publish, job, *await self.result(job))

    async def _copy(self, job: AnyJob) -> None:
        """Copy another evaluation's answers without their judgments. Refusals stay refusals."""
        source, shape, read = job.request.rejudge, self.batches.shape, self.database.read
        for start in range(await read(runs.count, job), job.total, CHUNK):
            stop = min(start + CHUNK, job.total)
            found = await read(answers.page, shape, job.run.team, source, job.plan, start=start, stop=stop)
            # Check after the read, since an erasure is marked before it takes any text.
            await read(erasures.refuse_if_begun, job.run.team, source, "they cannot be judged again")
            if not found:
                raise NotFoundError(
                    f"The evaluation '{source}', whose answers are judged again, has been deleted."
                )
            copies = [
                shape(**each.model_dump(include=_COPIED)).laid_out(each.status == "refused") for each in found
            ]
            await self.database.write(answers.add, job, copies)
