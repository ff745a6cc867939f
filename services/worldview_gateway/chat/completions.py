"""An answer in the shapes of a chat completion, whole or streamed."""

import json
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from worldview_core.errors import WorldviewError
from worldview_gateway.chat.answers import DECLINED, Events, checked, extra_fields, next_event, note
from worldview_gateway.chat.requests import ChatRequest
from worldview_gateway.http.problems import openai_error, status_of
from worldview_runtime.rpc.answering import Answered


class Completion:
    def __init__(self, request: ChatRequest) -> None:
        self._request = request
        self._head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": request.model,
        }

    def whole(self, answered: Answered) -> dict[str, Any]:
        reply = checked(answered).reply
        refused = reply.status == "refused"
        message = {
            "role": "assistant",
            "content": None if refused else reply.text + note(answered, prose=self._request.wants_prose),
            "refusal": (reply.text or DECLINED) if refused else None,
        }
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _ending(answered)}
        return self._head | {
            "object": "chat.completion",
            "choices": [choice],
            **_usage(answered),
            **extra_fields(answered),
        }

    async def streamed(self, event: str | Answered, rest: Events) -> AsyncGenerator[str, None]:
        """Yield server-sent events. A fault in mid-stream is an event too, which OpenAI's clients raise."""
        async with aclosing(rest):
            yield self._chunk({"role": "assistant", "content": ""})
            try:
                while isinstance(event, str):
                    yield self._chunk({"content": event})
                    event = await next_event(rest)
                reply = checked(event).reply
            except WorldviewError as error:
                yield _event(openai_error(status_of(error), str(error)))
                return
        if reply.status == "refused":
            yield self._chunk({"refusal": reply.text or DECLINED})
        elif last := note(event, prose=self._request.wants_prose):
            yield self._chunk({"content": last})
        yield self._chunk({}, _ending(event), **extra_fields(event))
        if self._request.stream_options and self._request.stream_options.include_usage:
            yield _event(self._head | {"object": "chat.completion.chunk", "choices": [], **_usage(event)})
        yield "data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, str], ending: str | None = None, **more: object) -> str:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": ending}
        return _event(self._head | {"object": "chat.completion.chunk", "choices": [choice], **more})


def _ending(answered: Answered) -> str:
    reply = answered.reply
    return "length" if reply.truncated else "stop" if reply.text else "content_filter"


def _usage(answered: Answered) -> dict[str, Any]:
    """Return the `usage` field, or nothing if the model's server did not count tokens."""
    prompt, completion = answered.reply.input_tokens, answered.reply.output_tokens
    if prompt is None or completion is None:
        return {}
    return {
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
        }
    }


def _event(payload: dict[str, Any]) -> str:
    return f"data: {json.dumps(payload)}\n\n"
