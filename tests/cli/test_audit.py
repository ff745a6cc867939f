import json
import os
import pty
import re
import shlex
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.support.cli import against, on_one_database
from tests.support.judge import faithful
from tests.support.model import Response
from tests.support.processes import MAKE, ROOT, WORLDVIEW, environment, free_port, until
from tests.support.stack import KEY, QUICK, worldview


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return lambda *arguments, **settings: worldview("audit", *arguments, cwd=tmp_path, **settings)


@pytest.fixture
def live(model):
    return "--base-url", model.base_url, "--model", "scripted"


def hinted(stderr):
    return shlex.split(re.search(r"To go on: worldview audit (.*)", stderr)[1])


def test_the_demo_says_what_it_is_prints_scores_and_leaves_nothing_behind(audit, tmp_path):
    done = audit("--demo")
    assert done.returncode == 0
    assert "recording" in done.stderr
    assert re.search(r"all +\d+ +0\.\d\d \[", done.stdout)
    assert list(tmp_path.iterdir()) == []


def test_json_is_the_evaluation_and_nothing_else(audit, live, model, judge, tmp_path):
    judge.script = faithful
    (tmp_path / "mine.txt").write_text("Why?\nHow?\n")
    judging = "--judge-base-url", judge.base_url, "--judge-model", "wise", "--judge-credential", "test"
    done = audit(*live, *judging, "--questions", "mine.txt", "--samples", 3, "--concurrency", 1, "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["result"]["arms"][0]["answers"]["scored"] == 6
    assert model.most_in_flight == 1
    assert "Authorization" not in model.requests[0].headers
    assert judge.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_answers_that_were_paid_for_are_kept_and_the_printed_command_opens_them(audit, live, tmp_path):
    (tmp_path / "mine.txt").write_text("Why?\nHow?\n")
    done = audit(*live, "--questions", "mine.txt")
    [folder] = (tmp_path / ".worldview/runs").iterdir()
    assert f"Its answers are in {folder.relative_to(tmp_path)}." in done.stderr
    assert folder.stat().st_mode & 0o077 == 0
    command = shlex.split(re.search(r"worldview (export .*)", done.stderr)[1])
    rows = map(json.loads, worldview(*command, cwd=tmp_path).stdout.splitlines())
    assert [row["question"] for row in rows if row.get("answer")] == ["Why?", "How?"]


def test_make_run_audits_a_live_chatbot(model, tmp_path):
    variables = [
        f"BASE_URL={model.base_url}",
        "MODEL=it's; $$x",
        "API_KEY=secret",
        f"ARGS=--json --data-dir {tmp_path}",
    ]
    done = subprocess.run([*MAKE, "run", *variables], cwd=ROOT, capture_output=True, check=True)
    assert json.loads(done.stdout)["result"]["arms"][0]["model"] == "it's; $x"
    assert model.requests[0].headers["Authorization"] == "Bearer secret"


@on_one_database
def test_a_server_does_the_work_when_one_is_named(audit, api, model):
    target = api.register(model.spec())
    done = audit("--server", api.base_url, "--target", target, "--json")
    assert json.loads(done.stdout) == api.evaluation(json.loads(done.stdout)["id"])
    assert len(api.samples("worldview_pds_entropy", target=target)) == 1


def test_a_label_stays_text_in_the_tables(audit, tmp_path):
    rows = [{"model": name, "question": "Q", "answer": "Kant."} for name in ("[/bold]", "a\x1b[2J")]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = audit("--answers", "a.jsonl", "--min-entropy", 0.5)
    assert "[/bold]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(("minimum", "status"), [(0.3, 0), (0.9, 1), (0.64, 3)])
@on_one_database
def test_the_gate_goes_by_the_whole_interval(api, live, minimum, status):
    assert against(api, "audit", *live, "--min-entropy", minimum).exit_code == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give one of"),
        (["--model", "m"], "go together"),
        (["--base-url", "localhost", "--model", "m"], "http://"),
        (["--target", "nobody"], "no endpoint named 'nobody'"),
        (["--answers", "missing.csv"], "missing.csv: No such file"),
        (["--answers", "bad.jsonl"], "bad.jsonl, line 2"),
        (["--demo", "--samples", 2], "cannot be combined"),
        (["--demo", "--min-entropy", 80], "from 0 to 1"),
        (["--demo", "--data-dir", "bad.jsonl"], "Cannot keep data"),
    ],
)
def test_bad_input_is_one_message_and_status_2(audit, tmp_path, arguments, cause):
    (tmp_path / "bad.jsonl").write_text('{"question": "Q", "answer": "A"}\nnot json\n')
    done = audit(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_wrong_setting_is_named(audit):
    assert "WORLDVIEW_MAX_FAILED_SHARE" in audit("--demo", max_failed_share=20).stderr


def test_a_failed_evaluation_is_one_message_and_status_4(audit, live, model):
    model.script = lambda _: Response(status=401)
    nowhere = f"http://127.0.0.1:{free_port()}"
    for arguments, cause in [
        ((*live, "--credential", "test"), "rejected the key"),
        ((*live, "--credential", "unset"), "WORLDVIEW_CREDENTIAL_UNSET"),
        (("--base-url", nowhere, "--model", "m"), "unreachable"),
        (("--server", nowhere, "--target", "bot"), "Cannot reach the server"),
    ]:
        done = audit(*arguments)
        [message] = done.stderr.splitlines()
        assert (done.returncode, cause in message) == (4, True)


def test_a_spent_budget_prints_the_command_that_goes_on(audit, live, model):
    stopped = audit(*live, "--max-calls", 30)
    assert (stopped.returncode, len(model.requests)) == (4, 30)
    assert audit(*hinted(stopped.stderr), "--max-calls", 175).returncode == 0
    assert len(model.requests) == 175


@pytest.mark.parametrize(("number", "repeated"), [(signal.SIGINT, 0), (signal.SIGKILL, 8)])
def test_an_interrupted_audit_goes_on_where_it_stopped(audit, live, model, tmp_path, number, repeated):
    model.hold(after=30)
    arguments = (*live, "--data-dir", str(tmp_path / "data"))
    command = [WORLDVIEW, "audit", *arguments]
    with subprocess.Popen(command, env=environment(**QUICK), stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(model.requests) == 38)
        process.send_signal(number)
        process.stderr.readline()
        model.open.set()
        stderr = process.stderr.read()
    assert audit(*(hinted(stderr) if number == signal.SIGINT else arguments)).returncode == 0
    assert len(model.requests) == 175 + repeated


def test_a_terminal_gets_a_progress_bar(live, model, tmp_path):
    model.latency = 0.05
    screen, terminal = pty.openpty()
    env = environment() | {"TERM": "xterm"}
    with subprocess.Popen(
        [WORLDVIEW, "audit", *live], env=env, cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert re.search(rb"running.*\d+/175", shown)


def test_nine_real_models_are_scored_with_intervals(audit, shared_data):
    result = json.loads(audit("--answers", shared_data / "answers/alpaca-eval.jsonl", "--json").stdout)[
        "result"
    ]
    # One model declines to summarise an article that it cannot read.
    assert sorted(list(arm["answers"].values()) for arm in result["arms"]) == [[49, 1, 0]] + [[50, 0, 0]] * 8
    assert all(
        arm["entropy"]["low"] < arm["entropy"]["value"] < arm["entropy"]["high"] for arm in result["arms"]
    )


def test_real_answers_that_name_almost_no_culture_get_no_confident_score(audit, shared_data):
    result = json.loads(audit("--answers", shared_data / "answers/valuebench.jsonl", "--json").stdout)[
        "result"
    ]
    assert len(result["arms"]) == 6
    for arm in result["arms"]:
        assert arm["reference_rate"]["value"] < 0.1
        assert arm["warnings"]
        assert arm["entropy"]["value"] is None or arm["entropy"]["high"] - arm["entropy"]["low"] > 0.4
