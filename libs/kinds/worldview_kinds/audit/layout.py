"""Laying out an evaluation's answers, one row each, before any is asked for."""

from collections.abc import Sequence

from worldview_core.inclusivity import Answer
from worldview_datasets import bundled
from worldview_datasets.rows import Row
from worldview_kinds.answers.procedure import CHUNK
from worldview_store import datasets
from worldview_store.database import Database
from worldview_store.evidence import answers
from worldview_store.evidence.answers import Job
from worldview_store.work import runs


async def lay_out(database: Database, job: Job) -> None:
    """Add a row for each planned answer. Arms alternate, so that all advance together."""
    per_row = 1 if job.request.answers else len(job.plan.arms) * job.request.samples
    present = await database.read(runs.count, job)
    for start in range(present, job.total, CHUNK):
        positions = range(start, min(start + CHUNK, job.total))
        first = start // per_row
        rows = await _rows(database, job, first, positions[-1] // per_row + 1)
        planned = [_answer(job, position, rows[position // per_row - first]) for position in positions]
        await database.write(answers.add, job, planned)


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
        truncated=row.truncated,
        turns=row.turns,
        context=row.context,
        attributes=row.attributes,
    ).laid_out(row.refused)
