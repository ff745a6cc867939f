"""The history of a target's scores, and which of them its gauges show."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from worldview_core.chatbots.endpoints import NAME_PATTERN, PRINTABLE
from worldview_core.errors import InvalidInputError
from worldview_core.monitoring.traffic import TrafficPoint
from worldview_core.scores.latest import POINTS, Point
from worldview_gateway.context import Backend, IdInPath, Page, Paging, Team
from worldview_store.gauges import scores, trends

router = APIRouter(tags=["scores"])

_Label = Annotated[str | None, Query(pattern=PRINTABLE)]


@router.get("/v1/scores/history")
async def score_history(
    target: Annotated[str, Query(pattern=NAME_PATTERN)],
    backend: Backend,
    team: Team,
    paging: Paging,
    kind: Annotated[str, Query(pattern=f"^({'|'.join(POINTS)})$")] = "inclusivity",
    source: Literal["evaluation", "monitor", "traffic"] = "evaluation",
    monitor: _Label = None,
    strategy: _Label = None,
    cue: _Label = None,
    population: _Label = None,
    language: _Label = None,
    prompting: _Label = None,
) -> Page[TrafficPoint | Point]:
    """List a target's scores, newest first. Two points are comparable only if their `basis` is equal.

    With `source=traffic`, the target is a stream, and a point is a day of its conversations, in UTC.
    """
    if monitor and source != "monitor":
        raise InvalidInputError("monitor: that filter needs source=monitor.")
    labels = {
        "target": target,
        "source": source,
        "monitor": monitor,
        "strategy": strategy,
        "cue": cue,
        "population": population,
        "language": language,
        "prompting": prompting,
    }
    given = {name: value for name, value in labels.items() if value is not None}
    found = await backend.database.read(trends.page, team, kind, given, paging.number, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.post("/v1/evaluations/{id}/gauges", status_code=204)
async def switch_gauges(evaluation_id: IdInPath, backend: Backend, team: Team) -> None:
    """Make its target's gauges show this evaluation, and follow later ones that are measured as it was."""
    await backend.database.write(scores.switch_to, team, evaluation_id)
