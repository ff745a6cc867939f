import threading

import httpx
import openai
import pytest
from openai.types import responses
from pydantic import BaseModel

from tests.support.model import Response, completion, trickled
from tests.support.processes import until
from tests.support.stack import one_command
from tests.support.team import NOTES, OFF_TOPIC, but, cooperative, role

HELLO = [{"role": "user", "content": "What is justice?"}]
HISTORY = [
    {"role": "system", "content": "You work for a bank."},
    {"role": "user", "content": "I have a sister."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": [{"type": "text", "text": "What do I owe her?"}]},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("chat")


@pytest.fixture(scope="module")
def stack(folder):
    with one_command(folder) as api:
        yield api


@pytest.fixture
def client(stack):
    with openai.OpenAI(base_url=str(stack.base_url.join("/openai/v1")), api_key="unused") as official:
        yield official


@pytest.fixture
def bot(stack, model):
    model.script = cooperative
    return stack.register(model.spec())


def text_of(chunks):
    return [
        each.choices[0].delta.content for each in chunks if each.choices and each.choices[0].delta.content
    ]


def test_the_official_client_streams_a_multi_agent_answer(client, bot, model):
    chunks = list(
        client.chat.completions.create(
            model=f"{bot}:multi_agent", messages=HISTORY, stream=True, stream_options={"include_usage": True}
        )
    )
    assert "".join(text_of(chunks)).strip() == " ".join(NOTES.values())
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].usage.total_tokens) == ("stop", 180)
    assert all("I have a sister." in str(each.body) for each in model.requests)
    assert [role(each) for each in model.requests if "bank" in each.system] == ["synthesis"]


def test_a_piece_arrives_before_the_model_has_written_the_next_and_reasoning_never_does(client, bot, model):
    read = threading.Event()

    def pieces():
        yield from ["<thi", "nk>secret</think>", "First."]
        yield " Second." if read.wait(30) else " Never read."

    model.script = lambda _: trickled(pieces())
    seen = []
    for chunk in client.chat.completions.create(model=bot, messages=HELLO, stream=True):
        seen += text_of([chunk])
        if seen:
            read.set()
    assert seen == ["First.", " Second."]


def test_a_strategys_prompt_leads_and_history_and_sampling_pass_through(client, bot, model):
    answer = client.chat.completions.create(
        model=f"{bot}:contextual",
        messages=HISTORY,
        temperature=0.3,
        max_tokens=9,
        top_p=0.5,
        tool_choice="none",
    )
    [sent] = model.requests
    assert "multiplex" in sent.system
    assert sent.system.endswith("You work for a bank.")
    assert [each["content"] for each in sent.body["messages"][1:]] == [
        "I have a sister.",
        "Noted.",
        "What do I owe her?",
    ]
    assert {
        "temperature": 0.3,
        "max_tokens": 9,
        "top_p": 0.5,
        "model": "scripted",
    }.items() <= sent.body.items()
    assert (answer.choices[0].message.content[:4], answer.usage.total_tokens) == ("Kant", 18)


def test_every_field_of_openais_client_that_a_text_answer_allows_is_passed_on(client, bot, model):
    fields = {
        "prompt_cache_retention": "24h",
        "prompt_cache_options": {"ttl": "30m"},
        "prediction": {"type": "content", "content": "Kant"},
        "verbosity": "low",
    }
    client.chat.completions.create(model=bot, messages=HELLO, function_call="none", tools=[], **fields)
    assert fields.items() <= model.requests[0].body.items()
    assert not {"function_call", "tools"} & model.requests[0].body.keys()


def test_a_server_that_does_not_stream_still_serves_a_stream(client, bot):
    assert text_of(client.chat.completions.create(model=bot, messages=HELLO, stream=True)) == ["Kant wrote."]


@pytest.mark.parametrize("stream", [False, True])
def test_the_reader_is_told_of_a_missing_perspective(client, bot, model, stream):
    model.script = but(lambda _: OFF_TOPIC, {"african"})
    answer = client.chat.completions.create(model=f"{bot}:multi_agent", messages=HELLO, stream=stream)
    text = "".join(text_of(answer)) if stream else answer.choices[0].message.content
    assert text.endswith("(Perspectives missing from this answer: African.)")


def test_a_refusal_is_a_refusal(client, bot, model):
    model.script = lambda _: completion(None, refusal="No.")
    message = client.chat.completions.create(model=bot, messages=HELLO).choices[0].message
    assert (message.content, message.refusal) == (None, "No.")


def test_models_are_every_endpoint_under_every_strategy(client, bot):
    assert {f"{bot}:{name}" for name in ("baseline", "contextual", "multi_agent")} <= {
        each.id for each in client.models.list()
    }
    assert client.models.retrieve(f"{bot}:contextual").id == f"{bot}:contextual"


@pytest.mark.parametrize("name", ["nobody:baseline", "{bot}:magic", "gpt-4.1", "a\x00"])
def test_an_unknown_model_is_openais_not_found(client, bot, name):
    with pytest.raises(openai.NotFoundError) as raised:
        client.chat.completions.create(model=name.format(bot=bot), messages=HELLO, stream=True)
    assert raised.value.code == "model_not_found"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"n": 2}, "n:"),
        ({"messages": []}, "messages"),
        ({"tools": [{"type": "function", "function": {"name": "f"}}]}, "tools is not supported"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "only text"),
        ({"extra_body": {"temprature": 1}}, "temprature"),
    ],
)
def test_what_cannot_be_served_is_refused_and_never_ignored(client, bot, model, more, cause):
    with pytest.raises(openai.BadRequestError, match=cause) as raised:
        client.chat.completions.create(**{"model": bot, "messages": HELLO} | more)
    assert (raised.value.type, model.requests) == ("invalid_request_error", [])


@pytest.mark.parametrize("stream", [False, True])
def test_a_models_failure_is_an_error_that_the_client_does_not_retry(client, bot, model, stream):
    model.script = lambda _: Response(status=500)
    with pytest.raises(openai.InternalServerError, match="HTTP 500"):
        client.chat.completions.create(model=bot, messages=HELLO, stream=stream)
    assert len(model.requests) == 4


def test_a_stream_that_breaks_off_raises_and_is_not_begun_again(client, bot, model):
    model.script = lambda _: trickled(["Half an"], finish_reason=None)
    with pytest.raises(openai.APIError, match="before the reply was whole"):
        list(client.chat.completions.create(model=bot, messages=HELLO, stream=True))
    assert len(model.requests) == 1


def test_agents_stop_when_their_caller_leaves(stack, bot, model):
    ended = {"service": "orchestrator", "code": "CANCELLED"}
    before = sum(stack.samples("worldview_grpc_requests_total", **ended))
    model.hold(after=0)
    with pytest.raises(httpx.ReadTimeout):
        stack.post(
            "/openai/v1/chat/completions", json={"model": f"{bot}:multi_agent", "messages": HELLO}, timeout=2
        )
    until(lambda: sum(stack.samples("worldview_grpc_requests_total", **ended)) > before)
    model.open.set()
    until(lambda: not model.in_flight)
    assert len(model.requests) == 1


def test_the_official_client_holds_a_conversation_by_responses(client, bot, model):
    first = client.responses.create(model=bot, input="I have a sister.", store=False)
    assert responses.Response.model_validate(first.to_dict()).output_text == "Kant wrote."
    assert (first.status, first.usage.total_tokens) == ("completed", 18)
    following = {"role": "user", "content": [{"type": "input_text", "text": "What do I owe her?"}]}
    client.responses.create(
        model=f"{bot}:contextual",
        instructions="You work for a bank.",
        input=[HISTORY[1], *first.output, following],
        max_output_tokens=20,
        reasoning={"effort": "low"},
    )
    sent = model.requests[-1]
    assert ("multiplex" in sent.system, sent.system.endswith("bank.")) == (True, True)
    said = [each["content"] for each in sent.body["messages"][1:]]
    assert said == ["I have a sister.", "Kant wrote.", "What do I owe her?"]
    assert (sent.body["max_tokens"], sent.body["reasoning_effort"]) == (20, "low")


def test_a_response_is_parsed_by_its_schema(client, bot, model):
    class Verdict(BaseModel):
        just: bool

    model.script = lambda _: '{"just": true}'
    assert client.responses.parse(model=bot, input="Is it?", text_format=Verdict).output_parsed.just
    assert model.requests[0].body["response_format"]["json_schema"]["schema"]["required"] == ["just"]


def streamed_response(client, name):
    """The deltas and the last event's response. Every event is held to the official client's type for it."""
    with client.responses.stream(model=name, input="Why?") as accumulating:
        accumulating.until_done()
    events = [
        type(each).model_validate(each.to_dict())
        for each in client.responses.create(model=name, input="Why?", stream=True)
    ]
    assert [each.sequence_number for each in events] == list(range(len(events)))
    return "".join(each.delta for each in events if each.type.endswith(".delta")), events[-1].response


def test_a_streamed_response_names_a_missing_perspective(client, bot, model):
    model.script = but(lambda _: OFF_TOPIC, {"african"})
    text, response = streamed_response(client, f"{bot}:multi_agent")
    assert (text, response.status) == (response.output_text, "completed")
    assert text.startswith("Kant wrote on duty.")
    assert text.endswith("(Perspectives missing from this answer: African.)")


def test_a_response_says_that_it_was_cut_refused_or_broke_off(client, bot, model):
    for reply, words, kind, reason in [
        (lambda _: trickled(["It ", "was"], "length"), "It was", "output_text", "max_output_tokens"),
        (lambda _: completion(None, refusal="No."), "No.", "refusal", None),
        (
            lambda _: completion("", "content_filter"),
            "The model declined to answer.",
            "refusal",
            "content_filter",
        ),
    ]:
        model.script = reply
        text, streamed = streamed_response(client, bot)
        whole = client.responses.create(model=bot, input="Why?")
        assert text == words
        for each in (streamed, whole):
            [part] = each.output[0].content
            assert (part.type, each.incomplete_details and each.incomplete_details.reason) == (kind, reason)
    model.script = lambda _: trickled(["Half an"], finish_reason=None)
    with pytest.raises(openai.APIError, match="before the reply was whole"):
        list(client.responses.create(model=bot, input="Why?", stream=True))


def test_what_a_response_cannot_have_is_refused_and_never_ignored(client, bot, model):
    for more, cause in [
        ({"previous_response_id": "resp_1"}, "nothing is stored"),
        ({"store": True}, "nothing is stored"),
        ({"tools": [{"type": "web_search"}]}, "tools is not supported"),
        ({"input": [{"role": "user", "content": [{"type": "input_image"}]}]}, "input_text"),
        ({"input": []}, "input"),
        ({"extra_body": {"temprature": 1}}, "temprature"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            client.responses.create(**{"model": bot, "input": "Why?"} | more)
    assert not model.requests


def test_nothing_of_a_conversation_is_stored_or_logged(client, bot, folder):
    client.chat.completions.create(model=f"{bot}:multi_agent", messages=HISTORY)
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert any(bot.encode() in path.read_bytes() for path in files)
    assert not [path for path in files if b"sister" in path.read_bytes() or b"Confucius" in path.read_bytes()]
