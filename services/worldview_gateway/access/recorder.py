"""Keeping the record of who did what. No body, query or header of a request enters it."""

from functools import cache
from http import HTTPMethod
from re import Pattern

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.datastructures import Headers
from starlette.types import Message, Scope, Send

from worldview_core.access import Caller
from worldview_core.errors import UnavailableError
from worldview_runtime.logs import logger
from worldview_store.access import activity
from worldview_store.database import Database

log = logger("gateway")


class Recorder:
    def __init__(self, app: FastAPI, database: Database) -> None:
        self._database = database
        self._routes = cache(lambda: _routes(app))

    async def recording(self, caller: Caller, scope: Scope, send: Send) -> Send:
        """Store an entry before the work, so no crash loses it. Return a `send` that adds the outcome."""
        method, path = scope["method"], scope["path"]
        route = next((name for pattern, name in self._routes().get(method, []) if pattern.match(path)), None)
        if route is None:
            return send
        entry_id = await self._database.write(
            activity.add, caller.team or "", caller.name, caller.via, f"{method} {route}"
        )

        async def concluding(message: Message) -> None:
            if message["type"] == "http.response.start":
                status = message["status"]
                # Until a route has taken it, a path is free text, and may be a secret pasted by mistake.
                resource = Headers(raw=message["headers"]).get("location", path) if status < 300 else None
                try:
                    await self._database.write(activity.conclude, entry_id, status, resource)
                except UnavailableError:
                    log.error("the outcome of a write was not recorded", entry=entry_id, status=status)
            await send(message)

        return concluding


def _routes(app: FastAPI) -> dict[str, list[tuple[Pattern[str], str]]]:
    routes = list(iter_route_contexts(app.routes))
    return {
        method: [(each.path_regex, each.path or "") for each in routes if method in (each.methods or ())]
        for method in HTTPMethod
    }
