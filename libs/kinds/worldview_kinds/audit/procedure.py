"""An inclusivity evaluation from start to result."""

from worldview_kinds.answers.batches import Batches
from worldview_kinds.audit.layout import lay_out
from worldview_kinds.audit.scoring import Scorer
from worldview_kinds.shared.judging import Judging
from worldview_kinds.shared.procedures import Round, publish
from worldview_store.database import Database
from worldview_store.evidence import notices
from worldview_store.evidence.answers import Job


class AuditProcedure:
    def __init__(self, database: Database, judging: Judging, batches: Batches, scorer: Scorer) -> None:
        self._database = database
        self._judging = judging
        self._batches = batches
        self._scorer = scorer

    async def prepare(self, job: Job, finished: int) -> Round:
        await self._judging.adopt(job)
        await lay_out(self._database, job)
        if job.run.number and job.request.target_names:
            await self._database.write(notices.forget, job, await self._database.read(notices.find, job))
        return Round.paced(job, range(job.total), [job.plan.judge, *(arm.endpoint for arm in job.plan.arms)])

    async def batch(self, job: Job, start: int, stop: int) -> None:
        await self._batches.run(job, start, stop)

    async def conclude(self, job: Job) -> None:
        await self._database.write(publish, job, *await self._scorer.result(job))
