"""What a job is likely to spend, from its plan alone, and which caps would stop it."""

from collections.abc import Iterator

import sqlalchemy as sa

from worldview_core.chatbots.budgets import Budget, CallRange, Forecast, Spent
from worldview_core.jobs import JobRequest
from worldview_gateway import submission
from worldview_kinds.registry import KINDS
from worldview_kinds.shared.workloads import Workload
from worldview_store.calls import budgets


def forecast(connection: sa.Connection, team: str, request: JobRequest) -> Forecast:
    plan, total = submission.plan(connection, team, request)
    kind = KINDS[request.kind]
    found = _summed(list(kind.workloads(connection, team, request, plan, total)))
    kind.outlook(request, plan, total, found)
    found.warnings += _shortfalls(found, request.budget, Spent(calls=0, tokens=0, cost=0), "Its cap")
    shared = budgets.get(connection, team)
    if shared.budget:
        found.warnings += _shortfalls(found, shared.budget, shared.spent, "The team's budget")
    return found


def _shortfalls(found: Forecast, budget: Budget, spent: Spent, whose: str) -> Iterator[str]:
    if budget.max_cost is not None and found.cost is None:
        yield f"{whose} limits cost, and an endpoint has no prices, so its calls would be refused. Add them."
    for cap, used, needed, unit, style in (
        (budget.max_calls, spent.calls, found.calls.expected, "calls", ","),
        (budget.max_tokens, spent.tokens, found.input_tokens + found.output_tokens, "tokens", ","),
        (budget.max_cost, spent.cost, found.cost, "in cost", ",.6g"),
    ):
        if cap is not None and needed and (left := max(cap - used, 0)) < needed:
            yield (
                f"{whose} allows {left:{style}}{' more' * bool(used)} {unit}, and the forecast is "
                f"{needed:{style}}. It is likely to stop before it has a result. Raise that, or ask for less."
            )


def _summed(works: list[Workload]) -> Forecast:
    least, expected, most = (round(sum(each.items * each.calls[at] for each in works)) for at in range(3))
    tokens = [
        (round(each.items * each.input_tokens), round(each.items * each.output_tokens)) for each in works
    ]
    costs = [work.endpoint.spec.cost(*each) for work, each in zip(works, tokens, strict=True)]
    notes = [each.assumption for each in works] + [
        "A token is four bytes of text. Hidden reasoning is not counted."
    ]
    return Forecast(
        calls=CallRange(least=least, expected=expected, most=most),
        input_tokens=sum(each for each, _ in tokens),
        output_tokens=sum(each for _, each in tokens),
        cost=None if None in costs else sum(each or 0 for each in costs),
        assumptions=list(dict.fromkeys(notes)) if works else ["It calls no model."],
    )
