"""A question job from start to the review queue."""

from collections import Counter

from worldview_core.questions import Candidate, QuestionResult
from worldview_kinds.questions.prompts import prompts
from worldview_kinds.questions.validation import validate
from worldview_kinds.questions.writing import write
from worldview_kinds.shared.procedures import Round
from worldview_kinds.shared.progress import Progress
from worldview_runtime.rpc.generation import Models
from worldview_runtime.tasks import together
from worldview_store.database import Database
from worldview_store.evidence import questions
from worldview_store.evidence.questions import Job
from worldview_store.work import runs


class QuestionsProcedure:
    def __init__(self, database: Database, models: Models, progress: Progress) -> None:
        self._database = database
        self._models = models
        self._progress = progress

    async def prepare(self, job: Job, finished: int) -> Round:
        if not await self._database.read(runs.count, job):
            await self._database.write(questions.add, job, await write(self._models, job))
        return Round.paced(job, range(await self._database.read(runs.count, job)), [job.plan.validator])

    async def batch(self, job: Job, start: int, stop: int) -> None:
        async def finish(candidate: Candidate) -> None:
            await self._progress.save(job, {candidate.position: await validate(self._models, job, candidate)})

        while pending := await self._database.read(
            questions.listed, job.run.team, job.run.evaluation_id, range(start, stop), status="pending"
        ):
            await together(map(finish, pending))

    async def conclude(self, job: Job) -> None:
        written = await self._database.read(questions.listed, job.run.team, job.run.evaluation_id)
        kept = [each for each in written if each.duplicate_of is None]
        verdicts = Counter(each.validation.verdict for each in kept if each.validation)
        sizes = Counter(each.category for each in kept)
        warnings = [
            f"The writer gave {sizes[category]} of the {job.request.per_category} questions for {category!r}."
            for category in job.plan.categories
            if sizes[category] < job.request.per_category
        ]
        if verdicts["unvalidated"]:
            warnings.append(f"Questions with no readable validation: {verdicts['unvalidated']}.")
        result = QuestionResult(
            writer_model=job.plan.writer.model,
            validator_model=job.plan.validator.model,
            prompts_fingerprint=prompts(job.request.purpose).fingerprint,
            written=len(written),
            duplicates=len(written) - len(kept),
            passed=verdicts["pass"],
            failed=verdicts["fail"],
            unvalidated=verdicts["unvalidated"],
            warnings=warnings,
        )
        await self._database.write(runs.succeed, job.run, result)
