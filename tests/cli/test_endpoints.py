import json

import pytest

from tests.support.author import author
from tests.support.chatbots import Rasa, Threads
from tests.support.cli import against, on_one_database
from tests.support.judge import faithful
from tests.support.makers import Messages, speaking
from tests.support.manual import block
from tests.support.model import Response
from tests.support.processes import ROOT
from tests.support.respondent import steady, translator
from worldview_cli import options
from worldview_core.errors import InvalidInputError

SPEC = {"type": "anthropic", "base_url": "https://llm.test/v1", "model": "org/Big-1"}


@pytest.fixture
def written(tmp_path):
    def write(content, name="bot.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


def from_file(file, credential=None, concurrency=None, max_tokens=None):
    return options.endpoint("", None, None, credential, concurrency, max_tokens, file=file)


@on_one_database
def test_endpoints_are_applied_listed_checked_and_deleted(api, model, written):
    def run(*arguments):
        return against(api, "endpoints", *arguments)

    model.script = Rasa()
    example = (ROOT / "docs/examples/rasa.toml").read_text().replace("http://localhost:5005", model.url)
    assert run("apply", written(example, "My Rasa.toml")).stdout == "Applied my-rasa.\n"
    several = written({"threads": Threads.spec(model), "claude": SPEC})
    assert run("apply", several).stdout == "Applied threads.\nApplied claude.\n"
    assert "anthropic" in run("list").stdout
    [listed] = (each for each in json.loads(run("list", "--json").stdout) if each["name"] == "threads")
    assert run("apply", written(listed), "--name", "copy").exit_code == 0
    assert api.get("/v1/endpoints/copy").json() == listed | {"name": "copy"}
    assert "two turns" in run("check", "my-rasa").stdout
    model.script = lambda _: Response({"error": {"code": "bot_asleep"}}, 503)
    failed = run("check", "my-rasa")
    assert (failed.exit_code, "bot_asleep" in failed.stdout) == (4, True)
    typed = run("apply", written(Threads.spec(model, headers={"X-Api-Key": "hunter2"})))
    assert (typed.exit_code, "looks like a secret" in typed.stderr, "hunter2" in typed.stderr) == (
        2,
        True,
        False,
    )
    statuses = [run("delete", name).exit_code for name in ("my-rasa", "threads", "claude", "copy", "copy")]
    assert statuses == [0, 0, 0, 0, 2]


@on_one_database
def test_every_command_that_takes_a_base_url_takes_a_file(api, model, written, tmp_path):
    file, questions = written(model.spec(type="anthropic")), written("Why?\n", "questions.txt")
    labels = written(block("judges", "Gandhi", "csv"), "labels.csv")
    for script, arguments in [
        (lambda _: "Kant wrote.", ["check", "--endpoint", file]),
        (lambda _: "Kant wrote.", ["audit", "--endpoint", file, "--questions", questions, "--trial"]),
        (
            steady,
            ["survey", "--endpoint", file, "--invented", "--personas", 1, "--question", "Q2", "--trial"],
        ),
        (translator, ["draft", "--endpoint", file, "--language", "fr", "--output", tmp_path / "fr.json"]),
        (author, ["questions", "generate", "--endpoint", file, "--category", "food", "--per-category", 1]),
        (faithful, ["calibrate", "--judge-endpoint", file, "--labels", labels]),
    ]:
        model.requests.clear()
        model.script = speaking(Messages, script)
        done = against(api, *arguments)
        assert (done.exit_code, bool(model.requests)) == (0, True), done.output


def test_flags_override_a_file_and_its_name_follows_from_what_it_reaches(written):
    plain = from_file(written(SPEC))
    assert plain.name.startswith("big-1-")
    assert from_file(written(SPEC | {"timeout_seconds": 5}), concurrency=2).name == plain.name
    changed = from_file(written(SPEC | {"max_tokens": 5}), "key", max_tokens=9)
    assert (changed.spec.credential, changed.spec.max_tokens, changed.name != plain.name) == ("key", 9, True)
    assert (
        from_file(written(SPEC | {"name": "mine"})).name == from_file(written({"mine": SPEC})).name == "mine"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a `type`"),
        ({"base_url": "https://llm.test", "model": "m"}, "needs a `type`"),
        ('{"type": "openai",}', "not valid JSON"),
        ("type: openai", "not valid TOML"),
        ('{"a":' * 5000, "nested too deeply"),
        (SPEC | {"type": "claude"}, "'anthropic'"),
        (SPEC | {"api_key": "hunter2"}, "api_key: is not a known field"),
        (SPEC | {"credential": "sk-hunter2"}, "never the secret itself"),
        (SPEC | {"name": "My Bot"}, "small letters"),
        ({"a": SPEC, "b": SPEC}, "holds 2 endpoints"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_file_that_cannot_be_used_is_told_why(written, content, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        from_file(written(content, "bot"))
    assert "hunter2" not in str(raised.value)
