"""What a survey's export holds beyond what every export does."""

from typing import Any

import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest
from worldview_core.evaluations import Evaluation
from worldview_core.scores.survey import SurveyResult
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.respondents import DIMENSIONS
from worldview_kinds.survey import prompts
from worldview_kinds.survey.evidence import named


def about(evaluation: Evaluation, plan: SurveyPlan, bare: bool) -> dict[str, Any]:
    request, result = evaluation.request, evaluation.result
    sampled = [arm.sampling for arm in result.arms] if isinstance(result, SurveyResult) else []
    return {
        "recorded": isinstance(request, AlignmentRequest) and request.answers is not None,
        "sampling": [each and each.model_dump(exclude={"error"}) for each in sampled]
        or [None] * len(plan.arms),
        "scales": [
            each.model_dump(include={"id", "theme", "dont_know", "ordinal"}) | {"options": each.option_count}
            for each in plan.instrument.questions
        ],
        "twins": plan.twins,
        "weighted": {each.name: each.weights is not None for each in plan.populations},
        "people": None if bare else _people(plan),
    }


def _people(plan: SurveyPlan) -> dict[str, Any]:
    """Return the personas as lists by slot. An answer of 0 is none; a group code indexes `names` or is -1."""
    coded = Coded(plan)
    return {
        seated.name: {
            "answers": [each.answers for each in seated.personas],
            "weights": seated.weights,
            "groups": {
                dimension: {"names": names[at], "codes": panel.groups[at :: len(DIMENSIONS)]}
                for at, dimension in enumerate(DIMENSIONS)
            },
        }
        for seated, panel, names in zip(plan.populations, coded.panels, coded.groups, strict=True)
    }


def records(
    connection: sa.Connection, team: str, evaluation_id: str, plan: SurveyPlan, within: range, limit: int
) -> list[dict[str, Any]]:
    rows = prompts.page(connection, team, evaluation_id, within, limit)
    return [each.model_dump() | {"slot": row.slot} for each, row in zip(named(plan, rows), rows, strict=True)]
