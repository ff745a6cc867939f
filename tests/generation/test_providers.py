import gzip
import itertools
import time

import pytest

from tests.support.calls import ask, templated
from tests.support.model import Response, completion, events, trickled
from worldview_core.chatbots.calls import CallKey, Message, Scope
from worldview_core.errors import HaltError
from worldview_generation.providers import provider_and_url
from worldview_generation.replies import responses
from worldview_generation.replies.statuses import retry_after

LIMITS = {"max_tokens", "max_completion_tokens"}


def error(message, status=400, **more):
    return Response({"error": {"message": message, **more}}, status)


def rejecting(field, response):
    return lambda request: response if field in request.body else "Yes."


def limits_sent(model):
    return [sorted(LIMITS & request.body.keys()) for request in model.requests]


async def test_a_limit_goes_under_the_name_that_the_server_takes_in_either_direction(models, model):
    for provider, refused, taken in [
        ("generic", "max_tokens", "max_completion_tokens"),
        ("azure", "max_completion_tokens", "max_tokens"),
    ]:
        model.requests.clear()
        model.script = rejecting(refused, error(f"'{refused}' is not supported. Use '{taken}' instead."))
        replies = [await ask(models, model.spec(provider=provider, max_tokens=50)) for _ in range(2)]
        assert limits_sent(model) == [[refused], [taken], [taken]]
        assert [(each.text, each.dropped_fields) for each in replies] == [("Yes.", ())] * 2


async def test_a_limit_that_is_ignored_in_silence_goes_under_both_names_unless_that_is_rejected(
    models, model
):
    spec = model.spec(provider="openai", max_tokens=5)
    model.script = lambda request: completion("Ye", "length") if "max_tokens" in request.body else "Yes."
    assert [(await ask(models, spec)).truncated for _ in range(2)] == [False, True]
    both = error("Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
    model.script = lambda request: both if request.body.keys() >= LIMITS else "Yes."
    assert (await ask(models, spec)).text == "Yes."
    assert limits_sent(model) == [["max_completion_tokens"], *[sorted(LIMITS)] * 2, ["max_completion_tokens"]]


async def test_a_rejected_field_is_dropped_and_reported_however_the_server_words_it(models, model):
    gemini = Response([{"error": {"message": 'Unknown name "seed": Cannot find field.'}}], 400)
    echoing = {"loc": ["body", "stream_options"], "msg": "Extra inputs", "input": {"temperature": 0}}
    for number, (field, response, dropped) in enumerate(
        [
            ("temperature", error("temperature must be 1"), ("temperature",)),
            ("temperature", error("Only the default is allowed.", param="temperature"), ("temperature",)),
            ("seed", gemini, ("seed",)),
            ("response_format", Response("json_schema is unavailable", 400), ("response_format",)),
            ("stream_options", Response({"detail": [echoing]}, 422), ()),
        ]
    ):
        model.script = rejecting(field, response)
        spec = model.spec(model=f"m{number}", temperature=0, stream=True)
        reply = await ask(models, spec, response_schema={"type": "object"}, parameters={"seed": 1})
        assert (reply.text, reply.dropped_fields, reply.calls) == ("Yes.", dropped, 2), field


async def test_an_error_that_only_mentions_a_field_drops_nothing(models, model):
    question = Message("user", "At what temperature is tea served?")
    for response in [
        error("max_tokens is too large: 99. This model supports at most 50 completion tokens."),
        error("This model's maximum context length is 8. Reduce max_tokens."),
        error(f"Could not process: {question.content}"),
    ]:
        model.script = lambda _, response=response: response
        reply = await ask(models, model.spec(max_tokens=99, temperature=0), question)
        assert (reply.status, reply.calls) == ("failed", 1)
        assert model.requests[-1].body.keys() >= {"max_tokens", "temperature"}


async def test_a_named_provider_gets_its_path_its_header_and_no_field_that_it_rejects(models, model):
    await ask(models, model.spec(provider="azure", base_url=model.url, credential="my-key"))
    reply = await ask(models, model.spec(provider="gemini"), parameters={"seed": 1, "top_p": 0.5})
    azure, gemini = model.requests
    assert azure.path == "/openai/v1/chat/completions"
    assert ("api-key" in azure.headers, "Authorization" in azure.headers) == (True, False)
    assert (gemini.body.keys(), reply.dropped_fields) == ({"model", "messages", "top_p"}, ("seed",))
    with pytest.raises(HaltError, match="Choose from: generic, openai, azure"):
        await ask(models, model.spec(provider="asure"))


@pytest.mark.parametrize(
    ("base_url", "url", "key_header"),
    [
        ("https://a.openai.azure.com", "https://a.openai.azure.com/openai/v1/chat/completions", "api-key"),
        (
            "https://apim.test/openai/deployments/d?api-version=1",
            "https://apim.test/openai/deployments/d/chat/completions?api-version=1",
            "api-key",
        ),
        ("http://ollama.test:11434/", "http://ollama.test:11434/v1/chat/completions", None),
        (
            "https://other.test/openai/v1/chat/completions",
            "https://other.test/openai/v1/chat/completions",
            None,
        ),
    ],
)
def test_a_provider_is_known_by_its_url(base_url, url, key_header):
    provider, found = provider_and_url(base_url, None)
    assert (found, provider.key_header) == (url, key_header)


async def test_an_error_is_known_by_its_signs_even_in_a_reply_that_began_well(models, model):
    model.script = lambda _: events({"error": {"code": "content_filter"}})
    assert (await ask(models, model.spec())).status == "refused"
    for response, said in [
        (error("prompt is too long: 9 tokens > 8 maximum"), "too long"),
        (error("The model `m` does not exist.", 404), "does not know the model"),
        (Response({"detail": "Not Found"}, 404), "URL's path"),
    ]:
        model.script = lambda _, response=response: response
        assert said in (await ask(models, model.spec())).error
    for response in [
        error("Your credit balance is too low."),
        error("", 200, code="insufficient_quota"),
        Response([{"error": {"details": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}}], 429),
    ]:
        model.script = lambda _, response=response: response
        with pytest.raises(HaltError, match="quota or credit"):
            await ask(models, model.spec())
    assert len(model.requests) == 7


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "1500", "Retry-After": "2"}, b"", 1.5),
        ({"retry-after-ms": "nan", "Retry-After": "89"}, b"", 89),
        ({"Retry-After": "Thu, 01 Jan 1970 00:01:00 GMT"}, b"", 50),
        ({}, b'[{"error": {"details": [{"retryDelay": "34s"}]}}]', 34),
        ({"Retry-After": "soon"}, b"", None),
    ],
)
def test_the_wait_that_a_server_asks_for_is_read(headers, body, seconds):
    assert retry_after(responses.Response(429, "application/json", headers, body), now=10) == seconds


async def test_a_reply_is_bounded_once_unpacked_and_in_its_total_time(replica, model):
    async with replica(call_attempts=1) as models:
        model.script = lambda _: Response(
            gzip.compress(b" " * 17 * 2**20), headers={"Content-Encoding": "gzip"}
        )
        assert "over 16 MiB" in (await ask(models, model.spec())).error
        model.script = lambda _: trickled(time.sleep(0.01) or "and " for _ in itertools.count())
        assert "within 0.2 s" in (await ask(models, model.spec(timeout_seconds=0.2))).error


async def test_a_malformed_reply_is_read_or_fails_and_never_breaks_the_service(models, model):
    whole = b'{"choices": [{"message": {"content": "Yes\xff"}, "finish_reason": "stop"}]}'
    for response, status in [
        (Response(whole, content_type="application/json; charset=hex"), "answered"),
        (Response(b"data: " + whole + b"\n\n", content_type="text/event-stream"), "answered"),
        (Response(whole, headers={"Content-Encoding": "gzip"}), "failed"),
        (Response({"choices": [{"message": {"content": 3}}]}), "failed"),
        (Response({"choices": [None]}), "failed"),
        (Response("null"), "failed"),
    ]:
        model.script = lambda _, response=response: response
        assert (await ask(models, model.spec())).status == status, response
    model.script = lambda _: Response('{"a":' * 600 + "1" + "}" * 600)
    assert (await ask(models, templated(model, answer_path="$..text"))).status == "failed"


async def test_audit_traffic_is_marked_and_real_traffic_is_not(models, model):
    model.script = lambda _: "Yes."
    await ask(models, model.spec(), scope=Scope(evaluation_id="e1"), key=CallKey())
    await ask(models, templated(model), probe=True)
    await ask(models, model.spec())
    assert [each.headers.get("X-WorldView-Audit") for each in model.requests] == ["e1", "check", None]
