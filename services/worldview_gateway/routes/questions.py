"""The question pipeline: jobs, their review queues, and the sets published from them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from worldview_core.chatbots.endpoints import NAME_PATTERN, PRINTABLE, Label, Name
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import Status
from worldview_core.questions import (
    Candidate,
    Decision,
    Preview,
    PublishedQuestions,
    PublishedSet,
    QuestionJob,
    QuestionRequest,
    Review,
)
from worldview_gateway import reviews, submission
from worldview_gateway.context import Backend, IdInPath, NameInPath, Page, Paging, Team, Who
from worldview_gateway.routes.jobs import IdempotencyKey, Position, Resumption
from worldview_store.evidence import questions
from worldview_store.work import jobs

router = APIRouter(prefix="/v1", tags=["questions"])


class Publication(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"name": "family-finance"}]})

    name: Name
    fingerprint: Label | None = Field(None, description="A preview's. It is refused if that no longer holds.")


@router.post("/question-jobs", status_code=202)
async def submit_question_job(
    request: QuestionRequest,
    response: Response,
    backend: Backend,
    team: Team,
    idempotency_key: IdempotencyKey = None,
) -> QuestionJob:
    """Have questions written and validated. When the job succeeds, they await review."""
    job = await submission.submit(backend.database, QuestionJob, team, idempotency_key, request)
    response.headers["Location"] = f"/v1/question-jobs/{job.id}"
    return job


@router.get("/question-jobs")
async def list_question_jobs(
    backend: Backend, team: Team, paging: Paging, status: Status | None = None
) -> Page[QuestionJob]:
    found = await backend.database.read(jobs.page, QuestionJob, team, status, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.get("/question-jobs/{id}")
async def get_question_job(job_id: IdInPath, backend: Backend, team: Team) -> QuestionJob:
    return await backend.database.read(jobs.get, QuestionJob, team, job_id)


@router.post("/question-jobs/{id}/cancel", status_code=202)
async def cancel_question_job(job_id: IdInPath, backend: Backend, team: Team) -> QuestionJob:
    return await backend.database.write(jobs.cancel, QuestionJob, team, job_id)


@router.post("/question-jobs/{id}/resume", status_code=202)
async def resume_question_job(
    job_id: IdInPath, backend: Backend, team: Team, resumption: Resumption | None = None
) -> QuestionJob:
    budget = resumption.budget if resumption else None
    return await backend.database.write(submission.resume, QuestionJob, team, job_id, budget)


@router.delete("/question-jobs/{id}", status_code=204)
async def delete_question_job(job_id: IdInPath, backend: Backend, team: Team) -> None:
    """Delete a job with its candidates and reviews. Published sets stay, with their own provenance."""
    await backend.database.write(jobs.delete, QuestionJob, team, job_id)


@router.get("/question-jobs/{id}/candidates")
async def list_candidates(
    job_id: IdInPath,
    backend: Backend,
    team: Team,
    paging: Paging,
    decision: Decision | None = None,
    reviewer: Annotated[str | None, Query(pattern=PRINTABLE, description="Those awaiting them.")] = None,
    position: Annotated[int | None, Query(ge=0, lt=2**31, description="That one alone.")] = None,
) -> Page[Candidate]:
    found = await backend.database.read(reviews.queue, team, job_id, decision, reviewer, position)
    start = paging.position
    return paging.of([each for each in found if each.position >= start], lambda each: each.position)


@router.post("/question-jobs/{id}/candidates/{position}/reviews", status_code=201)
async def review_candidate(
    job_id: IdInPath, position: Position, review: Review, backend: Backend, team: Team, caller: Who
) -> Candidate:
    """Review a question. One standing rejection rejects. An edit approves, and voids earlier reviews."""
    if caller.personal:
        review.reviewer = caller.name
    elif review.reviewer is None:
        raise InvalidInputError("reviewer: say who is reviewing, since no personal token does.")
    return await backend.database.write(reviews.review, team, job_id, position, review)


@router.get("/question-jobs/{id}/preview")
async def preview_questions(
    job_id: IdInPath, name: Annotated[str, Query(pattern=NAME_PATTERN)], backend: Backend, team: Team
) -> Preview:
    """Preview what publishing under this name would do. Nothing is stored."""
    return await backend.database.read(reviews.preview, team, job_id, name)


@router.post("/question-jobs/{id}/publish", status_code=201)
async def publish_questions(
    job_id: IdInPath, publication: Publication, backend: Backend, team: Team
) -> PublishedQuestions:
    """Publish the approved questions as the next version of the named set."""
    return await backend.database.write(
        reviews.publish, team, job_id, publication.name, publication.fingerprint
    )


@router.get("/question-sets")
async def list_question_sets(backend: Backend, team: Team, paging: Paging) -> Page[PublishedSet]:
    """List every version of every set, newest first. To delete one, delete the dataset of its id."""
    found = await backend.database.read(questions.page, team, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.get("/question-sets/{name}")
async def get_question_set(
    name: NameInPath,
    backend: Backend,
    team: Team,
    version: Annotated[int | None, Query(ge=1, lt=2**31, description="By default, the newest.")] = None,
) -> PublishedQuestions:
    return await backend.database.read(questions.get, team, name, version)
