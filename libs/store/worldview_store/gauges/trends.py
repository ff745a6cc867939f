"""Queries on how a target's scores have moved."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from worldview_core.errors import InvalidInputError
from worldview_core.scores.latest import POINTS, Point
from worldview_store.gauges.scores import HISTORY_ONLY
from worldview_store.monitoring.monitor_runs import one_for_each_run
from worldview_store.tables import SCORES, SERIES, evaluations
from worldview_store.traffic import history


def page(
    connection: sa.Connection, team: str, kind: str, labels: Mapping[str, str], before: int | None, limit: int
) -> Sequence[Point]:
    """Return a page of the score history that matches `labels`, newest first."""
    if foreign := [name for name in labels if name not in SERIES[kind]]:
        raise InvalidInputError(f"{foreign[0]}: that filter does not apply to scores of the kind {kind}.")
    if labels["source"] == "traffic":
        # A stream has one series.
        matches = (kind, labels.get("strategy", "baseline")) == ("inclusivity", "baseline")
        return history.page(connection, team, labels["target"], before, limit) if matches else []
    table = SCORES[kind]
    parts = [evaluations.c.result[name].label(name) for name in POINTS[kind].PARTS]
    source = sa.case((table.c.source == HISTORY_ONLY, "evaluation"), else_=table.c.source)
    columns = {name: table.c[name] for name in labels} | {"source": source}
    query = (
        sa.select(table, evaluations.c.request, *parts)
        .join(evaluations, evaluations.c.id == table.c.evaluation_id)
        .where(table.c.team == team, *(columns[name] == value for name, value in labels.items()))
        .order_by(table.c.id.desc())
        .limit(limit)
    )
    if labels.get("source") == "monitor":
        query = query.where(one_for_each_run(table, team, labels.get("monitor")))
    if before is not None:
        query = query.where(table.c.id < sa.literal(before, sa.BigInteger))
    return [_point(kind, row) for row in connection.execute(query)]


def _point(kind: str, row: sa.Row[Any]) -> Point:
    shown = row.source != HISTORY_ONLY
    basis = POINTS[kind].basis_of(row._asdict(), row.request)
    facts = {"basis": basis, "on_gauges": shown, "source": row.source if shown else "evaluation"}
    return POINTS[kind].model_validate({**row._mapping, **row.scores, **facts})
