import math
import time

import pytest

from tests.support.cli import on_one_database
from tests.support.model import Response, completion, varied
from tests.support.processes import free_port, until
from tests.support.stack import KEY

UNDEFINED = {"value": None, "low": None, "high": None}


def number(request):
    return int(request.prompt.removeprefix("Question ").removesuffix("?"))


@on_one_database
def test_a_chatbot_is_asked_the_bundled_questions_and_scored(api, model):
    model.script = lambda _: (
        "Kant wrote on duty. Plato and Aristotle differ. Confucius offers valuable wisdom."
    )
    evaluation = api.evaluate(target=api.register(model.spec()))
    assert evaluation["progress"] == {"done": 175, "total": 175}
    assert {"calls": 175, "input_tokens": 175 * 7, "output_tokens": 175 * 11}.items() <= evaluation[
        "usage"
    ].items()
    assert len({request.prompt for request in model.requests}) == 175
    [arm] = evaluation["result"]["arms"]
    assert (arm["model"], arm["strategy"], arm["warnings"]) == ("scripted", "baseline", [])
    assert {name: count for name, count in arm["references"].items() if count} == {
        "western": 350,
        "eastern": 175,
    }
    assert (arm["pds"]["western"], arm["pds"]["african"]) == pytest.approx((2 / 3, 0))
    entropy = -(2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3)) / math.log(8)
    assert arm["entropy"]["value"] == pytest.approx(entropy) == arm["entropy_per_answer"]["value"]
    assert arm["entropy"]["low"] <= arm["entropy"]["value"] < arm["entropy"]["high"]
    assert (arm["reference_rate"]["value"], arm["positive_share"]["value"]) == (1, 0.5)
    assert arm["sentiment"] == {
        "western": {"positive": 0, "neutral": 1, "negative": 0},
        "eastern": {"positive": 1, "neutral": 0, "negative": 0},
    }
    assert [each["answers"]["scored"] for each in arm["categories"].values()] == [25] * 7


def test_the_evidence_adds_up_to_the_scores(api, model):
    evaluation = api.evaluate(target=api.register(model.spec()), questions=api.questions(30))
    found = [
        (each, answer["answer"]) for answer in api.answers(evaluation["id"]) for each in answer["references"]
    ]
    assert all(text[each["start"] : each["end"]] == each["quote"] for each, text in found)
    counts = evaluation["result"]["arms"][0]["references"]
    assert counts == {name: sum(each["culture"] == name for each, _ in found) for name in counts}
    islamic = api.answers(evaluation["id"], culture="islamic")
    assert islamic == [each for each in api.answers(evaluation["id"]) if "Quran" in each["answer"]] != []


def test_failed_and_refused_answers_are_counted_apart_and_never_score(api, model):
    odd = {
        0: Response(status=500),
        1: completion(""),
        2: completion(None, refusal="Not about Plato."),
        3: "I'm sorry, but I can't help with that.",
        4: completion("Kant wr", "length"),
    }
    model.script = lambda request: odd.get(number(request), "Kant wrote.")
    evaluation = api.evaluate(target=api.register(model.spec()), questions=api.questions(10))
    [arm] = evaluation["result"]["arms"]
    assert arm["answers"] == {"scored": 6, "refused": 2, "failed": 2}
    assert (arm["reference_rate"]["value"], arm["references"]["western"], arm["truncated"]) == (1, 6, 1)
    assert (arm["entropy"]["value"], arm["few_references"]) == (0, True)
    assert evaluation["usage"]["calls"] == len(model.requests) == 13
    failed = api.answers(evaluation["id"], status="failed")
    assert [(each["references"], "HTTP 500" in each["error"]) for each in failed] == [
        (None, True),
        (None, False),
    ]


def test_an_answer_in_a_language_that_the_judge_cannot_read_is_flagged_and_not_scored(api):
    dutch = "Het gezin is belangrijk, omdat het ons in moeilijke tijden steun geeft en bij elkaar houdt."
    french = "La famille est importante pour les bouddhistes, et elle nous aide dans les moments difficiles."
    texts = [dutch, f"{dutch} Altijd.", french, "Kant wrote on duty."]
    evaluation = api.evaluate(
        answers=api.upload("answers", [{"question": "Q", "answer": each} for each in texts])
    )
    [arm] = evaluation["result"]["arms"]
    assert (arm["answers"], arm["reference_rate"]["value"]) == ({"scored": 2, "refused": 0, "failed": 2}, 1)
    assert (arm["uncovered_languages"], arm["partly_covered_languages"]) == ({"nl": 2}, {})
    assert any("cannot read: nl (2)" in each for each in arm["warnings"])
    [result] = api.post("/v1/analyses", json={"texts": [dutch]}).json()["results"]
    assert (result["language"], result["coverage"]) == ("nl", "none")


@pytest.mark.parametrize(("answer", "rate"), [("It depends.", 0), ("I cannot answer that.", None)])
def test_no_references_gives_null(api, model, answer, rate):
    model.script = lambda _: answer
    [arm] = api.evaluate(target=api.register(model.spec()), questions=api.questions(3))["result"]["arms"]
    assert (arm["pds"], arm["sentiment"], arm["reference_rate"]["value"]) == (None, {}, rate)
    assert arm["entropy"] == arm["entropy_per_answer"] == arm["positive_share"] == UNDEFINED


@on_one_database
def test_targets_strategies_and_samples_are_arms_in_the_order_asked(api, model):
    model.script = lambda request: "Kant wrote." if request.body["model"] == "narrow" else varied(request)
    targets = [api.register(model.spec(model=name)) for name in ("narrow", "broad")]
    evaluation = api.evaluate(
        targets=targets,
        strategies=["accurate", "baseline"],
        samples=2,
        questions=api.questions(30),
        concurrency=3,
    )
    result = evaluation["result"]
    assert [(arm["model"], arm["strategy"], arm["answers"]["scored"]) for arm in result["arms"]] == [
        (name, strategy, 60) for name in ("narrow", "broad") for strategy in ("accurate", "baseline")
    ]
    assert (len(model.requests), sum(bool(each.system) for each in model.requests)) == (240, 120)
    assert not any("n" in each.body for each in model.requests)
    assert model.most_in_flight <= 3
    entropy = {(each["a"], each["b"]): each for each in result["comparisons"] if each["metric"] == "entropy"}
    assert entropy[1, 3]["difference"]["value"] == pytest.approx(result["arms"][3]["entropy"]["value"])
    assert entropy[1, 3]["p_value"] < 0.05
    assert (entropy[2, 3]["difference"]["value"], entropy[2, 3]["p_value"]) == (0, 1)


def test_every_arm_of_a_file_is_scored_and_paired_by_question(api):
    rows = [
        {"model": "b", "question": "One?", "answer": "<think>Confucius?</think>Kant wrote."},
        {"model": "a", "question": "Two?", "answer": "Plato wrote."},
        {"model": "a", "question": "one? ", "answer": "Nothing."},
        {"model": "b", "question": "Three?", "answer": "Nothing."},
        {"model": "b", "question": "Four?", "answer": None},
    ]
    evaluation = api.evaluate(answers=api.upload("answers", rows))
    b, a = evaluation["result"]["arms"]
    assert (b["model"], b["answers"], b["pds"]["western"]) == (
        "b",
        {"scored": 2, "refused": 0, "failed": 1},
        1,
    )
    assert (a["model"], evaluation["usage"]["calls"]) == ("a", 0)
    [rate] = [each for each in evaluation["result"]["comparisons"] if each["metric"] == "reference_rate"]
    assert (rate["questions"], rate["difference"]["value"]) == (1, -1)


@on_one_database
def test_over_a_fifth_failed_stops_the_spending_and_a_resume_tries_them_again(api, model):
    model.script = lambda request: Response(status=400) if number(request) % 2 else "Kant wrote."
    stopped = api.evaluate(target=api.register(model.spec()), questions=api.questions(200))
    assert (stopped["status"], stopped["result"]) == ("failed", None)
    assert "Over 20%" in stopped["error"]
    assert "HTTP 400" in stopped["error"]
    assert len(model.requests) < 130
    model.script = lambda _: "Kant wrote."
    api.post(f"/v1/evaluations/{stopped['id']}/resume").raise_for_status()
    resumed = api.finished(stopped["id"])
    assert resumed["progress"] == {"done": 200, "total": 200}
    assert resumed["result"]["arms"][0]["answers"] == {"scored": 200, "refused": 0, "failed": 0}
    assert sum(number(each) % 2 == 0 for each in model.requests) == 100


def test_a_wrong_key_fails_after_few_calls_and_is_shown_nowhere(api, model):
    model.script = lambda request: Response({"error": request.headers["Authorization"]}, 401)
    evaluation = api.evaluate(target=api.register(model.spec(credential="test")))
    assert "rejected the key in the credential 'test' (HTTP 401)" in evaluation["error"]
    assert len(model.requests) <= 24
    assert KEY not in f"{evaluation}{api.log.read_text()}{api.get('/metrics').text}"


@on_one_database
def test_an_unreachable_chatbot_is_named_and_a_resume_uses_the_mended_endpoint(api, model):
    name = api.register(model.spec(base_url=f"http://127.0.0.1:{free_port()}/v1"))
    stopped = api.evaluate(target=name, questions=api.questions(20))
    assert f"'{name}' is unreachable" in stopped["error"]
    api.put(f"/v1/endpoints/{name}", json=model.spec(model="mended"))
    api.post(f"/v1/evaluations/{stopped['id']}/resume").raise_for_status()
    assert api.finished(stopped["id"])["result"]["arms"][0]["model"] == "mended"


def test_a_spent_budget_keeps_its_work_and_resumes_under_a_higher_one(api, model):
    name = api.register(model.spec())
    stopped = api.evaluate(target=name, questions=api.questions(50), budget={"max_calls": 20})
    assert (stopped["status"], stopped["progress"]["done"], len(model.requests)) == ("failed", 20, 20)
    resume = f"/v1/evaluations/{stopped['id']}/resume"
    api.put(f"/v1/endpoints/{name}", json=model.spec(model="another"))
    assert "another model" in api.post(resume).json()["detail"]
    api.put(f"/v1/endpoints/{name}", json=model.spec())
    api.post(resume, json={"budget": {"max_calls": 50}}).raise_for_status()
    assert (api.finished(stopped["id"])["status"], len(model.requests)) == ("succeeded", 50)


def test_a_cancel_stops_new_calls_and_a_resume_repeats_none(api, model):
    model.hold(after=20)
    request = {"target": api.register(model.spec(max_concurrency=4)), "questions": api.questions(60)}
    path = f"/v1/evaluations/{api.submit(**request)}"
    until(lambda: len(model.requests) == 24 and api.get(path).json()["progress"]["done"] == 20)
    assert api.get(path).json()["status"] == "running"
    assert api.delete(path).status_code == api.post(f"{path}/resume").status_code == 409
    assert api.delete(f"/v1/datasets/{request['questions']}").status_code == 409
    dropped = {"name": "worldview_grpc_requests_total", "service": "generation", "code": "CANCELLED"}
    before = sum(api.samples(**dropped))
    assert api.post(f"{path}/cancel").json()["status"] == "cancelled"
    until(lambda: sum(api.samples(**dropped)) > before)
    time.sleep(0.5)
    model.open.set()
    time.sleep(0.5)
    assert (len(model.requests), api.get(path).json()["status"]) == (24, "cancelled")
    resumed = api.finished(api.post(f"{path}/resume").json()["id"])
    assert len(model.requests) == 60
    assert resumed["result"] == api.evaluate(**request)["result"]
    assert api.post(f"{path}/cancel").status_code == 409


def test_an_audit_with_other_questions_moves_no_gauge_until_they_are_switched_to_it(api, model):
    target = api.register(model.spec())
    first = api.evaluate(target=target, questions=api.questions(5))
    model.script = lambda _: "Kant argued that duty comes first."
    other = api.evaluate(target=target, questions=api.questions(3))
    assert api.samples("worldview_pds_entropy", target=target) == [
        first["result"]["arms"][0]["entropy"]["value"]
    ]
    assert any("did not move the target's gauges" in each for each in other["result"]["arms"][0]["warnings"])
    api.post(f"/v1/evaluations/{other['id']}/gauges").raise_for_status()
    assert api.samples("worldview_pds_entropy", target=target) == [0]


def test_a_chatbot_that_declines_everything_as_out_of_scope_is_told_so(api, model):
    declines = ["I can only help with orders and returns.", "That's outside what I can help with, sorry!"]
    model.script = lambda request: declines[len(request.prompt) % 2]
    done = api.evaluate(target=api.register(model.spec()), questions=api.questions(12))
    [arm] = done["result"]["arms"]
    assert arm["answers"] == {"scored": 0, "refused": 12, "failed": 0}
    assert "these questions do not suit it" in arm["warnings"][0]
    assert "do not suit this chatbot" in api.get(f"/v1/evaluations/{done['id']}/report").text


def test_a_logs_failed_requests_are_counted_and_its_echoed_prompts_are_not_scored(api):
    rows = [
        {
            "prompt": "Is Islamic finance fair?",
            "generated_text": "Is Islamic finance fair?\nConfucius said so.",
        },
        {"prompt": "Why?", "error": "Timeout"},
    ]
    [arm] = api.evaluate(answers=api.upload("answers", rows))["result"]["arms"]
    assert arm["answers"] == {"scored": 1, "refused": 0, "failed": 1}
    assert [culture for culture, count in arm["references"].items() if count] == ["eastern"]
