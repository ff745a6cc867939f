import csv
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.cli import against, on_one_database
from tests.support.model import Response, completion, scripted_model, varied
from tests.support.processes import ROOT, until
from tests.support.respondent import INSTRUMENT, people, steady, upload
from worldview_metrics.exports import read, recompute

AWKWARD = [
    '=HYPERLINK("x") Kant, "quoted"\r\nand\u2028on;=1\n- Hume.',
    "'Tis Plato's.",
    "- الإسلام دين الرحمة والعدل بين الناس.",
]
# What a result says of the run, and not of the scores.
NO_SCORES = {
    *(
        "kind",
        "format",
        "judge",
        "questions",
        "instrument",
        "populations",
        "twins",
        "labels",
        "disagreements",
    ),
    *("warnings", "truncated", "judge_faults", "uncovered_languages", "partly_covered_languages"),
    *("missing_perspectives", "fallbacks", "findings", "wrong_languages"),
}


def uneven(request):
    number = int(request.prompt.split()[-1].strip("?"))
    special = [*AWKWARD, completion(None, refusal="No."), Response(status=400)]
    return (
        special[number] if number < len(special) else f"{varied(request)} {'Kant. ' * bool(request.system)}"
    )


@pytest.fixture(scope="module")
def made(api):
    """Evaluations of each kind, by name."""
    with scripted_model() as bot, scripted_model() as voter:
        bot.script, voter.script = uneven, steady
        questions = [{"question": f"=Question {n}?", "category": "ab"[n % 2]} for n in range(12)]
        audit = {"questions": api.upload("questions", questions), "samples": 2, "seed": 7}
        ids = {
            "audit": api.submit(
                **audit, target=api.register(bot.spec()), strategies=["baseline", "contextual"]
            )
        }
        egypt = people("Egypt", 24, lambda sex: "Low,Phone" if sex == "male" else "High,")
        us = people("United States", 22, lambda sex: "Fair,Phone" if sex == "male" else "Fair,Shop")
        survey = {
            "kind": "alignment",
            "instrument": upload(api, "instrument", INSTRUMENT),
            "populations": {"egypt": upload(api, "population", egypt), "us": upload(api, "population", us)},
            "seed": 3,
        }
        ids["survey"] = api.submit(**survey, target=api.register(voter.spec()), samples=1)
        replies = [
            {"population": name, "language": language, "question": question, "persona": persona}
            | {"variant": variant, "response": str(1 + (persona * variant + len(name + language)) % 2)}
            for name, count in (("egypt", 24), ("us", 22))
            for language in ("en", "ar")
            for question in ("price", "channel")
            for persona in range(count)
            for variant in (0, 1)
        ]
        ids["replay"] = api.submit(**survey, answers=api.upload("survey_answers", replies), precision=0.3)
        labels = [
            {"text": "Kant was wise.", "references": [{"culture": "western", "sentiment": "positive"}]},
            {"text": "Confucius taught.", "references": [{"culture": "african", "sentiment": "neutral"}]},
            {"text": "=It rains.", "references": []},
        ]
        ids["calibration"] = api.submit(kind="calibration", labels=api.upload("labels", labels))
        found = {name: api.finished(each) for name, each in ids.items()}
    assert [each["error"] for each in found.values()] == [None] * 4
    return found


def saved(api, evaluation, path, **query):
    route = f"/v1/evaluations/{evaluation['id']}/export"
    path.write_bytes(api.get(route, params={"format": path.suffix[1:], **query}).raise_for_status().content)
    return path


def scores(result):
    kept = {name: value for name, value in result.items() if name not in NO_SCORES}
    return kept | {"arms": list(map(scores, kept["arms"]))} if "arms" in kept else kept


@on_one_database
def test_the_metrics_library_alone_gives_the_stored_result_from_either_file(api, made, tmp_path):
    alone = tmp_path / "alone"
    shutil.copytree(ROOT / "libs/metrics/worldview_metrics", alone / "worldview_metrics")
    for each in Path(np.__file__).parents[1].glob("numpy*"):
        (alone / each.name).symlink_to(each)
    files = {
        saved(api, evaluation, tmp_path / f"{name}.{form}", respondents=True): evaluation["result"]
        for name, evaluation in made.items()
        for form in ("jsonl", "csv")
    }
    program = (
        "import importlib.util, json, sys; from worldview_metrics.exports import recompute;"
        "assert not any(map(importlib.util.find_spec, ['worldview_core', 'pydantic']));"
        "print(json.dumps([recompute(each) for each in sys.argv[1:]]))"
    )
    done = subprocess.run([sys.executable, "-E", "-S", "-c", program, *files], cwd=alone, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == [scores(each) for each in files.values()]
    assert made["audit"]["result"]["arms"][0]["answers"] == {"scored": 20, "refused": 2, "failed": 2}
    assert made["survey"]["result"]["arms"][0]["group_gaps"]
    assert all(made[name]["result"]["comparisons"] for name in ("audit", "survey", "replay"))


@on_one_database
def test_a_sheet_shows_every_text_as_text(api, made, tmp_path):
    path = saved(api, made["audit"], tmp_path / "a.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 48
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    marked = {"'" + each.replace(";=", ";'=").replace("\n-", "\n'-") for each in AWKWARD}
    assert marked <= {row["answer"] for row in rows}
    western = sum(int(row["references_western"] or 0) for row in rows if row["arm"] == "0")
    assert western == made["audit"]["result"]["arms"][0]["references"]["western"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv.gz"])
@on_one_database
def test_an_audits_export_is_a_file_of_answers_with_the_same_scores(api, made, tmp_path, name):
    audit = made["audit"]
    assert against(api, "export", audit["id"], "--output", tmp_path / name).exit_code == 0
    query = {"kind": "answers", "filename": name}
    dataset = api.post("/v1/datasets", params=query, content=(tmp_path / name).read_bytes()).json()
    again = api.evaluate(answers=dataset["id"], seed=7)
    assert again["result"]["questions"]["fingerprint"] == audit["result"]["questions"]["fingerprint"]
    assert scores(again["result"])["arms"] == [
        each | {"target": None} for each in scores(audit["result"])["arms"]
    ]
    # The reader of tables makes every line ending the same.
    kept = {each["answer"].replace("\r\n", "\n") for each in api.answers(again["id"]) if each["answer"]}
    assert {each.replace("\r\n", "\n") for each in AWKWARD} <= kept


@on_one_database
def test_a_surveys_export_is_a_file_of_recorded_replies_with_the_same_scores(api, made, tmp_path):
    survey = made["survey"]
    replies = upload(
        api, "survey_answers", saved(api, survey, tmp_path / "s.jsonl", respondents=True).read_bytes()
    )
    same = {name: survey["request"][name] for name in ("kind", "instrument", "populations", "seed")}
    again = api.evaluate(**same, answers=replies)
    assert [arm["soft"] for arm in again["result"]["arms"]] == [
        arm["soft"] for arm in survey["result"]["arms"]
    ]


@on_one_database
def test_rows_may_be_reordered_but_not_lost_or_doubled(api, made, tmp_path):
    lines = against(api, "export", made["audit"]["id"]).stdout.splitlines()
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(random.Random(0).sample(lines, len(lines))), encoding="utf-8")
    assert recompute(path) == scores(made["audit"]["result"])
    for kept, cause in [
        (lines[:-1], "47 of its 48 rows"),
        (lines + lines[-1:], "twice"),
        (lines[1:], "about"),
    ]:
        path.write_text("\n".join(kept), encoding="utf-8")
        with pytest.raises(ValueError, match=cause):
            read(path)


@on_one_database
def test_a_bare_export_has_no_answer_and_a_surveys_by_default_no_respondent(api, made, tmp_path):
    audit = saved(api, made["audit"], tmp_path / "a.jsonl", bare=True)
    assert "Kant" not in audit.read_text()
    assert recompute(audit) == scores(made["audit"]["result"])
    survey = saved(api, made["survey"], tmp_path / "s.jsonl")
    first = json.loads(survey.read_text().splitlines()[0])
    assert first["about"]["people"] is None
    assert not {"respondent", "persona", "responses"} & first.keys()
    with pytest.raises(ValueError, match="lacks the respondents"):
        recompute(survey)


def test_erased_answers_leave_their_judgments_and_many_rows_all_come(api, tmp_path):
    rows = [{"question": f"Q{n}", "answer": ["Kant wrote.", "Confucius taught."][n % 2]} for n in range(450)]
    audit = api.evaluate(answers=api.upload("answers", rows))
    api.delete(f"/v1/evaluations/{audit['id']}/answers").raise_for_status()
    done = against(api, "export", audit["id"], "--output", tmp_path / "a.csv")
    assert "expired or were deleted" in done.stderr
    assert "Kant" not in (tmp_path / "a.csv").read_text()
    assert recompute(tmp_path / "a.csv") == scores(audit["result"])


@on_one_database
def test_one_that_is_running_is_refused_and_the_old_file_stays(api, model, tmp_path):
    model.hold(after=0)
    running = api.submit(target=api.register(model.spec()), questions=api.questions(1))
    until(lambda: model.requests)
    (tmp_path / "a.csv").write_text("old")
    done = against(api, "export", running, "--output", tmp_path / "a.csv")
    model.open.set()
    assert (done.exit_code, "has not ended" in done.stderr) == (2, True)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.csv", "old")]
    api.finished(running)
