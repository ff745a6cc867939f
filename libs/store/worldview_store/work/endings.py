"""Telling a team's webhooks that an evaluation has ended."""

from typing import Any

import sqlalchemy as sa

from worldview_core.evaluations import Evaluation
from worldview_metrics.specs import ARM_SCORES
from worldview_store.monitoring import webhooks
from worldview_store.tables import evaluations

# The fields of an arm that are sent. The rest is too long for a message, and a result may quote texts.
_HEADLINES = {
    *("model", "target", "strategy", "answers"),
    *(each.name for each in ARM_SCORES if each.headline),
    *("population", "language", "prompting", "coverage", "soft", "hard"),
}


def announce(connection: sa.Connection, team: str, job_id: str) -> None:
    own = {"team": team, "id": job_id}
    columns = evaluations.c["id", "kind", "status", "error", "monitor"]
    job = connection.execute(sa.select(*columns).filter_by(**own)).one()
    event: Any = f"evaluation.{job.status}"
    if job.kind in Evaluation.KINDS and webhooks.subscribers(connection, team, event):
        result = connection.scalar(sa.select(evaluations.c.result).filter_by(**own)) or {}
        arms = [{name: arm[name] for name in arm if name in _HEADLINES} for arm in result.get("arms", [])]
        webhooks.emit(connection, team, event, job._asdict() | {"arms": arms})
