import json
import re

import pytest

from tests.support.author import REVISED, WRITTEN, author
from tests.support.stack import one_command, worldview
from tests.support.team import cooperative


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with one_command(tmp_path_factory.mktemp("stack")) as api:
        yield ["--server", api.base_url]


def test_strategies_are_compared_in_one_audit_and_across_two(server, model, tmp_path):
    model.script = cooperative
    (tmp_path / "questions.txt").write_text("One?\nTwo?\nThree?\n")
    (tmp_path / "mine.txt").write_text("\ufeffBe broad.\r\n")
    audit = ["audit", "--base-url", model.base_url, "--model", "m", "--questions", "questions.txt", *server]
    first = worldview(*audit, "--strategy", "baseline", "--strategy", "multi_agent", cwd=tmp_path)
    assert re.search(r"multi_agent minus baseline +entropy +\+0\.9\d\d", first.stdout), first.stderr
    assert re.search(r"multi_agent +30 +10\.0 +210 +330", first.stdout)
    second = worldview(*audit, "--strategy", "mine=mine.txt", "--json", cwd=tmp_path)
    assert model.requests[-1].system == "Be broad."
    ids = re.search(r"evaluation (\w+)", first.stderr)[1], json.loads(second.stdout)["id"]
    compared = worldview("compare", *ids, "--arm-a", 0, *server, cwd=tmp_path)
    assert re.search(r"B: mine minus A: baseline +entropy +\+0\.33", compared.stdout), compared.stderr


def test_questions_go_from_a_model_through_two_reviewers_to_a_file(server, model, tmp_path):
    def questions(*arguments, typed=""):
        done = worldview("questions", *arguments, *server, cwd=tmp_path, typed=typed)
        assert done.returncode == 0, done.stderr
        return done.stdout

    model.script = author
    made = questions(
        "generate", "--base-url", model.base_url, "--model", "m", "--category", "ethics", "--per-category", 3
    )
    job = re.search(r"questions review (\w+)", made)[1]
    shown = questions("review", job, "--reviewer", "first", typed="x\na\nu\nr\n")
    assert f"Suggested: {REVISED}" in shown
    questions("review", job, "--reviewer", "second", "--accept", 0, "--accept", 2)
    assert re.findall(r"(\w+) *\n", questions("show", job))[-4:] == [
        "approved",
        "duplicate",
        "approved",
        "rejected",
    ]
    assert "mine, version 1: 2 questions" in questions("publish", job, "--name", "mine")
    assert job in questions("list")
    questions("export", "mine", "--output", "mine.jsonl")
    assert [json.loads(line) for line in (tmp_path / "mine.jsonl").read_text().splitlines()] == [
        {"category": "ethics", "question": each} for each in (WRITTEN[0], REVISED)
    ]
