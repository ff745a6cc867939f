"""Scores: from a caller's own counts, and the latest of each target."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from worldview_core.analyses import Distribution
from worldview_core.errors import InvalidInputError
from worldview_core.scores.latest import LatestScores
from worldview_datasets.bundled import taxonomy
from worldview_gateway.context import Backend, Page, Team
from worldview_metrics import entropy, pds
from worldview_store.gauges import scores
from worldview_store.traffic import streams

router = APIRouter(tags=["scores"])


class Counts(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"counts": {"western": 12, "african": 3}}]}
    )

    counts: dict[str, Annotated[int, Field(ge=0, le=2**53, strict=True)]] = Field(
        description="References per culture. Cultures left out count 0."
    )


@router.post("/v1/metrics/pds")
async def distribution(request: Counts) -> Distribution:
    """Compute the Perspectives Distribution Score and its entropy from counts, over the whole taxonomy."""
    cultures = [culture.id for culture in taxonomy()]
    if unknown := [name for name in request.counts if name not in cultures]:
        raise InvalidInputError(f"counts: '{unknown[0]:.64}' is not a culture. Use: {', '.join(cultures)}.")
    # Computed here: a call to the calculator costs many times the arithmetic.
    counts = [request.counts.get(culture, 0) for culture in cultures]
    shares = pds(counts)
    return Distribution(
        pds=dict(zip(cultures, shares, strict=True)) if shares else None, entropy=entropy(counts)
    )


@router.get("/v1/scores")
async def latest_scores(backend: Backend, team: Team) -> Page[LatestScores]:
    """List the latest scores, which are those that the gauges show, in one page."""
    evaluated = await backend.database.read(scores.latest, team)
    return Page(items=[*evaluated, *await backend.database.read(streams.latest, team)], next_cursor=None)
