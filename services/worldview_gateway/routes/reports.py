"""An evaluation as a page for people to read."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from worldview_core.errors import InvalidInputError
from worldview_core.jobs import ID_PATTERN
from worldview_core.scores.findings import Finding
from worldview_gateway import reports
from worldview_gateway.context import Backend, IdInPath, Team
from worldview_kinds.registry import evaluation_kind
from worldview_report.material import Material
from worldview_report.wording import plainly

router = APIRouter(tags=["evaluations"])

_Against = Annotated[
    str | None,
    Query(pattern=ID_PATTERN, description="An earlier one; for a monitor's run, by default its baseline."),
]
_ArmA = Annotated[int | None, Query(ge=0, description="Compare with this arm of `against` only.")]
_ArmB = Annotated[int | None, Query(ge=0, description="Compare only this arm with `against`.")]
_EveryPair = Annotated[bool, Query(description="Compare each arm with each, as `/v1/comparisons` does.")]


@router.get(
    "/v1/evaluations/{id}/report", response_class=Response, responses={200: {"content": {"text/html": {}}}}
)
async def get_report(
    evaluation_id: IdInPath,
    backend: Backend,
    team: Team,
    against: _Against = None,
    arm_a: _ArmA = None,
    arm_b: _ArmB = None,
    every_pair: _EveryPair = False,
) -> Response:
    """Get the finding, figures, evidence and limits as one HTML file. 409 until there is a result."""
    if not against and (arm_a, arm_b) != (None, None):
        raise InvalidInputError("arm_a and arm_b choose the arms of a comparison, so give `against` too.")
    earlier = reports.Against(against, arm_a, arm_b, every_pair) if against else None
    return await asyncio.to_thread(_page, await reports.gather(backend, team, evaluation_id, earlier))


@router.get("/v1/evaluations/{id}/finding")
async def get_finding(evaluation_id: IdInPath, backend: Backend, team: Team) -> Finding:
    """Get what the result means, in the words that its report opens with. 409 until there is a result."""
    material = await reports.gather(backend, team, evaluation_id, None, exhibits=False)
    finding = evaluation_kind(material.evaluation.kind).finding(material)
    return Finding.model_validate_json(plainly(finding.model_dump_json()))


def _page(material: Material) -> HTMLResponse:
    # Imported here, so that no start-up waits for the templating and charting libraries.
    from worldview_report import page

    headers = {
        "Content-Security-Policy": f"{page.policy()}; frame-ancestors 'self'",
        "Content-Disposition": f'inline; filename="report-{material.evaluation.id}.html"',
        "X-Content-Type-Options": "nosniff",
        # It quotes answers, which may be erased later.
        "Cache-Control": "no-store",
    }
    return HTMLResponse(evaluation_kind(material.evaluation.kind).report(material), headers=headers)
