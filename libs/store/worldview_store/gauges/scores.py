"""Queries on the scores that the gauges show."""

from typing import Any

import sqlalchemy as sa

from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation, ResultWithArms
from worldview_core.scores.latest import LATEST, LatestScores
from worldview_store.database import Now
from worldview_store.gauges import score_bases
from worldview_store.tables import SCORES, SERIES, endpoints, evaluations
from worldview_store.work import jobs

# The `source` of a one-off evaluation's row that the gauges pass over.
HISTORY_ONLY = "history"


def publish(connection: sa.Connection, team: str, evaluation_id: str, result: ResultWithArms) -> None:
    """Add each arm to its series, if its target is still registered.

    A one-off evaluation that was measured otherwise than what the gauges show enters the history only,
    and its arm gets a warning that says so.
    """
    kind = result.kind
    names = sa.select(endpoints.c.name).filter_by(team=team)
    targets = names.where(endpoints.c.name.in_({arm.target for arm in result.arms if arm.target}))
    registered = set(connection.scalars(targets.with_for_update(read=True)))
    monitor = connection.scalar(sa.select(evaluations.c.monitor).filter_by(id=evaluation_id))
    origin = {"team": team, "source": "monitor" if monitor else "evaluation", "monitor": monitor or ""}
    for arm in result.arms:
        if arm.target in registered:
            shown = arm.model_dump(mode="json", include=set(LATEST[kind].model_fields))
            series = origin | {name: shown.pop(name) for name in SERIES[kind] if name in shown}
            if not monitor and (warning := _mismatch(connection, series, evaluation_id, result)):
                arm.warnings.append(warning)
                series["source"] = HISTORY_ONLY
            insert = sa.insert(SCORES[kind]).values(**series, evaluation_id=evaluation_id)
            connection.execute(insert.values(finished_at=Now(), scores=shown))
    if monitor:
        _drop_other_series(connection, origin, evaluation_id)


def switch_to(connection: sa.Connection, team: str, evaluation_id: str) -> None:
    """Make the gauges show this one-off evaluation, and so follow later ones that are measured as it was."""
    jobs.get(connection, Evaluation, team, evaluation_id)
    found = False
    for kind, table in SCORES.items():
        own = sa.select(table.c.id, *table.c[SERIES[kind]]).filter_by(evaluation_id=evaluation_id, monitor="")
        for row in connection.execute(own).all():
            found = True
            series = {name: getattr(row, name) for name in SERIES[kind] if name != "source"}
            source = sa.case((table.c.id == row.id, "evaluation"), else_=HISTORY_ONLY)
            update = sa.update(table).filter_by(**series).where(table.c.id >= row.id)
            connection.execute(update.values(source=source))
    if not found:
        raise ConflictError(
            f"The evaluation '{evaluation_id}' has no scores for a target's gauges. It must be a one-off "
            "evaluation of a registered target that has succeeded, and no trial."
        )


def latest(connection: sa.Connection, team: str | None = None) -> list[LatestScores]:
    """Return the latest of each series: the team's, or with no team every team's."""
    found = []
    for kind, table in SCORES.items():
        ids = newest(kind) if team is None else newest(kind).filter_by(team=team)
        query = sa.select(table).where(table.c.id.in_(ids))
        found += [_from_row(kind, row) for row in connection.execute(query.order_by(*table.c[SERIES[kind]]))]
    return found


def newest(kind: str) -> sa.Select[Any]:
    """Select the ids of the rows that the gauges show."""
    table = SCORES[kind]
    ids = sa.select(sa.func.max(table.c.id)).select_from(table).where(table.c.source != HISTORY_ONLY)
    return ids.group_by(*table.c[SERIES[kind]])


def _mismatch(
    connection: sa.Connection,
    series: dict[str, str],
    evaluation_id: str,
    result: ResultWithArms,
) -> str | None:
    """Return a warning if this result was measured differently from the latest of its series."""
    table = SCORES[result.kind]
    query = sa.select(table.c.evaluation_id).filter_by(**series).order_by(table.c.id.desc()).limit(1)
    if (shown_id := connection.scalar(query)) in {None, evaluation_id}:
        return None
    measured = result.model_dump(exclude={"arms", "comparisons"})
    if not (differences := score_bases.differences(connection, shown_id, evaluation_id, measured)):
        return None
    return (
        f"This did not move the target's gauges: it differs in its {' and '.join(differences)} from the "
        f"evaluation that they showed. To switch them to it: POST /v1/evaluations/{evaluation_id}/gauges."
    )


def _drop_other_series(connection: sa.Connection, origin: dict[str, str], evaluation_id: str) -> None:
    """Delete the series that a monitor no longer watches, which would otherwise stay on its gauges."""
    for kind, table in SCORES.items():
        series = table.c[SERIES[kind]]
        watched = sa.select(*series).filter_by(evaluation_id=evaluation_id).correlate(None)
        connection.execute(sa.delete(table).filter_by(**origin).where(sa.tuple_(*series).not_in(watched)))


def _from_row(kind: str, row: sa.Row[Any]) -> LatestScores:
    return LATEST[kind].model_validate({**row._mapping, **row.scores})
