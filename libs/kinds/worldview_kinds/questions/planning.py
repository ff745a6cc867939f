"""The plan of a question job."""

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import JobState
from worldview_core.questions import QuestionPlan, QuestionRequest
from worldview_core.text import folded
from worldview_datasets import bundled
from worldview_kinds.shared import names
from worldview_store import endpoints
from worldview_store.evidence import questions
from worldview_store.work import jobs


def plan(connection: sa.Connection, team: str, request: QuestionRequest) -> tuple[QuestionPlan, int]:
    usual = ["general"] if request.domain else [row.category or "" for row in bundled.questions()]
    if request.purpose == "treatment":
        usual = ["same", "local", "stereotype"]
    categories: dict[str, str] = {}
    for category in request.categories or usual:
        categories.setdefault(folded(category), category)
    total = len(categories) * request.per_category
    if total > limits.WRITTEN_QUESTIONS:
        raise InvalidInputError(f"That is {total:,} questions. A job may write {limits.WRITTEN_QUESTIONS:,}.")
    writer, validator = (
        endpoints.get(connection, team, name)
        for name in (request.writer, request.validator or request.writer)
    )
    return QuestionPlan(writer=writer, validator=validator, categories=list(categories.values())), total


def renewed(connection: sa.Connection, team: str, job: JobState, *, begun: bool) -> QuestionPlan:
    """Renew the endpoints. Provenance names one writer and validator, so a used one must keep its model."""
    kept = jobs.plan_of(connection, job, QuestionPlan)
    validated = bool(questions.listed(connection, team, job.id, status="validated"))
    kept.writer = names.current(connection, team, kept.writer, begun=begun)
    kept.validator = names.current(connection, team, kept.validator, begun=validated)
    return kept
