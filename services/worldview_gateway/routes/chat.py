"""Any endpoint under any strategy, by OpenAI's protocol. Nothing that passes here is stored."""

import asyncio
import re
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from worldview_core.chatbots.calls import Scope
from worldview_core.chatbots.endpoints import NAME_PATTERN, Endpoint
from worldview_core.chatbots.strategies import STRATEGY_PATTERN, Strategy
from worldview_core.errors import NotFoundError
from worldview_gateway.chat.answers import Events, checked, next_event
from worldview_gateway.chat.completions import Completion
from worldview_gateway.chat.requests import ChatRequest
from worldview_gateway.chat.response_requests import ResponseRequest
from worldview_gateway.chat.responses import ModelResponse
from worldview_gateway.context import Backend, Team
from worldview_gateway.http.problems import OPENAI_RESPONSES
from worldview_kinds.shared import names
from worldview_runtime.rpc.answering import Answered
from worldview_runtime.tasks import cancel
from worldview_store import endpoints

router = APIRouter(prefix="/openai/v1", tags=["chat"], responses=OPENAI_RESPONSES)


@router.post("/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
async def create_chat_completion(
    body: ChatRequest, request: Request, backend: Backend, team: Team
) -> Response:
    return await _answer(body, Completion(body), request, backend, team)


@router.post("/responses", responses={200: {"content": {"text/event-stream": {}}}})
async def create_response(body: ResponseRequest, request: Request, backend: Backend, team: Team) -> Response:
    return await _answer(body, ModelResponse(body), request, backend, team)


@router.get("/models")
async def list_models(backend: Backend, team: Team) -> dict[str, Any]:
    """List every pair of an endpoint and a strategy, as the model `ENDPOINT:STRATEGY`."""
    registered = await backend.database.read(endpoints.page, team, None, None)
    strategies = await backend.database.read(names.every_strategy, team)
    return {
        "object": "list",
        "data": [_model(each, strategy) for each in registered for strategy in strategies],
    }


@router.get("/models/{model}")
async def get_model(model: str, backend: Backend, team: Team) -> dict[str, Any]:
    return _model(*await backend.database.read(_served, team, model))


async def _answer(
    body: ChatRequest | ResponseRequest,
    shape: Completion | ModelResponse,
    request: Request,
    backend: Backend,
    team: str,
) -> Response:
    endpoint, strategy = await backend.database.read(_served, team, body.model)
    events = backend.peers.answerer.answer(
        Scope(team), endpoint, strategy, body.call, stream=bool(body.stream)
    )
    # The status line waits for the first event, so that a fault before it is an HTTP error.
    first = await _unless_the_caller_leaves(request, events)
    if isinstance(first, Answered):
        await events.aclose()
        checked(first)
        if not body.stream:
            return JSONResponse(shape.whole(first))
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(shape.streamed(first, events), 200, headers, "text/event-stream")


def _served(connection: sa.Connection, team: str, model: str) -> tuple[Endpoint, Strategy]:
    name, _, strategy = (model if ":" in model else f"{model}:baseline").partition(":")
    if not (re.fullmatch(NAME_PATTERN, name) and re.fullmatch(STRATEGY_PATTERN, strategy)):
        raise NotFoundError("The model must be ENDPOINT:STRATEGY. GET /openai/v1/models lists them.")
    return endpoints.get(connection, team, name), names.strategy(connection, team, strategy)


def _model(endpoint: Endpoint, strategy: Strategy) -> dict[str, Any]:
    return {
        "id": f"{endpoint.name}:{strategy.name}",
        "object": "model",
        "created": 0,
        "owned_by": "worldview",
    }


async def _unless_the_caller_leaves(request: Request, events: Events) -> str | Answered:
    """Return the first event, or raise if the caller disconnects, so that agents stop spending."""
    first, gone = asyncio.ensure_future(next_event(events)), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([first, gone], return_when=asyncio.FIRST_COMPLETED)
        if not first.done():
            raise ClientDisconnect
        return first.result()
    finally:
        await cancel([first, gone])
