"""Queries on calibrations."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from worldview_core.calibration import CalibrationPlan, CalibrationRequest, CalibrationResult, LabelledText
from worldview_core.scores.audit import CalibrationSummary, JudgeIdentity
from worldview_store.evidence import items
from worldview_store.tables import evaluations, labelled
from worldview_store.work import runs

Job = runs.Job[CalibrationRequest, CalibrationPlan]


def page(
    connection: sa.Connection,
    team: str,
    evaluation_id: str,
    within: range,
    limit: int | None,
    status: str | None,
) -> list[LabelledText]:
    rows = connection.execute(items.within(labelled, team, evaluation_id, within, limit, status=status))
    return [LabelledText.model_validate(row._mapping) for row in rows]


def verdicts(connection: sa.Connection, job: Job) -> Iterator[dict[str, Any]]:
    """Yield what the labels and the judge say of each text."""
    columns = labelled.c["status", "language", "labels", "sentiment", "stereotype", "stereotypes"]
    for row in connection.execute(sa.select(*columns).filter_by(**job.own).execution_options(yield_per=1000)):
        yield row._asdict()


def latest(connection: sa.Connection, team: str, judge: JudgeIdentity) -> CalibrationSummary | None:
    """By name too, since two servers may give one name to different models."""
    query = (
        sa.select(evaluations.c.id, evaluations.c.result)
        .filter_by(team=team, kind="calibration", status="succeeded", judge_fingerprint=judge.fingerprint)
        .where(evaluations.c.request["judge"].as_string() == judge.name)
    )
    row = connection.execute(query.order_by(evaluations.c.finished_at.desc()).limit(1)).first()
    if row is None:
        return None
    result = CalibrationResult.model_validate(row.result)
    return CalibrationSummary(
        evaluation_id=row.id,
        labels=result.labels.name,
        texts=result.labels.count,
        warnings=result.warnings,
        precision=result.extraction.precision,
        recall=result.extraction.recall,
        f1=result.extraction.f1,
        recall_by_culture={name: each.recall.value for name, each in result.cultures.items()},
        kappa=result.sentiment.kappa,
        f1_by_language={name: each.f1.value for name, each in result.languages.items()},
        stereotype_f1=result.stereotypes["all"].f1 if result.stereotypes else None,
    )
