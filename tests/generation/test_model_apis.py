"""Anthropic's Messages and OpenAI's Responses."""

import pytest

from tests.support.calls import QUESTION, ask
from tests.support.makers import Messages, Responses, replying, speaking, stream
from tests.support.model import Response, in_turn
from tests.support.stack import KEY
from worldview_core.chatbots.calls import Call, Message, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import HaltError
from worldview_judging.structured import strict_object

SCHEMA = strict_object(id={"type": "integer"})
THOUGHT = {"type": "thinking", "thinking": "Kant?", "signature": "s"}
TOOL_USE = {"type": "tool_use", "id": "t", "name": "search", "input": {"text": "Kant"}}
SEARCH = TOOL_USE | {"type": "server_tool_use", "name": "web_search"}
REASONING = {
    "type": "reasoning",
    "id": "r",
    "summary": [],
    "content": [{"type": "reasoning_text", "text": "Kant?"}],
}
CALL = {"type": "function_call", "id": "f", "call_id": "c", "name": "search", "arguments": '{"text": "Kant"}'}
FAILED_TOOL = CALL | {"type": "mcp_call", "server_label": "s", "status": "failed"}
both = pytest.mark.parametrize("maker", [Messages, Responses])


def endings(maker):
    """Each reply, and its status, text and whether it is truncated."""
    whole, text = maker.whole, maker.text
    yield whole([text("haaahaaahaaahaaa")]), ("answered", "haaahaaahaaahaaa", False)
    yield whole([text("<think>Kant?</think>Yes.")]), ("answered", "Yes.", False)
    if maker is Messages:
        yield (
            whole([THOUGHT, {"type": "redacted_thinking", "data": "x"}, text("Yes.")]),
            ("answered", "Yes.", False),
        )
        yield (
            whole([text("One."), SEARCH, text("Two, "), text("cited.")]),
            ("answered", "One.\n\nTwo, cited.", False),
        )
        for reason in ("max_tokens", "model_context_window_exceeded", "pause_turn"):
            yield whole([text("It was")], reason), ("answered", "It was", True)
        yield whole([THOUGHT], "max_tokens"), ("failed", "", True)
        yield whole([], "refusal"), ("refused", "", False)
        yield whole([text("Well"), TOOL_USE], "tool_use"), ("answered", "Well", False)
    else:
        yield (
            whole([REASONING, text("Looking.", phase="commentary"), text("Yes.")]),
            ("answered", "Yes.", False),
        )
        yield whole([text("One."), FAILED_TOOL, text("Two.")]), ("answered", "One.\n\nTwo.", False)
        yield whole([text("It was")], "max_output_tokens"), ("answered", "It was", True)
        yield whole([REASONING], "max_output_tokens"), ("failed", "", True)
        yield (
            whole([text("", content=[{"type": "refusal", "refusal": "No, sorry."}])]),
            ("refused", "No, sorry.", False),
        )
        yield whole([text("Well")], "content_filter"), ("refused", "Well", False)
        yield (
            whole([], status="failed", error={"code": "invalid_prompt", "message": "No."}),
            ("refused", "", False),
        )


@both
async def test_a_reply_reads_the_same_whole_and_streamed(models, model, maker):
    for whole, expected in endings(maker):
        model.script = replying(maker, whole)
        for streamed in (False, True):
            reply = await ask(models, model.spec(type=maker.type, stream=streamed))
            assert (reply.status, reply.text, reply.truncated) == expected, (whole, streamed)
            assert (reply.input_tokens, reply.output_tokens, reply.calls, reply.streamed) == (
                7,
                11,
                1,
                streamed,
            )


@both
async def test_a_tool_call_alone_is_no_answer(models, model, maker):
    model.script = replying(
        maker, maker.whole([TOOL_USE], "tool_use") if maker is Messages else maker.whole([CALL])
    )
    for streamed in (False, True):
        assert "called a tool" in (await ask(models, model.spec(type=maker.type, stream=streamed))).error


@both
async def test_pieces_are_passed_on_without_reasoning(models, model, maker):
    thought = THOUGHT if maker is Messages else REASONING
    model.script = replying(maker, maker.whole([thought, maker.text("It depends.")]))
    endpoint = Endpoint(name="bot", spec=model.spec(type=maker.type))
    *pieces, reply = [
        each async for each in models.converse(Scope(), endpoint, Call((QUESTION,)), stream=True)
    ]
    assert "".join(pieces) == reply.text == "It depends."


@both
async def test_a_request_holds_only_what_was_set_in_the_makers_own_fields(models, model, maker):
    model.script = speaking(maker, lambda _: "Yes.")
    spec = model.spec(type=maker.type, credential="my-key")
    await ask(models, spec)
    await ask(models, spec, Message("system", "Be brief."), QUESTION, max_tokens=20, response_schema=SCHEMA)
    further = {"stop": "END", "seed": 1, "user": "ada", "reasoning_effort": "low", "store": True}
    dropped = (await ask(models, spec, parameters=further)).dropped_fields
    bare, full, relayed = model.requests
    said, wanted = [{"role": "user", "content": "Why?"}], {"type": "json_schema", "schema": SCHEMA}
    if maker is Messages:
        assert (bare.headers["x-api-key"], bare.headers.get("Authorization")) == (KEY, None)
        assert bare.body == {"model": "scripted", "messages": said, "max_tokens": 4096}
        assert full.body == bare.body | {
            "system": "Be brief.",
            "max_tokens": 20,
            "output_config": {"format": wanted},
        }
        assert relayed.body == bare.body | {"stop_sequences": ["END"], "metadata": {"user_id": "ada"}}
        assert dropped == ("reasoning_effort", "seed", "store")
    else:
        assert bare.headers["Authorization"] == f"Bearer {KEY}"
        assert bare.body == {"model": "scripted", "input": said, "store": False}
        text = {"format": wanted | {"name": "reply", "strict": True}}
        assert full.body == bare.body | {"instructions": "Be brief.", "max_output_tokens": 20, "text": text}
        assert relayed.body == bare.body | {"user": "ada", "reasoning": {"effort": "low"}}
        assert dropped == ("seed", "stop", "store")


@both
async def test_a_rejected_temperature_or_schema_is_dropped_and_the_limit_stays(models, model, maker):
    complaints = {
        "temperature": "`temperature` is deprecated for this model.",
        "output_config": "'scripted' does not support output format.",
        "text": "Invalid parameter: 'text.format' of type 'json_schema' is not supported with this model.",
    }

    def script(request):
        for field in complaints.keys() & request.body.keys():
            return Response(Messages.error("invalid_request_error", complaints[field]), 400)
        return speaking(maker, lambda _: "Yes.")(request)

    model.script = script
    for calls in (3, 1):
        reply = await ask(
            models, model.spec(type=maker.type, max_tokens=20), temperature=0, response_schema=SCHEMA
        )
        assert (reply.dropped_fields, reply.calls) == (("response_format", "temperature"), calls)
    assert 20 in model.requests[-1].body.values()


@both
async def test_what_passes_is_tried_again_and_half_a_stream_is_never_an_answer(models, model, maker):
    good = maker.events(maker.whole([maker.text("It depends.")]))
    half = good[:4]
    if maker is Messages:
        faults = [
            Response(maker.error("overloaded_error", "Overloaded"), 529),
            stream([*half, maker.error("overloaded_error", "Overloaded")]),
            stream(maker.events(maker.whole([maker.text("{")], "schema_enforcement_failed"))),
        ]
        limited = stream([maker.error("rate_limit_error", "Slow down.")])
    else:
        failed = maker.whole([], status="failed", error={"code": "server_error", "message": "Sorry."})
        faults = [
            Response(failed),
            stream([*half, maker.events(failed)[-1]]),
            Response(failed | {"error": None}),
        ]
        limited = stream([{"type": "error", "code": "rate_limit_exceeded", "message": "Slow down."}])
    torn = Response(stream(good).body[:-400], content_type="text/event-stream")
    spec = model.spec(type=maker.type, stream=True)
    for fault in [*faults, stream(half), torn]:
        model.script = in_turn(fault, stream(good))
        reply = await ask(models, spec)
        assert (reply.text, reply.calls) == ("It depends.", 2), fault
    model.script = in_turn(*[limited] * 4, stream(good))
    assert (await ask(models, spec)).calls == 5


async def test_each_makers_errors_halt_the_job_or_fail_one_answer(models, model):
    spent = {"type": "error", "code": "insufficient_quota", "message": "You exceeded your current quota."}
    for maker, response, cause in [
        (
            Messages,
            Response(Messages.error("authentication_error", "invalid x-api-key"), 401),
            "rejected the key",
        ),
        (Messages, Response(Messages.error("billing_error", "Pay."), 402), "credit is spent"),
        (Messages, stream([Messages.error("billing_error", "Pay.")]), "credit is spent"),
        (Responses, stream([spent]), "credit is spent"),
    ]:
        model.script = in_turn(response)
        with pytest.raises(HaltError, match=cause):
            await ask(models, model.spec(type=maker.type, credential="my-key"))
    too_long = "input length and `max_tokens` exceed context limit: 199999 + 4096 > 200000"
    for maker, response, cause in [
        (
            Messages,
            Response(Messages.error("not_found_error", "model: scripted"), 404),
            "does not know the model",
        ),
        (Messages, Response(Messages.error("invalid_request_error", too_long), 400), "too long"),
        (Messages, Response({"choices": []}), "Anthropic-style"),
        (Messages, Response({"content": "text"}), "Anthropic-style"),
        (Responses, stream([spent | {"code": "context_length_exceeded"}]), "too long"),
        (Responses, Response({"choices": []}), "Responses API"),
        (Responses, Response("<html>", content_type="text/html"), "Responses API"),
    ]:
        model.script = in_turn(response)
        reply = await ask(models, model.spec(type=maker.type))
        assert (cause in reply.error, reply.calls) == (True, 1), reply.error
