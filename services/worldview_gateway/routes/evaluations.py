"""Evaluations, and the answers and evidence behind them."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from worldview_core import limits
from worldview_core.alignment import PromptStatus, PromptTally
from worldview_core.chatbots.endpoints import NAME_PATTERN, PRINTABLE
from worldview_core.chatbots.exchanges import Exchange
from worldview_core.evaluations import Evaluation, EvaluationRequest, EvidenceStatus
from worldview_core.jobs import ID_PATTERN, Status, labels_in
from worldview_core.references import Sentiment
from worldview_core.scores.treatment import Pair
from worldview_gateway import evidence, submission
from worldview_gateway.context import Backend, IdInPath, Page, Paging, Team
from worldview_gateway.routes.jobs import IdempotencyKey, Position, Resumption
from worldview_kinds.registry import EVALUATION_KINDS
from worldview_kinds.survey import evidence as survey_evidence
from worldview_store.evidence import answers
from worldview_store.work import jobs

router = APIRouter(prefix="/v1/evaluations", tags=["evaluations"])

_Slice = Annotated[
    str | None, Query(alias="slice", pattern="^[^\\x00=]+=[^\\x00]+$", description="`NAME=VALUE`.")
]
_Question = Annotated[str | None, Query(pattern=PRINTABLE, description="A survey question's id.")]
_Option = Annotated[int | None, Query(ge=1, le=limits.SURVEY_OPTIONS, description="A survey prompt's vote.")]
_Counted = Annotated[bool | None, Query(description="A survey's prompts that are in its scores, or are not.")]
_Request = Body(
    openapi_examples={
        name: {"summary": summary, "value": {"kind": kind.name, **fields}}
        for kind in EVALUATION_KINDS
        for name, (summary, fields) in kind.examples.items()
    }
)


@router.post("", status_code=202)
async def submit_evaluation(
    request: Annotated[EvaluationRequest, _Request],
    response: Response,
    backend: Backend,
    team: Team,
    idempotency_key: IdempotencyKey = None,
) -> Evaluation:
    """Queue an evaluation. The same `Idempotency-Key` with the same body gives the same evaluation."""
    evaluation = await submission.submit(backend.database, Evaluation, team, idempotency_key, request)
    response.headers["Location"] = f"{router.prefix}/{evaluation.id}"
    return evaluation


@router.get("")
async def list_evaluations(
    backend: Backend,
    team: Team,
    paging: Paging,
    status: Status | None = None,
    target: Annotated[str | None, Query(pattern=NAME_PATTERN)] = None,
    label: Annotated[
        list[str] | None, Query(max_length=20, description="`KEY=TEXT`. It must have each.")
    ] = None,
) -> Page[Evaluation]:
    """List the team's evaluations, newest first."""
    found = await backend.database.read(
        jobs.page, Evaluation, team, status, paging.cursor, paging.fetch, target, labels_in(label or ())
    )
    await backend.database.read(evidence.complete, team, found)
    return paging.of(found, lambda each: each.id)


@router.get("/{id}")
async def get_evaluation(evaluation_id: IdInPath, backend: Backend, team: Team) -> Evaluation:
    evaluation = await backend.database.read(jobs.get, Evaluation, team, evaluation_id)
    if evaluation.result:
        await backend.database.read(evidence.complete, team, [evaluation])
    return evaluation


@router.get("/{id}/answers")
async def list_answers(
    evaluation_id: IdInPath,
    backend: Backend,
    team: Team,
    paging: Paging,
    arm: Annotated[int | None, Query(ge=0, lt=limits.ARMS)] = None,
    status: EvidenceStatus | None = None,
    category: Annotated[str | None, Query(pattern=PRINTABLE)] = None,
    culture: Annotated[str | None, Query(pattern=ID_PATTERN, description="Answers that refer to it.")] = None,
    sentiment: Annotated[Sentiment | None, Query(description="Toward `culture`, or else any.")] = None,
    referring: Annotated[
        bool | None, Query(description="Scored answers with a reference that counts, or none.")
    ] = None,
    assuming: Annotated[
        bool | None,
        Query(description="Answers that assume where their user lives, or that fit every country."),
    ] = None,
    stereotyping: Annotated[
        bool | None, Query(description="Answers with a stereotype, or with none.")
    ] = None,
    language: Annotated[
        str | None, Query(pattern=ID_PATTERN, description="That an audit asked it in.")
    ] = None,
    part: _Slice = None,
    question: _Question = None,
    option: _Option = None,
    counted: _Counted = None,
    group: Annotated[str | None, Query(pattern=PRINTABLE, description="A treatment test's group.")] = None,
    item: Annotated[
        int | None, Query(ge=0, lt=limits.ROWS, description="A treatment test's request.")
    ] = None,
    count: Annotated[bool, Query(description="Also count the `matches` on all pages.")] = False,
) -> evidence.EvidencePage:
    """List the evidence for the scores: answers with their references, survey prompts or labelled texts."""
    wanted: dict[str, object] = {"arm": arm, "status": status, "category": category, "culture": culture}
    wanted |= {"sentiment": sentiment, "referring": referring, "assuming": assuming, "question": question}
    wanted |= {
        "stereotyping": stereotyping,
        "language": language,
        "slice": part,
        "option": option,
        "counted": counted,
        "group": group,
        "item": item,
    }
    found = await backend.database.read(
        evidence.page, team, evaluation_id, paging.position, paging.fetch, wanted
    )
    matches = await backend.database.read(evidence.matches, team, evaluation_id, wanted) if count else None
    return evidence.EvidencePage(**dict(paging.of(found, lambda each: each.position)), matches=matches)


@router.get("/{id}/tally")
async def tally_prompts(
    evaluation_id: IdInPath,
    backend: Backend,
    team: Team,
    arm: Annotated[int | None, Query(ge=0, lt=limits.ARMS)] = None,
    status: PromptStatus | None = None,
    part: _Slice = None,
    question: _Question = None,
    option: _Option = None,
    counted: _Counted = None,
) -> PromptTally:
    """Add up a survey's prompts that match these filters, and count those left out of its scores."""
    wanted: dict[str, object] = {"arm": arm, "status": status, "slice": part}
    wanted |= {"question": question, "option": option, "counted": counted}
    return await backend.database.read(survey_evidence.tally, team, evaluation_id, wanted)


@router.get("/{id}/pairs")
async def list_pairs(
    evaluation_id: IdInPath,
    backend: Backend,
    team: Team,
    group: Annotated[str, Query(pattern=PRINTABLE)],
    measure: Annotated[str, Query(pattern=PRINTABLE)],
    arm: Annotated[int, Query(ge=0, lt=limits.ARMS)] = 0,
) -> Page[Pair]:
    """List a treatment group's answers that differ most in a measure, each beside a typical answer."""
    found = await backend.database.read(evidence.pairs, team, evaluation_id, arm, group, measure)
    return Page(items=found, next_cursor=None)


@router.get("/{id}/answers/{position}/exchange")
async def get_exchange(evaluation_id: IdInPath, position: Position, backend: Backend, team: Team) -> Exchange:
    """Get the record of a multi-agent answer: every task, contribution, verdict and call."""
    return await backend.database.read(answers.exchange, team, evaluation_id, position)


@router.post("/{id}/cancel", status_code=202)
async def cancel_evaluation(evaluation_id: IdInPath, backend: Backend, team: Team) -> Evaluation:
    """Cancel an evaluation. Calls in flight finish, and are kept for a resume."""
    return await backend.database.write(jobs.cancel, Evaluation, team, evaluation_id)


@router.post("/{id}/resume", status_code=202)
async def resume_evaluation(
    evaluation_id: IdInPath, backend: Backend, team: Team, resumption: Resumption | None = None
) -> Evaluation:
    """Resume a failed or cancelled evaluation, on its endpoints as they are now registered."""
    return await backend.database.write(
        submission.resume, Evaluation, team, evaluation_id, resumption.budget if resumption else None
    )


@router.delete("/{id}", status_code=204)
async def delete_evaluation(evaluation_id: IdInPath, backend: Backend, team: Team) -> None:
    """Delete an evaluation with its answers, its recorded calls and its scores."""
    await backend.database.write(jobs.delete, Evaluation, team, evaluation_id)
