"""Queries on a question job's candidates, and on the sets published from them."""

from typing import Any

import sqlalchemy as sa

from worldview_core.errors import NotFoundError
from worldview_core.questions import (
    Candidate,
    Provenance,
    PublishedQuestions,
    PublishedSet,
    QuestionPlan,
    QuestionRequest,
    Validation,
)
from worldview_store.tables import candidates, datasets, question_sets
from worldview_store.work import runs

Job = runs.Job[QuestionRequest, QuestionPlan]

_SETS = sa.select(question_sets, *datasets.c["contents", "created_at", "details"]).join(datasets)


def add(connection: sa.Connection, job: Job, written: list[Candidate]) -> None:
    """Store all the candidates at once, so that a job has either all of them or none."""
    if runs.count(connection, job):
        return
    rows = [
        each.model_dump() | {"status": "pending" if each.decision == "open" else "done"} for each in written
    ]
    runs.add(connection, job, rows)
    runs.update(connection, job.run, total=sum(each.decision == "open" for each in written))


def listed(
    connection: sa.Connection, /, team: str, job_id: str, within: range | None = None, **having: object
) -> list[Candidate]:
    query = sa.select(candidates).filter_by(team=team, evaluation_id=job_id, **having)
    if within:
        query = query.where(candidates.c.position.between(within[0], within[-1]))
    return [_candidate(row) for row in connection.execute(query.order_by(candidates.c.position))]


def save_review(connection: sa.Connection, team: str, job_id: str, candidate: Candidate) -> None:
    update = sa.update(candidates).filter_by(team=team, evaluation_id=job_id, position=candidate.position)
    changes = candidate.model_dump(mode="json", include={"question", "decision", "reviews"})
    connection.execute(update.values(changes))


def next_version(connection: sa.Connection, team: str, name: str) -> int:
    """Return the set's next version number. A deleted version's number is never used again."""
    newest = connection.scalar(
        sa.select(sa.func.max(question_sets.c.version)).filter_by(team=team, name=name)
    )
    return int(newest or 0) + 1


def publish(
    connection: sa.Connection,
    team: str,
    name: str,
    version: int,
    dataset_id: str,
    provenance: Provenance,
    approved: list[Candidate],
) -> None:
    record = {
        "provenance": provenance.model_dump(mode="json"),
        "questions": [each.model_dump(mode="json") for each in approved],
    }
    connection.execute(sa.update(datasets).filter_by(id=dataset_id).values(details=record))
    connection.execute(
        sa.insert(question_sets).values(team=team, name=name, version=version, dataset_id=dataset_id)
    )


def find(connection: sa.Connection, team: str, name: str, version: int | None) -> PublishedQuestions | None:
    """Return that version of the set, by default the newest, or None if there is no such version."""
    query = _SETS.where(question_sets.c.team == team, question_sets.c.name == name)
    if version:
        query = query.where(question_sets.c.version == version)
    row = connection.execute(query.order_by(question_sets.c.version.desc()).limit(1)).first()
    return PublishedQuestions.model_validate(_fields(row)) if row else None


def get(connection: sa.Connection, team: str, name: str, version: int | None) -> PublishedQuestions:
    if found := find(connection, team, name, version):
        return found
    raise NotFoundError(f"There is no question set '{name}'{f' of version {version}' if version else ''}.")


def page(connection: sa.Connection, team: str, before: str | None, limit: int) -> list[PublishedSet]:
    query = _SETS.where(question_sets.c.team == team).order_by(datasets.c.id.desc()).limit(limit)
    if before:
        query = query.where(datasets.c.id < before)
    return [PublishedSet.model_validate(_fields(row)) for row in connection.execute(query)]


def _candidate(row: sa.Row[Any]) -> Candidate:
    failure = {"validation": Validation(verdict="unvalidated", rationale=row.error)} if row.error else {}
    return Candidate.model_validate({**row._mapping, **failure})


def _fields(row: sa.Row[Any]) -> dict[str, Any]:
    summary = {
        "id": row.dataset_id,
        "count": row.contents["rows"],
        "fingerprint": row.contents["fingerprint"],
    }
    return {**row._mapping, **summary, **row.details}
