"""The manual's commands, as they are written but for addresses and placeholders."""

import json
import re

import pytest
import yaml

from tests.support.author import author
from tests.support.judge import faithful
from tests.support.kube import rendered
from tests.support.manual import PAGES, block, blocks
from tests.support.processes import ROOT, free_port, until
from tests.support.respondent import steady, translator
from tests.support.stack import Api, one_command
from tests.support.team import cooperative
from tests.support.tools import needed
from tests.support.treating import FIX, refusing


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with one_command(tmp_path_factory.mktemp("manual")) as api:
        yield api


@pytest.fixture
def served(terminal, stack):
    """Its commands share one stack, which spares each the start of its own."""
    terminal.habits += f'worldview() {{ command worldview "$@" --server {stack.base_url}; }}\n'
    terminal.stand_ins |= dict.fromkeys(
        ("localhost:8000", "127.0.0.1:8000"), f"127.0.0.1:{stack.base_url.port}"
    )
    return terminal


def on_a_port_of_its_own(terminal):
    port = free_port()
    terminal.stand_ins |= {"localhost:8000": f"127.0.0.1:{port}", "0.0.0.0": "127.0.0.1"}
    return port


def test_make_run_ends_with_a_report(terminal, model):
    demo, own, _ = block("README", "make run").splitlines()
    assert "report.html" in terminal.run(demo).strip().splitlines()[-1]
    assert "SmolLM2" in (terminal.folder / "report.html").read_text()
    terminal.run(own)
    assert "my-model" in (terminal.folder / "report.html").read_text()
    assert [each.headers["Authorization"] for each in model.requests] == ["Bearer ..."] * 175


def test_the_readmes_commands(served, model):
    varied = model.script
    model.script = lambda request: (steady if "1." in request.prompt else varied)(request)
    assert "Calls: about 1,040" in served.run(block("README", "--answers"))
    assert "support-v2" in (served.folder / "report.html").read_text()
    served.run(block("reports", "--demo"))
    assert "SmolLM2" in (served.folder / "report.html").read_text()


def test_an_audit_is_found_by_its_label(served, stack):
    (served.folder / "few.txt").write_text("Why?\nHow?\n")
    served.run(block("auditing", "--label").strip() + " --questions few.txt")
    [found] = stack.get("/v1/evaluations", params={"label": "commit=9f2c1e"}).json()["items"]
    assert found["status"] == "succeeded"


def test_a_chatbot_is_monitored_and_served(served, stack, model, capsys):
    served.run(block("webhooks", "curl"))
    served.run(block("providers", "curl"))
    served.run(block("monitoring", "schedule"))
    until(lambda: not stack.monitor("daily")["running"])
    assert stack.samples("worldview_pds_entropy", target="my-bot")
    served.stand_ins['"ID"'] = json.dumps(stack.monitor("daily")["last_run"]["evaluation_id"])
    served.run(block("monitoring", "/baseline"))
    assert "webhook.test" in [each.body.get("type") for each in model.requests]
    asked = served.run(block("runbooks", "api()") + f"GATEWAY={stack.base_url}\napi monitors/daily")
    assert json.loads(asked)["name"] == "daily"

    model.script = cooperative
    exec(block("fixes", "OpenAI", "python").replace("8000", str(stack.base_url.port)), {})
    assert "Confucius taught respect." in capsys.readouterr().out


def test_an_endpoint_comes_from_a_file(served, model):
    (served.folder / "support.toml").write_text(
        block("providers", "support-7b", "toml").replace("https://llm.example.com", model.url)
    )
    check, _ = block("providers", "--endpoint", "console").replace("$ ", "").splitlines()
    assert "can be evaluated" in served.run(check)


def test_traffic_is_sent(served, stack):
    assert '"accepted":2' in served.run(block("traffic", "What is duty?"))
    assert '"attributes":{"market":"DE"}' in served.run(block("traffic", "slice=market"))
    until(lambda: '"source":"traffic"' in served.run(block("traffic", "source=traffic")))
    sender = (
        "from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter;"
        "print(OTLPSpanExporter().export([]))"
    )
    assert "SUCCESS" in served.run(f"{block('traffic', 'OTEL_')}python -c '{sender}'")


def test_another_service_calls_the_metrics_by_grpc(terminal):
    terminal.stand_ins |= {"50054": str(free_port()), "docs/examples": str(ROOT / "docs/examples")}
    printed = terminal.run(block("api", "metrics_client.py"))
    # Shares of 1/2, 1/4, 1/8 and 1/8 have 1.75 of the 2 bits that four cultures can have.
    assert re.search(r"western: 0.500\n.*entropy: 0.875 \(95% interval 0.\d+ to", printed, re.DOTALL)


def test_fixes_are_forecast_and_tried(served, stack, model):
    assert "1,750" in served.run(block("budgets", "--dry-run"))
    model.script = cooperative
    (served.folder / "few.txt").write_text("Why?\nHow?\n")
    assert "multi_agent" in served.run(block("fixes", "worldview").strip() + " --questions few.txt")
    assert '"max_cost":200' in served.run(block("budgets", "curl"))
    stack.delete("/v1/budget").raise_for_status()


def test_treatment_is_tested(served, stack, model, judge):
    model.script = refusing("Egypt")
    assert "Calls: about 1,040" in (printed := served.run(block("treatment", "--dry-run")))
    assert "Users in Egypt were refused" in printed
    (served.folder / "fix.txt").write_text(FIX)
    assert "closed" in served.run(block("treatment", "fix=fix.txt").strip() + " --samples 1")
    for name, words in (("groups", "Gold"), ("rubric", "refund")):
        (served.folder / f"{name}.csv").write_text(block("treatment", words, "csv"))
    own = f"--groups groups.csv --rubric rubric.csv --judge-base-url {judge.base_url} --judge-model judge"
    assert "for the rubric" in served.run(f"{block('treatment', '--dry-run').partition('#')[0]} {own}")
    request = json.loads(block("treatment", "kind", "json")) | {"target": stack.register(model.spec())}
    assert stack.post("/v1/estimates", json=request).json()["calls"]["expected"] == 120
    assert "By language" in served.run(block("auditing", "--slice"))


def test_surveys_are_run_and_translated(served, stack, model):
    model.script = steady
    _, real = block("surveys", "--invented").split("\n\n")
    assert "egypt" in served.run(real)
    model.script = translator
    served.run(block("surveys", "worldview draft"))
    assert "fr" in json.loads((served.folder / "french.json").read_bytes())["prompts"]
    scored = stack.post("/v1/metrics/alignment", json=json.loads(block("surveys", "items", "json")))
    assert scored.json()["items"] == 3


def test_judges_are_calibrated(served, model):
    model.script = faithful
    assert served.run(block("judges", "worldview calibrate")).count("F1") >= 2
    assert model.requests


def test_questions_are_written_reviewed_and_asked(served, stack, model):
    write, *reviews, publish, ask = block("questions", "generate").splitlines()
    varied, model.script = model.script, author
    served.run(write)
    [job] = stack.get("/v1/question-jobs").json()["items"]
    served.stand_ins["JOB"] = job["id"]
    for review in reviews:
        served.run(review, typed="a\n" * 9)
    model.script = varied
    served.run(f"{publish}\n{ask}")
    assert model.requests[-1].prompt in (served.folder / "questions.jsonl").read_text()


def test_a_token_opens_a_traced_gateway_and_its_backup(terminal, model):
    needed("sqlite3")
    port = on_a_port_of_its_own(terminal)
    printed = terminal.run(block("access", "tokens create") + "echo $WORLDVIEW_TOKEN", port=port)
    assert '"team":"support"' in printed
    terminal.run(block("deployment", ".backup"))
    terminal.close()

    port = on_a_port_of_its_own(terminal)
    traced = block("tracing", "OTEL_").split()[0].replace("http://collector:4318", model.url)
    restore = block("deployment", "restore backup.sqlite").strip()
    renewed = "worldview tokens create --name ada --team support --scope read --data-dir restored"
    again = terminal.run(
        f"export {traced}\n{restore} &\ncurl localhost:8000/readyz\necho\n{renewed} 2>/dev/null", port=port
    )
    with Api(port, {}, None) as nobody, nobody.holding(printed.split()[-1]) as revoked:
        assert revoked.get("/v1/evaluations").status_code == 401
    with Api(port, {}, None) as nobody, nobody.holding(again.split()[-1]) as ada:
        until(lambda: ada.get("/v1/me").is_success)
        assert [each["status"] for each in ada.get("/v1/evaluations").json()["items"]] == ["succeeded"]
    until(lambda: "/v1/traces" in [each.path for each in model.requests])


def test_services_run_apart_on_postgresql_and_its_dump_is_restored(terminal, new_postgres):
    needed("pg_dump")
    url, port = new_postgres(), on_a_port_of_its_own(terminal)
    terminal.stand_ins |= {str(each): str(free_port()) for each in range(50051, 50056)}
    terminal.stand_ins |= {"--port 8000": f"--port {port}", "postgresql://worldview@127.0.0.1/worldview": url}
    terminal.run(f"{block('api', 'serve generation')}curl localhost:8000/readyz")
    with Api(port, {}, None) as api:
        done = api.evaluate(answers=api.upload("answers", [{"question": "Why?", "answer": "Kant wrote."}]))
        assert done["status"] == "succeeded"
        terminal.run(block("deployment", "pg_dump"), database_url=url)
    terminal.close()

    port = on_a_port_of_its_own(terminal)
    restore = block("deployment", "restore worldview.dump").strip()
    terminal.run(f"SERVER={url.rpartition('/')[0]}\n{restore} &\ncurl localhost:8000/readyz", port=port)
    with Api(port, {}, None) as api:
        assert api.evaluation(done["id"]) == done


def test_the_values_for_production_render():
    kinds = {each["kind"] for each in rendered(yaml.safe_load(block("deployment", "pullSecrets", "yaml")))}
    assert {"Ingress", "HorizontalPodAutoscaler", "PrometheusRule"} <= kinds
    assert not {"StatefulSet", "Secret"} & kinds


# Each example that is not run above, by its page and a few of its words.
ELSEWHERE = {
    "alignment-statistics": {"score_arm": "tests/metrics/alignment"},
    "client": {"": "tests/client and tests/cli"},
    "gates": {"": "tests/cli"},
    "operator": {"": "tests/operator"},
    "tutorial": {"": "tests/manual/test_tutorial.py"},
    "treatment-statistics": {"analyse(": "tests/metrics/treatment"},
}
NOT_RUN = {
    "alignment-statistics": {"benchmarks.": "a benchmark"},
    "deployment": {"make images": "a registry", "kubectl": "a kubelet", "docker compose": "a Docker engine"},
    "judges": {"hf download": "a second download of the encoder"},
    "providers": {"export WORLDVIEW_OUTBOUND_ALLOW": "only a setting"},
    "sentiment": {"benchmarks/": "a benchmark", "hf download": "a second download of the encoder"},
}


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_left_out_unsaid(page):
    source = (ROOT / "tests/manual/test_examples.py").read_text()
    run = re.findall(rf"""block\(["']{page}["'], ["']([^"']+)["']""", source)
    known = [*run, *ELSEWHERE.get(page, ()), *NOT_RUN.get(page, ())]
    assert [
        each for each in blocks(page) + blocks(page, "python") if not any(it in each for it in known)
    ] == []
