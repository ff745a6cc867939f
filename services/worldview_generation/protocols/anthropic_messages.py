"""Requests and replies of Anthropic's Messages API."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import AnthropicSpec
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
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response
from worldview_generation.replies.usage import Usage

_VERSION = "2023-06-01"
# The API needs a limit, and every model takes this one.
_MAX_TOKENS = 4096
_EXPECTED = "a message. Check that the URL is an Anthropic-style API"


class _Block(BaseModel):
    """A block of content, or a stream's addition to one."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    partial_json: str | None = None


class _Event(BaseModel):
    """A whole message, or one event of a streamed one."""

    type: str = ""
    content: list[_Block] | None = None
    content_block: _Block | None = None
    delta: _Block | None = None


class AnthropicMessages(ChatProtocol[AnthropicSpec]):
    def negotiable(self, call: Call, *, stream: bool) -> dict[str, Any]:
        schema = (wanted_format(call) or {}).get("schema")
        return given(
            temperature=sampling(self.spec, call).get("temperature"),
            response_format={"format": {"type": "json_schema", "schema": schema}} if schema else None,
        )

    def unsent(self, call: Call) -> set[str]:
        wanted = wanted_format(call)
        sent = {
            "top_p",
            "stop",
            "user",
            *(() if wanted and not wanted.get("schema") else ["response_format"]),
        }
        return asked_for(call) - sent

    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        (system, messages), further = system_and_rest(call), call.parameters or {}
        stop = further.get("stop")
        body = given(
            model=self.spec.model,
            max_tokens=call.max_tokens or self.spec.max_tokens or _MAX_TOKENS,
            system=system,
            # The API rejects an empty message, and joins neighbours of one role by itself.
            messages=[each for each in messages if each["content"].strip()],
            stream=stream or None,
            top_p=further.get("top_p"),
            stop_sequences=[stop] if isinstance(stop, str) else stop,
            metadata={"user_id": further["user"]} if "user" in further else None,
            **negotiated,
        )
        headers = {"anthropic-version": _VERSION}
        if key:
            headers |= {"Authorization": f"Bearer {key}"} if self.spec.oauth else {"x-api-key": key}
        _, url = provider_and_url(self.spec.base_url, self.spec.provider, "/messages")
        return Request(url, headers, body)

    def read(self, reading: Reading, response: Response) -> None:
        for event in documents(reading, response):
            before = reading.usage
            reading.take(event, None)
            if event.failed:
                continue
            found = parse_event(_Event, event, response, _EXPECTED)
            if found.type == "message_start":
                # Its count of output is of the first token or two, and would pass for a broken stream's.
                reading.usage = Usage(reading.usage.input)
            elif (before.input or 0) > (reading.usage.input or 0):
                # The last count of a stream may leave out the prompt, or its cached part.
                reading.usage = replace(reading.usage, input=before.input)
            reading.found |= found.content is not None or found.type == "message_start"
            for block in filter(None, [*(found.content or ()), found.content_block, found.delta]):
                _read_block(reading, block)
            # A turn that was paused among the server's own tools has not reached the end of its answer.
            if "pause_turn" in reading.finish_reasons:
                reading.finish_reasons.add("length")

    def check_whole(self, reading: Reading, response: Response) -> None:
        check_finished(reading, _EXPECTED)


def _read_block(reading: Reading, block: _Block) -> None:
    if block.type in {"text", "text_delta"}:
        reading.text.extend(block.text or "")
    # A citation splits a sentence into blocks of text. Any other block stands between paragraphs.
    elif block.type != "citations_delta":
        reading.non_answer.extend(block.thinking or block.partial_json or "")
        reading.text.end_paragraph()
