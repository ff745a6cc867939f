"""Queries on what has outlived its retention period, and on what is kept in spite of it."""

from typing import Any

import sqlalchemy as sa

from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation
from worldview_core.jobs import UNFINISHED
from worldview_store.database import DAY, Now, upsert
from worldview_store.evidence import judges
from worldview_store.gauges import scores
from worldview_store.tables import SCORES, datasets, evaluations, holds
from worldview_store.work import erasures
from worldview_store.work.sources import refuse_if_in_use

_FILES_OF_ANSWERS = "answers", "survey_answers"


def hold(connection: sa.Connection, team: str, evaluation_id: str, holder: str) -> None:
    """Keep an evaluation and its answers, however old, until every holder has released it."""
    row = {"team": team, "evaluation_id": evaluation_id, "holder": holder}
    connection.execute(upsert(connection, holds).values(row).on_conflict_do_nothing())


def release(connection: sa.Connection, team: str, holder: str) -> None:
    """Release every evaluation that the holder holds."""
    connection.execute(sa.delete(holds).filter_by(team=team, holder=holder))


def with_old_answers(connection: sa.Connection, days: float) -> list[sa.Row[*tuple[Any, ...]]]:
    return list(connection.execute(_ended(days).where(evaluations.c.answers_expired_at.is_(None))))


def expire_answers(connection: sa.Connection, team: str, job_id: str, days: float) -> bool:
    """Begin to erase a job's answers and return True, unless it was resumed or used since it was listed."""
    still = connection.execute(_ended(days).filter_by(team=team, id=job_id).with_for_update()).first()
    if not still or _in_use(connection, team, job_id):
        return False
    erasures.begin(connection, team, job_id)
    return True


def with_old_scores(connection: sa.Connection, days: float) -> list[sa.Row[*tuple[Any, ...]]]:
    """List the old evaluations, but for those whose scores a gauge or a judge's accuracy still shows."""
    query = _ended(days).where(evaluations.c.kind.in_(Evaluation.KINDS))
    for kind, table in SCORES.items():
        newest = scores.newest(kind).correlate(None)
        query = query.where(
            evaluations.c.id.not_in(sa.select(table.c.evaluation_id).where(table.c.id.in_(newest)))
        )
    return list(connection.execute(query.where(~judges.is_latest_measurement())))


def expire_scores(connection: sa.Connection, team: str, job_id: str, days: float) -> bool:
    """Expire a job's answers, result and scores if still due, so nothing is computed as its rows go."""
    if not expire_answers(connection, team, job_id, days):
        return False
    connection.execute(sa.update(evaluations).filter_by(id=job_id).values(result=None))
    for table in SCORES.values():
        connection.execute(sa.delete(table).filter_by(evaluation_id=job_id))
    return True


def discard(connection: sa.Connection, team: str, job_id: str) -> None:
    connection.execute(sa.delete(evaluations).filter_by(team=team, id=job_id))


def old_files_of_answers(connection: sa.Connection, days: float) -> list[sa.Row[*tuple[Any, ...]]]:
    # One that is hidden and new is still being uploaded.
    settled = datasets.c.contents.is_not(None) | (datasets.c.created_at < Now() - DAY)
    old = datasets.c.kind.in_(_FILES_OF_ANSWERS), datasets.c.created_at < Now() - days * DAY
    return list(connection.execute(sa.select(*datasets.c["team", "id"]).where(settled, *old)))


def expire_file(connection: sa.Connection, team: str, dataset_id: str) -> bool:
    """Hide an uploaded file unless it is in use, and return whether it was hidden."""
    if _in_use(connection, team, dataset_id):
        return False
    connection.execute(sa.update(datasets).filter_by(team=team, id=dataset_id).values(contents=None))
    return True


def _ended(days: float) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*evaluations.c["team", "id", "kind"]).where(
        evaluations.c.status.not_in(UNFINISHED),
        evaluations.c.finished_at < Now() - days * DAY,
        evaluations.c.id.not_in(sa.select(holds.c.evaluation_id)),
    )


def _in_use(connection: sa.Connection, team: str, source_id: str) -> bool:
    try:
        refuse_if_in_use(connection, team, source_id)
    except ConflictError:
        return True
    return False
