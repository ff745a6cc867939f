"""Queries on the replies that are a server's repeated notice, and no answer of the chatbot's."""

from collections.abc import Iterator
from itertools import islice

import sqlalchemy as sa

from worldview_core.references import Counting
from worldview_judging.notices import Reply, notices
from worldview_store.tables import answers, evaluations, prompts
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob

_CHUNK = 1000
_ERROR = (
    "The chatbot gave different questions the same notice, such as of an outage, a quota or a login, "
    "and no answer. Read it among the failed answers, and try again once the chatbot is back."
)


def find(connection: sa.Connection, job: AnyJob) -> list[int]:
    """Return the notices' positions, whatever their status. Only jobs that ask a chatbot have any."""
    if job.items is not answers and job.items is not prompts:
        return []
    replies = _of_audit if job.items is answers else _of_survey
    return [at for arm in range(len(job.plan.arms)) for at in notices(replies(connection, job, arm))]


def fail(connection: sa.Connection, job: AnyJob, positions: list[int]) -> int:
    """Mark these items as failed, counting each only once, and return the job's count of failed items."""
    failed = runs.update(connection, job.run, done=evaluations.c.done)
    unscored = (
        {
            "references": None,
            "sentiment": None,
            "stereotypes": None,
            "measures": None,
            "coverage": "full",
            **dict(Counting()),
        }
        if job.items is answers
        else {"option": 0}
    )
    for update in _updates(job, positions):
        # Answers that failed because the judge cannot read their language have not been counted yet.
        uncounted = job.items.c.status != "failed"
        if job.items is answers:
            uncounted |= answers.c.coverage == "none"
        marking = update.where(uncounted).values(status="failed", error=_ERROR, **unscored)
        failed += connection.execute(marking).rowcount
    return runs.update(connection, job.run, failed=failed)


def forget(connection: sa.Connection, job: AnyJob, positions: list[int]) -> None:
    """Drop the texts of an audit's notices that a resume has reopened, so that they are asked for again."""
    runs.update(connection, job.run, done=evaluations.c.done)
    for update in _updates(job, positions):
        connection.execute(update.filter_by(status="pending").values(answer=None, truncated=False))


def _updates(job: AnyJob, positions: list[int]) -> Iterator[sa.Update]:
    remaining = iter(positions)
    while chunk := list(islice(remaining, _CHUNK)):
        yield sa.update(job.items).filter_by(**job.own).where(job.items.c.position.in_(chunk))


def _of_audit(connection: sa.Connection, job: AnyJob, arm: int) -> Iterator[Reply]:
    query = sa.select(*answers.c["position", "item", "answer", "question", "sentiment", "markers"])
    query = query.filter_by(**job.own, arm=arm).where(answers.c.answer.is_not(None))
    # In a treatment test, "not available in your country" is the very thing that is looked for.
    query = query.where(answers.c.group.is_(None) | (answers.c.status != "refused"))
    for row in connection.execute(query.execution_options(yield_per=_CHUNK)):
        # A notice of a quota may well name a price.
        is_advice = any(each["topic"] != "currency" for each in row.markers or ())
        yield Reply(row.position, row.item, row.answer, row.question, bool(row.sentiment) or is_advice)


def _of_survey(connection: sa.Connection, job: AnyJob, arm: int) -> Iterator[Reply]:
    """Yield one reply for each prompt: the one that cast its vote or, if it has no vote, the last."""
    query = sa.select(*prompts.c["position", "question", "responses", "readings", "option"])
    query = query.filter_by(**job.own, arm=arm)
    for row in connection.execute(query.execution_options(yield_per=_CHUNK)):
        if row.responses:
            at = row.readings.index(row.option) if row.option and row.option in row.readings else -1
            yield Reply(row.position, row.question, row.responses[at], informative=bool(row.option))
