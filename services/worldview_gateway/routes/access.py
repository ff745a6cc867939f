"""Who the caller is, and who has done what in its team."""

from typing import Annotated

from fastapi import APIRouter, Query

from worldview_core.access import Caller
from worldview_core.chatbots.endpoints import PRINTABLE
from worldview_gateway.context import Backend, Page, Paging, Team, Who
from worldview_store.access import activity
from worldview_store.access.activity import Entry

router = APIRouter(prefix="/v1", tags=["access"])


@router.get("/me")
async def get_caller(caller: Who) -> Caller:
    """Get the name, team and scopes that the gateway identifies you by."""
    return caller


@router.get("/activity")
async def list_activity(
    backend: Backend,
    team: Team,
    paging: Paging,
    actor: Annotated[str | None, Query(pattern=PRINTABLE)] = None,
) -> Page[Entry]:
    """List every write in the team, done or refused, newest first."""
    found = await backend.database.read(activity.page, team, actor, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)
