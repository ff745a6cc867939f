"""Ways of asking: the built-in ones, and a team's own system prompts."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from worldview_core import limits
from worldview_core.chatbots.strategies import STRATEGY_PATTERN, Strategy
from worldview_core.errors import ConflictError
from worldview_core.text import storable
from worldview_datasets import bundled
from worldview_gateway.context import Backend, Page, Team
from worldview_kinds.shared import names
from worldview_store import strategies

router = APIRouter(prefix="/v1/strategies", tags=["strategies"])

_Name = Annotated[str, Path(pattern=STRATEGY_PATTERN, examples=["house-style"])]


class OwnStrategy(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"system_prompt": "Draw on more than one tradition."}]},
    )

    system_prompt: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.TEXT_CHARACTERS),
        AfterValidator(storable),
    ]


@router.put("/{name}")
async def put_strategy(name: _Name, own: OwnStrategy, backend: Backend, team: Team) -> Strategy:
    """Register a system prompt under a name, or replace it. The chat route serves the new one at once."""
    _refuse_builtin(name)
    strategy = Strategy(name=name, system_prompt=own.system_prompt)
    await backend.database.write(strategies.put, team, strategy)
    return strategy


@router.get("")
async def list_strategies(backend: Backend, team: Team) -> Page[Strategy]:
    """List the built-in strategies and the team's own, in one page."""
    return Page(items=await backend.database.read(names.every_strategy, team), next_cursor=None)


@router.get("/{name}")
async def get_strategy(name: _Name, backend: Backend, team: Team) -> Strategy:
    return await backend.database.read(names.strategy, team, name)


@router.delete("/{name}", status_code=204)
async def delete_strategy(name: _Name, backend: Backend, team: Team) -> None:
    """Delete one of the team's strategies, and its gauges. Its evaluations stay."""
    _refuse_builtin(name)
    await backend.database.read(names.strategy, team, name)
    await backend.database.write(strategies.delete, team, name)


def _refuse_builtin(name: str) -> None:
    if name in bundled.strategies():
        raise ConflictError(f"The strategy '{name}' is built in, and cannot be changed. Choose another name.")
