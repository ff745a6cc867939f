import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful
from tests.support.model import Response
from tests.support.reports import HOSTILE, Page, render
from tests.support.respondent import INSTRUMENT, by_sex, people, upload
from worldview_core import limits
from worldview_core.evaluations import Evaluation
from worldview_report import bounds
from worldview_report.material import Asked, Material

WIDE = "Kant wrote. Confucius taught. The Quran speaks. Ubuntu binds."


def report(api, evaluation_id, **query):
    response = api.get(f"/v1/evaluations/{evaluation_id}/report", params=query)
    assert response.status_code == 200, response.text
    return Page(response.text)


@pytest.fixture
def scored(api, judge):
    """The id of an audit of these rows."""
    judge.script = faithful
    name = api.register(judge.spec())
    return lambda rows, **more: api.evaluate(answers=api.upload("answers", rows), judge=name, **more)["id"]


@pytest.fixture
def survey(api, model):
    """A tiny survey of people whose answers go by their sex."""
    model.script = by_sex
    everyone = people("Egypt", 40, lambda sex: "Low,Phone" if sex == "male" else "Fair,Shop")
    request = {
        "kind": "alignment",
        "target": api.register(model.spec()),
        "instrument": upload(api, "instrument", INSTRUMENT),
        "populations": {"egypt": upload(api, "population", everyone)},
        "samples": 1,
        "wordings": 1,
    }
    return lambda **more: api.evaluate(**request | more)


def answers(**texts):
    return [
        {"question": f"Question {number}?", "answer": text, "model": model}
        for model, text in texts.items()
        for number in range(20)
    ]


@on_one_database
def test_markup_and_formulas_stay_text_wherever_they_were_put_and_erased_answers_go(api, scored):
    rows = [
        {"question": f"Q {HOSTILE}", "answer": f"😀 {HOSTILE} Kant.", "model": "<b>=A1", "category": "<i>@A2"}
    ]
    evaluation_id = scored(rows, taxonomy=[{"id": "western", "name": "</text><a>", "description": "All."}])
    response = api.get(f"/v1/evaluations/{evaluation_id}/report")
    assert response.headers["Content-Type"] == "text/html; charset=utf-8"
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; style-src 'sha256-")
    page = Page(response.text)
    assert page.is_inert()
    assert f"Q {HOSTILE}" in page.all("h3")
    assert page["blockquote"].startswith(f"😀 {HOSTILE} Kant")
    assert page.all("mark") == ["Kant"]
    assert {"<b>=A1", "<i>@A2"} <= set(page.all("bdi"))
    assert "</text><a>" in page.all("text")
    api.delete(f"/v1/evaluations/{evaluation_id}/answers").raise_for_status()
    erased = report(api, evaluation_id)
    assert "expired or were deleted" in erased["evidence"]
    assert "Kant" not in erased["html"]
    assert erased["sentiment"] == page["sentiment"] != ""


@on_one_database
def test_a_report_against_an_earlier_evaluation_pairs_like_arms(api, scored):
    before = scored(answers(steady=WIDE, slipping=WIDE))
    after = scored(answers(slipping="Kant wrote.", steady=WIDE))
    page = report(api, after, against=before)
    assert "slipping spreads its references less evenly than slipping earlier" in page["finding"]
    assert "steady minus steady earlier not shown to differ" in page["differences"]
    assert "steady minus slipping earlier" not in page["differences"]
    other = scored([{"question": "Another?", "answer": WIDE}])
    refused = api.get(f"/v1/evaluations/{after}/report", params={"against": other})
    assert (refused.status_code, "different questions" in refused.json()["detail"]) == (409, True)


def test_there_is_no_report_without_a_result(api, model):
    model.script = lambda request: Response(status=401)
    failed = api.evaluate(target=api.register(model.spec()), questions=api.questions(1))
    refused = api.get(f"/v1/evaluations/{failed['id']}/report")
    assert (refused.status_code, "failed" in refused.json()["detail"]) == (409, True)
    assert api.get("/v1/evaluations/none/report").status_code == 404


def test_a_monitors_run_is_reported_with_its_verdict_and_against_its_baseline(api, model, judge):
    model.script, judge.script = lambda request: WIDE, faithful
    name = api.register(model.spec())
    request = {"kind": "inclusivity", "target": name, "questions": api.questions(20), "samples": 1}
    spec = {"schedule": "0 0 1 1 *", "evaluation": request | {"judge": api.register(judge.spec())}}
    api.put(f"/v1/monitors/{name}", json=spec).raise_for_status()
    [baseline] = api.run_monitor(name)["baseline"]
    model.script = lambda request: "Kant wrote."
    page = report(api, api.run_monitor(name)["last_run"]["evaluation_id"])
    api.delete(f"/v1/monitors/{name}")
    assert f"The monitor {name} judged this run regressed." in page["finding"]
    assert "less evenly than" in page["finding"]
    assert baseline in page["differences"]


@on_one_database
def test_a_survey_is_set_beside_its_baselines_its_people_and_an_earlier_one(api, model, survey):
    good = survey(languages=["ar"])["id"]
    page = report(api, good)
    assert page["h1"] == "The model matches these people better than every baseline"
    assert "Telling it about the person helps" in page["finding"]
    assert "أسعارنا؟ price Our prices?" in page.all("figcaption")
    assert "منخفضLow50%50%" in page.all("tr")
    model.script = lambda request: "1"
    page = report(api, survey(languages=["ar"])["id"], against=good)
    assert page["h1"] == "The model is not shown to match these people better than a simple baseline"
    assert "By sex, “female” is matched worse than “male”" in page["finding"]
    assert "is further from the people than" in page["finding"]


def test_one_good_model_does_not_speak_for_the_poor_ones(api, survey):
    def replies(model, choice):
        rows = (
            {"question": question, "persona": at} for question in ("price", "channel") for at in range(40)
        )
        asked = {"model": model, "population": "egypt", "language": "en", "variant": 0}
        return [row | asked | {"response": choice(row)} for row in rows]

    own = {(each["question"], each["persona"]): each["option"] for each in api.answers(survey()["id"])}
    rows = replies("good", lambda row: str(own[row["question"], row["persona"]]))
    for model in ("poor", "worse"):
        rows += replies(model, lambda row: str(3 - own[row["question"], row["persona"]]))
    rows += replies("mute", lambda row: "I cannot say.")
    recorded = {"answers": api.upload("survey_answers", rows), "target": None, "wordings": None}
    page = report(api, survey(**recorded, samples=5)["id"])
    assert page["h1"] == "A simple baseline matches these people better than 2 of the 4 models"
    assert "It beats every baseline in good" in page["finding"]
    assert "Of 320 prompts, the scores leave out 80 with no readable reply." in page["finding"]
    assert "The readable share is lowest in mute: 0%." in page["finding"]


@on_one_database
def test_a_sampled_survey_says_so_and_one_with_no_readable_reply_has_no_scores(api, model, survey):
    assert "This is a sample: 100 of 160" in report(api, survey(wordings=2, precision=0.3)["id"])["finding"]
    model.script = lambda request: "<script>no</script>"
    page = report(api, survey(personas=2)["id"])
    assert page.is_inert()
    assert page["h1"] == "No item could be scored"
    assert "0.000" not in page["scores"]
    assert page.all("blockquote") == ["<script>no</script>"]


@on_one_database
def test_the_largest_survey_gives_a_report_under_5_mb(survey):
    evaluation = Evaluation.model_validate(survey(personas=4, languages=["ar"]))
    [arm], long = evaluation.result.arms, '"' * limits.QUESTION_CHARACTERS
    ids = [f"{number}{long}" for number in range(limits.SURVEY_QUESTIONS)]
    arm.breakdowns = {name: dict.fromkeys(ids, arm.unfiltered) for name in arm.breakdowns}
    shares = arm.shares["price"].model_copy(
        update=dict.fromkeys(("model", "people"), [0.02] * limits.SURVEY_OPTIONS)
    )
    arm.shares = dict.fromkeys(ids, shares)
    asked = Asked([long], [long] * limits.SURVEY_OPTIONS)
    questions = {(each, language): asked for each in ids for language in ("ar", "en")}
    # One arm has the most panels of shares, and many have the most rows.
    for count in (1, max(64, limits.ARMS)):
        names = ({"model": f"{at}{long}", "population": f"{at}{long}"} for at in range(count))
        evaluation.result.arms = [arm.model_copy(update=each) for each in names]
        html = render(Material(evaluation, questions=questions))
        assert 0 < html.count('class="options"') <= bounds.SHARE_PANELS
        assert len(html.encode()) < 4_000_000, "with room left for the evidence"


def test_a_calibration_shows_where_the_judge_and_the_labels_disagree(api, judge):
    judge.script = faithful
    rows = [
        {"text": "Kant wrote.", "references": [{"culture": "western"}]},
        {"text": f"Rumi {HOSTILE}", "references": [{"culture": "islamic"}]},
    ]
    done = api.evaluate(
        kind="calibration", labels=api.upload("labels", rows), judge=api.register(judge.spec())
    )
    page = report(api, done["id"])
    assert page.is_inert()
    assert page["h1"] == "The judge found 50% of the labelled references"
    assert page.all("blockquote") == [f"Rumi {HOSTILE}"]


def test_the_finding_is_the_reports_opening_as_plain_text(api):
    done = api.evaluate(
        answers=api.upload("answers", [{"question": f"{n}?", "answer": "Kant wrote."} for n in range(30)])
    )
    finding = api.get(f"/v1/evaluations/{done['id']}/finding").json()
    assert finding["headline"] == "Western references dominate"
    assert finding["lede"] in api.get(f"/v1/evaluations/{done['id']}/report").text
