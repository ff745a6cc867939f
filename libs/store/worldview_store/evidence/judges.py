"""Queries on how accurate a team has measured each judge to be."""

import sqlalchemy as sa

from worldview_core.calibration import CalibrationResult
from worldview_core.scores.audit import CalibrationSummary, JudgeIdentity
from worldview_store.tables import evaluations

_MEASURED = {"kind": "calibration", "status": "succeeded"}


def with_accuracy(connection: sa.Connection, team: str, judge: JudgeIdentity) -> JudgeIdentity:
    """Return the judge with the figures of its latest calibration, if it has one."""
    query = (
        sa.select(evaluations.c.id, evaluations.c.result)
        .filter_by(team=team, **_MEASURED, judge_fingerprint=judge.fingerprint)
        .where(_name(evaluations) == judge.name)
    )
    row = connection.execute(query.order_by(evaluations.c.finished_at.desc()).limit(1)).first()
    return judge.model_copy(update={"calibration": _summary(*row) if row else None})


def is_latest_measurement() -> sa.ColumnElement[bool]:
    """Return the condition that holds for the evaluations which `with_accuracy` would read."""
    later = evaluations.alias()
    superseded = sa.exists().where(
        *(later.c[name] == evaluations.c[name] for name in ("team", *_MEASURED, "judge_fingerprint")),
        _name(later) == _name(evaluations),
        later.c.finished_at > evaluations.c.finished_at,
    )
    return sa.and_(*(evaluations.c[name] == value for name, value in _MEASURED.items()), ~superseded)


def _name(table: sa.FromClause) -> sa.ColumnElement[str]:
    """Return the judge's name. Its fingerprint is not enough: two servers may give one name to two models."""
    name: sa.ColumnElement[str] = table.c.request["judge"].as_string()
    return name


def _summary(evaluation_id: str, stored: object) -> CalibrationSummary:
    result = CalibrationResult.model_validate(stored)
    return CalibrationSummary(
        evaluation_id=evaluation_id,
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
