"""Comparing the arms of two stored evaluations, as those of one are compared."""

from itertools import product
from typing import Any

import sqlalchemy as sa

from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import ComparisonOfTwo, Evaluation
from worldview_core.jobs import TargetedRequest
from worldview_gateway.context import Services
from worldview_kinds.registry import evaluation_kind
from worldview_kinds.shared.comparing import Pairs, Side, name_after_file
from worldview_report.standings import decide
from worldview_store.work import jobs


async def compare(
    backend: Services,
    team: str,
    first: tuple[str, int | None],
    second: tuple[str, int | None],
    only: Pairs | None = None,
) -> ComparisonOfTwo:
    """Compare two evaluations. Each side is an id and one of its arms, or None for all of them.

    `only` names the pairs to compare, by their places in the two sides.
    """
    a, b = [await backend.database.read(_side, team, *side) for side in (first, second)]
    kinds = [evaluation_kind(side.evaluation.kind) for side in (a, b)]
    if kinds[0] is not kinds[1]:
        raise ConflictError(
            f"One evaluation is {kinds[0].noun} and the other {kinds[1].noun}, so they do not compare."
        )
    chosen = product(range(len(a.arms)), range(len(b.arms))) if only is None else only
    pairs = [(one, len(a.arms) + other) for one, other in chosen]
    found = await kinds[0].compare(backend, team, a, b, pairs)
    decide(found)
    return found


def _side(connection: sa.Connection, team: str, evaluation_id: str, arm: int | None) -> Side[Any]:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    if not (isinstance(evaluation.request, TargetedRequest) and (count := len(evaluation.arms))):
        raise ConflictError(f"The evaluation '{evaluation_id}' has no result with arms to compare.")
    if arm is not None and arm >= count:
        raise InvalidInputError(f"The arms of '{evaluation_id}' are numbered 0 to {count - 1}.")
    name_after_file(evaluation)
    chosen = list(range(count)) if arm is None else [arm]
    return Side(evaluation, evaluation.result, evaluation.request.seed, chosen)
