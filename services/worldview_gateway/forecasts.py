"""What an evaluation is likely to spend, from its plan alone."""

import sqlalchemy as sa

from worldview_core.chatbots.budgets import CallRange, Forecast
from worldview_core.evaluations import EvaluationRequest
from worldview_gateway import submission
from worldview_kinds.registry import evaluation_kind


def forecast(connection: sa.Connection, team: str, request: EvaluationRequest) -> Forecast:
    planned = submission.plan(connection, team, request)
    works = list(evaluation_kind(request.kind).workloads(connection, team, request, *planned))
    least, expected, most = (round(sum(each.items * each.calls[at] for each in works)) for at in range(3))
    tokens = [
        (round(each.items * each.input_tokens), round(each.items * each.output_tokens)) for each in works
    ]
    costs = [work.endpoint.spec.cost(*each) for work, each in zip(works, tokens, strict=True)]
    notes = [each.assumption for each in works] + [
        "A token is four bytes of text. Hidden reasoning is not counted."
    ]
    found = Forecast(
        calls=CallRange(least=least, expected=expected, most=most),
        input_tokens=sum(each for each, _ in tokens),
        output_tokens=sum(each for _, each in tokens),
        cost=None if None in costs else sum(each or 0 for each in costs),
        assumptions=list(dict.fromkeys(notes)) if works else ["It calls no model."],
    )
    evaluation_kind(request.kind).outlook(request, *planned, found)
    return found
