"""Requests and replies of any HTTP chatbot, by body template and answer path."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import jsonpath

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import SLOT, HttpSpec, slots_in
from worldview_generation.faults import Fault, Remedy
from worldview_generation.network.transport import Request
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.replies.events import Event, meanings_of
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response

_HINT_DEPTH = 6
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,20}")
_compiled = lru_cache(maxsize=1024)(jsonpath.compile)


class Template(ChatProtocol[HttpSpec]):
    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        system = "\n\n".join(message.content for message in call.messages if message.role == "system")
        turns = [message for message in call.messages if message.role != "system"]
        # A template has one slot for the conversation, so a longer one goes in as a transcript.
        prompt = "\n\n".join(
            turn.content if len(turns) == 1 else f"{turn.role}: {turn.content}" for turn in turns
        )
        slots = slots_in(self.spec.body)
        if system and "system" not in slots:
            prompt = f"{system}\n\n{prompt}"
        credential = {"credential": key or ""}
        headers = _filled(dict(self.spec.headers), credential)
        if key and "credential" not in slots | slots_in(dict(self.spec.headers)):
            headers["Authorization"] = f"Bearer {key}"
        return Request(
            self.spec.url,
            headers,
            _filled(
                self.spec.body,
                {"prompt": prompt, "system": system, "profile": call.profile or "", **credential},
            ),
        )

    def read(self, reading: Reading, response: Response) -> None:
        for event in response.events():
            reading.ended |= event.ends_stream
            if reading.ended:
                return
            found = [] if event.failed else _found(self.spec, response, event)
            texts = [each for each in found if isinstance(each, str)]
            if len(texts) < len(found) and not (response.streamed and event.is_a("aside")):
                raise Fault(
                    f"sent a reply in which the answer_path {self.spec.answer_path} is not text"
                    f"{_hint(response)}",
                    Remedy.GIVE_UP,
                )
            # Events are pieces of one text. Several matches in one document are separate messages.
            reading.take(event, ("" if response.streamed else "\n").join(texts) if texts else None)

    def check_whole(self, reading: Reading, response: Response) -> None:
        if not reading.found:
            raise Fault(
                f"sent a reply with nothing at the answer_path {self.spec.answer_path}{_hint(response)}",
                Remedy.GIVE_UP,
            )


def _found(spec: HttpSpec, response: Response, event: Event) -> list[object]:
    path, document = spec.answer_path, event.document
    if isinstance(document, dict | list):
        try:
            matches = _compiled(path).finditer(document)
            return [each.obj for each in matches if each.obj is not None and not _is_reasoning(each)]
        except (jsonpath.JSONPathError, RecursionError):
            raise Fault(f"sent a reply that the answer_path {path} cannot search", Remedy.GIVE_UP) from None
    if path.strip() == "$":
        return [
            document if isinstance(document, str) and response.content_type != "text/plain" else event.data
        ]
    if response.streamed and event.is_torn:
        raise Fault("broke off in the middle of an event", Remedy.RETRY)
    return []


def _is_reasoning(match: jsonpath.JSONPathMatch) -> bool:
    """Whether it lies in one of a list of parts that is marked as reasoning, or as a tool's."""
    while match.parent:
        part, match = match.obj, match.parent
        if (
            isinstance(part, dict)
            and isinstance(match.obj, list)
            and (part.get("thought") is True or "aside" in meanings_of(part.get("type")))
        ):
            return True
    return False


def _hint(response: Response) -> str:
    """Where the reply does have text, longest first. It names keys, never values."""
    document = next((event.document for event in response.events()), None)
    if not isinstance(document, dict | list):
        return ". The reply is not a JSON document: the answer_path $ takes plain text"
    texts = sorted(_texts(document, "$", _HINT_DEPTH), key=lambda found: -found[1])
    return f". It has text at {', '.join(path for path, _ in texts[:3])}" if texts else ""


def _texts(node: object, path: str, depth: int) -> Iterator[tuple[str, int]]:
    if isinstance(node, str):
        yield path, len(node)
    elif isinstance(node, list) and node and depth:
        yield from _texts(node[0], f"{path}[0]", depth - 1)
    elif isinstance(node, dict) and depth:
        for key, value in node.items():
            # Any other key may be data, such as an echo of the prompt or of the secret.
            if _FIELD_NAME.fullmatch(key):
                yield from _texts(value, f"{path}.{key}", depth - 1)


def _filled(template: Any, values: Mapping[str, str]) -> Any:
    """One pass over the parsed template: neither quotes nor slots in a question can mean anything."""
    if isinstance(template, str):
        return SLOT.sub(lambda slot: values.get(slot[1], slot[0]), template)
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    return template
