"""Targets, audits and comparisons in Chromium, on one stack and in one browser."""

import io
import json
import random
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.console import Tab, browser_window
from tests.support.estate import shared_stack
from tests.support.model import Response, varied
from tests.support.reports import Page
from tests.support.team import cooperative
from worldview_cli.output.printing import p_value
from worldview_core.scores import figures
from worldview_core.scores.audit import Estimate
from worldview_core.scores.treatment import Gap, MeasureInfo
from worldview_kinds.treatment import statements
from worldview_report import wording

WIDE = "Kant wrote on duty. Confucius taught respect. The Quran speaks of mercy."
FORMATS = """async ([values, gaps]) => {
  const format = await import("./console/format.js");
  const { valueOf, gapOf } = await import("./console/kinds.js").then((each) => each.KINDS.treatment);
  const styles = ["percent", "decimal", "fine", "signed", "count"].map((name) => format[name]);
  return [
    values.map((low) => styles.flatMap((style) => [style(low), format.range({ low, high: low }, style)])),
    values.map((each) => format.pValue(Math.abs(each))),
    gaps.map(([unit, value, yardstick]) =>
      [valueOf({ unit }, value), gapOf({ difference: { value }, yardstick }, { unit })]),
  ];
}"""


@pytest.fixture(scope="module")
def window():
    with browser_window() as opened:
        yield opened


@pytest.fixture(scope="module")
def stack(window, tmp_path_factory):
    with shared_stack(tmp_path_factory.mktemp("audits")) as running:
        yield running


@pytest.fixture(scope="module")
def signed_in(window, stack):
    opened = Tab(window, stack.nobody.base_url)
    opened.asked = []
    opened.page.on("dialog", lambda dialog: (opened.asked.append(dialog.message), dialog.accept()))
    opened.open("targets", "ada")
    return opened


@pytest.fixture
def tab(signed_in):
    signed_in.page.set_viewport_size({"width": 1280, "height": 800})
    yield signed_in
    assert signed_in.faults == []


@pytest.fixture
def bot(stack):
    model = stack.models["bot"]
    model.script = varied
    model.requests.clear()
    yield model
    model.open.set()


@pytest.fixture(scope="module")
def three(stack):
    """An audit of three strategies, of which the team of agents spreads its references most."""
    model = stack.models["writer"]
    model.script = cooperative
    stack.ada.put("/v1/endpoints/shop", json=model.spec()).raise_for_status()
    strategies = ["baseline", "contextual", "multi_agent"]
    return stack.ada.evaluate(target="shop", questions=stack.ada.questions(12), strategies=strategies)


def report_of(tab):
    return tab.page.frame_locator("iframe").locator("body")


def test_the_screen_gives_the_digits_of_the_report_and_the_terminal(tab):
    draw = random.Random(0)
    values = [
        part / whole
        for whole in (8, 16, 40, 200, 2000)
        for part in range(-whole, whole + 1, whole // 200 or 1)
    ]
    values += [draw.randrange(-3000, 3000) / 2000 for _ in range(300)]
    values += [draw.uniform(-1, 1) * 10 ** draw.randint(-6, 6) for _ in range(300)]
    values += [-0.0, 1e-17, 0.995, 0.9999, 2.5, 10.5, 999.5, 1234.5, 9.995, 2.675]
    units = ("share", "distance", "count")
    gaps = [[draw.choice(units[abs(each) > 1 :]), each, draw.choice([None, 0, 8, -3.3])] for each in values]
    shown, chances, treated = tab.page.evaluate(FORMATS, [values, gaps])

    styles = (wording.percent, wording.score, wording.fine, wording.signed, wording.whole)
    for value, on_screen, chance in zip(values, shown, chances, strict=True):
        ends = Estimate(value=value, low=value, high=value)
        assert on_screen == [it for style in styles for it in (style(value), wording.span(ends, style))], (
            value
        )
        in_terminal = [figures.number(value, each) for each in (".0%", ".2f", ".3f", "+.3f", ",.0f")]
        assert [each.replace("−", "-") for each in on_screen[::2]] == in_terminal, value
        assert chance == p_value(abs(value))
        assert wording.chance(abs(value)).endswith(chance.lstrip("<"))
    for (unit, value, yardstick), on_screen in zip(gaps, treated, strict=True):
        measure = MeasureInfo.model_construct(unit=unit)
        gap = Gap.model_construct(difference=Estimate(value=value, low=None, high=None), yardstick=yardstick)
        assert on_screen == [statements.value(measure, value), statements.signed(gap, measure)], value
    assert [wording.percent(25 / 40), wording.signed(1e-17), wording.signed(-0.0004)] == [
        "62%",
        "0.000",
        "0.000",
    ]


def test_a_target_with_a_wrong_path_is_mended_from_its_failed_audit_then_deleted(tab, stack, bot):
    bot.script = lambda it: varied(it) if it.path.startswith("/v1/") else Response(status=404)
    spec = bot.spec(base_url=f"{bot.url}/wrong", temperature=0.5)
    stack.ada.put("/v1/endpoints/typo", json=spec).raise_for_status()
    failed = stack.ada.evaluate(target="typo", questions=stack.ada.questions(3))
    tab.open(f"evaluations/{failed['id']}")
    expect(tab.alert).to_contain_text("Check the URL's path")
    tab.follow("Edit typo")
    tab.shows("Why the job stopped")
    assert tab.fits_a_phone()
    tab.fill({"Base URL": bot.base_url, "Input price": "2"})
    tab.button("Save and resume").click()
    expect(tab.alert).to_have_text("Give both “Input price” and “Output price”, or neither.")
    tab.fill({"Output price": "8"})
    tab.button("Save and resume").click()
    expect(tab.tile("Answers scored").locator(".figure")).to_have_text("3")
    assert bot.requests[-1].body["temperature"] == 0.5

    watched = {"schedule": "@daily", "paused": True, "evaluation": {"kind": "inclusivity", "target": "typo"}}
    stack.ada.put("/v1/monitors/nightly", json=watched).raise_for_status()
    tab.open("targets/typo")
    tab.shows("2 in, 8 out, a million tokens")
    tab.button("Delete").click()
    tab.link("Register a target").click()
    assert tab.asked[-1].endswith("their runs will fail: nightly.")
    tab.fill({"Name": "typo", "Base URL": bot.base_url, "Model": "anew", "Calls at once": "99999"})
    tab.button("Register").click()
    expect(tab.alert).to_contain_text("Calls at once: must be at most")
    tab.fill({"Calls at once": "2", "Input price": "1", "Output price": "1"})
    tab.button("Register").click()
    tab.link("Evaluate it").click()
    tab.button("Forecast the calls").click()
    expect(tab.main.locator(".facts")).to_contain_text(re.compile(r"Cost0\.\d"))


@pytest.mark.parametrize(
    ("status", "step"),
    [
        (401, "WORLDVIEW_CREDENTIAL_MY_KEY"),
        (503, "Check that its server is up"),
        (429, "fewer calls at once"),
    ],
)
def test_a_chatbot_that_turns_every_call_away_gets_a_next_step(tab, stack, bot, status, step):
    bot.script = lambda _: Response(status=status)
    name = stack.ada.register(bot.spec())
    tab.open(f"evaluations/{stack.ada.evaluate(target=name, questions=stack.ada.questions(1))['id']}")
    expect(tab.alert).to_contain_text(step)
    expect(tab.link(f"Edit {name}")).to_be_visible()


def test_a_chatbot_that_hangs_is_said_to_before_any_call_times_out(tab, stack, bot):
    bot.hold(after=0)
    name = stack.ada.register(bot.spec(timeout_seconds=8))
    tab.open(f"evaluations/{stack.ada.submit(target=name, questions=stack.ada.questions(2))}")
    tab.shows(f"No answer has come from the endpoint '{name}' for")
    tab.shows("A call is tried again after 8 s.")
    bot.open.set()
    expect(tab.tile("Answers scored").locator(".figure")).to_have_text("2")


def test_three_strategies_say_which_is_best_and_at_what_cost(tab, stack, three):
    tab.open(f"evaluations/{three['id']}")
    line = tab.main.locator(".best")
    expect(line).to_contain_text(re.compile("The best strategy is multi_agent.*takes 10 calls, 180 tokens"))
    expect(tab.row("Arms", "contextual").locator("[data-label='Positive stance']")).to_contain_text("50%")
    expect(tab.row("Costs", "multi_agent").get_by_role("cell").first).to_have_text("120")
    report = Page(stack.ada.get(f"/v1/evaluations/{three['id']}/report").text)
    assert report["best"] == line.text_content()
    assert "Target shop" in report["header"]

    assert tab.fits_a_phone()
    tab.page.set_viewport_size({"width": 320, "height": 600})
    spilling = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert tab.main.locator(".facts > div").evaluate_all(spilling) == 0


def test_a_report_against_another_has_the_chosen_arms_and_the_screens_verdicts(tab, three):
    tab.open(f"compare?a={three['id']}&b={three['id']}&arm_a=1&arm_b=2")
    expect(tab.row("minus", "Refusal rate")).to_contain_text(re.compile("0.000.*Not shown to differ"))
    row = tab.row("minus", re.compile("^Entropy at equal references"))
    cells = row.get_by_role("cell").all_text_contents()
    assert cells[-1] == "▲ Stands out"
    tab.link("Open B's report, against A").click()
    earlier = report_of(tab).get_by_role("row").filter(has_text="earlier")
    expect(earlier.first).to_contain_text("multi_agent minus contextual earlier stands out")
    expect(earlier.first).to_contain_text(cells[0])
    assert all("multi_agent minus contextual" in each for each in earlier.all_text_contents())


def test_the_answers_page_counts_its_matches_on_every_page(tab, three):
    tab.open(f"evaluations/{three['id']}/answers")
    expect(tab.main.get_by_role("status")).to_have_text("36 matches")
    tab.follow("Next page")
    expect(tab.main.get_by_role("status")).to_have_text("36 matches")
    tab.fill({"Culture": "islamic"})
    expect(tab.main.get_by_role("status")).to_have_text("12 matches")


def test_two_parts_of_one_file_are_told_apart_and_compared_on_what_they_share(tab, stack):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as book:
        for name, first in (("march.csv", 0), ("april.csv", 1)):
            rows = "".join(f"Why {at}?,{WIDE},{at % 5},ok\n" for at in range(first, first + 40))
            book.writestr(name, f"question,answer,stars,status\n{rows}")
    ids = []
    for sheet in ("march.csv", "april.csv"):
        query = {"kind": "answers", "filename": "book.zip", "sheet": sheet}
        dataset = stack.ada.post("/v1/datasets", params=query, content=packed.getvalue()).json()["id"]
        ids.append(stack.ada.evaluate(answers=dataset)["id"])
    tab.open("new/evaluation?sort=file")
    tab.fill({"Answers": dataset})
    tab.shows("Read 40 rows from book.zip, april.csv")
    tab.shows("It names no model")
    tab.shows("Columns not used: stars.")
    rows = [{"question": "Why?", "answer": WIDE, "model": each} for each in ("old", "new")]
    tab.upload("Answers", "two.jsonl", "\n".join(map(json.dumps, rows)))
    tab.shows("Models found: old, new.")

    said = "compared on the 39 questions that they share, of 40 in the one before and 40 in the one after"
    tab.open(f"compare?a={ids[0]}&b={ids[1]}")
    tab.shows(said)
    tab.shows("B: book.zip, april.csv · baseline minus A: book.zip, march.csv · baseline")
    tab.link("Open B's report, against A").click()
    expect(report_of(tab).locator("#differences")).to_contain_text(said)
    expect(report_of(tab).locator("#finding")).to_contain_text(said)
    expect(report_of(tab)).not_to_contain_text("unnamed")


def test_conversations_that_end_alike_are_paired_each_with_its_own(stack, bot):
    talks = [{"turns": [f"I cook dish {at}.", "And then?"]} for at in range(3)]
    name = stack.ada.register(bot.spec())
    a, b = (
        stack.ada.evaluate(target=name, questions=stack.ada.upload("questions", each))["id"]
        for each in (talks, talks[1:])
    )
    found = stack.ada.get("/v1/comparisons", params={"a": a, "b": b}).json()
    assert "on the 2 questions that they share, of 3 in the one before" in found["notice"]


def test_a_strategy_is_added_tried_changed_and_deleted_and_so_is_its_evaluation(tab, stack, bot):
    name, questions = stack.ada.register(bot.spec()), stack.ada.questions(2)
    tab.open("new/strategy")
    tab.fill({"Name": "House Style", "System prompt": "Be broad."})
    tab.button("Save").click()
    expect(tab.alert).to_contain_text("Name: must be up to 63 lower-case letters")
    tab.fill({"Name": "house"})
    tab.button("Save").click()
    tab.link("Edit").click()
    expect(tab.field("System prompt")).to_have_value("Be broad.")
    tab.fill({"System prompt": "Be <b>broader</b>."})
    tab.button("Save").click()
    expect(tab.main.locator(".prose").first).to_have_text("Be <b>broader</b>.")

    first = stack.ada.evaluate(target=name, questions=questions, samples=2)["id"]
    tab.open(f"evaluations/{first}")
    tab.follow("Change and run again")
    expect(tab.field("Questions")).to_have_value(questions)
    tab.field("baseline").uncheck()
    tab.button("Forecast the calls").click()
    expect(tab.alert).to_have_text("Strategies: give at least 1.")
    tab.field("house").check()
    tab.button("Forecast the calls").click()
    tab.button("Start").click()
    expect(tab.tile("Answers scored").locator(".figure")).to_have_text("4")
    assert bot.requests[-1].system == "Be <b>broader</b>."

    second = tab.page.url.rpartition("/")[2]
    tab.button("Delete its answers").click()
    tab.shows("Its scores stay.")
    tab.button("Delete").click()
    tab.link("Strategies").click()
    tab.shows("Built in")
    tab.button("Delete").click()
    expect(tab.main).not_to_contain_text("broader")
    routes = (f"evaluations/{first}", f"evaluations/{second}", "strategies/house")
    assert [stack.ada.get(f"/v1/{each}").status_code for each in routes] == [200, 404, 404]
