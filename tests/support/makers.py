"""Scripted Messages and Responses APIs. The makers' own types check each request and build each reply."""

import json
from dataclasses import replace
from functools import cache

from anthropic import types as anthropic
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types import responses as openai
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

from tests.support.model import Response


@cache
def _adapter(shape):
    return TypeAdapter(shape)


def built(shape, value):
    """The value as JSON, once the maker's type has taken it."""
    return _adapter(shape).dump_python(
        _adapter(shape).validate_python(value), mode="json", exclude_unset=True
    )


def _unfolded(value):
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {key: _unfolded(each) for key, each in value.items()}
    return value if isinstance(value, str | int | float | None) else [_unfolded(each) for each in value]


def _check(shape, body):
    """A field that the type does not know is left out of what it gives back."""
    streamed = body | {"stream": True}
    assert _unfolded(_adapter(shape).validate_python(streamed)) == streamed


def stream(payloads):
    body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in payloads)
    return Response(body, content_type="text/event-stream")


def _pieces(text):
    return [text[at : at + 4] for at in range(0, len(text), 4)]


class Messages:
    type = "anthropic"

    @staticmethod
    def text(text):
        return {"type": "text", "text": text}

    @staticmethod
    def heard(request):
        """The request, once checked, as a script for chat completions reads it."""
        assert (request.path, request.headers["anthropic-version"]) == ("/v1/messages", "2023-06-01")
        # The client has dropped the sampling fields, which only older models take.
        _check(
            MessageCreateParamsStreaming,
            {name: each for name, each in request.body.items() if name not in {"temperature", "top_p"}},
        )
        system = [{"role": "system", "content": request.body["system"]}] if "system" in request.body else []
        return replace(request, body={"messages": system + request.body["messages"]})

    @staticmethod
    def whole(blocks, stop_reason="end_turn"):
        usage = {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 11}
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted"}
        return built(
            anthropic.Message, head | {"content": blocks, "stop_reason": stop_reason, "usage": usage}
        )

    @staticmethod
    def events(message):
        start = message | {
            "content": [],
            "stop_reason": None,
            "usage": message["usage"] | {"output_tokens": 1},
        }
        events = [{"type": "message_start", "message": start}]
        for index, block in enumerate(message["content"]):
            field = block["type"] if block["type"] in {"text", "thinking"} else None
            deltas = [{"type": f"{field}_delta", field: each} for each in _pieces(block.get(field, ""))]
            if "input" in block:
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            empty = block | ({field: ""} if field else {})
            events += [
                {"type": "content_block_start", "index": index, "content_block": empty},
                *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
                {"type": "content_block_stop", "index": index},
            ]
        end = {"delta": {"stop_reason": message["stop_reason"]}, "usage": {"output_tokens": 11}}
        events += [{"type": "message_delta", **end}, {"type": "message_stop"}]
        first, *rest = (built(anthropic.RawMessageStreamEvent, each) for each in events)
        return [first, {"type": "ping"}, *rest]

    @staticmethod
    def error(kind, message):
        return built(anthropic.ErrorResponse, {"type": "error", "error": {"type": kind, "message": message}})


class Responses:
    type = "responses"

    @staticmethod
    def text(text, **more):
        part = {"type": "output_text", "text": text, "annotations": []}
        return {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [part],
        } | more

    @staticmethod
    def heard(request):
        """The request, once checked, as a script for chat completions reads it."""
        body = request.body
        assert (request.path, body["store"]) == ("/v1/responses", False)
        _check(ResponseCreateParamsStreaming, body | {"input": ""})
        messages = [_adapter(openai.EasyInputMessageParam).validate_python(each) for each in body["input"]]
        system = [{"role": "system", "content": body["instructions"]}] if "instructions" in body else []
        return replace(request, body={"messages": system + messages})

    @staticmethod
    def whole(items, incomplete=None, **more):
        usage = {
            "input_tokens": 7,
            "input_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 0},
            "output_tokens": 11,
            "output_tokens_details": {"reasoning_tokens": 6},
            "total_tokens": 18,
        }
        head = {"id": "resp_1", "object": "response", "created_at": 0, "model": "scripted", "error": None}
        tools = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        ending = {"status": "incomplete", "incomplete_details": {"reason": incomplete}} if incomplete else {}
        return built(
            openai.Response,
            head | tools | {"output": items, "usage": usage, "status": "completed"} | ending | more,
        )

    @staticmethod
    def events(response):
        begun = response | {"output": [], "usage": None, "status": "in_progress", "error": None}
        events = [(openai.ResponseCreatedEvent, "created", {"response": begun})]
        for index, item in enumerate(response["output"]):
            at = {"output_index": index, "item_id": item["id"]}
            empty = item | ({"content": []} if "content" in item else {})
            events.append((openai.ResponseOutputItemAddedEvent, "output_item.added", at | {"item": empty}))
            for part in item.get("content", ()):
                shape = {
                    "output_text": openai.ResponseTextDeltaEvent,
                    "refusal": openai.ResponseRefusalDeltaEvent,
                    "reasoning_text": openai.ResponseReasoningTextDeltaEvent,
                }[part["type"]]
                for each in _pieces(part.get("text") or part["refusal"]):
                    fields = at | {"content_index": 0, "delta": each, "logprobs": []}
                    events.append((shape, f"{part['type']}.delta", fields))
            if item.get("status") == "failed":
                events.append((openai.ResponseMcpCallFailedEvent, "mcp_call.failed", at))
            events.append((openai.ResponseOutputItemDoneEvent, "output_item.done", at | {"item": item}))
        ending = getattr(openai, f"Response{response['status'].title()}Event")
        events.append((ending, response["status"], {"response": response}))
        return [
            built(shape, {"type": f"response.{name}", "sequence_number": number, **fields})
            for number, (shape, name, fields) in enumerate(events)
        ]


def replying(maker, whole):
    """A script that gives this reply, streamed if the request asks for that."""

    def script(request):
        maker.heard(request)
        return stream(maker.events(whole)) if request.body.get("stream") else Response(whole)

    return script


def speaking(maker, script):
    """A script for chat completions, served in this maker's protocol."""
    return lambda request: replying(maker, maker.whole([maker.text(script(maker.heard(request)))]))(request)
