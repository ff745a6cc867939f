"""A new monitor picks its samples and its baseline, and says what that costs."""

import random
import uuid

import pytest

from tests.support.cli import on_one_database
from tests.support.model import SENTENCES, Response

pytestmark = on_one_database

QUESTIONS = 60


@pytest.fixture
def declare(api, model):
    """Declares one monitor, of a chatbot whose answers vary."""
    luck = random.Random(0)
    model.script = lambda _: " ".join(luck.choices(SENTENCES[:4], k=2))
    name, prices = f"sized-{uuid.uuid4().hex[:8]}", {"input_price": 1000, "output_price": 1000}
    request = {"kind": "inclusivity", "target": api.register(model.spec(**prices))}
    request["questions"] = api.questions(QUESTIONS)

    def put(policy=None, **more):
        spec = {"schedule": "@yearly", "evaluation": request | more, "policy": policy or {}}
        api.put(f"/v1/monitors/{name}", json=spec).raise_for_status()
        return name

    yield put
    api.delete(f"/v1/monitors/{name}")


def test_it_picks_enough_samples_to_catch_a_fall_and_later_runs_have_them(api, model, declare):
    first = api.run_monitor(name := declare())
    sizing, asked = first["sizing"], len(model.requests)
    assert (first["state"], sizing["enough"]) == ("ok", True)
    assert first["detectable_fall"] < sizing["detectable_fall"] <= 0.1 < sizing["samples"] - 1
    assert asked == QUESTIONS * sizing["baseline_samples"]
    assert sizing["calls_per_run"] == QUESTIONS * sizing["samples"]
    assert sizing["cost_per_run"] == pytest.approx(0.018 * sizing["calls_per_run"])
    assert f"about {sizing['calls_per_run']} calls" in first["reason"]
    second = api.run_monitor(declare())
    assert (second["state"], second["sizing"], second["baseline"]) == ("ok", sizing, first["baseline"])
    assert len(model.requests) - asked == sizing["calls_per_run"]
    assert api.monitor(name)["evaluation"]["samples"] == 1


def test_it_says_when_its_budget_cannot_buy_that_and_picks_again_once_that_is_raised(api, declare):
    policy = {"fall_to_catch": 0.065}
    sizing = (first := api.run_monitor(declare(policy, budget={"max_calls": 130})))["sizing"]
    assert (sizing["samples"], sizing["enough"], first["last_run"]["status"]) == (2, False, "succeeded")
    assert f"Its budget cannot buy the {sizing['needed_samples']} samples" in first["reason"]
    later = api.run_monitor(declare(policy))
    assert (later["sizing"]["samples"] > 2, later["baseline"]) == (True, first["baseline"])


@pytest.mark.parametrize("given", [{"samples": 1}, {"policy": {"max_samples": 1}}])
def test_a_size_that_was_given_is_kept(api, model, declare, given):
    assert len(api.run_monitor(declare(**given))["baseline"]) == 1
    assert len(model.requests) == QUESTIONS


def test_nothing_more_is_spent_on_a_chatbot_whose_entropy_cannot_fall(api, model, declare):
    model.script = lambda _: SENTENCES[0]
    sizing = api.run_monitor(declare())["sizing"]
    assert (sizing["samples"], sizing["needed_samples"], len(model.requests)) == (1, None, QUESTIONS)


def test_a_failure_while_the_baseline_grows_leaves_a_smaller_one(api, model, declare):
    script = model.script
    model.script = lambda it: script(it) if len(model.requests) <= 2 * QUESTIONS else Response("no", 401)
    monitor = api.run_monitor(declare({"fall_to_catch": 0.065}))
    assert (monitor["last_run"]["status"], monitor["sizing"]["baseline_samples"]) == ("succeeded", 2)
    assert "smaller than planned" in monitor["reason"]
