"""The review queue, and publishing what it approves."""

from collections import Counter
from datetime import UTC, datetime

import sqlalchemy as sa

from worldview_core.datasets import Contents
from worldview_core.errors import ConflictError, NotFoundError
from worldview_core.fingerprint import fingerprint
from worldview_core.questions import (
    Candidate,
    Decision,
    Preview,
    Provenance,
    PublishedQuestions,
    QuestionJob,
    RecordedReview,
    Review,
)
from worldview_core.text import folded
from worldview_datasets.likeness import Likeness
from worldview_datasets.rows import Row, Summary
from worldview_report.wording import counted
from worldview_store import datasets
from worldview_store.database import advisory_lock
from worldview_store.evidence import questions
from worldview_store.work import jobs

_MOST_REVIEWS = 100
_DONE = {"accept": "accepted", "edit": "edited", "reject": "rejected"}


def queue(
    connection: sa.Connection,
    team: str,
    job_id: str,
    decision: Decision | None,
    reviewer: str | None,
    position: int | None,
) -> list[Candidate]:
    jobs.get(connection, QuestionJob, team, job_id)
    having = {
        name: each for name, each in (("decision", decision), ("position", position)) if each is not None
    }
    found = questions.listed(connection, team, job_id, None, **having)
    if reviewer is None:
        return found
    return [each for each in found if each.decision == "open" and folded(reviewer) not in each.standing]


def review(connection: sa.Connection, team: str, job_id: str, position: int, given: Review) -> Candidate:
    """Record a review. A standing rejection rejects. An edit is its editor's approval, and voids others."""
    job = _reviewable(connection, team, job_id)
    found = questions.listed(connection, team, job_id, position=position)
    if not found:
        raise NotFoundError(f"The question job '{job_id}' has no candidate {position}.")
    [candidate] = found
    wording = " ".join((given.question or candidate.question).split())
    if given.action != "edit" and wording != candidate.question:
        raise ConflictError(f"Candidate {position} is no longer worded as you read it. Read it again.")
    if given.action == "edit" and given.seen is not None and given.seen < len(candidate.reviews):
        last = candidate.reviews[-1]
        raise ConflictError(
            f"{last.reviewer} has {_DONE[last.action]} candidate {position} since you read it, and your "
            "edit would void that. Read it again first."
        )
    if len(candidate.reviews) >= _MOST_REVIEWS:
        raise ConflictError(f"Candidate {position} has had {_MOST_REVIEWS} reviews, which is the limit.")
    action = "accept" if given.action == "edit" and wording == candidate.question else given.action
    # What was dropped or rejected comes back only if it is unlike the questions still in play.
    if action == "edit" or (action == "accept" and candidate.decision in {"duplicate", "rejected"}):
        _refuse_a_repeat(questions.listed(connection, team, job_id), position, wording)
    candidate.question = wording
    candidate.reviews.append(
        RecordedReview(
            reviewer=given.reviewer, action=action, question=wording, note=given.note, at=datetime.now(UTC)
        )
    )
    actions = list(candidate.standing.values())
    enough = len(actions) >= job.request.approvals
    candidate.decision = "rejected" if "reject" in actions else "approved" if enough else "open"
    questions.save_review(connection, team, job_id, candidate)
    return candidate


def preview(connection: sa.Connection, team: str, job_id: str, name: str) -> Preview:
    every, approved = _approved(connection, team, _reviewable(connection, team, job_id, lock=False))
    newest = questions.find(connection, team, name, None)
    before, after = (
        [each.question for each in some] for some in (newest.questions if newest else [], approved)
    )
    added, removed = [it for it in after if it not in before], [it for it in before if it not in after]
    size = counted(len(approved), "question")
    if unchanged := bool(newest and newest.questions == approved):
        assert newest
        version = newest.version
        sentences = [
            f"Version {version} of {name} is this already, with {size}. There is nothing to publish."
        ]
    else:
        version = questions.next_version(connection, team, name)
        sentences = [f"This will be version {version} of {name}, with {size}. It can never be changed."]
        if newest:
            sentences.append(
                f"Against version {newest.version}, it adds {len(added):,} and drops {len(removed):,}."
            )
    decisions = Counter(each.decision for each in every)
    if waiting := decisions["open"]:
        sentences.append(f"It leaves out {counted(waiting, 'question')} whose review is still open.")
    return Preview(
        version=version,
        unchanged=unchanged,
        fingerprint=_fingerprint(approved),
        sentences=sentences,
        questions=approved,
        added=added,
        removed=removed,
    )


def publish(
    connection: sa.Connection, team: str, job_id: str, name: str, previewed: str | None
) -> PublishedQuestions:
    """Publish the approved questions as the set's next version, unless they are its newest already."""
    job = _reviewable(connection, team, job_id)
    every, approved = _approved(connection, team, job)
    if previewed and previewed != _fingerprint(approved):
        raise ConflictError("The approved questions have changed since your preview. Preview them again.")
    # Two jobs may publish under one name, and must not take the same version.
    advisory_lock(connection, f"question-set/{team}/{name}")
    newest = questions.find(connection, team, name, None)
    if newest and newest.questions == approved:
        return newest
    summary = Summary()
    rows = [
        vars(row)
        for row in summary.of(Row(n, each.question, each.category) for n, each in enumerate(approved))
    ]
    version = questions.next_version(connection, team, name)
    dataset_id = datasets.begin(connection, team, "questions", f"{name}-v{version}", fingerprint(rows))
    datasets.append(connection, team, dataset_id, 0, rows)
    contents = Contents(rows=len(rows), questions=summary.questions, fingerprint=summary.fingerprint, arms=[])
    datasets.finish(connection, team, dataset_id, contents)
    decisions = Counter(each.decision for each in every)
    provenance = Provenance(job_id=job_id, request=job.request, result=job.result, decisions=decisions)
    questions.publish(connection, team, name, version, dataset_id, provenance, approved)
    return questions.get(connection, team, name, version)


def _approved(
    connection: sa.Connection, team: str, job: QuestionJob
) -> tuple[list[Candidate], list[Candidate]]:
    """Return all the job's candidates, and those that are approved."""
    every = questions.listed(connection, team, job.id)
    approved = [each for each in every if each.decision == "approved"]
    if not approved:
        needed = counted(job.request.approvals, "approval")
        raise ConflictError(f"No question has its {needed} yet. Review some first.")
    return every, approved


def _fingerprint(approved: list[Candidate]) -> str:
    return fingerprint([(each.question, each.category) for each in approved])


def _reviewable(connection: sa.Connection, team: str, job_id: str, *, lock: bool = True) -> QuestionJob:
    """Return the job, or raise if it has not succeeded. The lock keeps reviews from running at once."""
    job = jobs.get(connection, QuestionJob, team, job_id, lock=lock)
    if job.status != "succeeded":
        raise ConflictError(f"Questions are reviewed once their job has succeeded; this one is {job.status}.")
    return job


def _refuse_a_repeat(every: list[Candidate], position: int, wording: str) -> None:
    likeness = Likeness()
    for each in every:
        if each.position != position and each.decision in {"open", "approved"}:
            likeness.add(each.position, each.question)
    if (other := likeness.near(wording)) is not None:
        raise ConflictError(f"That nearly repeats candidate {other}. Reject that one first, or reword this.")
