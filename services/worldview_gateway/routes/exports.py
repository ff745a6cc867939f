"""An evaluation as a file or under a gate, and what decides whether two compare."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi.responses import StreamingResponse

from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import EvaluationRequest
from worldview_core.scores.bases import Basis
from worldview_core.scores.gates import GateVerdict
from worldview_gates.rules import Rules
from worldview_gateway import bases
from worldview_gateway.context import Backend, IdInPath, Team
from worldview_gateway.exports import gating
from worldview_gateway.exports.streams import MEDIA_TYPES, Export, Format

router = APIRouter(prefix="/v1", tags=["evaluations"])

_FILE = {
    "description": "A row for each answer. The first also describes the evaluation, under `about`.",
    "content": {each: {"schema": {"type": "string"}} for each in MEDIA_TYPES.values()},
}
_Rules = Body(openapi_examples={"entropy": {"value": {"threshold": [{"score": "entropy", "minimum": 0.5}]}}})
_Request = Body(openapi_examples={"audit": {"value": {"kind": "inclusivity", "target": "support-bot"}}})


@router.get("/evaluations/{id}/export", response_class=StreamingResponse, responses={200: _FILE})
async def export_evaluation(
    evaluation_id: IdInPath,
    backend: Backend,
    team: Team,
    form: Annotated[Format, Query(alias="format")] = "jsonl",
    bare: Annotated[bool, Query(description="Without the answers' texts.")] = False,
    respondents: Annotated[
        bool, Query(description="With a survey's respondents and the model's replies to them.")
    ] = False,
) -> StreamingResponse:
    """Export the answers and their judgments, from which libs/metrics alone works out every score.

    A survey's export holds only the model's votes, unless its `respondents` are asked for.
    """
    if bare and respondents:
        raise InvalidInputError("A bare export has no respondents. Ask for one of the two.")
    export = await backend.database.read(Export, team, evaluation_id, form, bare, respondents)
    headers = {
        "Content-Disposition": f'attachment; filename="{evaluation_id}.{form}"',
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(export.pieces(backend.database), headers=headers, media_type=MEDIA_TYPES[form])


@router.post("/evaluations/{id}/gate")
async def gate_evaluation(
    evaluation_id: IdInPath, rules: Annotated[Rules, _Rules], backend: Backend, team: Team
) -> GateVerdict:
    """Check an evaluation against a gate's rules. Nothing is called or stored. 409 until it has a result."""
    return await backend.database.read(gating.decide, team, evaluation_id, rules)


@router.post("/fingerprints")
async def fingerprint_evaluation(
    request: Annotated[EvaluationRequest, _Request], backend: Backend, team: Team
) -> Basis:
    """Get the judge, questions, people and arms that a request would have. Nothing is called or stored."""
    return await bases.of_request(backend, team, request)
