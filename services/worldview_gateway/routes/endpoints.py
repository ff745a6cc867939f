"""Chatbots and judge models."""

import re
from typing import Annotated
from urllib.parse import urlsplit

import jsonpath
from fastapi import APIRouter, Body
from pydantic import Field, TypeAdapter

from worldview_core.chatbots.calls import Scope
from worldview_core.chatbots.checks import Check
from worldview_core.chatbots.endpoints import (
    AnthropicSpec,
    Endpoint,
    EndpointSpec,
    HttpSpec,
    OpenAiSpec,
    ResponsesSpec,
    unfilled_slots,
)
from worldview_core.chatbots.slots import SLOTS_OF, slots_in
from worldview_core.errors import InvalidInputError
from worldview_core.judges import BUILTIN
from worldview_gateway.access.typed_secrets import HIDDEN, typed_secrets, without_secrets
from worldview_gateway.checks import Checker
from worldview_gateway.context import Backend, NameInPath, Page, Paging, Team
from worldview_gateway.routes.owners import AsOwner
from worldview_store import endpoints
from worldview_store.access import owners

router = APIRouter(prefix="/v1/endpoints", tags=["endpoints"])


class OpenAiEndpoint(OpenAiSpec):
    name: str


class AnthropicEndpoint(AnthropicSpec):
    name: str


class ResponsesEndpoint(ResponsesSpec):
    name: str


class HttpEndpoint(HttpSpec):
    name: str


Registered = Annotated[
    OpenAiEndpoint | AnthropicEndpoint | ResponsesEndpoint | HttpEndpoint, Field(discriminator="type")
]
_REGISTERED: TypeAdapter[Registered] = TypeAdapter(Registered)
_Spec = Body(
    openapi_examples={
        "openai": {
            "summary": "An OpenAI-compatible server",
            "value": {
                "type": "openai",
                "base_url": "https://llm.example.com/v1",
                "model": "support-7b",
                "credential": "support",
            },
        },
        "http": {
            "summary": "Any HTTP chatbot",
            "value": {
                "type": "http",
                "url": "https://bot.example.com/chat",
                "body": {"message": "{{prompt}}"},
                "answer_path": "$.reply.text",
                "headers": {"X-Api-Key": "{{credential}}"},
                "credential": "support",
            },
        },
    }
)


@router.put("/{name}")
async def put_endpoint(
    name: NameInPath,
    spec: Annotated[EndpointSpec, _Spec],
    backend: Backend,
    team: Team,
    owner: AsOwner = None,
) -> Registered:
    """Register an endpoint, or replace it. Nothing is sent to it yet."""
    if name == BUILTIN:
        raise InvalidInputError(f"The name '{BUILTIN}' is the built-in judge's. Choose another.")
    _check_templates(spec)
    _check_paths(spec)
    endpoint = Endpoint(name=name, spec=spec)
    await backend.database.write(owners.guarded("endpoint", team, name, owner, endpoints.put), team, endpoint)
    return _redacted(endpoint)


@router.get("")
async def list_endpoints(backend: Backend, team: Team, paging: Paging) -> Page[Registered]:
    found = await backend.database.read(endpoints.page, team, paging.cursor, paging.fetch)
    return paging.of([_redacted(each) for each in found], lambda each: each.name)


@router.get("/{name}")
async def get_endpoint(name: NameInPath, backend: Backend, team: Team) -> Registered:
    return _redacted(await backend.database.read(endpoints.get, team, name))


@router.delete("/{name}", status_code=204)
async def delete_endpoint(name: NameInPath, backend: Backend, team: Team, owner: AsOwner = None) -> None:
    """Delete an endpoint and its gauges. Its evaluations stay."""
    await backend.database.write(owners.guarded("endpoint", team, name, owner, endpoints.delete), team, name)


@router.post("/{name}/check")
async def check_endpoint(name: NameInPath, backend: Backend, team: Team) -> Check:
    """Try the endpoint in a few short calls. What is wrong with it is a finding, not an HTTP error."""
    endpoint = await backend.database.read(endpoints.get, team, name)
    return await Checker(backend.peers.models, Scope(team), endpoint).check()


def _check_templates(spec: EndpointSpec) -> None:
    if slots_in(spec.templates, re.compile(re.escape(HIDDEN))):
        raise InvalidInputError(f"A value is '{HIDDEN}'. Put {{{{credential:NAME}}}} in its place.")
    if place := next(typed_secrets(spec), None):
        raise InvalidInputError(
            f"Nothing was stored, since {place} looks like a secret. Write "
            "{{credential:NAME}} in its place, and give the value to the generation service (or to "
            "`worldview serve`) in the variable WORLDVIEW_CREDENTIAL_<NAME>."
        )
    if slot := next(unfilled_slots(spec), None):
        field = slot.rpartition(" in ")[2]
        known = ", ".join(f"{{{{{name}}}}}" for name in (*SLOTS_OF.get(field, ()), "credential:NAME"))
        raise InvalidInputError(
            f"Nothing was stored, since nothing would fill the slot {slot}. That field takes {known}."
            + (" {{session}} needs the field `session`." if "{{session}}" in known else "")
        )
    if any("{" in urlsplit(url).netloc for url in spec.urls.values()):
        raise InvalidInputError("A slot cannot stand in a URL's host. Write the host out.")


def _redacted(endpoint: Endpoint) -> Registered:
    return _REGISTERED.validate_python({"name": endpoint.name, **without_secrets(endpoint.spec)})


def _check_paths(spec: EndpointSpec) -> None:
    for field, path in spec.paths.items() if isinstance(spec, HttpSpec) else ():
        try:
            jsonpath.compile(path)
        except jsonpath.JSONPathError:
            raise InvalidInputError(f"{field}: must be a JSONPath, such as $.reply.text.") from None
