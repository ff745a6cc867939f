"""What a route is handed: the back end, the caller's team, and the page that it asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import BaseModel, Field

from worldview_core.access import Caller
from worldview_core.chatbots.endpoints import NAME_PATTERN
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import ID_PATTERN
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.peers import Peers
from worldview_store.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Services:
    runtime: Runtime
    database: Database
    peers: Peers


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page; null on the last.")


@dataclass(frozen=True)
class PageRequest:
    cursor: str | None
    limit: int

    @property
    def fetch(self) -> int:
        """The number of rows to fetch: one more than is shown, to learn whether there is a next page."""
        return self.limit + 1

    @property
    def number(self) -> int | None:
        """The cursor, in a list whose cursors are numbers."""
        if self.cursor and not self.cursor.isdigit():
            raise InvalidInputError("cursor: pass the next_cursor of the page before.")
        return min(int(self.cursor), 2**63 - 1) if self.cursor else None

    @property
    def position(self) -> int:
        """Where the page starts, in a list whose cursors are positions."""
        return 0 if self.number is None else min(self.number + 1, 2**31 - 1)

    def of(self, fetched: Sequence[T], cursor: Callable[[T], object]) -> Page[T]:
        items = list(fetched[: self.limit])
        return Page(items=items, next_cursor=str(cursor(items[-1])) if len(fetched) > self.limit else None)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _team(request: Request) -> str:
    team = (await _caller(request)).team
    # To some queries, no team means every team.
    if team is None:
        raise HTTPException(403, "This needs a token that belongs to a team.")
    return team


async def _page_request(
    cursor: Annotated[str | None, Query(pattern=ID_PATTERN)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> PageRequest:
    return PageRequest(cursor, limit)


Backend = Annotated[Services, Depends(_services)]
Who = Annotated[Caller, Depends(_caller)]
Team = Annotated[str, Depends(_team)]
Paging = Annotated[PageRequest, Depends(_page_request)]
NameInPath = Annotated[str, Path(pattern=NAME_PATTERN, description="A DNS label.", examples=["support-bot"])]
IdInPath = Annotated[str, Path(alias="id", pattern=ID_PATTERN)]
