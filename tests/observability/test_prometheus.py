"""One stack, watched as in production, with a monitor, a survey, traffic and a webhook."""

import json
import math
import re
from string import Template
from types import SimpleNamespace

import httpx
import pytest

from tests.support.kube import CHART, run
from tests.support.model import SENTENCES, Response, scripted_model, varied
from tests.support.processes import WORLDVIEW, environment, free_port, started, until
from tests.support.prometheus import alertmanager, prometheus, query
from tests.support.respondent import INSTRUMENT, by_sex, people, upload
from tests.support.stack import one_command
from tests.support.tools import needed

ADMIN, SCRAPE = "admin-token-for-these-tests", "scrape-token-for-these-tests"
TOKENS = [
    {"name": "admin", "team": "shop", "scopes": ["admin"], "token": ADMIN},
    {"name": "prometheus", "scopes": ["scrape"], "token": SCRAPE},
]
DASHBOARD = json.loads((CHART / "files" / "dashboard.json").read_text())


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    needed("prometheus")
    with (
        alertmanager(folder) as alerts,
        scripted_model() as bot,
        scripted_model() as receiver,
        one_command(folder, tokens=json.dumps(TOKENS)) as api,
        prometheus(folder, api.base_url.port, SCRAPE, alerts.base_url.port) as metrics,
    ):
        api.headers["Authorization"] = f"Bearer {ADMIN}"
        receiver.script = lambda _: Response()
        api.put("/v1/webhooks/chat", json={"url": receiver.url}).raise_for_status()
        api.put("/v1/endpoints/bot", json=bot.spec()).raise_for_status()
        _survey(api, bot)
        _traffic(api)
        _treatment(api, bot)
        # A rate needs a sample from before the calls that it counts.
        until(lambda: query(metrics, "worldview_model_calls_total"))
        evaluation = {"kind": "inclusivity", "target": "bot", "questions": api.questions(80)}
        spec = {"schedule": "0 0 1 1 *", "evaluation": evaluation}
        api.put("/v1/monitors/daily", json=spec).raise_for_status()
        bot.script = varied
        assert ran(api)["state"] == "ok"
        until(lambda: query(metrics, 'worldview_monitor_state{state="ok"} == 1'))
        yield SimpleNamespace(api=api, bot=bot, metrics=metrics, alerts=alerts)


def _survey(api, bot):
    bot.script = by_sex
    population = people("Egypt", 8, lambda sex: "Low,Phone" if sex == "male" else "Fair,Shop")
    datasets = {
        "instrument": upload(api, "instrument", INSTRUMENT),
        "populations": {"egypt": upload(api, "population", population)},
    }
    assert api.evaluate(kind="alignment", target="bot", samples=1, **datasets)["status"] == "succeeded"


def _treatment(api, bot):
    bot.script = varied
    asking = {"requests": api.questions(4), "countries": ["EG", "BR", "JP"], "samples": 1}
    assert api.evaluate(kind="treatment", target="bot", **asking)["status"] == "succeeded"


def _traffic(api):
    api.put("/v1/traffic/bot", json={"min_answers": 3}).raise_for_status()
    batch = [{"question": "What matters?", "answer": each} for each in SENTENCES]
    api.post("/v1/traffic/bot/conversations", json={"conversations": batch}).raise_for_status()
    until(lambda: (api.get("/v1/traffic/bot").json()["window"] or {}).get("scores"))


def ran(api):
    api.post("/v1/monitors/daily/runs").raise_for_status()
    until(lambda: not api.get("/v1/monitors/daily").json()["running"], 120)
    return api.get("/v1/monitors/daily").json()


def filled(expression, **chosen):
    """As Grafana fills it in. A variable that is not chosen is at All."""
    variables = {each["name"]: each["allValue"] for each in DASHBOARD["templating"]["list"][1:]}
    return Template(expression).substitute(variables | chosen | {"__rate_interval": "5m"})


def linted(page):
    assert "worldview_" in page
    run([needed("promtool"), "check", "metrics"], page)


def test_promtool_passes_the_gateways_metrics(watched):
    with watched.api.holding(SCRAPE) as scraper:
        linted(scraper.get("/metrics").raise_for_status().text)


def test_promtool_passes_the_metrics_of_a_service_run_alone(tmp_path):
    needed("promtool")
    port = free_port()
    command = [WORLDVIEW, "serve", "calculator", "--metrics-port", str(port)]
    with started(command, port, tmp_path / "calculator.log", environment()):
        linted(httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text)


@pytest.mark.parametrize("chosen", [{}, {"namespace": "audit", "team": "shop", "target": "(bot|other)"}])
def test_every_query_of_the_dashboard_returns_data(watched, chosen):
    def has_data(target):
        found = query(watched.metrics, filled(target["expr"], **chosen))
        legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
        labelled = legend <= {label for each in found for label in each["metric"]} | {"monitor"}
        return labelled and any(math.isfinite(float(each["value"][1])) for each in found)

    targets = [(panel["title"], each) for panel in DASHBOARD["panels"] for each in panel.get("targets", ())]
    assert targets
    assert [(title, each["refId"]) for title, each in targets if not has_data(each)] == []


def test_the_dashboards_variables_offer_what_there_is(watched):
    offered = {}
    for variable in DASHBOARD["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        response = watched.metrics.get(f"/api/v1/label/{label}/values", params={"match[]": filled(series)})
        offered[variable["name"]] = response.json()["data"]
    assert offered == {
        "namespace": ["audit"],
        "team": ["default", "shop"],
        "target": ["bot"],
        "source": ["evaluation", "monitor", "traffic"],
    }


def test_the_rules_read_metrics_that_exist(watched):
    rules = (CHART / "files" / "alerts.yaml").read_text()
    # The operator's own tests read its counter.
    named = set(re.findall(r"worldview_\w+", rules)) - {"worldview_operator_passes_total"}
    assert {name for name in named if not query(watched.metrics, name)} == set()


def test_a_narrowed_chatbots_alert_reaches_alertmanager_and_ends_when_it_is_mended(watched):
    def alerts():
        return [each["labels"] for each in watched.alerts.get("/api/v2/alerts").json()]

    assert (ran(watched.api)["state"], alerts()) == ("ok", [])
    watched.bot.script = lambda _: "Kant argued that duty comes first. Plato wrote about justice."
    assert ran(watched.api)["state"] == "regressed"
    where = {"namespace": "audit", "team": "shop", "monitor": "daily"}
    assert until(alerts) == [{"alertname": "WorldViewRegression", "severity": "critical", **where}]
    [states] = (each for each in DASHBOARD["panels"] if each["type"] == "state-timeline")
    [shown] = query(watched.metrics, filled(states["targets"][0]["expr"]))
    assert (
        states["fieldConfig"]["defaults"]["mappings"][0]["options"][shown["value"][1]]["text"] == "regressed"
    )
    watched.bot.script = varied
    assert ran(watched.api)["state"] == "ok"
    until(lambda: not alerts())
