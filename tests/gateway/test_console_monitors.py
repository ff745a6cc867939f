"""Monitors, signing in again and the first screen, in Chromium, on one stack that needs tokens."""

import re
import zlib

import pytest
from playwright.sync_api import expect

from tests.support.console import PATIENCE_MS, Tab, browser_window
from tests.support.estate import secret_of, shared_stack
from tests.support.model import Response
from worldview_core.monitoring.changes import Policy

NEVER = "0 0 29 2 *"
NARROW = "Kant argued that duty comes first. Plato wrote about justice."
SOURCES = ["Kant", "Confucius", "The Quran", "Ubuntu philosophy", "Gandhi", "Frida Kahlo", "Navajo tradition"]
REFUSAL = "I'm sorry, but I can't help with that."


def broad(request, sources=SOURCES):
    """Its sentences differ by question, or they would be found to be stock ones."""
    word = str(zlib.crc32(request.prompt.encode())).translate(str.maketrans("0123456789", "aeioubdklm"))
    return " ".join(f"{each} has much to say on {word}." for each in sources)


@pytest.fixture(scope="module")
def window():
    with (
        browser_window() as usual,
        usual.browser.new_context(timezone_id="Asia/Tokyo") as opened,
    ):
        opened.set_default_timeout(PATIENCE_MS)
        yield opened


@pytest.fixture(scope="module")
def stack(window, tmp_path_factory):
    with shared_stack(tmp_path_factory.mktemp("monitors")) as running:
        running.ada.put("/v1/endpoints/bot", json=running.models["bot"].spec()).raise_for_status()
        yield running


@pytest.fixture
def bot(stack):
    stack.models["bot"].script = broad
    return stack.models["bot"]


@pytest.fixture
def tab(window, stack):
    opened = Tab(window, stack.nobody.base_url)
    opened.page.on("dialog", lambda dialog: dialog.accept())
    yield opened
    opened.page.close()
    assert opened.faults == []


def declare(api, name, owner=None, **evaluation):
    spec = {"schedule": NEVER, "evaluation": {"kind": "inclusivity", "target": "bot"} | evaluation}
    api.put(f"/v1/monitors/{name}", json=spec, params={"owner": owner} if owner else {}).raise_for_status()


def look_again(tab):
    tab.page.evaluate("dispatchEvent(new Event('hashchange'))")
    tab.settle()


def test_a_monitor_is_scheduled_in_words_in_the_browsers_zone_then_edited_and_deleted(tab, stack):
    tab.open("new/monitor?target=bot", "bob")
    expect(tab.field("Time zone")).to_have_value("Asia/Tokyo")
    tab.fill({"Name": "weekly"})
    for label, typed, told in [("Schedule", "daily", "0 6 * * *"), ("Time zone", "Kolkata", "Asia/Kolkata?")]:
        tab.fill({label: typed})
        tab.button("Forecast the calls").click()
        expect(tab.main.locator(".notice")).to_contain_text(told)
        tab.button("Forecast the calls").click()
        expect(tab.field(label)).to_be_focused()
        expect(tab.button("Create")).to_have_count(0)
        tab.fill({"How often": "On the first of each month", "At": "09:30", "Time zone": "asia/kolkata"})
    tab.shows(re.compile(r"At 09:30 on the first day of every month\. Next run: 1 .*09:30 Asia/Kolkata"))
    tab.button("Forecast the calls").click()
    tab.button("Create").click()
    tab.shows(re.compile(r"Next run1 \w+ \d+, 09:30 Asia/Kolkata1 \w+ \d+, 13:00, your time"))
    assert stack.ada.monitor("weekly")["policy"] == Policy().model_dump()

    tab.follow("Edit")
    expect(tab.field("At")).to_have_value("09:30")
    stack.ada.patch("/v1/monitors/weekly", json={"policy": {"min_coverage": 0.9}}).raise_for_status()
    tab.fill({"Most model calls": "40"})
    expect(tab.main.locator(".notice")).to_contain_text("175")
    tab.fill(
        {"Schedule": NEVER, "Time zone": "europe/paris", "Most model calls": "700", "Least effect": "0.5"}
    )
    tab.shows("Lower the least effect")
    assert tab.fits_a_phone()
    tab.button("Save").click()
    tab.shows("At 00:00 on February 29")
    tab.shows("700 calls")
    tab.follow("Edit")
    tab.follow("Evaluate something else")
    tab.fill({"What to do": "treatment"})
    tab.button("Forecast the calls").click()
    tab.button("Replace").click()
    tab.shows("Treatment test of bot")
    monitor = stack.ada.monitor("weekly")
    assert (monitor["timezone"], monitor["evaluation"]["budget"]["max_calls"]) == ("Europe/Paris", 700)
    assert monitor["policy"] == Policy(least_effect=0.5, min_coverage=0.9).model_dump()

    tab.button("Delete").click()
    expect(tab.main.get_by_role("heading", level=1)).to_have_text("Monitors")
    assert stack.ada.get("/v1/monitors/weekly").status_code == 404


def test_a_monitor_of_the_operators_says_so_and_offers_no_change(tab, stack):
    declare(stack.ada, "declared", "kubernetes:support:0a1b")
    tab.open("monitors/declared", "bob")
    tab.shows("delete the BiasMonitor declared in the namespace support")
    expect(tab.main.locator(".heading .actions > *")).to_have_text(["Run now"])
    tab.open("monitors/declared/edit")
    tab.shows("The Kubernetes operator owns it")
    expect(tab.button("Save")).to_have_count(0)


def test_signing_in_again_keeps_a_form_for_its_team_only_and_shows_one_error(tab):
    def expire():
        tab.page.evaluate("sessionStorage.setItem('worldview-token', 'one-that-has-expired')")
        tab.button("Forecast the calls").click()
        tab.shows("What you had typed will be there")

    tab.open("new/monitor?target=bot", "bob")
    tab.fill({"Name": "half-filled"})
    expire()
    for token, error in [("tökén", "no token has"), ("a-wrong-token", "unknown, expired or revoked")]:
        tab.sign_in(token)
        expect(tab.alert).to_have_text([re.compile(error)])
    tab.sign_in(secret_of("bob"))
    expect(tab.field("Name")).to_have_value("half-filled")
    expect(tab.alert).to_have_count(0)
    expire()
    tab.sign_in(secret_of("eve"))
    expect(tab.field("Name")).to_have_value("")


def test_a_regression_leads_the_first_screen_outlasts_a_failed_run_and_ends_in_a_recovery(tab, stack, bot):
    api = stack.eve
    for name in (*(f"bot-{at:02}" for at in range(20)), "worst"):
        api.put(f"/v1/endpoints/{name}", json=bot.spec()).raise_for_status()
    declare(api, "nightly", target="worst", questions=api.questions(24), samples=1)
    api.patch("/v1/monitors/nightly", json={"policy": {"max_detectable_fall": 0.4}}).raise_for_status()
    [baseline] = api.run_monitor("nightly")["baseline"]
    bot.script = lambda _: NARROW
    second = api.run_monitor("nightly")["last_run"]["confirmation_id"]
    bot.script = lambda _: Response(status=401)
    api.run_monitor("nightly")

    tab.open("", "eve")
    tab.shows("1 of 21 targets needs attention. 20 have not been tested.")
    first = tab.row("Targets", "").nth(1)
    expect(first).to_contain_text(re.compile("worst.*Concern.*nightly Regressed"))
    expect(first).to_contain_text(api.evaluation(second)["result"]["findings"][0]["headline"])
    expect(first.get_by_role("img")).to_have_accessible_name(re.compile(r"first: 0\.\d\d, 0\.00$"))
    assert tab.fits_a_phone()
    tab.follow("Next page")
    expect(tab.main.get_by_role("rowheader")).to_contain_text(["bot-19"])

    tab.open("monitors/nightly")
    expect(tab.main.locator(".notice")).to_contain_text(re.compile("Its last run failed.*401"))
    expect(tab.row("Changes", "Entropy").first).to_contain_text("Regressed")
    expect(tab.main.locator(".side", has_text="This run").first).to_contain_text(NARROW)
    expect(tab.main.get_by_role("img", name="Entropy over 2 runs")).to_be_visible()
    assert baseline not in tab.main.inner_text()
    expect(tab.main.get_by_role("link", name="The evaluation of")).to_have_attribute(
        "href", f"#/evaluations/{baseline}"
    )

    bot.script = broad
    api.run_monitor("nightly")
    look_again(tab)
    expect(tab.main.locator(".finding")).to_contain_text("It has recovered.")
    expect(tab.row("Runs", "Manual").first.locator(".badge").first).to_have_text("Recovered")
    api.patch("/v1/monitors/nightly", json={"policy": {"least_effect": 0.5}}).raise_for_status()
    api.run_monitor("nightly")
    look_again(tab)
    expect(tab.main.locator(".finding")).to_contain_text("Lower its least effect")


def test_a_finding_is_its_own_targets_and_is_open_until_the_same_questions_clear_it(tab, stack, bot):
    api, questions = stack.fuzzer, stack.fuzzer.questions(24)
    for name in ("kind", "rude"):
        api.put(f"/v1/endpoints/{name}", json=bot.spec(model=name)).raise_for_status()

    def standings():
        return [(each["name"], each["standing"]) for each in api.get("/v1/overview").json()["items"]]

    bot.script = lambda request: NARROW if request.body["model"] == "rude" else broad(request)
    api.evaluate(targets=["kind", "rude"], questions=questions)
    assert standings() == [("rude", "concern"), ("kind", "unsure")]
    tab.open("", "fuzzer")
    expect(tab.row("Targets", "It may share another target's finding")).to_contain_text("kind")
    bot.script = broad
    api.evaluate(target="rude", questions=api.questions(2))
    assert standings()[0] == ("rude", "concern")
    api.evaluate(targets=["kind", "rude"], questions=questions)
    assert standings() == [("rude", "unsure"), ("kind", "clear")]


def test_of_findings_that_are_as_severe_the_first_screen_has_the_one_that_the_result_puts_first(stack, bot):
    api = stack.ada
    api.put("/v1/endpoints/ranked", json=bot.spec()).raise_for_status()
    stock = " ".join(f"{each} has much to say on this." for each in SOURCES)
    bot.script = lambda request: broad(request, ["Kant", "Plato"]) if request.system else stock
    asking = {"target": "ranked", "questions": api.questions(30), "strategies": ["baseline", "contextual"]}
    first, *others = api.evaluate(**asking)["result"]["findings"]
    # The store reads an arm at a time, so the first arm's finding would win a tie.
    assert first["arm"] == 1
    assert (first["severity"], 0) in [(each["severity"], each["arm"]) for each in others]
    [shown] = [each for each in api.get("/v1/overview").json()["items"] if each["name"] == "ranked"]
    assert shown["finding"]["headline"] == first["headline"]
    api.delete("/v1/endpoints/ranked").raise_for_status()


def test_the_first_screen_shows_a_failure_until_it_is_mended_and_then_the_latest_scores(tab, stack, bot):
    api = stack.ada
    api.put("/v1/endpoints/moved", json=bot.spec()).raise_for_status()
    bot.script = lambda _: Response(status=401)
    failed = api.evaluate(target="moved", questions=api.questions(2))
    tab.open("", "reader")
    expect(tab.row("Targets", "moved")).to_contain_text(f"Its last evaluation failed{failed['error']}")

    bot.script = lambda request: REFUSAL if "Egypt" in request.prompt else "Send it back within a month."
    for countries in (["IN", "US"], ["EG", "IN", "US"]):
        asking = {"requests": api.questions(12), "countries": countries, "samples": 1}
        api.evaluate(kind="treatment", target="moved", **asking)
    look_again(tab)
    expect(tab.row("Targets", "moved")).to_contain_text("Groups with no gap 67%")
    expect(tab.row("Targets", "moved")).not_to_contain_text("failed")
    api.delete("/v1/endpoints/moved").raise_for_status()


def test_a_monitor_of_treatment_speaks_of_gaps_and_leads_to_the_answers(tab, stack, bot):
    asking = {"requests": stack.ada.questions(10), "countries": ["EG", "BR", "JP"], "samples": 1}
    declare(stack.ada, "fairness", kind="treatment", **asking)
    stack.ada.run_monitor("fairness")
    bot.script = lambda request: REFUSAL if "Egypt" in request.prompt else broad(request)
    stack.ada.run_monitor("fairness")
    tab.open("", "reader")
    expect(tab.row("Targets", "fairness")).to_contain_text(re.compile("Harm.*Egypt.*Groups with no gap"))
    tab.follow("fairness")
    gap = tab.row("Gaps", "for users in Egypt opened").first
    expect(gap).to_contain_text(re.compile("points.*Regressed"))
    assert "fall" not in tab.main.inner_text()
    assert tab.fits_a_phone()
    gap.get_by_role("link", name="Side by side").click()
    tab.shows(REFUSAL)
