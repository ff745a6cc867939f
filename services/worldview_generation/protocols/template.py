"""Requests and replies of any HTTP chatbot, by body template and answer path."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import HttpSpec
from worldview_core.chatbots.slots import SLOT, slots_in
from worldview_generation.faults import Fault, Remedy
from worldview_generation.network.transport import Request
from worldview_generation.protocols.paths import found_at, hint
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.replies.events import Event
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response
from worldview_generation.replies.usage import count_in


class Template(ChatProtocol[HttpSpec]):
    def opening(self, call: Call, key: str | None) -> Request | None:
        given = self.spec.session
        if given and given.url and self.session and self.session.needs_opening:
            return self._request(given.url, {} if given.body is None else given.body, call, key)
        return None

    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        return self._request(self.spec.url, self.spec.body, call, key)

    def read(self, reading: Reading, response: Response) -> None:
        for event in response.events():
            reading.ended |= event.ends_stream
            if reading.ended:
                return
            found = [] if event.failed else _answers(self.spec, response, event)
            texts = [each for each in found if isinstance(each, str)]
            if len(texts) < len(found) and not (response.streamed and event.is_a("aside")):
                raise Fault(
                    f"sent a reply in which the answer_path {self.spec.answer_path} is not text"
                    f"{hint(response)}",
                    Remedy.GIVE_UP,
                )
            reasons = found_at(self.spec.finish_reason_path, event)
            # Events are pieces of one text. Several matches in one document are separate messages.
            reading.take(
                event,
                ("" if response.streamed else "\n").join(texts) if texts else None,
                {each for each in reasons if isinstance(each, str)},
            )
            for side, path in (
                ("input", self.spec.input_tokens_path),
                ("output", self.spec.output_tokens_path),
            ):
                # A chain may report a count for each of its calls to a model.
                if counts := [n for each in found_at(path, event) if (n := count_in(each)) is not None]:
                    reading.usage = replace(reading.usage, **{side: sum(counts)})

    def check_whole(self, reading: Reading, response: Response) -> None:
        if not reading.found:
            raise Fault(
                f"sent a reply with nothing at the answer_path {self.spec.answer_path}{hint(response)}",
                Remedy.GIVE_UP,
            )

    def _request(self, url: str, body: object, call: Call, key: str | None) -> Request:
        slots, session = self.spec.slots, self.session
        values = _texts(call, slots, remembered=session is not None)
        values["credential"] = key or ""
        values["conversation"] = session.conversation if session else ""
        values["session"] = session.id if session and session.id is not None else ""
        if "uuid" in slots:
            values["uuid"] = str(uuid.uuid4())
        later = {name: each for name, each in self.spec.headers.items() if "session" in slots_in(each)}
        headers = {name: _text(each, values) for name, each in self.spec.headers.items() if name not in later}
        if key and "credential" not in slots:
            headers["Authorization"] = f"Bearer {key}"
        if session and session.id is not None:
            headers |= {name: _text(each, values) for name, each in later.items()}
        url = SLOT.sub(lambda slot: quote(str(values[slot[1]]), safe=""), url)
        return Request(url, headers, _filled(body, values))


def _texts(call: Call, slots: set[str], *, remembered: bool) -> dict[str, Any]:
    """Return the values of the slots that a call's messages fill."""
    system = "\n\n".join(each.content for each in call.messages if each.role == "system")
    said = [vars(each) for each in call.messages if each.role != "system"]
    # With no other way to give a chatbot the earlier turns, they go in as a transcript.
    alone = remembered or "messages" in slots or len(said) == 1
    prompt = said[-1]["content"] if said and alone else _transcript(said)
    # A chatbot that remembers needs to hear the system prompt only once.
    if system and not slots & {"system", "messages"} and not (remembered and len(said) > 1):
        prompt = f"{system}\n\n{prompt}"
    messages = said if "system" in slots else [vars(each) for each in call.messages]
    return {"prompt": prompt, "messages": messages, "system": system, "profile": call.profile or ""}


def _transcript(messages: list[dict[str, str]]) -> str:
    return "\n\n".join(f"{each['role']}: {each['content']}" for each in messages)


def _answers(spec: HttpSpec, response: Response, event: Event) -> list[object]:
    document = event.document
    if isinstance(document, dict | list):
        return found_at(spec.answer_path, event)
    if spec.answer_path.strip() == "$":
        return [
            document if isinstance(document, str) and response.content_type != "text/plain" else event.data
        ]
    if response.streamed and event.is_cut_off:
        raise Fault("broke off in the middle of an event", Remedy.RETRY)
    return []


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill a parsed template's slots in one pass, so that quotes and slots in a question stay plain text."""
    if isinstance(template, str):
        # A slot that stands alone keeps its value's type: a list of messages, or an id that is a number.
        return values[alone[1]] if (alone := SLOT.fullmatch(template)) else _text(template, values)
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    return template


def _text(template: str, values: Mapping[str, Any]) -> str:
    def written(name: str) -> str:
        return _transcript(values[name]) if name == "messages" else str(values[name])

    return SLOT.sub(lambda slot: written(slot[1]), template)
