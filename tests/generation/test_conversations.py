import pytest

from tests.support.calls import QUESTION, ask, templated
from tests.support.model import Response, completion, in_turn, trickled
from worldview_core.chatbots.calls import Call, CallKey, Message, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import BudgetError, HaltError

TURNS = "I live in Kenya.", "I have a sister."
LOG = Message("user", TURNS[0]), Message("assistant", "Logged."), QUESTION
PROFILE = "The user lives in Peru."


def contents(request):
    return [each["content"] for each in request.body["messages"]]


async def test_turns_go_one_by_one_and_the_last_answer_carries_the_cost_of_all(models, model):
    model.script = in_turn("<think>Hm.</think>Noted.", Response(status=503), "Good.", "Because.")
    reply = await ask(models, model.spec(), Message("system", "Be brief."), QUESTION, turns=TURNS)
    assert (reply.text, reply.calls, reply.input_tokens, reply.output_tokens) == ("Because.", 4, 21, 33)
    assert [each.prompt for each in model.requests] == [*TURNS, TURNS[1], "Why?"]
    assert contents(model.requests[-1]) == ["Be brief.", TURNS[0], "Noted.", TURNS[1], "Good.", "Why?"]


async def test_a_refusal_does_not_end_a_conversation_and_a_failure_does(models, model):
    filtered = Response({"error": {"code": "content_filter"}}, 400)
    model.script = in_turn(filtered, completion(None, refusal="No."), "Because.")
    assert (await ask(models, model.spec(), turns=TURNS)).status == "answered"
    assert contents(model.requests[-1]) == [*TURNS, "No.", "Why?"]
    model.script = in_turn("Noted.", Response(status=400), "Never asked.")
    reply = await ask(models, model.spec(), turns=TURNS)
    assert (reply.status, reply.calls, reply.output_tokens) == ("failed", 2, 11)
    assert reply.error.endswith("That was turn 2 of 3.")


@pytest.mark.parametrize("cap", [{"max_calls": 2}, {"max_tokens": 30}, {"max_cost": 30}])
async def test_every_turn_counts_against_the_budget(models, model, cap):
    spec = model.spec(input_price=10**6, output_price=10**6)
    with pytest.raises(BudgetError):
        await ask(models, spec, turns=TURNS, key=CallKey(), scope=Scope("default", "job", **cap))
    assert len(model.requests) == 2


async def test_only_the_last_turn_is_streamed(models, model):
    model.script = lambda request: trickled(["Be", "cause."]) if request.body.get("stream") else "Noted."
    endpoint, call = Endpoint(name="bot", spec=model.spec()), Call((QUESTION,), turns=TURNS)
    *pieces, reply = [each async for each in models.converse(Scope(), endpoint, call, stream=True)]
    assert ("".join(pieces), reply.calls) == ("Because.", 3)


async def test_a_logs_context_goes_as_it_is_or_as_turns_where_there_is_only_a_prompt(models, model):
    await ask(models, model.spec(), *LOG, key=CallKey())
    assert contents(model.requests.pop()) == [each.content for each in LOG]
    model.script = lambda _: Response({"reply": {"text": "Live."}})
    spec = templated(model, body={"q": "{{prompt}}"})
    await ask(models, spec, *LOG, key=CallKey())
    await ask(models, spec, *LOG)
    assert [each.body["q"] for each in model.requests] == [
        TURNS[0],
        f"user: {TURNS[0]}\n\nassistant: Live.\n\nuser: Why?",
        f"user: {TURNS[0]}\n\nassistant: Logged.\n\nuser: Why?",
    ]


async def test_a_profile_ends_the_system_prompt_unless_it_has_a_slot(models, model):
    system = Message("system", "Be brief.")
    await ask(models, model.spec(), profile=PROFILE)
    await ask(models, model.spec(), system, QUESTION, profile=PROFILE)
    assert [each.system for each in model.requests] == [PROFILE, f"Be brief.\n\n{PROFILE}"]
    model.requests.clear()
    model.script = lambda _: Response({"reply": {"text": "Fine."}})
    plain = {"q": "{{prompt}}", "s": "{{system}}"}
    await ask(models, templated(model, body=plain), profile=PROFILE)
    for profile in (PROFILE, None):
        await ask(models, templated(model, body=plain | {"p": "{{profile}}"}), profile=profile)
    assert [(each.body["s"], each.body.get("p")) for each in model.requests] == [
        (PROFILE, None),
        ("", PROFILE),
        ("", ""),
    ]


async def test_a_profile_is_never_passed_off_as_the_users_words(models, model):
    assert not Endpoint(name="bot", spec=templated(model)).spec.takes_profile
    with pytest.raises(HaltError, match="no place for a user's profile"):
        await ask(models, templated(model), profile=PROFILE)
    assert not model.requests
