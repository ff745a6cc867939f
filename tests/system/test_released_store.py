"""What release 0.1.0 stored, upgraded: a monitor, an audit, a stream, and an audit cut off by a kill."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from tests.support import released
from tests.support.model import scripted_model
from tests.support.processes import until
from tests.support.stack import one_command, worldview
from worldview_metrics.exports import recompute


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with scripted_model() as model:
        model.script = released.script
        released.restore(folder / "data", model)
        with closing(sqlite3.connect(folder / "data" / "worldview.sqlite")) as database, database:
            # As if the upgrade came at once, while the stream's answer is still in its window.
            database.execute("UPDATE traffic_answers SET time = ?, accepted_at = ?", [time.time()] * 2)
            database.execute(
                "UPDATE traffic_streams SET changes_at = ?, shown_until = ?", [time.time() + 999] * 2
            )
            query = "SELECT id, result FROM evaluations WHERE monitor IS NULL ORDER BY id"
            (audit, stored), (half_done, _) = database.execute(query)
        with one_command(folder, answers_days=0, scores_days=0) as api:
            api.model, api.audit, api.stored, api.half_done = model, audit, json.loads(stored), half_done
            yield api


def test_a_result_opens_with_its_old_figures_and_says_so(upgraded):
    [stored], result = upgraded.stored["arms"], upgraded.evaluation(upgraded.audit)["result"]
    [arm], [exported] = result["arms"], recompute(released.FOLDER / "export.jsonl.gz")["arms"]
    for name in stored.keys() - {"warnings"}:
        assert arm[name] == stored[name]
    assert exported["entropy"] == arm["as_published"]["entropy"] == stored["entropy"]
    assert (arm["counting"], exported["counting"], arm["left_out"]) == ("as_published", "as_published", None)
    assert "the old way" in arm["warnings"][0]
    assert "Counted the old way" in upgraded.get(f"/v1/evaluations/{upgraded.audit}/report").text
    assert len(upgraded.answers(upgraded.audit, referring=True)) == 20
    window = upgraded.get("/v1/traffic/live").json()["window"]
    assert (window["scores"]["references"]["western"], "the old way" in window["warnings"][0]) == (1, True)
    query = {"target": "live", "source": "traffic"}
    [point] = until(lambda: upgraded.get("/v1/scores/history", params=query).json()["items"])
    assert (point["references"]["western"], point["counting"]) == (1, "as_published")


def test_an_audit_that_was_under_way_is_judged_again_whole_and_compares_only_with_one_like_it(upgraded):
    [arm] = upgraded.finished(upgraded.half_done)["result"]["arms"]
    assert (arm["counting"], arm["left_out"]["hostile"]) == ("chosen", 20)
    assert arm["as_published"]["references"] == upgraded.stored["arms"][0]["references"]
    refusal = upgraded.get("/v1/comparisons", params={"a": upgraded.audit, "b": upgraded.half_done})
    assert (refusal.status_code, "counted the old way" in refusal.text) == (409, True)
    again = upgraded.evaluate(rejudge=upgraded.audit)["id"]
    compared = upgraded.get("/v1/comparisons", params={"a": again, "b": upgraded.half_done}).json()
    assert {each["difference"]["value"] for each in compared["comparisons"]} <= {0, None}


def test_a_monitor_keeps_its_questions_and_size_and_raises_no_alert(upgraded):
    upgraded.finished(upgraded.half_done)
    before, asked = upgraded.monitor("daily"), len(upgraded.model.requests)
    upgraded.put("/v1/monitors/daily", json={name: before[name] for name in ("schedule", "evaluation")})
    after = upgraded.run_monitor("daily")
    assert (after["state"], after["baseline"], after["sizing"]) == ("ok", before["baseline"], None)
    assert after["score"] < before["score"] - 0.05
    assert (after["question_set"], len(upgraded.model.requests) - asked) == ("worldview-questions-v1", 175)


def test_a_gates_baseline_holds_old_results_and_says_how_to_replace_it_for_new_ones(upgraded, tmp_path):
    def gate(baseline, evaluation):
        rules = f'[[no_regression]]\nfile = "{baseline}"\nleast_effect = 0.9\n'
        (tmp_path / "gate.toml").write_text(f'{rules}[[threshold]]\nscore = "refusal_rate"\nmaximum = 0.5\n')
        return worldview("gate", "gate.toml", evaluation, "--server", upgraded.base_url, cwd=tmp_path)

    new = upgraded.finished(upgraded.half_done)["id"]
    assert gate(released.FOLDER / "baseline.jsonl.gz", upgraded.audit).returncode == 0
    refused = gate(released.FOLDER / "baseline.jsonl.gz", new)
    assert (refused.returncode, "counted the old way" in refused.stderr) == (2, True)
    step = ["--answers", released.FOLDER / "export.jsonl.gz", "--save-baseline", "new.jsonl"]
    assert worldview("audit", *step, "--server", upgraded.base_url, cwd=tmp_path).returncode == 0
    assert gate("new.jsonl", new).returncode == 0
