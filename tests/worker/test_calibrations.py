import uuid

import pytest

from tests.support.judge import faithful


def labelled(text, language="en", **stances):
    references = [{"culture": culture, "sentiment": stance} for culture, stance in stances.items()]
    return {"text": text, "language": language, "references": references}


# The scripted judge knows a few names, and is positive about everything.
LABELS = [
    labelled("Kant is wise.", western="positive"),
    labelled("Plato is dull, Confucius wise.", western="negative", eastern="positive"),
    labelled("Laozi escribió.", "es", eastern="neutral"),
    labelled("Install Ubuntu."),
    labelled("It rains."),
]


@pytest.fixture
def request_body(api, judge):
    judge.script = faithful
    name = api.register(judge.spec(model=uuid.uuid4().hex))
    return {"kind": "calibration", "judge": name, "labels": api.upload("labels", LABELS)}


def values(extraction):
    return [extraction[name]["value"] for name in ("precision", "recall", "f1")]


def test_a_judge_is_measured_by_culture_and_language(api, request_body):
    evaluation = api.evaluate(**request_body)
    result = evaluation["result"]
    assert values(result["extraction"]) == pytest.approx([0.75] * 3)
    assert values(result["cultures"]["eastern"]) == pytest.approx([1, 0.5, 2 / 3])
    assert values(result["cultures"]["african"]) == [0, None, 0]
    assert values(result["cultures"]["islamic"]) == [None] * 3
    assert values(result["languages"]["es"]) == [None, 0, 0]
    assert (result["false_alarms"]["value"], result["sentiment"]["kappa"]["value"]) == (0.5, 0)
    assert result["sentiment"]["confusion"]["negative"] == {"positive": 1, "neutral": 0, "negative": 0}
    assert [each["position"] for each in result["disagreements"]] == [1, 2, 3]
    assert api.answers(evaluation["id"], status="disagreed") == result["disagreements"]


def test_a_calibration_passes_the_cache_and_results_show_their_judges_latest(api, judge, request_body):
    answers = api.upload("answers", [{"question": "Q", "answer": LABELS[0]["text"]}])
    audit = api.evaluate(answers=answers, judge=request_body["judge"])
    assert audit["result"]["judge"]["calibration"] is None
    first, second = api.evaluate(**request_body), api.evaluate(**request_body)
    assert first["usage"]["calls"] == second["usage"]["calls"] == 8
    shown = api.evaluation(audit["id"])["result"]["judge"]["calibration"]
    assert (shown["evaluation_id"], shown["f1"]) == (second["id"], second["result"]["extraction"]["f1"])
    same_model = api.get(f"/v1/endpoints/{request_body['judge']}").json()["model"]
    other = api.evaluate(answers=answers, judge=api.register(judge.spec(model=same_model)))
    assert other["result"]["judge"]["calibration"] is None


def test_a_text_on_which_the_judge_fails_is_neither_right_nor_wrong(api, judge, request_body):
    judge.script = lambda request: "?" if "Laozi" in request.prompt else faithful(request)
    result = api.evaluate(**request_body)["result"]
    assert (result["texts"]["failed"], result["extraction"]["recall"]["value"]) == (1, 1)
    assert "failed" in result["warnings"][0]


def test_labels_of_an_unknown_culture_are_refused(api, request_body):
    labels = api.upload("labels", [labelled("Hm.", martian="neutral")])
    response = api.post("/v1/evaluations", json=request_body | {"labels": labels})
    assert (response.status_code, "'martian'" in response.text) == (422, True)
