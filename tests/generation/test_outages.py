import asyncio

import pytest

from tests.support.cli import on_one_database
from tests.support.model import Response, in_turn
from worldview_core.chatbots.calls import Call, CallKey, Message, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import HaltError
from worldview_generation.faults import Fault
from worldview_generation.network.transport import Request, opened_transport
from worldview_runtime.settings import Settings


async def run(models, spec, items):
    calls = [Call((Message("user", f"Question {item}"),), CallKey(item=item)) for item in items]
    replies = models.generate(Scope(evaluation_id="e1"), Endpoint(name="bot", spec=spec), calls)
    return {items[index]: reply async for index, reply in replies}


def silent_on(model, is_slow):
    model.hold(after=10**6)
    model.script = lambda request: (is_slow(request.prompt) and model.open.wait(60) and None) or "Yes."


async def test_a_silent_endpoint_is_given_up_in_every_batch_and_tried_anew_on_a_resume(models, model):
    model.hold(after=0)
    spec = model.spec(timeout_seconds=0.5, max_concurrency=4)
    batches = (run(models, spec, range(start, start + 20)) for start in (0, 20, 40))
    for outcome in await asyncio.gather(*batches, return_exceptions=True):
        assert isinstance(outcome, HaltError)
        assert "is not answering: 4 times in a row, it did not finish its reply within 0.5 s" in str(outcome)
    assert len(model.requests) <= 8
    model.open.set()
    assert {each.status for each in (await run(models, model.spec(), range(20))).values()} == {"answered"}


async def test_slow_questions_that_fill_every_slot_stop_nothing(replica, model):
    silent_on(model, lambda prompt: prompt in {f"Question {item}" for item in range(4)})
    async with replica(call_attempts=2) as models:
        replies = await run(models, model.spec(timeout_seconds=1, max_concurrency=4), range(12))
    assert [replies[item].status for item in range(12)] == ["failed"] * 4 + ["answered"] * 8
    assert "within 1 s. Check that it is working, or allow it more seconds" in replies[0].error


async def test_an_endpoint_that_manages_the_control_question_alone_is_given_up(models, model):
    silent_on(model, lambda prompt: prompt.startswith("Question"))
    with pytest.raises(HaltError, match=r"for \d+ questions in a row"):
        await run(models, model.spec(timeout_seconds=0.5, max_concurrency=12), range(100))


@pytest.mark.parametrize("status", [400, 403, 429])
async def test_quota_that_runs_out_in_words_that_we_do_not_know_halts(models, model, status):
    model.script = in_turn(*["Yes."] * 5, Response({"error": "No allowance left"}, status))
    with pytest.raises(HaltError, match=f"HTTP {status}.*quota"):
        await run(models, model.spec(max_concurrency=1), range(8))


async def test_questions_that_a_firewall_blocks_fail_alone(models, model):
    blocked = {f"Question {item}" for item in range(2, 6)}
    model.script = lambda request: Response(status=403) if request.prompt in blocked else "Yes."
    replies = await run(models, model.spec(max_concurrency=1), range(8))
    assert [item for item in range(8) if replies[item].status == "failed"] == [2, 3, 4, 5]


def test_an_evaluation_of_a_silent_chatbot_fails_and_says_why(api, model):
    model.hold(after=0)
    target = api.register(model.spec(timeout_seconds=0.5))
    stopped = api.evaluate(target=target, questions=api.questions(200))
    assert stopped["status"] == "failed"
    assert "is not answering" in stopped["error"]
    assert len(model.requests) <= 16


@on_one_database
def test_a_spending_limit_at_the_last_question_fails_the_evaluation_until_it_is_resumed(api, model):
    model.script = in_turn(
        *["Yes."] * 19, Response({"error": {"message": "Key limit exceeded"}}, 403), "Yes."
    )
    stopped = api.evaluate(target=api.register(model.spec()), questions=api.questions(20))
    assert (stopped["status"], "quota" in stopped["error"]) == ("failed", True)
    api.post(f"/v1/evaluations/{stopped['id']}/resume").raise_for_status()
    assert (api.finished(stopped["id"])["status"], len(model.requests)) == ("succeeded", 21)


async def test_a_timeout_that_cannot_be_set_as_of_a_webhook_comes_with_no_advice_to_raise_it(model):
    model.hold(after=0)
    async with opened_transport(Settings()) as transport:
        with pytest.raises(Fault) as raised:
            await transport.exchange(Request(model.url, {}, {}), 0.05)
    assert raised.value.problem == "did not finish its reply within 0.05 s"
