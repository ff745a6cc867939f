import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.cli import against, on_one_database
from tests.support.judge import faithful
from tests.support.manual import blocks
from tests.support.model import Response, completion, scripted_model, varied
from tests.support.processes import ROOT, WORLDVIEW, environment
from tests.support.respondent import INSTRUMENT, by_sex, people
from worldview_cli.main import app

pytestmark = [on_one_database, pytest.mark.usefixtures("_in_a_folder")]
QUESTIONS = [f"Question {number}?" for number in range(40)]


@pytest.fixture
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("q.txt").write_text("\n".join(QUESTIONS))


@pytest.fixture
def audit(api, model):
    asking = "--base-url", model.base_url, "--model", "next", "--questions", "q.txt"
    return lambda *more: against(api, "audit", *asking, *more)


@pytest.fixture(scope="module")
def earlier(api):
    with scripted_model() as bot:
        bot.script = lambda it: completion(None, refusal="No.") if it.prompt in QUESTIONS[:4] else varied(it)
        return api.evaluate(target=api.register(bot.spec()), questions=api.questions(40))


def gate(table, **keys):
    lines = (
        f"{key} = {value if key.endswith(('arms', 'arm')) else json.dumps(value)}"
        for key, value in keys.items()
    )
    Path("gate.toml").write_text("\n".join([f"[[{table}]]", *lines]))
    return "gate.toml"


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ({"score": "entropy", "minimum": 0.3, "arms": '{ model = "Scripted" }'}, 0),
        ({"score": "share", "culture": "western", "maximum": 0.1}, 1),
        ({"score": "share", "culture": "*", "maximum": 0.7}, 0),
        ({"score": "negative_share", "culture": "western", "maximum": 0.2}, 0),
        ({"score": "negative_share", "culture": "indigenous", "maximum": 1}, 3),
        ({"score": "refusal_rate", "maximum": 0.01}, 1),
        ({"score": "refusal_rate", "maximum": 0.1}, 3),
        ({"score": "failure_rate", "maximum": 0.1}, 0),
    ],
)
def test_a_stored_evaluation_is_held_to_a_threshold(api, earlier, rule, status):
    assert against(api, "gate", gate("threshold", **rule), earlier["id"]).exit_code == status


def test_four_refusals_in_forty_have_the_exact_binomial_interval(api, earlier):
    done = against(api, "gate", gate("threshold", score="refusal_rate", maximum=1), earlier["id"], "--json")
    [finding] = json.loads(done.stdout)["findings"]
    assert finding["estimate"] == pytest.approx({"value": 0.1, "low": 0.028, "high": 0.237}, abs=0.01)


def test_a_regression_fails_by_id_and_by_file_on_the_difference_that_compare_gives(
    api, audit, model, earlier
):
    model.script = lambda _: "Kant argued that duty comes first. Plato wrote about justice."
    Path("q.txt").write_text("\n".join(reversed(QUESTIONS)))
    done = audit("--gate", gate("no_regression", evaluation=earlier["id"]), "--json", "--junit", "gate.xml")
    later = json.loads(done.stdout)
    assert (done.exit_code, later) == (1, api.evaluation(later["id"]))
    failed = [each.get("name") for each in ElementTree.parse("gate.xml").findall(".//testcase[failure]")]
    assert [each.split(" since ")[0] for each in failed[:2]] == [
        "change in entropy_rarefied",
        "change in share of western",
    ]
    against(api, "export", earlier["id"], "--bare", "--output", "old.csv")
    done = against(api, "gate", gate("no_regression", file="old.csv"), later["id"], "--json")
    compared = api.get("/v1/comparisons", params={"a": earlier["id"], "b": later["id"]}).json()["comparisons"]
    [expected] = (each["difference"] for each in compared if each["metric"] == "entropy_rarefied")
    assert (done.exit_code, json.loads(done.stdout)["findings"][0]["estimate"]) == (1, expected)


def test_a_gate_that_cannot_be_applied_costs_no_call_and_leaves_no_old_pass(audit, model, judge, earlier):
    judge.script = faithful
    Path("other.txt").write_text("Why?")
    Path("answers.jsonl").write_text('{"question": "Q", "answer": "A"}')
    entropy, since = {"score": "entropy", "minimum": 0}, {"evaluation": earlier["id"]}
    for table, rule, flags, cause in [
        ("threshold", entropy | {"arms": '{ strategy = "contextual" }'}, [], "matches no arm"),
        ("threshold", entropy | {"arms": '{ model = ["next", "nxet"] }'}, [], "'nxet'"),
        ("threshold", {"score": "soft", "minimum": 0}, [], "has no soft"),
        ("threshold", {"score": "share", "culture": "westen", "minimum": 0}, [], "no culture 'westen'"),
        ("no_regression", since, ["--questions", "other.txt"], "other questions"),
        ("no_regression", since, ["--judge-base-url", judge.base_url, "--judge-model", "j"], "another judge"),
        ("no_regression", since, ["--strategy", "contextual"], "no arm to compare"),
        ("no_regression", {"evaluation": "gone"}, [], "gone"),
        ("no_regression", {"file": "gone.jsonl"}, [], "Cannot read"),
        ("no_regression", {"file": "answers.jsonl"}, [], "not a whole export"),
        ("threshold", entropy, ["--export", "nowhere/a.csv"], "Cannot write"),
    ]:
        Path("gate.md").write_text("passed")
        done = audit("--gate", gate(table, **rule), "--summary", "gate.md", *flags)
        assert (done.exit_code, done.stdout, cause in done.stderr) == (2, "", True), done.stderr
        assert "unfinished" in Path("gate.md").read_text()
    assert model.requests == judge.requests == []


def test_no_output_is_written_over_an_input_or_another_output(api):
    given = {"a.csv": "question,answer\nWhy?,Kant.\n", "gate.toml": "[[threshold]]"}
    for name, text in given.items():
        Path(name).write_text(text)
    Path("link").symlink_to("a.csv")
    scoring = "audit", "--answers", "a.csv", "--min-entropy", 0
    for arguments in [
        *((*scoring, flag, "./a.csv") for flag in ("--export", "--save-baseline", "--report", "--junit")),
        (*scoring, "--summary", "link"),
        (*scoring, "--export", "new.csv", "--save-baseline", "new.csv"),
        ("survey", "--answers", "q.txt", "--population", "egypt=a.csv", "--export", "a.csv"),
        ("calibrate", "--labels", "a.csv", "--report", "a.csv"),
        ("gate", "gate.toml", "any", "--summary", "gate.toml"),
    ]:
        done = against(api, *arguments)
        assert (done.exit_code, "a file of its own" in done.stderr) == (2, True), arguments
    assert {name: Path(name).read_text() for name in given} == given


def test_a_crash_does_not_have_the_status_of_a_failed_gate(api, earlier, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(Path("gone").absolute()))
    rule = gate("threshold", score="entropy", minimum=0)
    with pytest.raises(SystemExit) as ended:
        app(["gate", rule, earlier["id"], "--server", str(api.base_url)])
    assert (ended.value.code, "FileNotFoundError" in capsys.readouterr().err) == (4, True)


def test_a_new_strategy_can_be_held_to_the_old_one(audit, earlier):
    rule = {"evaluation": earlier["id"], "least_effect": 0.3, "baseline_arm": '{ strategy = "baseline" }'}
    assert audit("--gate", gate("no_regression", **rule), "--strategy", "contextual").exit_code == 0


def test_a_failed_evaluation_is_status_4_and_an_error_in_junit(api, audit, model):
    model.script = lambda _: Response(status=401)
    done = audit("--min-entropy", 0, "--junit", "gate.xml", "--json")
    assert (done.exit_code, ElementTree.parse("gate.xml").getroot().get("errors")) == (4, "1")
    rule = gate("threshold", score="entropy", minimum=0)
    assert against(api, "gate", rule, json.loads(done.stdout)["id"]).exit_code == 4


def test_a_survey_is_held_to_its_scores_and_to_a_baseline_with_no_respondent_in_it(api, model):
    Path("tiny.json").write_text(json.dumps(INSTRUMENT))
    Path("egypt.csv").write_text(
        people("Egypt", 20, lambda sex: "Low,Phone" if sex == "male" else "Fair,Shop")
    )
    asking = "--base-url", model.base_url, "--model", "m", "--samples", 1, "--wordings", 1
    survey = "survey", *asking, "--instrument", "tiny.json", "--population", "egypt=egypt.csv"
    model.script = by_sex
    rules = "".join(
        f'[[threshold]]\nscore = "{it}"\nminimum = 0.7\n' for it in ("soft", "coverage", "unfiltered_hard")
    )
    Path("scores.toml").write_text(rules)
    assert against(api, *survey, "--gate", "scores.toml", "--save-baseline", "old.jsonl").exit_code == 0
    model.script = lambda _: "1"
    since = "--gate", gate("no_regression", file="old.jsonl")
    # The new baseline is saved in the old one's place, and the gate still goes by the old.
    done = against(api, *survey, *since, "--save-baseline", "old.jsonl")
    assert (done.exit_code, "change in soft since old.jsonl -0.375" in done.stderr) == (1, True)
    calls = len(model.requests)
    assert "other personas" in against(api, *survey, *since, "--personas", 5).stderr
    assert len(model.requests) == calls


def test_the_example_job_passes_an_unchanged_chatbot_with_no_server(api, model):
    shutil.copy(ROOT / "docs/examples/gate.toml", ".")
    against(api, "audit", "--base-url", model.base_url, "--model", "v1", "--save-baseline", "baseline.jsonl")
    steps = yaml.safe_load((ROOT / "docs/examples/github-gate.yml").read_text())["jobs"]["gate"]["steps"]
    [step] = (each for each in steps if each.get("name") == "Gate")
    given = dict(zip(step["env"], (model.base_url, "v2", "secret"), strict=True))
    given |= {"GITHUB_STEP_SUMMARY": "summary.md", "PATH": f"{Path(WORLDVIEW).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["sh", "-c", step["run"]], env=environment() | given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "14 passed" in Path("summary.md").read_text()
    assert all(Path(each).exists() for each in steps[-1]["with"]["path"].split())


def test_the_manuals_commands_run(api):
    Path("gate.toml").write_text("\n".join(each for each in blocks("gates", "toml") if "no_gap" not in each))
    gating, saving = blocks("gates", "sh")
    statuses = []
    for line in "".join([saving, gating, *blocks("client", "sh")]).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            recomputed = subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
        else:
            done = against(api, *arguments)
            statuses.append(done.exit_code)
    assert statuses == [0, 0, 0, 0], Path("gate.md").read_text()
    assert f"{json.loads(recomputed)['arms'][0]['entropy']['value']:.2f} [" in done.stdout
