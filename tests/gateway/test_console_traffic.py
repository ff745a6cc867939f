"""A stream of traffic in the console, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.console import Tab, browser_window
from tests.support.estate import shared_stack
from tests.support.model import SENTENCES
from tests.support.processes import until

HTML = "<b>bold</b>=&x"
STREAM = "/v1/traffic/shop"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with shared_stack(tmp_path_factory.mktemp("traffic")) as running:
        yield running


@pytest.fixture
def tab(stack):
    with browser_window() as window:
        opened = Tab(window, stack.nobody.base_url)
        yield opened
    assert opened.faults == []


def send(api):
    """Twenty broad answers of yesterday, and then forty narrow ones."""
    now = datetime.now(UTC)
    for answers, time, market in [
        (SENTENCES[:4] * 5, now - timedelta(1), HTML),
        (SENTENCES[:1] * 40, now, "DE"),
    ]:
        sent = [{"answer": it, "time": time.isoformat(), "attributes": {"market": market}} for it in answers]
        api.post(f"{STREAM}/conversations", json={"conversations": sent}).raise_for_status()
    until(lambda: (window := api.get(STREAM).json()["window"]) and window["answers"]["scored"] == 60)


def test_a_stream_is_made_shows_its_fall_and_its_slices_and_is_changed_and_deleted(tab, stack):
    def answering(button, *, yes):
        tab.page.once("dialog", lambda dialog: dialog.accept() if yes else dialog.dismiss())
        tab.button(button).click()

    tab.open("traffic", "bob")
    tab.follow("New stream")
    tab.fill({"Name": "shop", "Window": "7", "Slice by": "market, language", "Slices with gauges": "plan"})
    tab.button("Create").click()
    expect(tab.alert).to_have_text("To have gauges of 'plan', add it under Slice by.")
    tab.fill({"Slices with gauges": "language"})
    tab.button("Create").click()
    tab.shows("It has no scores until its window holds 30 scored answers.")

    send(stack.bob)
    tab.page.reload()
    points = tab.main.get_by_role("img", name="Entropy over 2 days").first.locator("circle")
    expect(points).to_have_count(2)
    assert points.first.bounding_box()["y"] < points.last.bounding_box()["y"] - 50
    tab.main.get_by_text("The figures of 2 days").click()
    expect(tab.row("Days", "20 answers")).to_contain_text("0.67")
    expect(tab.row("By market", "DE")).to_contain_text("40 scored answers")
    assert tab.fits_a_phone()
    tab.follow(HTML)
    expect(tab.field("Slice")).to_have_value(f"market={HTML}")
    expect(tab.main.get_by_role("article")).to_have_count(20)
    expect(tab.link("Next page")).to_have_count(0)

    before = stack.bob.get(STREAM).json()
    tab.open("traffic/shop")
    tab.follow("Settings")
    tab.fill({"Percent judged": "7", "Slice by": "language"})
    answering("Save", yes=False)
    answering("Delete", yes=False)
    assert stack.bob.get(STREAM).json() == before
    answering("Save", yes=True)
    tab.shows("Share that is judged")
    after = stack.bob.get(STREAM).json()
    assert after == before | {"sample_rate": 0.07, "slices": ["language"], "window": after["window"]}

    tab.follow("Settings")
    answering("Delete", yes=True)
    tab.shows("There are no streams yet.")
    tab.page.get_by_role("button", name="Sign out").click()
    tab.open("traffic", "reader")
    expect(tab.link("New stream")).to_have_count(0)
