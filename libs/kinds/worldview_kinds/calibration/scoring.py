"""From a judge's verdicts to a calibration's result. The calculator does the arithmetic."""

import sqlalchemy as sa

from worldview_core.calibration import CalibrationResult
from worldview_core.errors import HaltError
from worldview_core.references import SENTIMENTS
from worldview_core.scores.audit import JudgeIdentity
from worldview_kinds.calibration import texts
from worldview_kinds.calibration.texts import Job
from worldview_kinds.shared.judging import judge_of
from worldview_metrics.agreement import Agreement
from worldview_runtime.rpc.calculator import Calculator
from worldview_store.database import Database

_SHOWN = 25


def _counted(connection: sa.Connection, job: Job) -> Agreement:
    counts = Agreement(each.id for each in job.plan.cultures)
    for text in texts.verdicts(connection, job):
        counts.add(text)
    return counts


async def result_of(database: Database, calculator: Calculator, job: Job) -> CalibrationResult:
    counts = await database.read(_counted, job)
    if counts.statuses["pending"]:
        raise HaltError("Some texts were never judged. Resume the evaluation.")
    groups = [each for *_, each in counts.detections()]
    confusion = {label: {said: counts.confusion[label, said] for said in SENTIMENTS} for label in SENTIMENTS}
    cells = [count for row in confusion.values() for count in row.values()]
    scores = await calculator.calibrate(job.scope, groups, cells, counts.culture_free, counts.false_alarms)
    failed = counts.statuses["failed"]
    warnings = [f"Texts on which the judge failed, left out of every score: {failed}."] * bool(failed)
    if not job.request.labels:
        warnings.append(
            "The bundled texts are model-written and model-labelled, like the built-in judge's own examples, "
            "which may flatter it. Label some of your chatbot's answers for figures that hold for it."
        )
    return CalibrationResult(
        judge=JudgeIdentity(name=judge_of(job).name, fingerprint=job.judge_fingerprint),
        labels=job.plan.labels,
        texts={status: counts.statuses[status] for status in ("agreed", "disagreed", "failed")},
        **counts.placed(scores["detections"]),
        false_alarms=scores["false_alarms"],
        sentiment=scores | {"references": sum(cells), "confusion": confusion},
        disagreements=await database.read(
            texts.page, job.run.team, job.run.evaluation_id, range(job.total), _SHOWN, "disagreed"
        ),
        warnings=warnings,
    )
