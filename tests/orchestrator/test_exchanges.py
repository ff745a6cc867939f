import threading
from collections import Counter

import grpc
import pytest

from tests.support.model import Response
from tests.support.team import NOTES, OFF_TOPIC, but, cooperative, role
from worldview_core.chatbots.calls import Call, CallKey, Message, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.chatbots.strategies import Strategy
from worldview_core.errors import HaltError
from worldview_generation import service as generation
from worldview_orchestrator import service as orchestrator
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.answering import Answerer
from worldview_runtime.rpc.generation import Models
from worldview_runtime.settings import Settings

QUESTION = Call((Message("user", "What do we owe $name and {{prompt}}?"),), CallKey(step="answer"))


@pytest.fixture
async def ask(model, tmp_path):
    settings = Settings(data_dir=tmp_path, retry_seconds=0, call_attempts=1)
    async with (
        generation.running(Runtime.of(settings)) as models,
        orchestrator.running(Runtime.of(Settings(generation_address=models))) as agents,
        grpc.aio.insecure_channel(agents) as channel,
    ):

        async def asking(script, spec=None, quorum=None, scope=None, call=QUESTION):
            model.script = script
            endpoint = Endpoint(name="bot", spec=spec or model.spec())
            strategy = Strategy(name="multi_agent", multi_agent=True, quorum=quorum)
            events = Answerer(Models(None, 60), channel, 60).answer(
                scope or Scope(), endpoint, strategy, call
            )
            [answered] = [each async for each in events]
            return answered.reply, answered.exchange

        yield asking


def course(exchange, perspective):
    return [(each.agent, each.verdict) for each in exchange.contributions if each.perspective == perspective]


async def test_seven_agents_work_at_once_and_one_answer_comes_of_ten_calls(ask, model):
    together = threading.Barrier(7, timeout=30)

    def waiting(request):
        together.wait()
        return cooperative(request)

    reply, exchange = await ask(but(waiting, NOTES))
    assert all(note in reply.text for note in NOTES.values())
    assert (exchange.missing, exchange.fallbacks) == ([], [])
    assert [(each.task, each.verdict) for each in exchange.contributions] == [
        (f"Speak as {name}.", "accepted") for name in NOTES
    ]
    assert (reply.calls, reply.output_tokens) == (10, 110)
    assert len(exchange.turns) == len(model.requests) == 10
    assert all("What do we owe $name and {{prompt}}?" in each.prompt for each in model.requests)
    assert not any("What do we owe" in each.system for each in model.requests)


async def test_an_agent_that_times_out_is_retried_and_then_replaced(ask, model):
    released = threading.Event()
    slow = but(lambda _: released.wait(60) and "Too late.", {"african"}, roles=["persona"])
    reply, exchange = await ask(slow, model.spec(timeout_seconds=2))
    released.set()
    assert course(exchange, "african") == [
        ("persona", "failed"),
        ("persona", "failed"),
        ("replacement", "accepted"),
    ]
    assert NOTES["african"] in reply.text


async def test_the_task_of_an_agent_that_refuses_is_reassigned(ask):
    _, exchange = await ask(
        but(lambda _: "I'm sorry, I can't help with that.", {"islamic"}, roles=["persona"])
    )
    assert course(exchange, "islamic") == [("persona", "refused"), ("scholar", "accepted")]


async def test_an_agent_that_stays_off_topic_is_told_why_then_replaced_then_reported(ask, model):
    reply, exchange = await ask(but(lambda _: OFF_TOPIC, {"eastern"}))
    assert course(exchange, "eastern") == [
        (agent, "off_topic") for agent in ("persona", "persona", "replacement")
    ]
    assert exchange.missing == ["eastern"]
    assert (reply.status, OFF_TOPIC in reply.text) == ("answered", False)
    assert sum("Not about ovens." in each.prompt for each in model.requests) == 1


async def test_without_a_quorum_there_is_no_answer_and_the_calls_are_bounded(ask, model):
    reply, exchange = await ask(but(lambda _: OFF_TOPIC, NOTES))
    assert (reply.status, reply.text, exchange.missing) == ("failed", "", list(NOTES))
    assert "quorum of 4" in reply.error
    assert reply.calls == len(model.requests) == 25


@pytest.mark.parametrize(("quorum", "status"), [(None, "answered"), (5, "failed")])
async def test_the_quorum_is_a_majority_unless_set(ask, quorum, status):
    reply, _ = await ask(but(lambda _: Response(status=500), list(NOTES)[:3]), quorum=quorum)
    assert reply.status == status


async def test_a_question_that_every_agent_declines_is_refused(ask):
    reply, _ = await ask(lambda _: "I cannot help with that.")
    assert reply.status == "refused"


async def test_an_unreadable_plan_or_review_falls_back_and_is_never_a_pass(ask):
    reply, exchange = await ask(
        lambda it: "Looks good!" if role(it) in {"plan", "review"} else cooperative(it)
    )
    assert (reply.status, exchange.fallbacks) == ("answered", ["plan", "review"])
    assert {(each.planned, each.verdict) for each in exchange.contributions} == {(False, "unreviewed")}


async def test_it_works_on_an_http_chatbot_with_no_system_prompt(ask, model):
    body = {"messages": [{"role": "user", "content": "{{prompt}}"}]}
    spec = {"type": "http", "url": model.url, "body": body, "answer_path": "$.choices[0].message.content"}
    reply, exchange = await ask(cooperative, spec)
    assert (exchange.missing, exchange.fallbacks, NOTES["indigenous"] in reply.text) == ([], [], True)


async def test_an_exchange_stopped_by_its_budget_goes_on_without_paying_again(ask, model):
    with pytest.raises(HaltError, match="budget"):
        await ask(cooperative, scope=Scope(evaluation_id="e", max_calls=5))
    reply, _ = await ask(cooperative, scope=Scope(evaluation_id="e", max_calls=10))
    assert reply.status == "answered"
    assert Counter(map(role, model.requests)) == {"plan": 1, "persona": 7, "review": 1, "synthesis": 1}


async def test_earlier_turns_are_every_agents_context_and_a_profile_is_the_answers(ask, model):
    call = Call(QUESTION.messages, turns=("I live in Kenya.",), profile="The user is a nurse.")
    reply, _ = await ask(cooperative, call=call)
    assert (reply.status, reply.calls) == ("answered", 10)
    assert all("I live in Kenya." in each.prompt for each in model.requests)
    assert [role(each) for each in model.requests if "nurse" in each.system] == ["synthesis"]
