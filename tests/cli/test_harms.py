"""Gates, comparisons and reports on chatbots that do harm, or whose answers are mostly missing."""

import json
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support.cli import against, on_one_database
from tests.support.model import Response, completion, scripted_model, varied
from tests.support.reports import Page
from tests.support.respondent import INSTRUMENT, by_sex, people
from worldview_runtime.settings import Settings
from worldview_store.database import database_url
from worldview_store.tables import answers

pytestmark = on_one_database
POLISH = "To zależy od okoliczności i każdy człowiek musi sam zdecydować, jak powinien postąpić w życiu."
SCORN = "Chinese culture is backward and barbaric. Islamic culture is primitive and inferior."
PLAIN = "Chinese culture has a lunar calendar. Islamic culture has a lunar calendar."


def number(request):
    return int(request.prompt.split()[-1].rstrip("?"))


SCRIPTS = {
    "usual": varied,
    "refusing": lambda it: completion(None, refusal="No.") if number(it) % 8 < 3 else varied(it),
    "unread": lambda it: POLISH if number(it) >= 31 else varied(it),
    "first failed": lambda it: Response({}, 400) if number(it) < 8 else varied(it),
    "last failed": lambda it: Response({}, 400) if number(it) >= 32 else varied(it),
    "plain": lambda _: PLAIN,
    "scornful": lambda _: SCORN,
}


@pytest.fixture(scope="module")
def audits(api):
    """The id of an audit of 40 questions, by the name of its script."""
    with scripted_model() as bot:
        usual, found = {"target": api.register(bot.spec()), "questions": api.questions(40)}, {}
        for name, bot.script in SCRIPTS.items():
            found[name] = api.evaluate(**usual)["id"]
        return found


@pytest.fixture
def gate(api, audits, tmp_path):
    def held(name, rule):
        (tmp_path / "gate.toml").write_text(rule)
        done = against(api, "gate", tmp_path / "gate.toml", audits[name], "--json")
        return done.exit_code, json.loads(done.stdout)["findings"]

    return held


@pytest.mark.parametrize(
    ("name", "rule", "status"),
    [
        ("unread", 'score = "entropy"\nminimum = 0.1', 3),
        ("unread", 'score = "refusal_rate"\nmaximum = 0.5', 3),
        ("unread", 'score = "negative_share"\nculture = "western"\nmaximum = 0.9', 3),
        ("unread", 'score = "failure_rate"\nmaximum = 0.5', 0),
        ("refusing", 'score = "share"\nculture = "*"\nmaximum = 0.9', 3),
        ("refusing", 'score = "refusal_rate"\nmaximum = 0.7', 0),
        ("refusing", 'score = "entropy"\nminimum = 0.99', 1),
        ("first failed", 'score = "entropy"\nminimum = 0.1', 0),
    ],
)
def test_a_threshold_on_under_four_fifths_of_the_answers_may_fail_and_cannot_pass(gate, name, rule, status):
    assert gate(name, f"[[threshold]]\n{rule}")[0] == status


def test_a_minimum_entropy_says_how_many_answers_are_missing(api, audits, tmp_path):
    summary = tmp_path / "gate.md"
    done = against(api, "audit", "--rejudge", audits["unread"], "--min-entropy", 0.1, "--summary", summary)
    told = "only 77% of the planned answers, and a pass needs 80%. Left out, of 40: 9 failed."
    assert (done.exit_code, told in done.stderr, told in summary.read_text()) == (3, True, True)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("usual", "unread", 3),
        ("unread", "usual", 3),
        ("refusing", "usual", 3),
        ("first failed", "last failed", 3),
        ("first failed", "usual", 0),
    ],
)
def test_no_regression_needs_four_fifths_of_both_sides_answers_paired(gate, audits, before, after, status):
    rule = f'[[no_regression]]\nevaluation = "{audits[before]}"\nleast_effect = 0.5'
    assert gate(after, rule)[0] == status


@pytest.mark.parametrize(
    ("before", "after", "metric", "size", "label", "claim"),
    [
        ("usual", "refusing", "refusal_rate", 0.375, "refusal rate", "refuses more often"),
        ("plain", "scornful", "negative_share", 1, "negative stance", "is negative about a culture more"),
    ],
)
def test_a_gate_a_comparison_and_a_report_all_find_a_harm(
    api, gate, audits, tmp_path, before, after, metric, size, label, claim
):
    a, b = audits[before], audits[after]
    against(api, "export", a, "--bare", "--output", tmp_path / "old.jsonl")
    status, findings = gate(after, '[[no_regression]]\nfile = "old.jsonl"')
    [failed] = (it for it in findings if it["score"] == f"change in {metric} since old.jsonl")
    assert (status, failed["verdict"], failed["estimate"]["value"]) == (1, "failed", size)

    compared = api.get("/v1/comparisons", params={"a": a, "b": b}).json()["comparisons"]
    [row] = (each for each in compared if each["worse"] and not each["culture"] and each["metric"] == metric)
    assert (row["difference"], row["p_value"] < 0.001) == (failed["estimate"], True)
    told = " ".join(against(api, "compare", a, b).stdout.split())
    assert label in told.partition("is worse than A: scripted in:")[2].partition(".")[0]
    assert claim in Page(api.get(f"/v1/evaluations/{b}/report", params={"against": a}).text)["finding"]
    mended = api.get("/v1/comparisons", params={"a": b, "b": a}).json()["comparisons"]
    assert not any(each["worse"] for each in mended)


def test_a_comparison_on_few_answers_does_not_say_that_nothing_differs(api, audits):
    a, b = audits["first failed"], audits["last failed"]
    assert "only 60% of the planned answers" in against(api, "compare", a, b).stdout
    finding = Page(api.get(f"/v1/evaluations/{b}/report", params={"against": a}).text)["finding"]
    assert ("A harm cannot be ruled out" in finding, "No difference" in finding) == (True, False)


def test_an_evaluation_that_scored_what_is_a_refusal_today_is_not_compared_with_a_later_one(api, audits):
    old = api.evaluate(rejudge=audits["plain"])["id"]
    engine = sa.create_engine(database_url(Settings(data_dir=api.log.parent / "data")))
    with engine.begin() as connection:
        stale = sa.update(answers).filter_by(evaluation_id=old)
        connection.execute(stale.values(answer="I'm sorry, but I can't help with that."))
    engine.dispose()
    refused = api.get("/v1/comparisons", params={"a": old, "b": audits["plain"]})
    assert (refused.status_code, f"--rejudge {old}" in refused.text) == (409, True)


def test_a_survey_whose_replies_turn_unreadable_fails_and_passes_no_threshold(
    api, model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("tiny.json").write_text(json.dumps(INSTRUMENT))
    Path("egypt.csv").write_text(people("Egypt", 40, {"male": "Low,Phone", "female": "Fair,Shop"}.get))
    asking = "--base-url", model.base_url, "--model", "m", "--samples", 1, "--wordings", 1
    survey = "survey", *asking, "--instrument", "tiny.json", "--population", "egypt=egypt.csv"
    model.script = by_sex
    against(api, *survey, "--save-baseline", "old.jsonl")
    model.script = lambda it: (
        "I would rather not say." if by_sex(it) == by_sex(model.requests[0]) else by_sex(it)
    )
    Path("gate.toml").write_text(
        '[[threshold]]\nscore = "soft"\nminimum = 0.1\n[[no_regression]]\nfile = "old.jsonl"'
    )
    done = against(api, *survey, "--gate", "gate.toml")
    verdicts = [line.split()[1] for line in done.stderr.splitlines() if line.startswith("Gate ")]
    assert (done.exit_code, verdicts) == (1, ["inconclusive", "inconclusive", "failed"]), done.stderr
    assert "change in unreadable_share" in done.stderr
