"""The owners of endpoints and monitors: programs, such as the operator, that must change only their own."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from worldview_gateway.context import Backend, NameInPath, Team
from worldview_store.access import owners

router = APIRouter(prefix="/v1")

_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._:/-]{0,199}$"

AsOwner = Annotated[
    str | None,
    Query(
        pattern=_PATTERN,
        description="What the request makes belongs to this owner. If it exists and does not, that is a 409.",
    ),
]


class Ownership(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"owner": "terraform"}]})

    owner: str | None = Field(pattern=_PATTERN, description="Null for what was made with no `owner`.")


@router.get("/endpoints/{name}/owner", tags=["endpoints"])
async def get_endpoint_owner(name: NameInPath, backend: Backend, team: Team) -> Ownership:
    return Ownership(owner=await backend.database.read(owners.get, "endpoint", team, name))


@router.put("/endpoints/{name}/owner", tags=["endpoints"])
async def put_endpoint_owner(name: NameInPath, new: Ownership, backend: Backend, team: Team) -> Ownership:
    """Set the endpoint's owner, such as a ChatEndpoint, or clear it with null."""
    await backend.database.write(owners.set_owner, "endpoint", team, name, new.owner)
    return new


@router.get("/monitors/{name}/owner", tags=["monitors"])
async def get_monitor_owner(name: NameInPath, backend: Backend, team: Team) -> Ownership:
    return Ownership(owner=await backend.database.read(owners.get, "monitor", team, name))


@router.put("/monitors/{name}/owner", tags=["monitors"])
async def put_monitor_owner(name: NameInPath, new: Ownership, backend: Backend, team: Team) -> Ownership:
    """Set the monitor's owner, such as a BiasMonitor, or clear it with null. Its history stays."""
    await backend.database.write(owners.set_owner, "monitor", team, name, new.owner)
    return new
