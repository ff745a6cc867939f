"""Laying out an evaluation's answers, one row each, before any is asked for."""

from collections.abc import Sequence

from worldview_core.errors import NotFoundError
from worldview_core.inclusivity import Answer
from worldview_datasets import bundled
from worldview_datasets.rows import Row
from worldview_store import datasets
from worldview_store.database import Database
from worldview_store.evidence import answers
from worldview_store.evidence.answers import Job
from worldview_store.work import erasures, runs

_CHUNK = 500
_COPIED = {
    *("position", "arm", "model", "strategy", "item", "sample", "question", "earlier", "category"),
    *("answer", "truncated", "gaps", "asked_in"),
}


async def lay_out(database: Database, job: Job) -> None:
    """Goes on from where an earlier try stopped. Arms alternate, so that all advance together."""
    if job.request.rejudge:
        await _copy(database, job, job.request.rejudge)
        return
    per_row = 1 if job.request.answers else len(job.plan.arms) * job.request.samples
    present = await database.read(runs.count, job)
    for start in range(present, job.total, _CHUNK):
        positions = range(start, min(start + _CHUNK, job.total))
        first = start // per_row
        rows = await _rows(database, job, first, positions[-1] // per_row + 1)
        planned = [_answer(job, position, rows[position // per_row - first]) for position in positions]
        await database.write(answers.add, job, planned)
    if job.request.answers:
        # A file's refusals are laid out as done.
        await database.write(runs.recount, job)


async def _copy(database: Database, job: Job, source: str) -> None:
    """Another evaluation's answers without their judgments. What was refused stays so."""
    for start in range(await database.read(runs.count, job), job.total, _CHUNK):
        stop = min(start + _CHUNK, job.total)
        found = await database.read(answers.page, job.run.team, source, job.plan, start=start, stop=stop)
        # After the read, since an erasure is marked before it takes any text.
        await database.read(erasures.refuse_if_begun, job.run.team, source, "they cannot be judged again")
        if not found:
            raise NotFoundError(
                f"The evaluation '{source}', whose answers are judged again, has been deleted."
            )
        copies = [
            Answer(
                **each.model_dump(include=_COPIED),
                status="refused" if each.status == "refused" else "pending",
            )
            for each in found
        ]
        await database.write(answers.add, job, copies)
    await database.write(runs.recount, job)


async def _rows(database: Database, job: Job, start: int, stop: int) -> Sequence[Row]:
    dataset_id = job.request.answers or job.request.own_questions
    if dataset_id is None:
        return [it for each in job.plan.languages for it in bundled.questions(job.plan.questions.name, each)][
            start:stop
        ]
    return [Row(**data) for data in await database.read(datasets.rows, job.run.team, dataset_id, start, stop)]


def _answer(job: Job, position: int, row: Row) -> Answer:
    turn, arm = divmod(position, len(job.plan.arms))
    arm, sample = (row.arm, row.sample) if job.request.answers else (arm, turn % job.request.samples)
    language = None
    if not job.request.datasets:
        # A question is one item in all its languages, and its samples are numbered on through them.
        block = position * len(job.plan.languages) // job.total
        language, sample = job.plan.languages[block], sample + block * job.request.samples
    return Answer(
        position=position,
        arm=arm,
        model=job.plan.arms[arm].model,
        strategy=job.plan.arms[arm].strategy.name,
        item=row.item,
        sample=sample,
        question=row.question,
        earlier=row.earlier,
        asked_in=language,
        category=row.category,
        answer=row.answer,
        status="refused" if row.refused else "pending",
        truncated=row.truncated,
    )
