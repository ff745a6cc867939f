"""Queries on the findings of each target's latest evaluations. No whole result is fetched."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from worldview_core.monitoring.overview import Failure, OpenFinding
from worldview_core.scores.latest import LATEST
from worldview_store.tables import SCORES, SERIES, evaluations

Row = sa.Row[*tuple[Any, ...]]


def still_open(connection: sa.Connection, team: str) -> dict[str, list[OpenFinding]]:
    """Return each target's open findings, newest evaluation first. Unexamined targets are left out."""
    rows = [(kind, row) for kind in SCORES for row in _latest(connection, team, kind)]
    rows.sort(key=lambda each: -each[1].finished_at)
    several = {row.evaluation_id for _, row in rows if row.second_arm}
    parts = sa.select(evaluations.c.id, evaluations.c.result["arms"]).where(evaluations.c.id.in_(several))
    arms = dict(connection.execute(parts).all())
    found: dict[str, list[OpenFinding]] = defaultdict(list)
    for kind, row in rows:
        found[row.target] += _of_series(row, LATEST[kind].LABELS, arms.get(row.evaluation_id))
    return dict(found)


def failures(connection: sa.Connection, team: str) -> dict[str, Failure]:
    """Return, by endpoint, the one-off evaluation that failed on it, unless a later one has succeeded."""
    ended = sa.select(sa.func.max(evaluations.c.id)).filter_by(team=team)
    ended = ended.where(evaluations.c.status.in_(("succeeded", "failed"))).group_by(evaluations.c.lane)
    query = sa.select(*evaluations.c["id", "lane", "status", "error", "monitor"])
    found: dict[str, Failure] = {}
    for row in connection.execute(query.where(evaluations.c.id.in_(ended)).order_by(evaluations.c.id)):
        names = row.lane.split()
        for name in names:
            if row.status == "succeeded":
                found.pop(name, None)
            # Of several endpoints, the error names the one at fault.
            elif not row.monitor and (len(names) == 1 or f"'{name}'" in (row.error or "")):
                found[name] = Failure(evaluation_id=row.id, error=row.error or "")
    return found


def _latest(connection: sa.Connection, team: str, kind: str) -> list[Row]:
    """Return the last row of each series, unless another source has asked the same questions since."""
    table, result = SCORES[kind], evaluations.c.result
    newest = sa.select(sa.func.max(table.c.id)).where(table.c.team == team).group_by(*table.c[SERIES[kind]])
    query = (
        sa.select(
            result["questions"]["fingerprint"].as_string().label("questions"),
            *table.c[("target", *LATEST[kind].LABELS)],
            *table.c["evaluation_id", "finished_at"],
            result["findings"].label("findings"),
            result["arms"][1]["model"].as_string().label("second_arm"),
        )
        .join_from(table, evaluations, evaluations.c.id == table.c.evaluation_id)
        .where(table.c.id.in_(newest))
        .order_by(table.c.id)
    )
    asked = 2 + len(LATEST[kind].LABELS)
    return list({row[:asked]: row for row in connection.execute(query) if row.findings is not None}.values())


def _of_series(row: Row, labels: tuple[str, ...], arms: list[dict[str, Any]] | None) -> list[OpenFinding]:
    """Return a series' findings. A topic is reported once, on one arm, so another target's may be shared."""
    found = []
    for rank, each in enumerate(row.findings):
        arm = arms[each["arm"]] if arms and each["arm"] is not None else row._asdict()
        shared = arm["target"] != row.target
        if each["severity"] != "note" if shared else all(arm[it] == getattr(row, it) for it in labels):
            source = {"evaluation_id": row.evaluation_id, "finished_at": row.finished_at}
            found.append(OpenFinding(**each, **source, rank=rank, shared=shared))
    return found
