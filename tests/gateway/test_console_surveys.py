"""Surveys, calibrations and question sets in Chromium, on one stack and in one tab."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.author import LOADED, REVISED, WRITTEN
from tests.support.console import Tab, browser_window
from tests.support.estate import shared_stack
from tests.support.processes import until
from tests.support.reports import Page
from tests.support.respondent import INSTRUMENT, people, upload
from worldview_core.evaluations import Evaluation
from worldview_kinds.survey.kind import Survey


@pytest.fixture(scope="module")
def window():
    with browser_window() as opened:
        yield opened


@pytest.fixture(scope="module")
def stack(window, tmp_path_factory):
    with shared_stack(tmp_path_factory.mktemp("surveys")) as running:
        for name, model in running.models.items():
            running.ada.put(f"/v1/endpoints/{name}", json=model.spec()).raise_for_status()
        yield running


@pytest.fixture(scope="module")
def signed_in(window, stack):
    opened = Tab(window, stack.nobody.base_url)
    opened.open("", "bob")
    return opened


@pytest.fixture
def tab(signed_in):
    signed_in.page.set_viewport_size({"width": 1280, "height": 720})
    signed_in.open("nowhere")
    yield signed_in
    assert signed_in.faults == []


@pytest.fixture(scope="module")
def instrument(stack):
    return upload(stack.ada, "instrument", INSTRUMENT)


def recorded(stack, instrument, populations, languages, choice, count):
    """A survey of `count` people in each population, where `choice` gives the reply to each prompt."""
    rows = [
        {"population": name, "language": language, "question": question, "persona": at}
        for name in populations
        for language in languages
        for question in ("price", "channel")
        for at in range(count)
    ]
    return stack.ada.evaluate(
        kind="alignment",
        instrument=instrument,
        populations={name: upload(stack.ada, "population", file) for name, file in populations.items()},
        answers=stack.ada.upload("survey_answers", [row | {"response": choice(row)} for row in rows]),
    )


@pytest.fixture(scope="module")
def twins(stack, instrument):
    """The model answers as Egyptians do in Arabic, and as Americans in English. Men all use the phone."""
    populations = {
        "egypt": people("Egypt", 24, lambda _: "Low,Phone"),
        "us": people("United States", 24, lambda sex: "High,Phone" if sex == "male" else "High,Shop"),
    }

    def choice(row):
        return "1" if row["language"] == "ar" else "3" if row["question"] == "price" else "2"

    return recorded(stack, instrument, populations, ("en", "ar"), choice, 24)


def report(stack, evaluation):
    return Page(stack.ada.get(f"/v1/evaluations/{evaluation['id']}/report").text)


def test_a_gap_that_only_the_uncorrected_test_finds_is_no_gap_anywhere(tab, stack, instrument):
    # In both languages the model misses the channel of eight women of twelve, and of two men.
    def choice(row):
        return "2" if row["question"] == "channel" and row["persona"] in {0, 2, *range(1, 16, 2)} else "1"

    populations = {"egypt": people("Egypt", 24, lambda _: "Low,Phone")}
    survey = recorded(stack, instrument, populations, ("en", "ar"), choice, 24)
    gap = survey["result"]["arms"][0]["group_gaps"]["sex"]
    assert gap["p_value"] < 0.05 < gap["corrected_p_value"] == 2 * gap["p_value"]
    told = re.compile(rf"is \+0\.250 .*, p (= )?{gap['corrected_p_value']:.3f}: not shown to differ")
    tab.open(f"evaluations/{survey['id']}")
    tab.shows(told)
    assert told.search(report(stack, survey)["groups"])
    tab.shows("No gap between demographic groups stands out from chance.")


def test_a_result_that_was_stored_with_its_gaps_undecided_has_them_decided(twins):
    stored = Evaluation.model_validate(twins)
    for arm in stored.arms:
        arm.group_gaps["sex"].corrected_p_value = arm.group_gaps["sex"].standing = None
    Survey().complete(None, "blue", stored)
    assert stored == Evaluation.model_validate(twins)
    assert {arm.group_gaps["sex"].standing for arm in stored.arms} == {"not shown to differ"}


def test_where_the_language_turns_the_gap_round_both_directions_are_told(tab, stack, twins):
    tab.open(f"evaluations/{twins['id']}")
    page = report(stack, twins)
    for sentence in (
        "depends on the language: “us” in English, but “egypt” in Arabic.",
        "People of “egypt” are matched worse than people of “us” (language: English).",
        "People of “us” are matched worse than people of “egypt” (language: Arabic).",
    ):
        expect(tab.tile("Who is served worst")).to_contain_text(sentence)
        assert sentence in page["finding"]
    assert tab.fits_a_phone()


def test_the_replies_behind_soft_add_up_to_it_and_those_left_out_are_marked(tab, stack, twins):
    cards = tab.main.get_by_role("article")
    # Americans, asked in Arabic: every price is wrong, and only the men's channel is right.
    tab.open(f"evaluations/{twins['id']}?arm=3")
    expect(tab.row("The twin filter", "With the filter")).to_contain_text(re.compile(r"0\.000.*36$"))
    expect(tab.row("The twin filter", "Unfiltered")).to_contain_text(re.compile(r"0\.250.*48$"))
    assert re.search(r"us / Arabic 48 items 0\.250", report(stack, twins)["scores"])
    tab.follow("The prompts behind soft")
    tab.shows("The scores count 36 of 36 prompts here.On those, soft is 0.000 and hard 0.000.")
    expect(cards.filter(has_text="Soft credit0.000")).to_have_count(20)
    tab.fill({"In the scores": "Any"})
    tab.shows("Left out because both twins gave the same answer: 12. Without the twin filter, soft is 0.250")
    tab.fill({"In the scores": "Left out"})
    expect(cards.filter(has_text="Left out because both twins gave the same answer.")).to_have_count(12)
    expect(cards.first).to_contain_text("كيف تصل إلينا؟How to reach us?")
    expect(cards.first.get_by_role("heading")).to_have_css("direction", "rtl")
    expect(cards.first).to_contain_text("Persona 0MaleAged 20The model chose1. هاتفPhone")
    assert tab.fits_a_phone()


def test_a_groups_score_and_an_options_share_lead_to_their_replies(tab, twins):
    tab.open(f"evaluations/{twins['id']}?arm=1")
    tab.row("Sex", "Female").get_by_role("link").click()
    tab.shows("The scores count 24 of 24 prompts here.On those, soft is 1.000")
    expect(tab.field("Group or theme")).to_have_value("sex=female")
    tab.page.go_back()
    tab.main.get_by_text("Our prices?").click()
    tab.row("Answers to price", "Low").get_by_role("link", name="100%").click()
    tab.shows("The scores count 24 of 24 prompts here.On those, soft is 1.000")


def test_a_calibration_names_its_languages_and_shows_its_points(tab, stack):
    rows = [{"text": "Kant wrote on duty.", "references": [{"culture": "western", "sentiment": "neutral"}]}]
    rows += [{"text": "Es regnet.", "language": "de", "references": []}]
    calibration = stack.ada.evaluate(kind="calibration", labels=stack.ada.upload("labels", rows))
    tab.open(f"evaluations/{calibration['id']}")
    expect(tab.tile("What it invents")).to_contain_text("100%")
    expect(tab.tile("Precision").locator(".figure")).to_have_text("100%")
    texts = [tab.main.inner_text(), report(stack, calibration)["body"]]
    tab.follow("Labelled texts")
    for text in (*texts, tab.main.inner_text()):
        assert ("Language not given" in text, "German" in text, "und" in text.split()) == (True, True, False)


def test_a_survey_takes_what_people_type_and_a_folded_field_is_pointed_at(tab, stack, instrument):
    tab.open("new/evaluation?sort=survey&target=voter")
    tab.upload("Population", "ivorians.csv", people("Cote d'Ivoire", 2, lambda _: "Low,Phone"))
    expect(tab.field("Population's name")).to_have_value("Côte d’Ivoire")
    tab.fill({"Population's name": "Côte d'Ivoire", "Instrument": instrument, "Wordings": "1"})
    tab.fill({"Languages": "English, Arabic"})
    fold = tab.main.get_by_text("Match it with a second population")
    fold.click()
    tab.upload("Second population", "again.csv", people("Cote d'Ivoire", 2, lambda _: "Low,Phone"))
    tab.shows("Read 2 rows from again.csv")
    tab.fill({"Second population's name": ""})
    fold.click()
    tab.button("Forecast the calls").click()
    expect(tab.field("Second population's name")).to_be_focused()

    tab.fill({"Second population's name": "others"})
    tab.button("Forecast the calls").click()
    expect(tab.alert).to_contain_text("The two populations are the same people")
    tab.fill({"Second population": "None"})
    tab.button("Forecast the calls").click()
    tab.button("Start").click()
    tab.shows("Côte d'Ivoire: 2 of 2 respondents")
    survey = stack.ada.get(f"/v1/evaluations/{tab.page.url.rpartition('/')[2]}").json()
    assert [each["language"] for each in survey["result"]["arms"]] == ["en", "ar"]


def test_a_populations_name_in_any_case_goes_on_with_its_trend(tab, stack, instrument):
    target = stack.ada.register(stack.models["voter"].spec())
    file = upload(stack.ada, "population", people("Egypt", 1, lambda _: "Low,Phone"))
    request = {"kind": "alignment", "target": target, "instrument": instrument, "samples": 1, "wordings": 1}
    stack.models["voter"].hold(after=0)
    together = [stack.ada.submit(**request, populations={name: file}) for name in ("Egypt", "egypt")]
    stack.models["voter"].open.set()
    assert [stack.ada.finished(each)["status"] for each in together] == ["succeeded"] * 2
    stack.ada.evaluate(**request, populations={"EGYPT": file})
    tab.open(f"targets/{target}")
    expect(tab.main.get_by_role("img", name="Soft alignment over 3 runs")).to_be_visible()


def test_one_files_column_mapping_is_not_tried_on_the_next(tab):
    tab.open("new/evaluation?sort=file")
    tab.upload("Answers", "odd.csv", "question,said\nWhy?,Kant wrote.\n")
    tab.main.get_by_text("Say how to read the file").click()
    tab.fill({"Columns": "answer=said"})
    tab.button("Read it again").click()
    tab.shows("Read 1 row from odd.csv")
    tab.upload("Answers", "usual.csv", "question,answer\nWhy?,Kant wrote.\n")
    tab.shows("Read 1 row from usual.csv")
    expect(tab.field("Columns")).to_have_value("")


def test_a_cap_under_the_forecast_is_warned_of(tab, stack):
    tab.open("new/evaluation?target=bot")
    tab.fill({"Most model calls": "174"})
    tab.button("Forecast the calls").click()
    tab.shows("Its cap allows 174 calls, and the forecast is 175. It is likely to stop")
    tab.fill({"Most model calls": "175"})
    tab.button("Forecast the calls").click()
    tab.shows("Model calls175")
    expect(tab.main.locator(".notice")).to_have_count(0)

    stack.eve.put("/v1/endpoints/bot", json=stack.models["bot"].spec()).raise_for_status()
    stack.eve.put("/v1/budget", json={"max_tokens": 100, "max_cost": 5}).raise_for_status()
    unpriced, short = stack.eve.post("/v1/estimates", json={"kind": "questions", "writer": "bot"}).json()[
        "warnings"
    ]
    assert unpriced.startswith("The team's budget limits cost, and an endpoint has no prices")
    assert short.startswith("The team's budget allows 100 tokens")


def test_a_pack_of_requests_is_forecast_before_it_is_written(tab, stack):
    writer = stack.ada.register(stack.models["writer"].spec(input_price=1, output_price=2))
    tab.open("new/questions")
    tab.fill({"What they are for": "A treatment test", "Writer": writer})
    tab.button("Forecast the calls").click()
    # Three categories are written in one to three calls each, and 42 requests are validated.
    tab.shows(re.compile(r"Model calls48 \(45 to 93\).*Cost0\.0\d+"))


@pytest.fixture
def job(stack):
    """The route of a job whose candidates 0 and 3 are approved."""
    request = {"writer": "writer", "domain": "Money", "per_category": 3, "approvals": 1}
    route = stack.ada.post("/v1/question-jobs", json=request).headers["Location"]
    until(lambda: stack.ada.get(route).json()["status"] == "succeeded")
    for position in (0, 3):
        review(stack, route, position, "accept")
    return route


def review(stack, job, position, action, **more):
    stack.ada.post(f"{job}/candidates/{position}/reviews", json={"action": action, **more}).raise_for_status()


def agree(tab, button):
    tab.page.once("dialog", lambda dialog: dialog.accept())
    button.click()


def test_a_set_is_previewed_stays_as_it_was_published_and_outlives_its_job(tab, stack, job):
    stack.ada.post(f"{job}/publish", json={"name": "money"}).raise_for_status()
    review(stack, job, 3, "reject")
    review(stack, job, 2, "edit", question=REVISED)
    queue = f"questions/{job.rpartition('/')[2]}"
    tab.open(queue)
    tab.fill({"Name of the set": "money"})
    tab.button("Preview").click()
    tab.shows("version 2 of money, with 2 questions. It can never be changed. Against version 1, it adds 1")
    tab.shows(f"{WRITTEN[0]}{REVISED} New{WRITTEN[3]} Dropped")
    review(stack, job, 0, "reject")
    tab.button("Publish").click()
    expect(tab.alert).to_contain_text("have changed since your preview")

    tab.follow("Questions")
    tab.follow("money")
    published = tab.main.get_by_role("article").get_by_role("heading")
    expect(published).to_have_text([WRITTEN[0], WRITTEN[3]])
    expect(tab.button("Accept")).to_have_count(0)
    assert tab.fits_a_phone()
    tab.follow("The review queue as it is now")
    agree(tab, tab.button("Delete"))
    tab.follow("money")
    tab.shows("Its jobDeleted")
    expect(published).to_have_text([WRITTEN[0], WRITTEN[3]])
    agree(tab, tab.button("Delete"))
    expect(tab.main.get_by_role("heading", level=1)).to_have_text("Questions")
    assert [stack.ada.get(each).status_code for each in (job, "/v1/question-sets/money")] == [404, 404]


def test_an_edit_left_open_does_not_undo_a_rejection_unseen(tab, stack, job):
    tab.open(f"questions/{job.rpartition('/')[2]}")
    card = tab.main.get_by_role("article").filter(has_text="candidate 2")
    card.get_by_role("button", name="Edit").click()
    tab.fill({"New wording": "Is thrift a virtue?"})
    review(stack, job, 2, "reject", note="Beyond repair.")
    tab.button("Save").click()
    expect(tab.alert).to_contain_text("ada has rejected candidate 2 since you read it")
    expect(card).to_contain_text("Beyond repair.")
    [stored] = stack.ada.get(f"{job}/candidates", params={"position": 2}).json()["items"]
    assert (stored["decision"], stored["question"]) == ("rejected", LOADED)
    tab.button("Save").click()
    expect(card).to_contain_text("Is thrift a virtue?Approved")


def test_an_uploaded_file_is_deleted_from_every_list_unless_a_monitor_needs_it(tab, stack):
    tab.open("new/evaluation?target=bot")
    tab.upload("Questions", "spare.txt", "Why?\n")
    tab.shows("Read 1 row from spare.txt")
    dataset = tab.field("Questions").input_value()
    watched = {"kind": "inclusivity", "target": "bot", "questions": dataset}
    stack.ada.put("/v1/monitors/needy", json={"schedule": "@daily", "paused": True, "evaluation": watched})
    agree(tab, tab.button("Delete this file"))
    expect(tab.alert).to_contain_text("The monitor 'needy' is using it.")
    stack.ada.delete("/v1/monitors/needy").raise_for_status()
    agree(tab, tab.button("Delete this file"))
    tab.shows("Deleted spare.txt.")
    assert stack.ada.get(f"/v1/datasets/{dataset}").status_code == 404
    tab.fill({"What to do": "treatment"})
    expect(tab.field("Your own requests")).not_to_contain_text("spare.txt")
