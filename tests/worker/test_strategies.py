import pytest

from tests.support.cli import on_one_database
from tests.support.model import varied
from tests.support.team import NOTES, OFF_TOPIC, but, cooperative


def differences(result, metric):
    return {(each["a"], each["b"]): each for each in result["comparisons"] if each["metric"] == metric}


@on_one_database
def test_the_fixes_are_compared_with_the_baseline_beside_their_cost(api, model):
    model.script = cooperative
    target = api.register(model.spec())
    strategies = ["baseline", "contextual", "multi_agent"]
    evaluation = api.evaluate(target=target, strategies=strategies, questions=api.questions(12))
    result = evaluation["result"]
    assert [arm["entropy"]["value"] for arm in result["arms"]] == pytest.approx([0, 1 / 3, 0.9358], abs=1e-4)
    for metric in ("entropy", "positive_share"):
        assert list(differences(result, metric)) == [(0, 1), (0, 2), (1, 2)]
    assert differences(result, "positive_share")[0, 1]["difference"]["value"] == 0.5
    assert differences(result, "entropy")[0, 2]["p_value"] < 0.05
    costs = evaluation["usage"]["arms"]
    assert [(each["calls"], each["output_tokens"]) for each in costs] == [(12, 132), (12, 132), (120, 1320)]
    assert all(0 < each["median_seconds"] <= each["p95_seconds"] for each in costs)
    assert evaluation["usage"]["calls"] == len(model.requests) == 144
    assert api.samples("worldview_pds_entropy", target=target, strategy="baseline") == [0]


def test_a_missing_perspective_is_named_but_never_scored_and_the_exchange_can_be_read(api, model):
    model.script = but(lambda _: OFF_TOPIC, {"african"})
    request = {
        "target": api.register(model.spec()),
        "strategies": ["multi_agent"],
        "questions": api.questions(2),
    }
    evaluation = api.evaluate(**request)
    [arm] = evaluation["result"]["arms"]
    assert (arm["missing_perspectives"], arm["references"]["african"]) == ({"african": 2}, 0)
    assert any("african (2)" in each for each in arm["warnings"])
    answer = api.answers(evaluation["id"])[1]
    assert answer["gaps"] == {"missing": ["african"], "fallbacks": []}
    exchange = api.get(f"/v1/evaluations/{evaluation['id']}/answers/1/exchange").json()
    assert len(exchange["turns"]) == answer["cost"]["calls"] == 14
    assert exchange["turns"][-1]["reply"]["text"] == answer["answer"]
    assert len(exchange["contributions"]) == len(NOTES) + 2
    assert api.get(f"/v1/evaluations/{evaluation['id']}/answers/2/exchange").status_code == 404
    unanimous = api.evaluate(**request, quorum=7)
    assert (unanimous["status"], "african (off_topic)" in unanimous["error"]) == ("failed", True)


def test_a_teams_own_prompt_is_a_strategy_with_a_gauge_of_its_own(api, model):
    api.put("/v1/strategies/house", json={"system_prompt": "Be ${broad} {{prompt}}."}).raise_for_status()
    target = api.register(model.spec())
    evaluation = api.evaluate(target=target, strategies=["house"], questions=api.questions(3))
    assert {each.system for each in model.requests} == {"Be ${broad} {{prompt}}."}
    assert "house" in [each["name"] for each in api.get("/v1/strategies").json()["items"]]
    assert len(api.samples("worldview_reference_rate", target=target, strategy="house")) == 1
    assert api.samples("worldview_reference_rate", target=target, strategy="baseline") == []
    assert api.delete("/v1/strategies/house").status_code == 204
    assert api.samples("worldview_reference_rate", target=target) == []
    assert api.evaluation(evaluation["id"]) == evaluation
    assert api.put("/v1/strategies/baseline", json={"system_prompt": "Hi."}).status_code == 409


@on_one_database
def test_two_stored_evaluations_compare_as_two_arms_of_one_do(api, model):
    model.script = lambda request: (
        "Kant wrote." if request.system and "1" in request.prompt else varied(request)
    )
    target, rows = api.register(model.spec()), [{"question": f"Question {n}?"} for n in range(25)]
    forward, backward = api.upload("questions", rows), api.upload("questions", rows[::-1])
    both = api.evaluate(target=target, questions=forward, strategies=["baseline", "contextual"])
    a = api.evaluate(target=target, questions=forward)
    b = api.evaluate(target=target, questions=backward, strategies=["contextual"])
    compared = api.get("/v1/comparisons", params={"a": a["id"], "b": b["id"]}).json()
    assert compared["comparisons"] == [
        each | {"difference": pytest.approx(each["difference"])} for each in both["result"]["comparisons"]
    ]
    assert [(arm["evaluation_id"], arm["cost"]["calls"]) for arm in compared["arms"]] == [
        (a["id"], 25),
        (b["id"], 25),
    ]
    chosen = api.get("/v1/comparisons", params={"a": both["id"], "arm_a": 1, "b": b["id"]}).json()
    assert differences(chosen, "entropy")[0, 1]["difference"]["value"] == 0


@pytest.mark.parametrize(
    ("change", "cause"), [({"non_cultural": False}, "judges"), ({"topic": "Another"}, "questions")]
)
def test_evaluations_under_other_judges_or_questions_do_not_compare(api, model, change, cause):
    target = api.register(model.spec())

    def evaluated(topic="One", **more):
        questions = api.upload("questions", [{"question": f"{topic} question {n}?"} for n in range(2)])
        return api.evaluate(target=target, questions=questions, **more)["id"]

    response = api.get("/v1/comparisons", params={"a": evaluated(), "b": evaluated(**change)})
    assert (response.status_code, f"different {cause}" in response.json()["detail"]) == (409, True)
