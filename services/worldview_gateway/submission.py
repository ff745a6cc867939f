"""Queueing a job of any kind, for the first time or again."""

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.chatbots.budgets import Budget
from worldview_core.jobs import JobRequest
from worldview_kinds.registry import KINDS
from worldview_kinds.shared import names
from worldview_store.database import Database
from worldview_store.monitoring import monitor_resumes
from worldview_store.work import jobs
from worldview_store.work.jobs import J


async def submit(database: Database, view: type[J], team: str, key: str | None, request: JobRequest) -> J:
    """Queue a job, unless the key has one. Planning may read large files, so holds no write lock."""
    if earlier := await database.read(jobs.replayed, view, team, key, request):
        return earlier
    planned, total = await database.read(plan, team, request)
    return await database.write(jobs.create, view, team, key, request, planned, total)


def plan(connection: sa.Connection, team: str, request: JobRequest) -> tuple[BaseModel, int]:
    with names.in_a_body():
        return KINDS[request.kind].plan(connection, team, request)


def resume(connection: sa.Connection, view: type[J], team: str, job_id: str, budget: Budget | None) -> J:
    job = jobs.get(connection, view, team, job_id)
    renewed = KINDS[job.kind].renewed(connection, team, job, begun=jobs.has_replies(connection, team, job_id))
    return monitor_resumes.resume(connection, team, job, renewed, budget)
