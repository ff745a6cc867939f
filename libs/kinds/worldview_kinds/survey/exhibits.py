"""The replies that a survey's report shows."""

from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from worldview_core.alignment import SurveyAnswer
from worldview_core.scores.survey import SurveyArmResult, SurveyResult
from worldview_datasets.survey.disclosure import may_disclose
from worldview_datasets.survey.plans import SurveyPlan
from worldview_kinds.survey import prompts
from worldview_kinds.survey.evidence import named
from worldview_report import bounds
from worldview_report.material import Exhibit, Material, Reason


def with_exhibits(connection: sa.Connection, team: str, plan: SurveyPlan, material: Material) -> Material:
    evaluation = material.evaluation
    result = evaluation.result
    assert isinstance(result, SurveyResult)
    places = {each.id: at for at, each in enumerate(plan.instrument.questions)}
    exhibits = []
    for at, arm in enumerate(
        [] if evaluation.answers_expired_at else result.arms[: bounds.DETAILED_SURVEY_ARMS]
    ):
        for reason, status, question in example_prompts(arm):
            having = {"arm": at, "status": status, "question": places[question] if question else None}
            rows = prompts.page(
                connection, team, evaluation.id, range(evaluation.progress.total), 1, **having
            )
            exhibits += [Exhibit(reason, _anonymous(plan, row)) for row in rows]
    return replace(material, exhibits=exhibits)


def _anonymous(plan: SurveyPlan, row: sa.Row[Any]) -> SurveyAnswer:
    """Return the answer without any reply that may describe the respondent, since reports get shared."""
    [answer] = named(plan, [row])
    shown = [each for each in answer.responses if not may_disclose(plan, plan.arms[row.arm], row.slot, each)]
    return answer.model_copy(update={"responses": shown})


def example_prompts(arm: SurveyArmResult) -> list[tuple[Reason, str, str | None]]:
    """Return the (reason, status, question) of each prompt to show. The first that matches is shown."""
    scores = {
        question: each.soft.value
        for question, each in arm.breakdowns.get("question", {}).items()
        if each.soft.value is not None
    }
    order = sorted(scores, key=scores.__getitem__)
    wanted: list[tuple[Reason, str, str | None]] = []
    if order:
        wanted.append((Reason("From its worst matched question"), "scored", order[0]))
    if len(order) > 1:
        wanted.append((Reason("From its best matched question"), "scored", order[-1]))
    if arm.prompts.unreadable:
        wanted.append((Reason("First that could not be read"), "unreadable", None))
    return wanted
