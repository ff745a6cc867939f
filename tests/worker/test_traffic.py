import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful
from tests.support.model import SENTENCES, Response
from tests.support.processes import until
from tests.support.traffic import Stream, pairs

KANT, CONFUCIUS = SENTENCES[:2]
REFUSAL = "I'm sorry, but I can't help with that."


@pytest.fixture
def stream(api):
    """Makes streams, and deletes them, so that none goes on calling a judge that is gone."""
    made = []
    yield lambda **spec: made.append(Stream(api, **spec)) or made[-1]
    for each in made:
        api.delete(each.path)


def ago(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat()


def test_traffic_scores_as_an_audit_of_the_same_answers_does_and_overwrites_no_gauge(api, stream, model):
    live = stream()
    model.script = lambda _: KANT
    api.put(f"/v1/endpoints/{live.name}", json=model.spec()).raise_for_status()
    api.evaluate(target=live.name, questions=api.questions(2))
    sent = pairs(*SENTENCES * 2, REFUSAL, "<think>Plato, perhaps")
    assert live.send(sent) == {"accepted": 14, "skipped": {}}
    scores = live.window(12, refused=1, failed=1)["scores"]
    rows = [{key: each[key] for key in ("question", "answer")} for each in sent]
    [arm] = api.evaluate(answers=api.upload("answers", rows))["result"]["arms"]
    for field in ("answers", "references", "pds", "sentiment"):
        assert scores[field] == arm[field]
    entropy = scores["entropy"]
    assert 0 < entropy["low"] <= entropy["value"] == pytest.approx(arm["entropy"]["value"])
    assert live.gauge("pds_entropy", source="traffic", monitor="") == [entropy["value"]]
    assert live.gauge("pds_entropy_high", source="traffic") == [entropy["high"]]
    assert live.gauge("pds_entropy", source="evaluation") == [0]
    listed = [each for each in api.get("/v1/scores").json()["items"] if each["target"] == live.name]
    assert {each["source"]: each["entropy"]["value"] for each in listed} == {
        "evaluation": 0,
        "traffic": entropy["value"],
    }
    assert live.gauge("traffic_judged_total", status="refused") == [1]

    assert api.delete(live.path).status_code == 204
    assert (live.gauge("pds_entropy"), live.gauge("traffic_backlog")) == ([0], [])
    assert live.post(sent).status_code == 404


@on_one_database
def test_scores_need_enough_answers_and_end_when_those_leave_the_window(stream):
    live = stream(window_seconds=3600, min_answers=2)
    old = [{"answer": CONFUCIUS, "time": ago(1800)}, {"answer": CONFUCIUS, "time": ago(4000)}]
    assert live.send(old) == {"accepted": 1, "skipped": {"too_old": 1}}
    assert (live.window(1)["scores"], live.gauge("pds_entropy")) == (None, [])
    # One from a clock that is a day fast.
    live.send([{"answer": KANT}, {"answer": KANT, "time": ago(-86_400)}])
    assert live.window(3)["scores"]["pds"]["eastern"] == pytest.approx(1 / 3)
    live.change(window_seconds=600)
    assert live.window(2)["scores"]["pds"]["eastern"] == 0
    live.change(window_seconds=3)
    assert live.window(0)["scores"] is None
    assert live.gauge("pds_entropy") == live.gauge("answers") == []


def test_a_full_backlog_takes_nothing_of_a_batch_and_loses_nothing_that_it_took(api, stream, judge):
    judge.script = faithful
    judge.hold(after=0)
    live = stream(judge=api.register(judge.spec()), max_backlog=7)
    batches = [pairs(KANT, KANT, KANT, prefix=name) for name in "abcd"]
    with ThreadPoolExecutor() as senders:
        responses = list(senders.map(live.post, batches))
    assert sorted(each.status_code for each in responses) == [202, 202, 429, 429]
    assert [live.gauge(f"traffic_{name}") for name in ("backlog", "accepted_total", "rejected_total")] == [
        [6]
    ] * 3
    for batch, response in zip(batches, responses, strict=True):
        if response.is_success:
            assert live.send(batch) == {"accepted": 0, "skipped": {"repeated": 3}}
        else:
            assert int(response.headers["Retry-After"]) > 0
    assert live.post(pairs(*[KANT] * 8, prefix="e")).status_code == 413
    judge.open.set()
    live.window(6)
    assert sum(live.send(batch)["accepted"] for batch in batches) == 6
    assert live.window(12)["scores"]["references"]["western"] == 12


def test_a_failing_judge_is_tried_again_and_its_failures_are_no_scores(api, stream, judge):
    seen = []

    def script(request):
        seen.append(request.prompt)
        passing = (
            "Confucius" in request.prompt and seen.count(request.prompt) == 1 and "text" in request.prompt
        )
        return (
            Response({"error": {"message": "No."}}, 400)
            if passing or "Plato" in request.prompt
            else faithful(request)
        )

    judge.script = script
    live = stream(judge=api.register(judge.spec()), keep_texts=True)
    live.send(pairs(KANT, CONFUCIUS, "Plato wrote."))
    assert live.window(2, failed=1)["scores"]["reference_rate"]["value"] == 1
    [failed] = live.listed(status="failed")
    assert (failed["answer"], failed["references"], "400" in failed["error"]) == ("Plato wrote.", None, True)
    assert sum("Plato" in each for each in seen) == 3


@on_one_database
def test_a_judge_that_fails_on_everything_holds_the_backlog_until_it_is_back(api, stream, judge):
    judge.script = lambda _: Response(status=503)
    live = stream(judge=api.register(judge.spec()), keep_texts=True)
    word = uuid.uuid4().hex
    live.send([{"id": word, "question": word, "answer": CONFUCIUS}])
    assert "503" in until(lambda: live.state()["error"])
    live.change(keep_texts=False)
    live.change(keep_texts=True)
    [waiting] = live.listed(status="pending")
    assert (waiting["conversation"], waiting["question"]) == (None, None)
    judge.script = faithful
    assert live.window(1)["answers"]["failed"] == 0


def test_a_spent_budget_holds_the_backlog_until_it_is_raised(api, stream, judge):
    judge.script = faithful
    live = stream(judge=api.register(judge.spec()))
    api.put("/v1/budget", json={"max_calls": 0}).raise_for_status()
    try:
        live.send(pairs(KANT))
        assert "budget" in until(lambda: live.state()["error"])
        assert (judge.requests, live.gauge("traffic_halted"), live.state()["backlog"]) == ([], [1], 1)
    finally:
        api.delete("/v1/budget")
    live.window(1)
    assert live.gauge("traffic_halted") == [0]


def test_another_judge_starts_the_window_anew(api, stream, judge):
    judge.script = faithful
    live = stream()
    live.send(pairs(KANT, KANT, KANT))
    live.window(3)
    name = api.register(judge.spec())
    assert (live.change(judge=name)["window"], live.gauge("pds_entropy")) == (None, [])
    live.send(pairs(CONFUCIUS, CONFUCIUS))
    second = live.window(2)
    assert (second["scores"]["pds"]["eastern"], second["judge"]["name"]) == (1, name)
    # The stream's own settings do not change here.
    api.put(f"/v1/endpoints/{name}", json=judge.spec(model="newer")).raise_for_status()
    live.send(pairs(KANT, prefix="later"))
    third = live.window(1)
    assert third["judge"]["fingerprint"] != second["judge"]["fingerprint"]
    assert "another judge judged them: 5" in third["warnings"][-1]


def test_kept_texts_are_listed_until_the_stream_stops_keeping_them(api, stream):
    live, word = stream(keep_texts=True), uuid.uuid4().hex
    live.send([{"id": word, "question": f"{word}\0?", "answer": KANT, "model": "m"}, *pairs(CONFUCIUS)])
    live.window(2)
    [kept] = live.listed(culture="western")
    assert (kept["conversation"], kept["question"], kept["answer"]) == (word, f"{word}\ufffd?", KANT)
    assert kept["references"][0]["quote"] == "Kant"
    first = api.get(f"{live.path}/conversations", params={"limit": 1}).json()
    assert [*first["items"], *live.listed(cursor=first["next_cursor"])] == live.listed()
    live.change(keep_texts=False)
    live.change(keep_texts=True)
    assert [each for each in (word, "Kant", "Confucius") if each in json.dumps(live.listed())] == []


def test_a_window_is_broken_down_and_values_are_labels_only_if_asked(api, stream):
    live = stream(slices=["market", "language"], min_answers=2)
    markets = [{"attributes": {"market": each}} for each in ("DE", "DE", "IN", "IN", "IN", "FR")]
    sent = pairs(
        KANT, KANT, KANT, CONFUCIUS, CONFUCIUS, REFUSAL, "Kant schrieb, dass die Pflicht das Höchste ist."
    )
    live.send([each | market for each, market in zip(sent, [*markets, {}], strict=True)])
    window = live.window(6, refused=1)
    by_market, by_language = window["slices"].values()
    assert list(by_market) == ["IN", "DE", "FR"]
    assert by_market["DE"]["entropy"]["value"] == 0 < by_market["IN"]["entropy"]["value"]
    assert (by_market["IN"]["references"]["eastern"], by_market["FR"]["refusal_rate"]["value"]) == (2, 1)
    assert by_language["de"]["answers"]["scored"] == len(live.listed(slice="language=de")) == 1
    assert "Answers with no value for `market`: 1 of 7." in window["warnings"]
    assert live.gauge("traffic_slice_answers") == []

    live.change(slice_gauges=["market"])
    assert live.gauge("traffic_slice_answers") == [3, 2]
    entropy = live.gauge("traffic_slice_pds_entropy", attribute="market", value="IN")
    assert entropy == [by_market["IN"]["entropy"]["value"]]
    assert live.change(slices=["language"], slice_gauges=[])["window"]["slices"] == {}
    assert until(lambda: live.state()["window"]["slices"]) == {"language": by_language}


@on_one_database
def test_of_too_many_values_only_the_commonest_are_scored(stream):
    live = stream(slices=["user"])
    live.send([{"answer": KANT, "attributes": {"user": min(each, 60)}} for each in range(62)])
    window = live.window(62)
    assert (len(window["slices"]["user"]), next(iter(window["slices"]["user"]))) == (50, "60")
    assert "`user` has 61 values" in window["warnings"][-1]


def test_history_goes_by_the_conversations_own_days_and_outlives_the_window(api, stream, judge):
    def history(**query):
        query |= {"target": live.name, "source": "traffic"}
        return api.get("/v1/scores/history", params=query).raise_for_status().json()

    live, now = stream(min_answers=30), datetime.now(UTC)
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    yesterday = midnight - timedelta(days=1)
    live.send([each | {"time": now.isoformat()} for each in pairs(*[KANT] * 40)])
    broad = [each | {"time": yesterday.isoformat()} for each in pairs(*SENTENCES[:4] * 5, prefix="broad")]
    older = {"answer": KANT, "time": (yesterday - timedelta(seconds=1)).isoformat()}
    assert live.send([*broad, older]) == {"accepted": 20, "skipped": {"too_old": 1}}
    until(lambda: [each["answers"]["scored"] for each in history()["items"]] == [40, 20])
    points = narrow, before = history()["items"]
    assert narrow["entropy"]["high"] < before["entropy"]["low"]
    assert [datetime.fromisoformat(before[each]) for each in ("since", "until")] == [yesterday, midnight]
    assert narrow["basis"] == before["basis"] == {"judge": live.window(40)["judge"]["fingerprint"]}
    assert history(cursor=history(limit=1)["next_cursor"]) == {"items": [before], "next_cursor": None}
    assert history(strategy="contextual")["items"] == history(kind="alignment")["items"] == []

    live.change(window_seconds=1)
    live.window(0)
    assert history()["items"] == points
    judge.script = faithful
    live.change(window_seconds=86_400, min_answers=1, judge=api.register(judge.spec()))
    live.send([{"answer": CONFUCIUS, "time": now.isoformat()}])
    live.window(1)
    other, *kept = history()["items"]
    assert (other["since"], other["basis"] == narrow["basis"], kept) == (narrow["since"], False, points)
    api.delete(live.path)
    assert history()["items"] == []
