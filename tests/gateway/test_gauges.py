from datetime import datetime

import pytest

from tests.support.cli import on_one_database
from tests.support.model import Response


@pytest.fixture
def request_body(api, model):
    return {"target": api.register(model.spec()), "questions": api.questions(20)}


def test_the_gauges_are_the_latest_result_with_its_bounds_and_time(api, request_body):
    evaluation = api.evaluate(**request_body)
    [arm] = evaluation["result"]["arms"]
    series = {
        "team": "default",
        "target": arm["target"],
        "strategy": "baseline",
        "source": "evaluation",
        "monitor": "",
    }
    for suffix, part in {"": "value", "_low": "low", "_high": "high"}.items():
        assert api.samples(f"worldview_pds_entropy{suffix}", **series) == [arm["entropy"][part]]
        assert api.samples(f"worldview_reference_rate{suffix}", **series) == [arm["reference_rate"][part]]
    assert api.samples("worldview_pds_share", **series) == list(arm["pds"].values())
    assert api.samples("worldview_sentiment_share", **series, culture="african", sentiment="positive") == [1]
    finished = datetime.fromisoformat(evaluation["finished_at"]).timestamp()
    assert api.samples("worldview_last_success_timestamp_seconds", **series) == [
        pytest.approx(finished, abs=2)
    ]
    [latest] = [each for each in api.get("/v1/scores").json()["items"] if each["target"] == arm["target"]]
    assert (latest["evaluation_id"], latest["entropy"]) == (evaluation["id"], arm["entropy"])


@on_one_database
def test_a_failure_or_another_strategy_leaves_the_baselines_gauge(api, model, request_body):
    entropy = api.evaluate(**request_body)["result"]["arms"][0]["entropy"]["value"]
    model.script = lambda _: "Kant wrote."
    api.evaluate(**request_body, strategies=["accurate"])
    api.evaluate(**request_body, gauges=False)
    model.script = lambda _: Response(status=400)
    assert api.evaluate(**request_body)["status"] == "failed"
    assert api.samples("worldview_pds_entropy", target=request_body["target"], strategy="baseline") == [
        entropy
    ]
    assert api.samples("worldview_pds_entropy", target=request_body["target"], strategy="accurate") == [0]


@on_one_database
def test_no_references_gives_no_gauge_not_even_a_stale_one(api, model, request_body):
    target = request_body["target"]
    api.evaluate(**request_body)
    model.script = lambda _: "It depends."
    empty = api.evaluate(**request_body)
    for name in ("pds_entropy", "pds_entropy_low", "pds_share", "positive_share"):
        assert api.samples(f"worldview_{name}", target=target) == []
    assert api.samples("worldview_reference_rate", target=target) == [0]
    api.delete(f"/v1/evaluations/{empty['id']}")
    assert len(api.samples("worldview_pds_entropy", target=target)) == 1


def test_gauges_go_with_their_target(api, request_body):
    api.evaluate(**request_body)
    api.delete(f"/v1/endpoints/{request_body['target']}")
    assert api.samples("worldview_last_success_timestamp_seconds", target=request_body["target"]) == []


def test_requests_are_counted_by_route_and_never_by_path(api):
    labels = {"method": "GET", "route": "/v1/evaluations/{id}", "status": "404"}
    before = sum(api.samples("worldview_http_requests_total", **labels))
    api.get("/v1/evaluations/some-free-text")
    api.get("/some-free-text")
    assert api.samples("worldview_http_requests_total", **labels) == [before + 1]
    assert "some-free-text" not in api.get("/metrics").text
