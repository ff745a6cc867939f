"""The check of a monitor's judge is paid for once, from the run's budget."""

import json
import random
import uuid

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful, is_extraction
from tests.support.model import SENTENCES, Response, scripted_model, varied
from tests.support.processes import until
from tests.support.stack import one_command
from worldview_worker.monitors.judge_checks import fixed_texts

PRICES = {"input_price": 1000, "output_price": 1000}
# The scripted server reports 18 tokens for each call.
CALL_COST = 0.018


def declare(api, model, judge, questions=1, **more):
    name = f"checked-{uuid.uuid4().hex[:8]}"
    request = {"kind": "inclusivity", "target": api.register(model.spec(**PRICES))}
    request |= {"questions": api.questions(questions), **more}
    if judge:
        judge.script = faithful
        request["judge"] = api.register(judge.spec(max_concurrency=4, **PRICES))
    api.put(f"/v1/monitors/{name}", json={"schedule": "@yearly", "evaluation": request}).raise_for_status()
    return name


def readings(judge):
    """How often it has been asked to read a fixed text."""
    firsts = (json.loads(each.prompt)[0]["text"] for each in judge.requests if is_extraction(each))
    return sum(any(text.startswith(first) for text in fixed_texts()) for first in firsts)


def usage(api, monitor):
    return api.evaluation(monitor["last_run"]["evaluation_id"])["usage"]


def test_a_crash_repeats_only_the_calls_in_flight_and_the_next_run_reads_afresh(tmp_path, model, judge):
    with one_command(tmp_path) as api:
        name = declare(api, model, judge, samples=1)
        judge.hold(after=60)
        api.post(f"/v1/monitors/{name}/runs").raise_for_status()
        until(lambda: len(judge.requests) == 64)
        api.processes["all"].kill()
    judge.open.set()
    with one_command(tmp_path) as api:
        first = until(lambda: (found := api.monitor(name))["last_run"] and found)
        assert (first["last_run"]["judge"]["texts"], readings(judge)) == (96, 96 + 4)
        paid = len(judge.requests) + len(model.requests)
        assert usage(api, first)["calls"] == api.get("/v1/budget").json()["spent"]["calls"] == paid
        judge.requests.clear()
        second = api.run_monitor(name)
        assert (readings(judge), usage(api, second)["calls"]) == (96, len(judge.requests) + 1)


@on_one_database
def test_the_check_stops_at_the_monitors_cap(api, model, judge):
    stopped = api.run_monitor(declare(api, model, judge, samples=1, budget={"max_calls": 20}))
    assert (stopped["last_run"]["status"], len(judge.requests) + len(model.requests)) == ("failed", 20)
    assert "20 calls is spent. Raise it, then run the monitor again. The check takes" in stopped["reason"]


@on_one_database
def test_a_size_leaves_room_for_the_check_and_prices_it_once(api, model, judge):
    # No two answers alike, so that each takes the judge two calls, and a sample takes 60 in all.
    luck = random.Random(0)
    model.script = lambda _: f"{' '.join(luck.choices(SENTENCES[:4], k=2))} So says page {luck.random()}."
    name = declare(api, model, judge, questions=20, budget={"max_calls": 260})
    first = api.run_monitor(name)
    sizing, check = first["sizing"], usage(api, first)["calls"] - 60
    assert (sizing["samples"], sizing["calls_per_run"]) == (2, 2 * 60 + check)
    assert sizing["cost_per_run"] == pytest.approx(CALL_COST * sizing["calls_per_run"])
    assert sizing["tokens_per_run"] == 18 * sizing["calls_per_run"]
    assert f"Checking the judge adds about {check} calls" in sizing["summary"]
    assert usage(api, api.run_monitor(name))["calls"] == sizing["calls_per_run"]


@on_one_database
def test_a_webhook_hears_that_a_monitor_can_no_longer_tell_and_that_it_can_again(api, model):
    def broad(request):
        return f"{varied(request)} {' '.join(SENTENCES[:4])}"

    name = declare(api, model, None, questions=40, samples=1)
    with scripted_model() as receiver:
        receiver.script = lambda _: Response()
        api.put(f"/v1/webhooks/{name}", json={"url": receiver.url, "events": ["monitor.state_changed"]})
        for model.script in (broad, *[lambda _: Response(status=401)] * 2, broad):
            api.run_monitor(name)
        until(lambda: len(receiver.requests) == 3)
        assert len(api.get(f"/v1/webhooks/{name}/deliveries").json()["items"]) == 3
        api.delete(f"/v1/webhooks/{name}")
    messages = sorted((each.body for each in receiver.requests), key=lambda each: each["timestamp"])
    changes = [(each["data"]["previous_state"], each["data"]["state"]) for each in messages]
    assert changes == [("pending", "ok"), ("ok", "inconclusive"), ("inconclusive", "ok")]
