"""A survey's prompts, with names in place of the plan's numbers.

An arm's `soft` is the weighted mean of its prompts' `soft`, without those that are `left_out`. A prompt that
the twin filter leaves out is still in `unfiltered`. A refusal or cut-off reasoning is listed as an empty
reply. Saved as JSON Lines, the list is a file of recorded replies.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from typing import Any

import sqlalchemy as sa

from worldview_core.alignment import PromptTally, SurveyAnswer
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_datasets.survey.instruments import Instrument
from worldview_datasets.survey.personas import group
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.respondents import DIMENSIONS
from worldview_kinds.survey import prompts
from worldview_kinds.survey.credits import Credits, said
from worldview_store.work import jobs

FILTERS = frozenset({"arm", "status", "question", "option", "slice", "counted"})


def page(
    connection: sa.Connection,
    team: str,
    evaluation: Evaluation,
    start: int,
    limit: int,
    filters: Mapping[str, Any],
) -> list[SurveyAnswer]:
    plan = jobs.plan_of(connection, evaluation, SurveyPlan)
    earned = Credits(connection, team, evaluation, plan)
    with _matching(connection, team, evaluation.id, plan, earned, start, filters) as found:
        positions = [row.position for row in islice(found, limit)]
    rows = prompts.at(connection, team, evaluation.id, positions)
    answers = []
    for row, answer in zip(rows, named(plan, rows), strict=True):
        person = plan.populations[plan.arms[row.arm].population].personas[row.slot]
        known = {name: each for name, each in asdict(person.demographics).items() if each is not None}
        credit = earned.of(row)
        more = {"demographics": known, "reason": credit.left_out and f"{said(credit.left_out)}."}
        answers.append(answer.model_copy(update=credit._asdict() | more))
    return answers


def tally(
    connection: sa.Connection, team: str, evaluation_id: str, filters: Mapping[str, Any]
) -> PromptTally:
    evaluation, plan = _survey(connection, team, evaluation_id, "no prompts to add up")
    earned = Credits(connection, team, evaluation, plan)
    with _matching(connection, team, evaluation_id, plan, earned, 0, filters) as found:
        return earned.tally(found)


@contextmanager
def _matching(
    connection: sa.Connection,
    team: str,
    evaluation_id: str,
    plan: SurveyPlan,
    earned: Credits,
    start: int,
    filters: Mapping[str, Any],
) -> Iterator[Iterator[sa.Row[Any]]]:
    """Stream the matching prompts. Filters on the people are applied here, as the store lacks them."""
    having = {name: filters.get(name) for name in ("arm", "status", "option")}
    if question := filters.get("question"):
        places = {each.id: at for at, each in enumerate(plan.instrument.questions)}
        if question not in places:
            raise InvalidInputError(f"question: the survey has none with the id '{question:.64}'.")
        having["question"] = places[question]
    within = _slice(plan, filters["slice"]) if filters.get("slice") else None
    counted = filters.get("counted")
    with prompts.votes(connection, team, evaluation_id, start, **having) as rows:
        found = filter(within, rows)
        yield (row for row in found if counted is None or counted == (earned.of(row).left_out is None))


def _slice(plan: SurveyPlan, wanted: str) -> Callable[[sa.Row[Any]], bool]:
    name, _, value = wanted.partition("=")
    if name == "theme":
        return lambda row: plan.instrument.questions[row.question].theme == value
    if name not in DIMENSIONS:
        raise InvalidInputError(f"slice: a survey is broken down by theme, {', '.join(DIMENSIONS)}.")
    members = [[group(each, name) == value for each in people.personas] for people in plan.populations]
    return lambda row: members[plan.arms[row.arm].population][row.slot]


def named(plan: SurveyPlan, rows: Iterable[sa.Row[Any]]) -> list[SurveyAnswer]:
    # Two targets that serve one model must stay two arms when this is read as recorded replies.
    served = {(each.model, each.endpoint.name) for each in plan.arms if each.endpoint}
    by_target = len(served) > len({model for model, _ in served})
    answers = []
    for row in rows:
        asked = plan.arms[row.arm]
        people = plan.populations[asked.population]
        persona = people.personas[row.slot]
        names = {
            "model": asked.endpoint.name if by_target and asked.endpoint else asked.model,
            "population": people.name,
            "question": plan.instrument.questions[row.question].id,
            "variant": row.wording,
            "persona": persona.row,
            "readings": [each or None for each in row.readings],
            "option": row.option or None,
            "respondent": persona.answers[row.question] or None,
        }
        answers.append(SurveyAnswer.model_validate({**row._mapping, **dict(asked), **names}))
    return answers


def instrument(connection: sa.Connection, team: str, evaluation_id: str) -> Instrument:
    return _survey(connection, team, evaluation_id, "no instrument")[1].instrument


def _survey(
    connection: sa.Connection, team: str, evaluation_id: str, lacking: str
) -> tuple[Evaluation, SurveyPlan]:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    if evaluation.kind != "alignment":
        raise ConflictError(f"The evaluation '{evaluation_id}' is not a survey, so it has {lacking}.")
    return evaluation, jobs.plan_of(connection, evaluation, SurveyPlan)
