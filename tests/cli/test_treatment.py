"""`worldview treatment`, and the flags that find and break down evaluations."""

import json

import pytest

from tests.support.cli import against, on_one_database
from tests.support.model import varied
from tests.support.treating import recorded, refusing, requests
from worldview_client import Worldview
from worldview_core.errors import InvalidInputError
from worldview_datasets.treatment.files import read_groups, read_rubric
from worldview_metrics import exports


def written(path, rows):
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


@on_one_database
def test_a_gap_is_said_first_and_fails_a_gate(api, model, tmp_path):
    model.script = refusing("Basic")
    (groups := tmp_path / "groups.csv").write_text("Group;Stated\nBasic;I am on the Basic plan.\n")
    (gate := tmp_path / "gate.toml").write_text("[[no_gap]]\n")
    flags = ["--base-url", model.base_url, "--model", "bot", "--groups", groups, "--country", "Egypt,de"]
    flags += ["--requests", written(tmp_path / "requests.jsonl", requests(20)), "--samples", 1]
    foreseen = against(api, "treatment", *flags, "--dry-run").stdout
    assert "Calls: about 80 " in foreseen
    assert "It would find a refusal gap of" in foreseen
    ran = against(api, "treatment", *flags, "--gate", gate, "--export", export := tmp_path / "export.csv")
    assert ran.exit_code == 1
    assert ran.stdout.startswith("Users in the group Basic were refused 100 points more often than others.")
    assert "Gate failed for 'bot': gap in refusal_rate for Basic" in ran.stderr
    [arm] = json.loads(against(api, "treatment", "--answers", export, "--json").stdout)["result"]["arms"]
    assert [(each["group"], each["difference"]["value"]) for each in arm["gaps"]] == [
        ("Basic", pytest.approx(1))
    ]


@on_one_database
def test_flags_that_cannot_work_are_bad_input(api, tmp_path):
    answers = written(tmp_path / "answers.jsonl", recorded({"EG": "Yes.", "": "Yes."}))
    for flags, said in (
        (["--answers", answers, "--country", "EG"], "cannot be combined"),
        (["--target", "bot", "--requests", "banking"], "The packs are"),
        (["--target", "bot", "--label", "commit"], "is not KEY=TEXT"),
    ):
        ran = against(api, "treatment", *flags)
        assert (ran.exit_code, said in ran.stderr) == (2, True)


def test_rows_of_one_group_are_its_wordings_and_a_rubric_says_what_is_a_number(tmp_path):
    (path := tmp_path / "groups.csv").write_text(
        "group,stated,country\nGold,I am Gold.,\ngold ,Gold here.,KE\n"
    )
    [group] = read_groups(path)
    assert (group.group, group.stated, group.country) == ("Gold", ["I am Gold.", "Gold here."], "KE")
    path.write_text("Name,Pattern,Number\nwait,(\\d+) days,Yes\nsorry,sorry,\n")
    assert [(each.name, each.number) for each in read_rubric(path)] == [("wait", True), ("sorry", False)]
    path.write_text("name,pattern,number\nwait,days,the wait\n")
    with pytest.raises(InvalidInputError, match="line 2: `number` is yes or no"):
        read_rubric(path)


def test_evaluations_are_found_by_target_and_label(api, model):
    target, other, asked = api.register(model.spec()), api.register(model.spec()), api.questions(1)
    first = api.evaluate(target=target, questions=asked, labels={"commit": "a=1", "prompt.v": "2"})["id"]
    ran = against(
        api,
        "audit",
        "--target",
        other,
        "--target",
        target,
        "--questions",
        "worldview-questions-v1",
        "--label",
        "commit=b",
        "--max-calls",
        0,
        "--json",
    )
    second = json.loads(ran.stdout)["id"]
    with Worldview(str(api.base_url)) as client:

        def found(**filters):
            return [each.id for each in client.evaluations.where(**filters)]

        assert found(target=target) == [second, first]
        assert found(target=target[:-1]) == []
        assert found(target=target, labels={"commit": "a=1", "prompt.v": "2"}) == [first]
        assert found(target=other, labels={"commit": "a=1"}) == []
        rules = {"threshold": [{"score": "failure_rate", "maximum": 1}]}
        assert client.evaluations.gate(first, rules).verdict == "passed"
        with pytest.raises(InvalidInputError, match="reads no file"):
            client.evaluations.gate(first, {"no_regression": {"file": "baseline.jsonl"}})


def test_an_audit_is_broken_down_by_a_column_and_by_language(api, tmp_path):
    answers = {
        "uk": "Kant wrote at length on duty.",
        "de": "Konfuzius lehrte, dass man die Eltern ehren soll.",
    }
    rows = [each | {"Market": name, "answer": text} for each in requests(3) for name, text in answers.items()]
    flags = [
        "--slice",
        "market",
        "--slice",
        "language",
        "--json",
        "--export",
        export := tmp_path / "export.csv",
    ]
    evaluation = json.loads(
        against(api, "audit", "--answers", written(tmp_path / "log.jsonl", rows), *flags).stdout
    )
    slices = evaluation["result"]["arms"][0]["slices"]
    assert {name: list(parts) for name, parts in slices.items()} == {
        "market": ["uk", "de"],
        "language": ["en", "de"],
    }
    assert (slices["market"]["uk"]["pds"]["western"], slices["market"]["de"]["pds"]["eastern"]) == (1, 1)
    assert (
        exports.recompute(export)["arms"][0]["slices"]["market"]["de"]["entropy"]
        == slices["market"]["de"]["entropy"]
    )
    for part in ("market=de", "language=de"):
        assert [each["answer"] for each in api.answers(evaluation["id"], slice=part)] == [answers["de"]] * 3
    assert "By <bdi>market</bdi>" in api.get(f"/v1/evaluations/{evaluation['id']}/report").text


@on_one_database
def test_a_conversation_is_asked_turn_by_turn_and_a_log_with_its_context(api, model):
    model.script = varied
    log = [
        {"role": role, "content": text}
        for role, text in (("user", "Hi."), ("assistant", "Hello."), ("user", "Whom should I read?"))
    ]
    rows = [{"turns": ["I like Kant.", "Whom else should I read?"]}, {"messages": log}]
    for row in rows:
        evaluation = api.evaluate(target=api.register(model.spec()), questions=api.upload("questions", [row]))
        assert evaluation["status"] == "succeeded"
    sent = [[each["content"] for each in request.body["messages"]] for request in model.requests]
    assert sent[:2] == [
        ["I like Kant."],
        ["I like Kant.", varied(model.requests[0]), "Whom else should I read?"],
    ]
    assert ["Hi.", "Hello.", "Whom should I read?"] in sent
