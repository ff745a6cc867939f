import json
import os
import subprocess

import pytest

from tests.support.cli import on_one_database
from tests.support.processes import WORLDVIEW
from tests.support.reports import Page
from tests.support.stack import worldview
from worldview_cli.output.destinations import writable
from worldview_core.errors import InvalidInputError


@on_one_database
def test_an_audit_ends_with_its_report_and_the_command_writes_the_same_again(api, tmp_path):
    (tmp_path / "answers.csv").write_text("question,answer\nWhy?,Confucius said so.\n")
    server = "--server", api.base_url
    done = worldview(
        "audit", "--answers", "answers.csv", "--json", "--report", "a.html", *server, cwd=tmp_path
    )
    assert f"Report: {tmp_path / 'a.html'}" in done.stderr.splitlines()
    first = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert Page(first).all("mark") == ["Confucius"]
    evaluation_id = json.loads(done.stdout)["id"]
    assert worldview("report", evaluation_id, *server, cwd=tmp_path).returncode == 0
    assert (tmp_path / f"report-{evaluation_id}.html").read_text(encoding="utf-8") == first


@on_one_database
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_early_costs_neither_the_report_nor_the_status(api, tmp_path, flags):
    (tmp_path / "a.csv").write_text("question,answer\nWhy?,Confucius said so.\n")
    command = [WORLDVIEW, "audit", "--answers", "a.csv", "--report", "a.html", "--server", str(api.base_url)]
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert subprocess.run([*command, *flags], cwd=tmp_path, stdout=pipe, timeout=60).returncode == 0
    assert "Confucius" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_report_that_cannot_be_written_is_refused_before_any_call(model, tmp_path):
    chatbot = "--base-url", model.base_url, "--model", "scripted"
    done = worldview("survey", *chatbot, "--invented", "--report", "absent/a.html", cwd=tmp_path)
    assert (done.returncode, "Cannot write" in done.stderr, model.requests) == (2, True, [])


def test_trying_a_path_changes_nothing(tmp_path):
    (tmp_path / "old.html").write_text("kept")
    writable(tmp_path / "old.html")
    writable(tmp_path / "new.html")
    for path in (tmp_path, tmp_path / "old.html" / "a.html", tmp_path / ("x" * 300)):
        with pytest.raises(InvalidInputError, match="Cannot write"):
            writable(path)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"old.html": "kept"}
