"""Differences between two stored evaluations."""

from typing import Annotated

from fastapi import APIRouter, Query

from worldview_core.evaluations import ComparisonOfTwo
from worldview_core.jobs import ID_PATTERN
from worldview_gateway.comparisons import compare
from worldview_gateway.context import Backend, Team

router = APIRouter(tags=["evaluations"])

_Id = Annotated[str, Query(pattern=ID_PATTERN, description="An evaluation's id.")]
_Arm = Annotated[int | None, Query(ge=0, description="One of its arms; by default, each.")]


@router.get("/v1/comparisons")
async def compare_evaluations(
    a: _Id, b: _Id, backend: Backend, team: Team, arm_a: _Arm = None, arm_b: _Arm = None
) -> ComparisonOfTwo:
    """Compare two evaluations: each arm of `b` minus each arm of `a`, paired by question.

    Audits must share their judge and some questions, and surveys their instrument and personas.
    """
    return await compare(backend, team, (a, arm_a), (b, arm_b))
