"""Noticing that a job's calls have had no answer for a while, long before any of them times out."""

import sqlalchemy as sa

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.jobs import JobState
from worldview_store.database import Now
from worldview_store.tables import endpoints, evaluations, ledger

# A silence is worth telling after this long, or after a quarter of the timeout if that is shorter.
_REPORT_AFTER_SECONDS = 10


def silence(connection: sa.Connection, team: str, job: JobState) -> str | None:
    """Say how long a running job has waited for any answer, and what can be done, if that is long."""
    registered = sa.select(endpoints.c.name, endpoints.c.spec).filter_by(team=team)
    rows = connection.execute(registered.where(endpoints.c.name.in_(job.request.endpoints)))
    specs = {row.name: Endpoint(name=row.name, spec=row.spec).spec for row in rows}
    if not specs or job.progress.done >= job.progress.total:
        return None
    timeout = max(each.timeout_seconds for each in specs.values())
    # The gap that the user's own limit puts between two calls is no silence.
    paced = max(60 / rate if (rate := each.requests_per_minute) else 0 for each in specs.values())
    patience = min(_REPORT_AFTER_SECONDS, timeout / 4) + paced
    placed = connection.scalar(sa.select(Now() - evaluations.c.turn_began_at).filter_by(id=job.id)) or 0
    calls = sa.select(ledger.c.step).filter_by(team=team, evaluation_id=job.id)
    # From the end, where a job that is going well has its latest replies, so that few rows are read.
    recent = calls.where(ledger.c.replied_at > Now() - patience)
    if placed < patience or connection.scalar(
        recent.order_by(ledger.c.arm.desc(), ledger.c.item.desc()).limit(1)
    ):
        return None
    if not connection.scalar(calls.where(ledger.c.reply.is_(None), ledger.c.leased_until > Now()).limit(1)):
        return None
    since = connection.scalar(calls.with_only_columns(Now() - sa.func.max(ledger.c.replied_at)))
    names = " or ".join(f"'{name}'" for name in sorted(specs))
    seconds = min(since or placed, placed)
    return (
        f"No answer has come from the endpoint {names} for {seconds:.0f} s. It may be slow, stuck, failing, "
        f"or busy with other jobs. A call is tried again after {timeout:g} s. If it is stuck, cancel, check "
        "it, and resume."
    )
