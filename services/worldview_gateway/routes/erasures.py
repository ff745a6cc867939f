"""Deleting texts and judgments ahead of their retention period."""

from fastapi import APIRouter

from worldview_core.evaluations import Evaluation
from worldview_gateway.context import Backend, IdInPath, Team
from worldview_store import tables
from worldview_store.work import erasures, jobs

router = APIRouter(prefix="/v1", tags=["evaluations"])


@router.delete("/evaluations/{id}/answers", status_code=204)
async def delete_answers(evaluation_id: IdInPath, backend: Backend, team: Team) -> None:
    """Delete an evaluation's texts, quotes, exchanges and recorded calls. Its result and gauges stay."""
    await backend.database.write(jobs.erase, Evaluation, team, evaluation_id)
    await erasures.finish(backend.database, team, evaluation_id)


@router.delete("/judgments", status_code=204)
async def delete_judgments(backend: Backend, team: Team) -> None:
    """Empty the team's cache of judgments, so that every text is judged anew."""
    await erasures.empty(backend.database, tables.judgments, team=team)
