"""Requests and replies of OpenAI's chat completions protocol."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import OpenAiSpec
from worldview_generation.faults import Fault, Remedy
from worldview_generation.network.transport import Request
from worldview_generation.protocols.model_apis import given, parse_event, sampling
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.providers import FIELDS, provider_and_url
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response

_CALLERS_FIELDS = {field for field, each in FIELDS.items() if each.callers}
_NOT_THE_API = "Check that the URL is an OpenAI-style API"
_EXPECTED = f"a chat completion. {_NOT_THE_API}"


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    thought: Any = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(
                part.text or "" for part in self.content if part.type == "text" and not part.thought
            )
        return self.content or ""

    @property
    def thoughts(self) -> str:
        return next(
            (each for each in (self.reasoning_content, self.reasoning) if each and isinstance(each, str)), ""
        )


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None


class _Completion(BaseModel):
    """A whole reply, or one chunk of a streamed one."""

    choices: list[_Choice] | None = None


class ChatCompletions(ChatProtocol[OpenAiSpec]):
    def negotiable(self, call: Call, *, stream: bool) -> dict[str, Any]:
        fields = sampling(self.spec, call)
        if call.response_schema:
            schema = {"name": "reply", "strict": True, "schema": call.response_schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        if stream:
            fields["stream_options"] = {"include_usage": True}
        if call.parameters:
            fields |= {name: call.parameters.get(name) for name in _CALLERS_FIELDS}
        return given(**fields)

    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        provider, url = provider_and_url(self.spec.base_url, self.spec.provider)
        body = {name: value for name, value in (call.parameters or {}).items() if name not in _CALLERS_FIELDS}
        body |= {
            "model": self.spec.model,
            "messages": [vars(message) for message in call.messages],
            **negotiated,
        }
        if stream:
            body["stream"] = True
        return Request(url, provider.authorisation(key, oauth=bool(self.spec.oauth)), body)

    def read(self, reading: Reading, response: Response) -> None:
        for event in response.events():
            if event.ends_stream:
                reading.ended = True
            elif event.failed or (response.streamed and not event.data.strip()):
                reading.take(event, None)
            elif choices := parse_event(_Completion, event, response, _EXPECTED).choices:
                message = choices[0].delta or choices[0].message or _Message()
                reading.reasoning.add(message.thoughts)
                reading.refusal.add(message.refusal or "")
                reading.take(event, message.text)
            else:
                reading.take(event, None)

    def check_whole(self, reading: Reading, response: Response) -> None:
        if reading.streamed and not (reading.finish_reasons or reading.ended):
            raise Fault("ended its stream before the reply was whole", Remedy.RETRY)
        if not reading.found:
            raise Fault(f"sent a reply with no choices. {_NOT_THE_API}", Remedy.GIVE_UP)
