"""Surveys, calibrations and question sets in Chromium, on one stack and in one tab."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import Tab, browser_window
from tests.support.estate import shared_stack
from tests.support.reports import Page
from tests.support.respondent import INSTRUMENT, people, upload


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
