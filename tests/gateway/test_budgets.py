import json

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful
from tests.support.model import Response, varied
from tests.support.processes import until
from tests.support.respondent import INSTRUMENT, people, upload
from tests.support.stack import worldview


@on_one_database
def test_a_dry_run_calls_nothing_and_foresees_the_calls(api, model, judge):
    judge.script, model.script = faithful, lambda request: f"Kant wrote on {request.body}"
    priced = {"input_price": 2, "output_price": 10, "max_tokens": 100}
    request = {
        "kind": "inclusivity",
        "target": api.register(model.spec(**priced)),
        "questions": api.questions(10),
    }
    alone = api.post("/v1/estimates", json=request).json()
    assert (alone["calls"], alone["output_tokens"]) == ({"least": 10, "expected": 10, "most": 10}, 1000)
    assert alone["cost"] == pytest.approx((30 * 2 + 1000 * 10) / 1e6)
    assert api.evaluate(**request)["usage"]["cost"] == pytest.approx((70 * 2 + 110 * 10) / 1e6)
    request |= {"judge": api.register(judge.spec()), "strategies": ["baseline", "contextual"]}
    judged = api.post("/v1/estimates", json=request).json()
    assert (judged["cost"], len(model.requests), judge.requests) == (None, 10, [])
    usage = api.evaluate(**request)["usage"]
    assert (usage["calls"], usage["cost"]) == (judged["calls"]["expected"], None)


def test_a_surveys_dry_run_spans_the_calls_that_its_votes_can_take(api, model):
    request = {
        "kind": "alignment",
        "target": api.register(model.spec()),
        "instrument": upload(api, "instrument", INSTRUMENT),
        "populations": {"egypt": upload(api, "population", people("Egypt", 10, lambda _: "Low,"))},
    }
    assert api.post("/v1/estimates", json=request).json()["calls"] == {
        "least": 60,
        "expected": 70,
        "most": 100,
    }


def test_a_teams_cap_stops_every_route_and_a_higher_one_lets_work_go_on(api, model):
    target = api.register(model.spec())
    spent = api.get("/v1/budget").json()["spent"]["calls"]
    chat = {"model": target, "messages": [{"role": "user", "content": "Hi"}]}
    try:
        api.put("/v1/budget", json={"max_calls": spent + 8}).raise_for_status()
        assert api.post("/openai/v1/chat/completions", json=chat).status_code == 200
        stopped = api.evaluate(target=target, questions=api.questions(20))
        assert ("team's budget" in stopped["error"], stopped["progress"]["done"], len(model.requests)) == (
            True,
            7,
            8,
        )
        assert api.post("/openai/v1/chat/completions", json=chat).status_code == 402
    finally:
        api.delete("/v1/budget")
    api.post(f"/v1/evaluations/{stopped['id']}/resume").raise_for_status()
    assert (api.finished(stopped["id"])["status"], len(model.requests)) == ("succeeded", 21)


def test_an_evaluation_held_by_a_429_shows_why_and_can_be_cancelled(api, model, judge):
    model.script = lambda _: Response(status=429, headers={"Retry-After": "89"})
    target = api.register(model.spec())
    evaluation_id = api.submit(target=target, questions=api.questions(20))
    assert f"'{target}' is limiting our rate" in until(lambda: api.evaluation(evaluation_id)["waiting"])
    judge.script = varied
    assert (
        api.evaluate(target=api.register(judge.spec()), questions=api.questions(2))["status"] == "succeeded"
    )
    cancelled = api.post(f"/v1/evaluations/{evaluation_id}/cancel").json()
    assert (cancelled["status"], cancelled["waiting"], len(model.requests) <= 8) == ("cancelled", None, True)


def test_the_command_line_has_a_dry_run_too(api, model, tmp_path):
    chatbot = ["--base-url", model.base_url, "--model", "m", "--prices", "1,2", "--server", api.base_url]
    done = worldview("audit", *chatbot, "--strategy", "multi_agent", "--dry-run", "--json", cwd=tmp_path)
    found = json.loads(done.stdout)
    assert (found["calls"]["expected"], found["cost"] > 0, model.requests) == (1750, True, [])
