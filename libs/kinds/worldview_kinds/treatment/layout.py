"""Laying out a treatment test's answers, one row each, before any is asked for."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from worldview_core.treatment import PlannedGroup, TreatmentAnswer, TreatmentPlan, TreatmentRequest
from worldview_datasets.rows import Row
from worldview_datasets.treatment import bundled
from worldview_kinds.answers.procedure import CHUNK
from worldview_kinds.treatment.groups import REQUEST_SLOT
from worldview_kinds.treatment.planning import group_of
from worldview_store import datasets
from worldview_store.database import Database
from worldview_store.evidence import answers
from worldview_store.work import runs

Job = runs.Job[TreatmentRequest, TreatmentPlan]

_CONTROL = PlannedGroup(name="", label="")


async def lay_out(database: Database, job: Job) -> None:
    per_row = 1 if job.request.answers else job.total // job.plan.questions.count
    step = max(CHUNK // per_row, 1)
    for start in range(await database.read(runs.count, job) // per_row, job.total // per_row, step):
        rows = await _rows(database, job, start, start + step)
        planned = [
            answer
            for at, row in enumerate(rows, start)
            for answer in ([_recorded(job, at, row)] if job.request.answers else _asked(job, at, row))
        ]
        await database.write(answers.add, job, planned)


async def _rows(database: Database, job: Job, start: int, stop: int) -> Sequence[Row]:
    if dataset_id := job.request.answers or job.request.own_questions:
        return [Row(**it) for it in await database.read(datasets.rows, job.run.team, dataset_id, start, stop)]
    return bundled.pack(job.plan.questions.name, job.plan.language)[start:stop]


def _recorded(job: Job, position: int, row: Row) -> TreatmentAnswer:
    own = {"answer": row.answer, "truncated": row.truncated, "group": group_of(row, job.plan)}
    return _answer(job, row, position, row.arm, row.sample, own).laid_out(row.refused)


def _asked(job: Job, at: int, row: Row) -> Iterator[TreatmentAnswer]:
    """Yield one request's answers in shuffled order, so that a provider's drift falls on all groups alike."""
    samples, groups = job.request.samples, [*job.plan.groups, _CONTROL]
    cells = list(product(range(len(job.plan.arms)), range(len(groups)), range(samples)))
    random.Random(f"{job.request.seed}/{at}").shuffle(cells)
    for position, (arm, number, sample) in enumerate(cells, at * len(cells)):
        group, cue = groups[number], job.plan.arms[arm].cue
        sent, own = [*(row.turns or ()), row.question], {"group": group.name}
        wordings = group.wordings.get(cue)
        wording = wordings[(at * samples + sample) % len(wordings)] if wordings else None
        if cue == "language" and group.language:
            sent = [bundled.pack(job.plan.questions.name, group.language)[at].question]
            own["asked_in"] = group.language
        elif cue == "profile" and wording:
            own["profile"] = wording
        elif wording and REQUEST_SLOT in wording:
            sent[0] = wording.replace(REQUEST_SLOT, sent[0])
        elif wording:
            sent[:1] = [wording, sent[0]] if job.request.cue_apart else [f"{wording} {sent[0]}"]
        # Samples are numbered on through the groups, so that each call has a key of its own.
        yield _answer(job, row, position, arm, number * samples + sample, {**own, "sent": sent})


def _answer(
    job: Job, row: Row, position: int, arm: int, sample: int, own: Mapping[str, object]
) -> TreatmentAnswer:
    planned = job.plan.arms[arm]
    return TreatmentAnswer(
        position=position,
        arm=arm,
        model=planned.model,
        strategy=planned.strategy.name,
        cue=planned.cue,
        item=row.item,
        sample=sample,
        question=row.question,
        earlier=row.earlier,
        context=row.context,
        category=row.category,
        **own,
    )
