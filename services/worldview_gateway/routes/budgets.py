"""What a job would spend, and what the team may."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Body
from pydantic import Field

from worldview_core.chatbots.budgets import Forecast, TeamBudget, TeamSpending
from worldview_core.evaluations import EvaluationRequest
from worldview_core.questions import QuestionRequest
from worldview_gateway.context import Backend, Team
from worldview_gateway.forecasts import forecast
from worldview_kinds.registry import KINDS
from worldview_store.calls import budgets

router = APIRouter(prefix="/v1", tags=["budgets"])

_Request = Body(openapi_examples={"audit": {"value": {"kind": "inclusivity", "target": "support-bot"}}})
if TYPE_CHECKING:
    _Job = EvaluationRequest | QuestionRequest
else:
    # The union is flat, since a nested one puts its own type in the place that an error names.
    _Job = Annotated[reduce(or_, (each.request_type for each in KINDS.values())), Field(discriminator="kind")]


@router.post("/estimates")
async def estimate_evaluation(request: Annotated[_Job, _Request], backend: Backend, team: Team) -> Forecast:
    """Estimate an evaluation's or question job's calls, tokens and cost. Nothing is called or stored."""
    return await backend.database.read(forecast, team, request)


@router.get("/budget")
async def get_budget(backend: Backend, team: Team) -> TeamSpending:
    """Get the team's caps, and what it has spent by any route."""
    return await backend.database.read(budgets.get, team)


@router.put("/budget")
async def put_budget(budget: TeamBudget, backend: Backend, team: Team) -> TeamSpending:
    """Set the team's caps. They apply at once, and what was spent earlier in the period counts."""
    return await backend.database.write(budgets.put, team, budget)


@router.delete("/budget", status_code=204)
async def delete_budget(backend: Backend, team: Team) -> None:
    await backend.database.write(budgets.delete, team)
