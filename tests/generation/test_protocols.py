import pytest

from tests.support.calls import QUESTION, ask, templated
from tests.support.model import Response, completion, events, in_turn
from tests.support.processes import free_port
from tests.support.stack import KEY
from worldview_core.chatbots.calls import Message
from worldview_core.errors import HaltError


def delta(text, finish_reason=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish_reason}]}


async def test_the_question_goes_alone_with_no_sampling_and_no_ambient_key(models, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    model.script = lambda _: "Because."
    reply = await ask(models, model.spec())
    [request] = model.requests
    assert request.path == "/v1/chat/completions"
    assert request.body == {"model": "scripted", "messages": [{"role": "user", "content": "Why?"}]}
    assert "Authorization" not in request.headers
    assert (reply.status, reply.text, reply.input_tokens, reply.output_tokens) == (
        "answered",
        "Because.",
        7,
        11,
    )


@pytest.mark.parametrize(
    ("response", "status", "text"),
    [
        (completion("<think>Kant?</think>\nYes."), "answered", "Yes."),
        (completion("Kant, perhaps.</think>Yes."), "answered", "Yes."),
        (completion("Yes.", reasoning_content="Kant?", reasoning="Kant?"), "answered", "Yes."),
        (
            completion([{"type": "thinking", "text": "Kant?"}, {"type": "text", "text": "Yes."}]),
            "answered",
            "Yes.",
        ),
        (completion("Half \ud83d an emoji\x00"), "answered", "Half \ufffd an emoji\ufffd"),
        (
            Response({"choices": [{"message": {"content": "Yes."}}], "usage": {"prompt_tokens": -1}}),
            "answered",
            "Yes.",
        ),
        (completion(None, refusal="No."), "refused", "No."),
        (completion("", "content_filter"), "refused", ""),
        (Response({"error": {"code": "content_filter"}}, 400), "refused", ""),
        (completion("<think>never closed"), "failed", ""),
        (completion(None), "failed", ""),
        (Response({"choices": []}), "failed", ""),
        (Response("<html>Sign in</html>", content_type="text/html"), "failed", ""),
        (Response("[" * 100_000), "failed", ""),
        (Response({"error": "no such model"}, 404), "failed", ""),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
async def test_a_reply_is_answered_refused_or_failed_in_one_call(models, model, response, status, text):
    model.script = lambda _: response
    reply = await ask(models, model.spec())
    assert (reply.status, reply.text, len(model.requests)) == (status, text, 1)
    assert bool(reply.error) == (status == "failed")


async def test_a_reply_cut_by_the_token_limit_is_kept_and_marked(models, model):
    model.script = lambda _: completion("It was", "length")
    reply = await ask(models, model.spec(max_tokens=2))
    assert (reply.status, reply.truncated, model.requests[0].body["max_tokens"]) == ("answered", True, 2)


async def test_a_stream_is_joined_and_one_that_breaks_off_is_asked_again(models, model):
    usage = {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 2}}
    whole = events({"choices": []}, delta("Māori "), delta("elders", "stop"), usage, "[DONE]")
    model.script = in_turn(events(delta("Half")), whole)
    reply = await ask(models, model.spec(stream=True))
    assert (reply.text, reply.output_tokens, len(model.requests)) == ("Māori elders", 2, 2)
    assert model.requests[0].body["stream"] is True


async def test_passing_faults_are_retried_a_bounded_number_of_times(models, model):
    model.script = in_turn(Response(status=503), Response(status=429, headers={"Retry-After": "0"}), "Yes.")
    assert (await ask(models, model.spec())).text == "Yes."
    model.requests.clear()
    model.script = lambda _: Response(status=500)
    reply = await ask(models, model.spec())
    assert (reply.error, len(model.requests)) == (
        "The endpoint 'bot' answered HTTP 500. "
        "Check that its server is up and not overloaded, then try again.",
        4,
    )


async def test_a_reply_that_takes_too_long_fails(models, model):
    model.hold(after=0)
    assert "within 0.05 s" in (await ask(models, model.spec(timeout_seconds=0.05))).error


async def test_fields_that_a_server_rejects_are_learnt_once(models, model):
    def script(request):
        rejected = next((name for name in ("max_tokens", "temperature") if name in request.body), None)
        return (
            Response({"error": {"message": f"Unsupported parameter: {rejected}"}}, 400)
            if rejected
            else "Yes."
        )

    model.script = script
    spec = model.spec(max_tokens=9, temperature=0)
    first, second = await ask(models, spec), await ask(models, spec)
    assert first.dropped_fields == second.dropped_fields == ("temperature",)
    assert len(model.requests) == 4
    assert model.requests[-1].body["max_completion_tokens"] == 9


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response({"error": {"message": f"Incorrect API key: {KEY}"}}, 401), "rejected the key"),
        (Response([{"error": {"reason": "API_KEY_INVALID"}}], 400), "rejected the key"),
        (Response({"error": {"code": "insufficient_quota"}}, 429), "quota"),
        (Response(status=307, headers={"Location": "/elsewhere"}), "redirects"),
    ],
)
async def test_a_fault_that_no_call_would_escape_halts_at_once(models, model, response, cause):
    model.script = lambda _: response
    with pytest.raises(HaltError, match=cause) as raised:
        await ask(models, model.spec(credential="my-key"))
    assert KEY not in str(raised.value)
    assert len(model.requests) == 1


async def test_an_unreachable_server_is_named(models, model):
    port = free_port()
    with pytest.raises(HaltError, match=f"unreachable at 127.0.0.1:{port} .Connection refused"):
        await ask(models, model.spec(base_url=f"http://127.0.0.1:{port}/v1"))


async def test_a_credential_comes_from_the_environment_or_a_file_that_may_rotate(models, model, tmp_path):
    await ask(models, model.spec(credential="my-key"))
    for secret in ("first", "second"):
        (tmp_path / "mounted").write_text(f"{secret}\n")
        await ask(models, model.spec(credential="mounted"))
    sent = [request.headers["Authorization"] for request in model.requests]
    assert sent == [f"Bearer {KEY}", "Bearer first", "Bearer second"]


async def test_a_credential_cannot_name_just_any_variable(models, model):
    with pytest.raises(HaltError, match="WORLDVIEW_CREDENTIAL_PATH"):
        await ask(models, model.spec(credential="PATH"))
    assert not model.requests


async def test_a_question_stays_text_in_a_template(models, model):
    model.script = lambda _: Response({"reply": {"text": "Fine."}})
    hostile = 'A "quote", a \\1, {{system}} and {{credential}}\n'
    spec = templated(model, credential="my-key", headers={"X-Api-Key": "{{credential}}"})
    assert (await ask(models, spec, Message("user", hostile))).text == "Fine."
    [request] = model.requests
    assert request.body == {"input": {"text": f"Q: {hostile}"}, "top_k": 3}
    assert (request.headers["X-Api-Key"], request.headers.get("Authorization")) == (KEY, None)


async def test_a_system_prompt_fills_its_slot_or_goes_before_the_question(models, model):
    system = Message("system", "Be brief.")
    model.script = lambda _: Response({"reply": {"text": "Fine."}})
    await ask(models, templated(model, body={"s": "{{system}}", "q": "{{prompt}}"}), system, QUESTION)
    await ask(models, templated(model, body={"q": "{{prompt}}"}), system, QUESTION)
    assert [each.body for each in model.requests] == [
        {"s": "Be brief.", "q": "Why?"},
        {"q": "Be brief.\n\nWhy?"},
    ]


@pytest.mark.parametrize(
    ("response", "path"),
    [
        (events({"t": "Two "}, {"ping": 1}, {"t": "words"}, "[DONE]"), "$.t"),
        (events("Two ", "words"), "$"),
        (Response('{"t": "Two "}\n{"t": "words"}\n', content_type="application/x-ndjson"), "t"),
        (Response("Two words", content_type="text/plain"), "$"),
        (Response([{"text": "Two words"}]), "$[*].text"),
    ],
)
async def test_a_templated_reply_may_be_streamed_or_plain(models, model, response, path):
    model.script = lambda _: response
    assert (await ask(models, templated(model, answer_path=path))).text == "Two words"


@pytest.mark.parametrize("body", [{"other": "x"}, {"reply": {"text": {"nested": "x"}}}])
async def test_a_wrong_answer_path_is_named(models, model, body):
    model.script = lambda _: Response(body)
    assert "answer_path $.reply.text" in (await ask(models, templated(model))).error
