"""Queries on a calibration's labelled texts."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from worldview_core.calibration import CalibrationPlan, CalibrationRequest, LabelledText
from worldview_store.evidence import items
from worldview_store.tables import labelled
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
