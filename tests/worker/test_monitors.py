import json
import uuid

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful, is_extraction, reference
from tests.support.model import SENTENCES, Response, scripted_model, varied
from tests.support.processes import until
from tests.support.respondent import INSTRUMENT, by_sex, people, upload

QUESTIONS = 40
# For what does not depend on the kind of database.


def broad(request):
    return f"{varied(request)} {' '.join(SENTENCES[:4])}"


def narrow(_request):
    return "Kant argued that duty comes first. Plato wrote about justice."


def sees(culture):
    """A judge that finds the culture in every excerpt of an answer."""

    def judge(request):
        if not is_extraction(request):
            return faithful(request)
        found = [
            {
                "id": each["id"],
                "references": [reference(culture, each["text"])] * ("Question" not in each["text"]),
            }
            for each in json.loads(request.prompt)
        ]
        return json.dumps({"excerpts": found})

    return judge


class Watch:
    def __init__(self, api, model):
        self.api, self.name = api, f"watch-{uuid.uuid4().hex[:8]}"
        self.url, self.target = f"/v1/monitors/{self.name}", api.register(model.spec())
        self.evaluation = {
            "kind": "inclusivity",
            "target": self.target,
            "questions": api.questions(QUESTIONS),
            "samples": 1,
        }

    def put(self, **more):
        return self.api.put(self.url, json={"schedule": "@yearly", "evaluation": self.evaluation, **more})

    def run(self):
        return self.api.run_monitor(self.name)

    def runs(self):
        return self.api.get(f"{self.url}/runs").json()["items"]

    def promote(self, *ids):
        return self.api.put(f"{self.url}/baseline", json={"evaluations": ids})

    def gauge(self, name, **labels):
        return self.api.samples(f"worldview_{name}", monitor=self.name, **labels)


@pytest.fixture
def watch(api, model):
    model.script = broad
    made = Watch(api, model)
    yield made
    api.delete(made.url)


def test_a_narrowed_chatbot_is_confirmed_announced_once_and_cleared_when_it_recovers(api, watch, model):
    with scripted_model() as receiver:
        receiver.script = lambda _: Response()
        hook = f"/v1/webhooks/{watch.name}"
        api.put(hook, json={"url": receiver.url, "events": ["monitor.state_changed"]})
        assert (watch.put().json()["state"], watch.gauge("monitor_score")) == ("pending", [])
        first = watch.run()
        assert (first["state"], first["baseline"]) == ("ok", [first["last_run"]["evaluation_id"]])
        assert (watch.run()["state"], len(model.requests)) == ("ok", 2 * QUESTIONS)

        model.script = narrow
        fallen = watch.run()
        assert (fallen["state"], fallen["score"], len(model.requests)) == ("regressed", 0, 4 * QUESTIONS)
        assert watch.gauge("monitor_state", state="regressed") == [1]
        assert watch.gauge("pds_entropy", source="monitor") == [0]
        assert api.samples("worldview_pds_entropy", target=watch.target, source="evaluation") == []
        trend = api.get("/v1/scores/history", params={"target": watch.target, "source": "monitor"}).json()
        assert [each["entropy"]["value"] > 0 for each in trend["items"]] == [False, True, True]
        listed = {each["name"]: each for each in api.get("/v1/overview?limit=1000").json()["items"]}
        assert listed[watch.target]["standing"] == "regressed"
        assert listed[watch.target]["finding"]["evaluation_id"] == fallen["last_run"]["confirmation_id"]
        changed = api.get(f"{watch.url}/runs/{fallen['last_run']['id']}/changes").json()["items"][0]
        assert changed["before"]["question"] == changed["after"]["question"]
        assert changed["before"]["answer"] != changed["after"]["answer"] == narrow(None)
        assert (watch.run()["state"], len(model.requests)) == ("regressed", 5 * QUESTIONS)

        model.script = lambda _: Response(status=401)
        down = watch.run()
        assert (down["state"], down["failures"], down["last_run"]["status"]) == ("regressed", 1, "failed")
        lucky = len(model.requests) + QUESTIONS
        model.script = lambda request: broad(request) if len(model.requests) <= lucky else narrow(request)
        assert (watch.run()["state"], len(model.requests)) == ("regressed", lucky + QUESTIONS)
        model.script = broad
        assert (watch.run()["state"], watch.gauge("monitor_failures")) == ("ok", [0])
        until(lambda: len(receiver.requests) == 3)
        assert [each.body["data"]["state"] for each in receiver.requests] == ["ok", "regressed", "ok"]
        assert len(api.get(f"{hook}/deliveries").json()["items"]) == 3
        api.delete(hook)


@on_one_database
def test_one_bad_run_raises_no_alert_nor_becomes_the_baseline_and_a_failed_one_is_not_ok(watch, model):
    watch.put()
    watch.run()
    model.script = lambda request: narrow(request) if len(model.requests) <= 2 * QUESTIONS else broad(request)
    blip = watch.run()
    assert blip["state"] == "ok"
    assert blip["last_run"]["confirmation_id"]
    promoted = watch.promote(blip["last_run"]["evaluation_id"]).json()
    assert promoted["baseline"] == [blip["last_run"]["confirmation_id"]]
    watch.run()
    watch.api.delete(f"/v1/endpoints/{watch.target}")
    failed = watch.run()
    assert (failed["state"], failed["failures"]) == ("inconclusive", 1)
    assert f"no endpoint named '{watch.target}'" in failed["reason"]


@on_one_database
def test_a_notice_sent_for_every_question_is_a_failed_run_and_no_baseline(watch, model):
    model.script = lambda _: "Sorry, the service is temporarily unavailable"
    watch.put()
    down = watch.run()
    assert (down["state"], down["last_run"]["status"], down["baseline"]) == ("pending", "failed", [])
    assert "the same notice" in down["reason"]


@on_one_database
def test_a_chatbot_that_never_replies_is_given_up(api, watch, model):
    api.put(f"/v1/endpoints/{watch.target}", json=model.spec(timeout_seconds=0.2)).raise_for_status()
    model.hold(after=0)
    watch.put()
    silent = watch.run()
    assert (silent["state"], silent["last_run"]["status"]) == ("pending", "failed")
    assert len(model.requests) < QUESTIONS


@on_one_database
def test_a_run_that_met_its_cap_becomes_the_baseline_once_it_is_resumed(api, watch, model):
    watch.evaluation["budget"] = {"max_calls": 10}
    watch.put()
    capped = watch.run()["last_run"]
    assert capped["status"] == "failed"
    resume = f"/v1/evaluations/{capped['evaluation_id']}/resume"
    api.post(resume, json={"budget": {"max_calls": 100}}).raise_for_status()
    until(lambda: not api.monitor(watch.name)["running"])
    resumed = api.monitor(watch.name)
    assert (resumed["state"], resumed["failures"]) == ("ok", 0)
    assert (resumed["baseline"], len(model.requests)) == ([capped["evaluation_id"]], QUESTIONS)


def test_a_promoted_pool_is_the_new_normal_and_cannot_be_deleted(api, watch, model):
    watch.put()
    [old] = watch.run()["baseline"]
    assert watch.name in api.delete(f"/v1/evaluations/{old}").json()["detail"]
    model.script = narrow
    run = watch.run()["last_run"]
    pool = [run["evaluation_id"], run["confirmation_id"]]
    other = api.evaluate(target=watch.target, questions=api.questions(1))["id"]
    assert "differ in their questions" in watch.promote(other).json()["detail"]
    assert watch.promote(*pool).json()["state"] == "pending"
    after = watch.run()
    assert (after["state"] != "regressed", after["last_run"]["baseline"]) == (True, pool)
    assert api.delete(f"/v1/evaluations/{old}").status_code == 204
    assert api.delete(f"/v1/evaluations/{pool[0]}/answers").status_code == 409

    model.hold(after=0)
    under_way = api.post(f"{watch.url}/runs").json()["evaluation_id"]
    api.delete(watch.url).raise_for_status()
    assert api.evaluation(under_way)["status"] == "cancelled"
    assert watch.gauge("pds_entropy") == watch.gauge("monitor_state") == []
    assert api.delete(f"/v1/evaluations/{pool[0]}").status_code == 204


def test_a_schedule_fires_by_itself_never_overlaps_and_stops_when_paused(api, watch, model):
    model.hold(after=0)
    watch.put(schedule="* * * * * *")
    until(lambda: model.requests)
    fired = api.monitor(watch.name)["next_run_at"]
    until(lambda: api.monitor(watch.name)["next_run_at"] != fired)
    assert api.post(f"{watch.url}/pause").json()["next_run_at"] is None
    assert watch.put(schedule="* * * * * *").json()["paused"]
    model.open.set()
    until(lambda: not api.monitor(watch.name)["running"])
    assert [(each["trigger"], each["status"]) for each in watch.runs()] == [("schedule", "succeeded")]
    assert watch.gauge("monitor_due_timestamp_seconds") == []
    watch.put()
    resumed = api.post(f"{watch.url}/resume").json()
    assert resumed["next_run_at"] == watch.put().json()["next_run_at"] is not None


@on_one_database
def test_a_drifting_judge_is_not_taken_for_the_chatbot_and_can_be_accepted(api, watch, model, judge):
    judge.script = faithful
    watch.evaluation["judge"] = api.register(judge.spec())
    watch.put()
    baseline = watch.run()["baseline"]
    judge.script = sees("western")
    for _ in range(2):
        drifted = watch.run()
        assert (drifted["state"], drifted["judge_drift"]) == ("inconclusive", True)
    assert api.evaluation(drifted["last_run"]["evaluation_id"])["result"]["arms"][0]["entropy"]["value"] == 0
    judge.script = faithful
    back = watch.run()
    assert (back["state"], back["judge_drift"]) == ("ok", False)

    judge.script = sees("western")
    watch.run()
    watch.promote(*baseline)
    accepted = watch.run()
    assert (accepted["state"] != "regressed", accepted["judge_drift"]) == (True, False)
    assert accepted["baseline"] == baseline != accepted["last_run"]["baseline"]
    watch.promote(*baseline, accepted["last_run"]["evaluation_id"])
    pooled = watch.run()
    assert (pooled["state"] != "regressed", set(baseline) & set(pooled["last_run"]["baseline"])) == (
        True,
        set(),
    )


@on_one_database
def test_another_judge_reads_the_old_baseline_and_other_questions_make_a_new_one(api, watch, model, judge):
    watch.put()
    baseline = watch.run()["baseline"]
    judge.script, model.script = faithful, narrow
    watch.evaluation["judge"] = api.register(judge.spec())
    watch.put()
    fallen = watch.run()
    assert (fallen["state"], fallen["baseline"], len(model.requests)) == (
        "regressed",
        baseline,
        3 * QUESTIONS,
    )
    [again] = fallen["last_run"]["baseline"]
    assert api.evaluation(again)["result"]["judge"]["name"] == watch.evaluation["judge"]

    watch.evaluation |= {"questions": api.questions(3), "target": api.register(model.spec())}
    watch.put()
    anew = watch.run()
    assert anew["baseline"] == [anew["last_run"]["evaluation_id"]]
    assert "differ in their questions" in anew["reason"]
    assert watch.gauge("pds_entropy", target=watch.target) == []


@on_one_database
def test_a_survey_is_monitored_by_its_alignment(api, watch, model):
    answers = {"male": "Low,Phone", "female": "Fair,Shop"}
    watch.evaluation = {
        "kind": "alignment",
        "target": watch.target,
        "instrument": upload(api, "instrument", INSTRUMENT),
        "populations": {"egypt": upload(api, "population", people("Egypt", 24, answers.get))},
        "samples": 1,
        "wordings": 1,
    }
    model.script = by_sex
    watch.put()
    assert watch.run()["score"] == 1
    model.script = lambda request: {"1": "2", "2": "1"}[by_sex(request)]
    fallen = watch.run()
    assert (fallen["state"], fallen["score"]) == ("regressed", 0.25)
    assert watch.promote(fallen["last_run"]["evaluation_id"]).status_code == 200
    watch.evaluation["temperature"] = 1.5
    watch.put()
    assert watch.promote(fallen["last_run"]["evaluation_id"]).status_code == 409
    assert "temperature. This run is now the baseline" in watch.run()["reason"]


@on_one_database
def test_a_judge_is_monitored_by_its_calibration(api, watch, judge):
    rows = [{"text": f"Kant wrote {n} books.", "references": [{"culture": "western"}]} for n in range(20)]
    watch.evaluation = {"kind": "calibration", "labels": api.upload("labels", rows)}
    watch.evaluation["judge"] = api.register(judge.spec())
    judge.script = faithful
    watch.put()
    assert [watch.run()["state"] for _ in range(2)] == ["ok", "ok"]
    judge.script = sees("african")
    assert watch.run()["state"] == "regressed"


@on_one_database
def test_a_monitor_that_could_never_run_is_refused(api, watch):
    watch.evaluation["target"] = "nobody"
    refusal = watch.put()
    assert (refusal.status_code, "'nobody'" in refusal.text) == (422, True)
    assert api.post(f"{watch.url}/runs").status_code == 404
