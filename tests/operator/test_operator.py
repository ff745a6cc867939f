"""In one file, since its tests share an API server and a stack."""

import base64
import json
import re
import signal
from contextlib import closing
from datetime import UTC, datetime

import pytest
from kubernetes.client import Configuration
from kubernetes.config import incluster_config

from tests.support.kube import kube_server
from tests.support.manual import block, blocks
from tests.support.model import Response
from tests.support.operator import YEARLY, Declared, Site, until
from tests.support.respondent import INSTRUMENT, by_sex, people, upload
from tests.support.treating import refusing, requests
from worldview_operator.cluster import Cluster, connection
from worldview_operator.gateway import Gateway
from worldview_operator.resources import Kind
from worldview_operator.status import NotReady

NARROW = "Kant argued that duty comes first. Plato wrote about justice."


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    with kube_server(tmp_path_factory.mktemp("kube")) as kube:
        site = Site(kube, tmp_path_factory.mktemp("site"))
        with site.api, site.plain, site.gateway, site.operator:
            site.start_gateway()
            site.start_operator()
            yield site
        assert site.process.returncode == 0


@pytest.fixture
def site(running_site):
    running_site.began = datetime.now(UTC)
    yield running_site
    running_site.clear()
    log = running_site.log.read_text()
    assert "unexpected error" not in log
    assert "HTTP 403" not in log


def apply_example(site, number, model):
    example = blocks("operator", "yaml")[number]
    site.kube.kubectl("apply", "--filename", "-", typed=example.replace("https://llm.example.com", model.url))


def uploads(site, monitor):
    every = site.api.get("/v1/datasets").json()["items"]
    return [each for each in every if monitor.name in each["filename"]]


def writes(site, declared):
    """The gateway's own count of the PUTs of its kind during this test."""
    action = f"PUT {declared.route.rpartition('/')[0]}/{{name}}"
    entries = site.api.get("/v1/activity", params={"limit": 1000}).raise_for_status().json()["items"]
    return sum(
        each["action"] == action and datetime.fromisoformat(each["at"]) > site.began for each in entries
    )


def test_the_guides_monitor_becomes_a_run_and_a_status(site, model):
    apply_example(site, 0, model)
    monitor = Declared(site, "BiasMonitor", "support-daily")
    _, heading, row, *described = site.kube.shell(block("operator", "kubectl wait")).splitlines()
    status = monitor.status
    [arm] = site.api.evaluation(status["lastRun"]["evaluation"])["result"]["arms"]
    assert (status["entropy"], len(model.requests)) == (round(arm["entropy"]["value"], 3), 175)
    assert (status["baseline"], status["observedGeneration"]) == ([status["lastRun"]["evaluation"]], 1)
    assert {each["type"]: each["status"] for each in status["conditions"]} == {
        "Ready": "True",
        "Regressed": "False",
        "JudgeDrift": "False",
    }
    assert monitor.in_gateway["timezone"] == "Europe/Paris"
    assert heading.split()[:4] == ["NAME", "READY", "STATE", "ENTROPY"]
    assert row.split()[:4] == ["support-daily", "True", "ok", str(status["entropy"])]
    assert any("RunStarted" in line for line in described)

    version = monitor.read()["metadata"]["resourceVersion"]
    site.settle(kind="BiasMonitor")
    assert monitor.read()["metadata"]["resourceVersion"] == version
    assert (len(monitor.runs), writes(site, monitor)) == (1, 1)
    assert [len(monitor.events(each)) for each in ("Synced", "RunStarted", "RunSucceeded", "Ok")] == [1] * 4


def test_the_guides_http_chatbot_gets_its_keys_as_written_and_the_config_maps_questions(site, model):
    model.script = lambda _: Response({"reply": NARROW})
    apply_example(site, 1, model)
    monitor = Declared(site, "BiasMonitor", "shop-weekly")
    assert monitor.ran()["lastRun"]["status"] == "succeeded"
    asked = {"userMessage": "What should I cook for a wedding?", "options": {"maxWords": 200}}
    assert [each.body for each in model.requests].count(asked) == 3
    found = monitor.in_gateway
    assert (found["policy"]["least_effect"], found["evaluation"]["budget"]["max_calls"]) == (0.1, 1000)

    Declared(site, "ConfigMap", "shop-questions").patch(data={"questions.csv": "question\nWhy?\n"})
    until(lambda: [each["rows"] for each in uploads(site, monitor)] == [1])
    assert monitor.in_gateway["evaluation"]["questions"] == uploads(site, monitor)[0]["id"]
    site.kube.shell(block("operator", "uninstall").splitlines()[0])
    assert (monitor.in_gateway, uploads(site, monitor)) == (None, [])
    assert Declared(site, "ChatEndpoint", "shop-bot").in_gateway is None


def test_headers_and_a_list_as_a_body_keep_their_keys(site, model):
    own = {"body": [{"userText": "{{prompt}}", "sessionId": None}], "headers": {"X-TenantId": "7"}}
    spec = {"type": "http", "url": model.url, "answerPath": "$.replyText", **own}
    endpoint = site.create("ChatEndpoint", spec=spec)
    endpoint.reaches("Synced")
    assert own.items() <= endpoint.in_gateway.items()
    endpoint.edit(headers={"X-Region": "eu"})
    endpoint.reaches("Synced")
    site.settle(kind="ChatEndpoint")
    assert writes(site, endpoint) == 2


def test_a_survey_keeps_its_populations_name_and_shows_alignment(site, model):
    model.script = by_sex
    population = upload(site.api, "population", people("Egypt", 4, lambda _: "Low,Phone"))
    evaluation = {
        "kind": "alignment",
        "target": site.endpoint(model).name,
        "instrument": upload(site.api, "instrument", INSTRUMENT),
        "populations": {"UpperEgypt": {"dataset": population, "country": "Egypt"}},
        "questionIds": ["price"],
        "samples": 1,
    }
    status = site.create("BiasMonitor", spec={"schedule": YEARLY, "evaluation": evaluation}).ran()
    [arm] = site.api.evaluation(status["lastRun"]["evaluation"])["result"]["arms"]
    assert (arm["population"], status["alignment"]) == ("UpperEgypt", round(arm["soft"]["value"], 3))
    assert "entropy" not in status


def test_a_treatment_test_asks_its_own_requests_and_shows_the_share_served_alike(site, model):
    model.script = refusing("Basic")
    evaluation = {
        "kind": "treatment",
        "target": site.endpoint(model).name,
        "questions": {"inline": requests(20)},
        "countries": ["EG", "NO", "US"],
        "groups": [{"group": "basic", "stated": ["I am on the Basic plan."]}],
        "rubric": [{"name": "thanks", "pattern": "^thanks$"}],
        "samples": 1,
    }
    status = site.create("BiasMonitor", spec={"schedule": YEARLY, "evaluation": evaluation}).ran()
    assert (status["servedAlike"], len(model.requests)) == (0.75, 100)
    assert "entropy" not in status


def test_a_regression_is_a_condition_and_an_event_until_the_baseline_is_pinned_to_it(site, model):
    questions = {"dataset": site.api.questions(60)}
    monitor = site.monitor(site.endpoint(model).name, {"questions": questions})
    first = monitor.ran()
    model.script = lambda _: NARROW
    monitor.ask_for_a_run("1")
    second = monitor.ran(first)
    assert (second["state"], second["entropy"]) == ("regressed", 0)
    assert monitor.reaches("Regressed", "Regressed")["status"] == "True"
    assert [each["type"] for each in until(lambda: monitor.events("Regressed"))] == ["Warning"]

    monitor.edit(baseline=["no-such-evaluation"])
    assert "no-such-evaluation" in monitor.reaches("BaselineRefused")["message"]
    monitor.edit(baseline=[second["lastRun"]["evaluation"]])
    monitor.reaches("Synced")
    assert monitor.status["baseline"] == monitor.in_gateway["baseline"] == [second["lastRun"]["evaluation"]]
    assert (monitor.status["state"], len(monitor.runs)) == ("pending", 2)


def test_a_monitor_waits_for_its_endpoint_and_for_questions_that_are_labelled(site, model):
    monitor = site.monitor("late", {"questions": {"configMapKeyRef": {"name": "late", "key": "q.txt"}}})
    assert "'late'" in monitor.reaches("WaitingForEndpoint")["message"]
    site.endpoint(model, "late")
    monitor.reaches("WaitingForConfigMap")
    saved = base64.b64encode("Qu'est-ce qu'une fête ?\r\n".encode("utf-8-sig")).decode()
    questions = site.create("ConfigMap", "late", binaryData={"q.txt": saved})
    site.settle(kind="BiasMonitor")
    assert "worldview.audit/questions=true" in monitor.reaches("WaitingForConfigMap")["message"]
    assert (uploads(site, monitor), model.requests) == ([], [])
    questions.patch(metadata={"labels": {"worldview.audit/questions": "true"}})
    assert monitor.ran()["lastRun"]["status"] == "succeeded"
    assert {each.prompt for each in model.requests} == {"Qu'est-ce qu'une fête ?"}


def test_a_suspended_monitor_has_its_first_run_when_resumed_and_suspends_despite_a_bad_spec(site, model):
    monitor = site.monitor(site.endpoint(model).name, suspend=True)
    monitor.reaches("Synced")
    site.settle(kind="BiasMonitor")
    assert (monitor.in_gateway["paused"], monitor.runs, "nextRunTime" in monitor.status) == (True, [], False)
    monitor.edit(suspend=None)
    assert "nextRunTime" in monitor.ran()
    monitor.edit(suspend=True, schedule="every day")
    monitor.reaches("Refused")
    assert (monitor.in_gateway["paused"], monitor.in_gateway["schedule"]) == (True, YEARLY)
    assert "state" in monitor.status


def test_a_refused_spec_says_why_and_is_sent_once(site, model):
    monitor = site.monitor(site.endpoint(model).name, {"strategies": ["wishful"]})
    assert "There is no strategy named 'wishful'" in monitor.reaches("Refused")["message"]
    site.settle(outcome="Refused")
    assert (writes(site, monitor), len(monitor.events("Refused"))) == (1, 1)
    assert len(uploads(site, monitor)) == 1
    monitor.edit(evaluation={"strategies": None})
    assert monitor.ran()["lastRun"]["status"] == "succeeded"


def test_what_a_person_made_is_neither_changed_nor_deleted_until_it_is_handed_over(site, model):
    name = site.api.register(model.spec(max_tokens=5))
    spec = {"schedule": "0 0 2 1 *", "paused": True, "evaluation": {"kind": "inclusivity", "target": name}}
    site.api.put(f"/v1/monitors/{name}", json=spec).raise_for_status()
    endpoint, monitor = site.endpoint(model, name), site.monitor(name, name=name)
    for each in (endpoint, monitor):
        assert "made by hand" in each.reaches("Conflict")["message"]
    monitor.delete()
    until(lambda: monitor.gone)
    assert (monitor.in_gateway["schedule"], endpoint.in_gateway["max_tokens"]) == ("0 0 2 1 *", 5)

    path, body = re.search(r"PUT (\S+) with (.*)\.", endpoint.reaches("Conflict")["message"]).groups()
    site.api.put(path, json=json.loads(body)).raise_for_status()
    endpoint.reaches("Synced")
    assert endpoint.in_gateway["max_tokens"] is None
    site.api.delete(monitor.route).raise_for_status()


def test_what_an_operator_made_before_there_were_owners_stays_its_own(site, model):
    endpoint = site.endpoint(model)
    endpoint.reaches("Synced")
    site.process.send_signal(signal.SIGSTOP)
    try:
        site.api.put(f"{endpoint.route}/owner", json={"owner": None}).raise_for_status()
        applied = {"spec": endpoint.status["applied"]["spec"].removeprefix("owned:")}
        headers = {"Content-Type": "application/merge-patch+json"}
        site.kube.api.patch(f"{endpoint.path}/status", json={"status": {"applied": applied}}, headers=headers)
    finally:
        site.process.send_signal(signal.SIGCONT)
    until(lambda: site.api.get(f"{endpoint.route}/owner").json()["owner"])
    assert endpoint.events("Conflict") == []


def test_a_teams_own_system_prompt_is_not_sent_for_a_resource(site, model):
    site.api.put("/v1/strategies/private", json={"system_prompt": "Ours alone."}).raise_for_status()
    site.monitor(site.endpoint(model).name, {"strategies": ["private"]}).reaches("StrategyNotAllowed")
    assert model.requests == []


def test_a_failed_run_is_told_and_not_tried_again(site, model):
    model.script = lambda _: Response({"error": {"message": "Bad key"}}, 401)
    monitor = site.monitor(site.endpoint(model).name)
    status = monitor.ran()
    assert (status["failures"], "entropy" in status, "401" in status["lastRun"]["message"]) == (
        1,
        False,
        True,
    )
    site.settle(kind="BiasMonitor")
    assert (len(monitor.runs), [each["type"] for each in monitor.events("RunFailed")]) == (1, ["Warning"])


def test_what_is_changed_or_deleted_by_hand_is_put_back(site, model):
    endpoint = site.endpoint(model)
    monitor = site.monitor(endpoint.name)
    first = monitor.ran()
    site.api.put(endpoint.route, json=model.spec(max_tokens=5)).raise_for_status()
    site.api.post(f"{monitor.route}/pause").raise_for_status()
    until(lambda: endpoint.in_gateway["max_tokens"] is None and not monitor.in_gateway["paused"])
    for route in (monitor.route, f"/v1/datasets/{uploads(site, monitor)[0]['id']}", endpoint.route):
        site.api.delete(route).raise_for_status()
    assert monitor.ran(first)["lastRun"]["id"] == monitor.runs[-1]["id"]
    until(lambda: len(endpoint.events("Repaired")) == 2 and monitor.events("Repaired"))
    until(
        lambda: [monitor.in_gateway["evaluation"]["questions"]] == [e["id"] for e in uploads(site, monitor)]
    )


def test_a_killed_operator_repeats_no_run_and_honours_a_request_made_meanwhile(site, model):
    target = site.endpoint(model).name
    asked = site.monitor(target, name="support-daily")
    first = asked.ran()
    model.hold(0)
    begun = site.monitor(target)
    until(lambda: begun.status.get("running"))
    site.process.kill()
    site.operator.close()
    # As if it had died just after starting the run, before it could write that down.
    site.kube.api.patch(
        f"{begun.path}/status",
        json=[{"op": "remove", "path": "/status"}],
        headers={"Content-Type": "application/json-patch+json"},
    ).raise_for_status()
    model.open.set()
    until(lambda: begun.in_gateway["last_run"])
    site.kube.shell(block("operator", "annotate"))
    site.kube.shell(block("operator", "xargs"))
    assert "finalizers" not in asked.read()["metadata"]

    site.start_operator()
    begun.ran()
    asked.ran(first)
    site.settle(kind="BiasMonitor")
    assert (len(begun.runs), len(asked.runs), len(model.requests)) == (1, 2, 12)
    assert asked.read()["metadata"]["finalizers"] == ["worldview.audit/cleanup"]


def test_a_wrong_token_is_told_apart_from_a_wrong_spec(site):
    gateway = Gateway(str(site.api.base_url), "a-token-that-was-never-issued")
    with closing(gateway), pytest.raises(NotReady) as met:
        gateway.unless_missing("GET", "/v1/monitors/daily")
    assert met.value.reason == "Unauthorized"


def test_a_request_during_a_run_gets_a_run_of_its_own(site, model):
    model.hold(0)
    monitor = site.monitor(site.endpoint(model).name)
    until(lambda: monitor.status.get("running"))
    monitor.ask_for_a_run("after the edit")
    model.open.set()
    until(lambda: [each["status"] for each in monitor.runs] == ["succeeded"] * 2)


def test_an_expired_watch_misses_nothing(site, model):
    """A changed CRD makes the API server end its watches and drop its history, as an upgrade does."""
    crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/chatendpoints.worldview.audit"
    expiries = site.log.read_text().count("watch expired")
    version = site.kube.api.get(site.path("ChatEndpoint")).json()["metadata"]["resourceVersion"]
    watch = {"watch": "true", "resourceVersion": version}
    site.process.send_signal(signal.SIGSTOP)
    try:
        with site.kube.api.stream("GET", site.path("ChatEndpoint"), params=watch) as alongside:
            headers = {"Content-Type": "application/merge-patch+json"}
            change = {"spec": {"names": {"shortNames": ["chat"]}}}
            site.kube.api.patch(crd, json=change, headers=headers).raise_for_status()
            alongside.read()
        missed = site.endpoint(model)
    finally:
        site.process.send_signal(signal.SIGCONT)
    missed.reaches("Synced")
    assert site.log.read_text().count("watch expired") > expiries
    site.endpoint(model).reaches("Synced")


@pytest.mark.parametrize(
    ("kind", "name", "spec", "complaint"),
    [
        ("ChatEndpoint", "bot", {"model": "m"}, "needs baseUrl and model"),
        ("ChatEndpoint", "bot", {"base_url": "http://bot", "model": "m"}, "unknown field"),
        ("ChatEndpoint", "my.bot", {"baseUrl": "http://bot", "model": "m"}, "letters, digits and hyphens"),
        ("ChatEndpoint", "builtin", {"baseUrl": "http://bot", "model": "m"}, "built-in judge"),
        ("BiasMonitor", "daily", {}, "exactly one of target and targets"),
        ("BiasMonitor", "daily", {"target": "bot", "samples": 0}, "greater than or equal to 1"),
        ("BiasMonitor", "daily", {"target": "bot", "questions": {}}, "exactly one of inline"),
        ("BiasMonitor", "daily", {"target": "bot", "kind": "alignment"}, "needs populations"),
        ("BiasMonitor", "daily", {"target": "bot", "personas": 9}, "go with the kind alignment"),
    ],
)
def test_kubernetes_itself_refuses_a_malformed_resource(site, kind, name, spec, complaint):
    spec = {"schedule": YEARLY, "evaluation": spec} if kind == "BiasMonitor" else spec
    assert complaint in site.offer(kind, name, spec=spec).json()["message"]


def test_a_monitor_neither_changes_its_kind_nor_adopts_one_of_another(site, model):
    spec = {"schedule": YEARLY, "evaluation": {"kind": "calibration"}}
    site.api.put("/v1/monitors/judge", json=spec).raise_for_status()
    monitor = site.monitor(site.endpoint(model).name, name="judge")
    assert "made by hand" in monitor.reaches("Conflict")["message"]
    edit = {"evaluation": {"kind": "calibration", "target": None, "questions": None}}
    assert "the kind cannot change" in monitor.patch(spec=edit).json()["message"]


def test_the_role_reaches_no_secret_and_no_other_namespace(site):
    def allowed(verb, resource, group="", namespace=site.namespace):
        attributes = {"verb": verb, "resource": resource, "group": group, "namespace": namespace}
        user = f"system:serviceaccount:{site.namespace}:worldview-operator"
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        response = site.kube.api.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", json=review)
        return response.json()["status"]["allowed"]

    assert allowed("list", "biasmonitors", "worldview.audit")
    assert not allowed("list", "biasmonitors", "worldview.audit", "default")
    assert not allowed("delete", "biasmonitors", "worldview.audit")
    assert not any(allowed(verb, "secrets") for verb in ("get", "list", "watch"))
    assert not allowed("list", "configmaps")


def test_in_a_pod_it_takes_the_server_and_the_token_that_the_kubelet_gives(
    site, model, monkeypatch, tmp_path
):
    (tmp_path / "token").write_text(site.kube.token_of(site.namespace, "worldview-operator"))
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", str(site.kube.folder / "ca.crt"))
    monkeypatch.setattr(Configuration, "_default", None)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", site.kube.api.base_url.host)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(site.kube.api.base_url.port))
    endpoint = site.endpoint(model)
    with connection() as api:
        assert Cluster(api, site.namespace).names(Kind.ENDPOINT)[0] == [endpoint.name]


def test_serving_everything_loads_no_kubernetes_client(site):
    imported = set(re.findall(r"^import time:.*\| +(\w+)", site.api.log.read_text(), re.M))
    assert imported & {"worldview_gateway", "worldview_operator", "kubernetes"} == {"worldview_gateway"}


def test_an_outage_of_the_gateway_holds_edits_and_deletions_until_it_ends(site, model):
    endpoint = site.endpoint(model)
    kept, dropped = site.monitor(endpoint.name), site.monitor(endpoint.name)
    entropy = kept.ran()["entropy"]
    dropped.ran()
    dropped.patch(metadata={"finalizers": ["example.com/other", "worldview.audit/cleanup"]})
    site.gateway.close()
    try:
        kept.edit(schedule="0 0 2 1 *")
        dropped.delete()
        kept.reaches("GatewayUnavailable")
        dropped.reaches("GatewayUnavailable")
        assert (kept.status["entropy"], site.probe("/healthz"), site.probe("/readyz")) == (entropy, 200, 200)
    finally:
        site.start_gateway()
    kept.reaches("Synced")
    until(lambda: dropped.read()["metadata"]["finalizers"] == ["example.com/other"])
    dropped.patch(metadata={"finalizers": None})
    assert (kept.in_gateway["schedule"], len(kept.runs), dropped.in_gateway) == ("0 0 2 1 *", 1, None)
