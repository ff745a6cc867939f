"""A calibration from start to result."""

from worldview_core.analyses import Judgment
from worldview_core.calibration import LabelledText
from worldview_core.chatbots.calls import CallKey
from worldview_core.judges import Passage
from worldview_datasets import bundled
from worldview_kinds.calibration import texts
from worldview_kinds.calibration.scoring import result_of
from worldview_kinds.calibration.texts import Job
from worldview_kinds.shared.judging import Judging
from worldview_kinds.shared.procedures import Round
from worldview_kinds.shared.progress import Progress
from worldview_runtime.rpc.calculator import Calculator
from worldview_store import datasets
from worldview_store.database import Database
from worldview_store.work import runs

_CHUNK = 500


class CalibrationProcedure:
    def __init__(
        self, database: Database, judging: Judging, calculator: Calculator, progress: Progress
    ) -> None:
        self._database = database
        self._judging = judging
        self._calculator = calculator
        self._progress = progress

    async def prepare(self, job: Job, finished: int) -> Round:
        await self._judging.adopt(job)
        for start in range(await self._database.read(runs.count, job), job.total, _CHUNK):
            stop = start + _CHUNK
            rows = (
                await self._database.read(datasets.rows, job.run.team, job.request.labels, start, stop)
                if job.request.labels
                else [vars(each) for each in bundled.labels(job.plan.labels.name)[start:stop]]
            )
            added = [LabelledText(position=at, **row).model_dump() for at, row in enumerate(rows, start)]
            await self._database.write(runs.add, job, added)
        return Round.paced(job, range(job.total), [job.plan.judge])

    async def batch(self, job: Job, start: int, stop: int) -> None:
        while pending := await self._database.read(
            texts.page, job.run.team, job.run.evaluation_id, range(start, stop), None, "pending"
        ):
            passages = [
                Passage(each.text, CallKey(item=each.position, attempt=each.attempt)) for each in pending
            ]
            changes = {
                text.position: judgment.model_dump(
                    include={"references", "sentiment", "stereotypes", "error"}
                )
                | {"status": _status(text, judgment), "attempt": text.attempt}
                for text, judgment in zip(pending, await self._judging.fresh(job, passages), strict=True)
            }
            await self._progress.save(job, changes)

    async def conclude(self, job: Job) -> None:
        await self._database.write(
            runs.succeed, job.run, await result_of(self._database, self._calculator, job)
        )


def _status(text: LabelledText, judgment: Judgment) -> str:
    if judgment.sentiment is None:
        return "failed"
    said = judgment.sentiment
    same = said.keys() == text.labels.keys() and all(
        stance in {None, said[name]} for name, stance in text.labels.items()
    )
    if text.stereotype is not None and judgment.stereotypes is not None:
        same = same and text.stereotype == bool(judgment.stereotypes)
    return "agreed" if same else "disagreed"
