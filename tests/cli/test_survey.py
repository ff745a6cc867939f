import json
import re

import pytest

from tests.support.respondent import steady
from tests.support.stack import one_command, worldview


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with one_command(tmp_path_factory.mktemp("stack")) as api:
        yield api


@pytest.fixture
def survey(stack, tmp_path):
    return lambda *arguments: worldview("survey", *arguments, "--server", stack.base_url, cwd=tmp_path)


def recorded(folder, model):
    populations = (f"--population={name}={folder}/synthetic-{name}.csv" for name in ("egypt", "us"))
    files = [
        "--answers",
        folder / f"completions-{model}.jsonl.gz",
        "--instrument",
        folder / "instrument.json",
    ]
    return [*files, *populations, "--json"]


def test_the_papers_replies_give_the_scores_of_an_independent_implementation(survey, shared_data):
    # The other model's are in tests/metrics/alignment/test_alignment_recorded.py.
    name = "acegpt-13b-chat"
    expected = json.loads((shared_data / "survey" / "expected.json").read_bytes())
    arms = json.loads(survey(*recorded(shared_data / "survey", name)).stdout)["result"]["arms"]
    wanted = [each for each in expected["arms"] if each["model"] == name]
    assert len(wanted) == 4
    for each in wanted:
        [arm] = [
            it for it in arms if all(it[key] == each[key] for key in ("population", "language", "prompting"))
        ]
        assert arm["items"] == pytest.approx(each["items"], rel=0.01)
        for metric in ("soft", "hard"):
            assert arm[metric]["value"] == pytest.approx(each[metric], abs=0.003)
            assert arm["unfiltered"][metric]["value"] == pytest.approx(each["unfiltered"][metric], abs=0.003)


def test_a_replay_at_a_precision_takes_a_tenth_of_the_calls(survey, shared_data):
    given = recorded(shared_data / "survey", "gpt-3.5-turbo-1106")
    done = survey(*given, "--precision", 0.015, "--language", "en", "--prompting", "vanilla")
    egypt, us = json.loads(done.stdout)["result"]["arms"]
    assert [egypt["soft"]["value"], us["soft"]["value"]] == pytest.approx([0.4834, 0.6533], abs=0.015)
    assert all(
        arm["sampling"]["calls"] <= 18_180 and arm["sampling"]["error"] <= 0.015 for arm in (egypt, us)
    )


def test_it_can_be_tried_at_once_on_the_invented_populations(survey, model):
    model.script = steady
    done = survey(
        "--base-url", model.base_url, "--model", "m", "--invented", "--personas", 3, "--question", "Q2"
    )
    assert (done.returncode, "invented" in done.stderr) == (0, True), done.stderr
    assert re.search(r"invented-us minus invented-egypt", done.stdout)
    assert "Commonest" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--population NAME=FILE"),
        (["--population", "egypt.csv"], "NAME=FILE"),
        (["--population", "egypt=nowhere.csv"], "Cannot read nowhere.csv"),
        (["--invented", "--prompting", "magic"], "anthropological"),
    ],
)
def test_bad_input_is_one_message_and_status_2(survey, arguments, cause):
    done = survey("--target", "bot", *arguments)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True), done.stderr


def test_a_draft_never_overwrites_a_file(stack, model, tmp_path):
    model.script = lambda _: json.dumps({"wordings": ["A fifth wording?"]})
    command = ["draft", "--base-url", model.base_url, "--model", "m", "--language", "en", "--wordings", 5]
    statuses = [
        worldview(*command, "--output", "new.json", "--server", stack.base_url, cwd=tmp_path).returncode
        for _ in range(2)
    ]
    assert (statuses, len(model.requests)) == ([0, 2], 30)
    assert (
        json.loads((tmp_path / "new.json").read_bytes())["questions"][0]["wordings"]["en"][4]
        == "A fifth wording?"
    )
