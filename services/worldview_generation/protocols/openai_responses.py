"""Requests and replies of OpenAI's Responses API."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from worldview_core.chatbots.calls import SAME_IN_RESPONSES, Call
from worldview_core.chatbots.endpoints import ResponsesSpec
from worldview_generation.network.transport import Request
from worldview_generation.protocols.model_apis import (
    asked_for,
    check_finished,
    documents,
    given,
    parse_event,
    sampling,
    system_and_rest,
    wanted_format,
)
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.providers import provider_and_url
from worldview_generation.replies.events import Event
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response
from worldview_generation.replies.usage import Usage

_EXPECTED = "a response. Check that the URL has OpenAI's Responses API"
_ENDINGS = {"response.completed", "response.incomplete", "response.failed"}


class _Part(BaseModel):
    type: str = ""
    text: str | None = None
    refusal: str | None = None


class _Item(BaseModel):
    type: str = ""
    phase: str | None = None
    content: list[_Part] | str | None = None


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    status: str | None = None
    output: list[_Item] | None = None
    incomplete_details: _Incomplete | None = None
    error: Any = None
    usage: Any = None


class _Event(BaseModel):
    type: str = ""
    delta: Any = None
    item: _Item | None = None
    response: _Response | None = None


class OpenAiResponses(ChatProtocol[ResponsesSpec]):
    def negotiable(self, call: Call, *, stream: bool) -> dict[str, Any]:
        return sampling(self.spec, call) | given(response_format=wanted_format(call))

    def unsent(self, call: Call) -> set[str]:
        return asked_for(call) - SAME_IN_RESPONSES - {"response_format", "reasoning_effort", "verbosity"}

    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        provider, url = provider_and_url(self.spec.base_url, self.spec.provider, "/responses")
        (system, messages), further, fields = system_and_rest(call), call.parameters or {}, dict(negotiated)
        text = given(format=fields.pop("text.format", None), verbosity=further.get("verbosity"))
        body = given(
            model=self.spec.model,
            instructions=system,
            input=messages,
            # Unless it is told so, the provider keeps every question and answer.
            store=False,
            stream=stream or None,
            text=text or None,
            reasoning=given(effort=further.get("reasoning_effort")) or None,
            **{name: value for name, value in further.items() if name in SAME_IN_RESPONSES},
            **fields,
        )
        return Request(url, provider.authorisation(key, oauth=bool(self.spec.oauth)), body)

    def read(self, reading: Reading, response: Response) -> None:
        for event in documents(reading, response):
            if not response.streamed:
                if event.failed and "output" not in event.fields:
                    reading.take(event, None)
                else:
                    _read_whole(reading, parse_event(_Response, event, response, _EXPECTED))
            # A tool's failure has an event of its own, after which the model goes on.
            elif event.failed and not str(event.fields.get("type")).startswith("response."):
                reading.take(event, None)
            else:
                _read_event(reading, parse_event(_Event, event, response, _EXPECTED))

    def check_whole(self, reading: Reading, response: Response) -> None:
        check_finished(reading, _EXPECTED)


def _read_event(reading: Reading, event: _Event) -> None:
    if event.type in _ENDINGS and event.response:
        event.response.status = event.type.removeprefix("response.")
        _read_whole(reading, event.response)
    elif event.type == "response.output_item.added" and event.item:
        reading.in_commentary = event.item.phase == "commentary"
        reading.text.end_paragraph()
    elif isinstance(event.delta, str):
        answer = {"response.output_text.delta": reading.text, "response.refusal.delta": reading.refusal}
        (reading.non_answer if reading.in_commentary else answer.get(event.type, reading.non_answer)).extend(
            event.delta
        )


def _read_whole(reading: Reading, response: _Response) -> None:
    """Read a response that has ended. In a stream it repeats the text, which then counts once."""
    reading.usage = Usage.of(response.usage) or reading.usage
    reading.found = response.output is not None or reading.streamed
    items = response.output or []
    if not (reading.text.whole() or reading.refusal.whole()):
        for item in items:
            _read_item(reading, item)
    if response.error or response.status not in {None, "completed", "incomplete"}:
        # The rest of the response repeats the request, whose words could be mistaken for an error's.
        error = {"error": response.error or "unfinished"}
        reading.error = reading.error or Event(json.dumps(error), error)
    elif response.status == "incomplete":
        filtered = response.incomplete_details and response.incomplete_details.reason == "content_filter"
        reading.finish_reasons.add("content_filter" if filtered else "length")
    else:
        called = any(item.type.endswith("_call") for item in items[-1:])
        reading.finish_reasons.add("tool_calls" if called else "stop")


def _read_item(reading: Reading, item: _Item) -> None:
    reading.text.end_paragraph()
    if item.type == "message" and item.phase != "commentary" and isinstance(item.content, list):
        for part in item.content:
            reading.text.extend(part.text or "" if part.type == "output_text" else "")
            reading.refusal.extend(part.refusal or "")
