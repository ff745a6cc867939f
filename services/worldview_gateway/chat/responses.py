"""An answer in the shapes of OpenAI's Responses API, whole or streamed."""

import json
import secrets
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import count
from typing import Any

from worldview_core.errors import WorldviewError
from worldview_gateway.chat.answers import DECLINED, Events, checked, extra_fields, next_event, note
from worldview_gateway.chat.response_requests import ResponseRequest
from worldview_gateway.http.problems import openai_error, status_of
from worldview_runtime.rpc.answering import Answered

Json = dict[str, Any]
# The key under which each type of part holds its words.
_WORDS = {"output_text": "text", "refusal": "refusal"}


class ModelResponse:
    def __init__(self, request: ResponseRequest) -> None:
        self._prose = request.wants_prose
        self._message_id = f"msg_{secrets.token_hex(12)}"
        self._numbers = count()
        self._head = {
            "id": f"resp_{secrets.token_hex(12)}",
            "object": "response",
            "created_at": int(time.time()),
            "model": request.model,
            "error": None,
            "incomplete_details": None,
            "parallel_tool_calls": False,
            "tool_choice": "none",
            "tools": [],
            "store": False,
        }

    def whole(self, answered: Answered) -> Json:
        reply = checked(answered).reply
        if reply.status == "refused":
            return self._ended(answered, [_part("refusal", reply.text or DECLINED)])
        return self._ended(answered, [_part("output_text", reply.text + note(answered, prose=self._prose))])

    async def streamed(self, event: str | Answered, rest: Events) -> AsyncGenerator[str, None]:
        """Yield server-sent events. A fault in mid-stream is an event too, which OpenAI's clients raise."""
        pieces: list[str] = []
        async with aclosing(rest):
            for name in ("response.created", "response.in_progress"):
                yield self._event(name, response=self._head | {"status": "in_progress", "output": []})
            yield self._event(
                "response.output_item.added", output_index=0, item=self._message("in_progress", [])
            )
            try:
                while isinstance(event, str):
                    yield self._delta("output_text", 0, event, first=not pieces)
                    pieces.append(event)
                    event = await next_event(rest)
                checked(event)
            except WorldviewError as error:
                body = openai_error(status_of(error), str(error))
                yield self._event("error", **body, code=None, message=body["error"]["message"], param=None)
                return
        yield "".join(self._ending(event, pieces))

    def _ending(self, answered: Answered, pieces: list[str]) -> Iterator[str]:
        """Yield the closing events. They repeat the text already sent, which cannot be taken back."""
        refused = answered.reply.status == "refused"
        if not refused and (last := note(answered, prose=self._prose)):
            yield self._delta("output_text", 0, last, first=not pieces)
            pieces = [*pieces, last]
        parts = [_part("output_text", "".join(pieces))] if pieces else []
        yield from (self._done(0, each) for each in parts)
        if refused:
            parts.append(_part("refusal", answered.reply.text or DECLINED))
            yield self._delta("refusal", len(parts) - 1, parts[-1]["refusal"], first=True)
            yield self._done(len(parts) - 1, parts[-1])
        response = self._ended(answered, parts)
        yield self._event("response.output_item.done", output_index=0, item=response["output"][0])
        yield self._event(f"response.{response['status']}", response=response)

    def _ended(self, answered: Answered, parts: list[Json]) -> Json:
        reply = answered.reply
        cut = "max_output_tokens" if reply.truncated else None if reply.text else "content_filter"
        status = "incomplete" if cut else "completed"
        return self._head | {
            "status": status,
            "incomplete_details": {"reason": cut} if cut else None,
            "output": [self._message(status, parts)],
            "usage": _usage(reply.input_tokens, reply.output_tokens),
            **extra_fields(answered),
        }

    def _message(self, status: str, parts: list[Json]) -> Json:
        return {
            "id": self._message_id,
            "type": "message",
            "role": "assistant",
            "status": status,
            "content": parts,
        }

    def _delta(self, kind: str, index: int, piece: str, *, first: bool) -> str:
        added = self._of_part("content_part.added", index, part=_part(kind, "")) if first else ""
        return added + self._of_part(f"{kind}.delta", index, delta=piece)

    def _done(self, index: int, part: Json) -> str:
        key = _WORDS[part["type"]]
        words = self._of_part(f"{part['type']}.done", index, **{key: part[key]})
        return words + self._of_part("content_part.done", index, part=part)

    def _of_part(self, name: str, index: int, **fields: object) -> str:
        place = {"item_id": self._message_id, "output_index": 0, "content_index": index}
        more: Json = {"logprobs": []} if name.startswith("output_text") else {}
        return self._event(f"response.{name}", **place, **fields, **more)

    def _event(self, name: str, **fields: object) -> str:
        payload = {"type": name, "sequence_number": next(self._numbers), **fields}
        return f"event: {name}\ndata: {json.dumps(payload)}\n\n"


def _part(kind: str, words: str) -> Json:
    return {"type": kind, _WORDS[kind]: words} | ({"annotations": []} if kind == "output_text" else {})


def _usage(tokens_in: int | None, tokens_out: int | None) -> Json | None:
    """Return the usage, or None if the server did not count. The required details are not kept, so are 0."""
    if tokens_in is None or tokens_out is None:
        return None
    return {
        "input_tokens": tokens_in,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": tokens_out,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": tokens_in + tokens_out,
    }
