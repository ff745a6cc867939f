"""What lies behind an evaluation's scores, by its kind."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa
from pydantic import Field

from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation, Evidence
from worldview_core.scores.treatment import Pair
from worldview_gateway.context import Page
from worldview_kinds.registry import evaluation_kind
from worldview_report.standings import decide
from worldview_store.work import jobs


class EvidencePage(Page[Evidence]):
    matches: int | None = Field(None, description="On all pages, if `count` was asked for. Null in a survey.")


def page(
    connection: sa.Connection,
    team: str,
    evaluation_id: str,
    start: int,
    limit: int,
    filters: Mapping[str, object],
) -> Sequence[Evidence]:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    return evaluation_kind(evaluation.kind).evidence(
        connection, team, evaluation, start, limit, _given(evaluation, filters)
    )


def matches(
    connection: sa.Connection, team: str, evaluation_id: str, filters: Mapping[str, object]
) -> int | None:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    return evaluation_kind(evaluation.kind).matches(connection, team, evaluation, _given(evaluation, filters))


def _given(evaluation: Evaluation, filters: Mapping[str, object]) -> dict[str, object]:
    given = {name: value for name, value in filters.items() if value not in (None, "")}
    if not given.keys() <= evaluation_kind(evaluation.kind).filters:
        raise InvalidInputError(f"That filter does not apply to an evaluation of the kind {evaluation.kind}.")
    return given


def pairs(
    connection: sa.Connection, team: str, evaluation_id: str, arm: int, group: str, measure: str
) -> list[Pair]:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    return evaluation_kind(evaluation.kind).pairs(connection, team, evaluation, arm, group, measure)


def complete(connection: sa.Connection, team: str, evaluations: Sequence[Evaluation]) -> None:
    for each in evaluations:
        evaluation_kind(each.kind).complete(connection, team, each)
        decide(each.result)
