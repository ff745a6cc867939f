import subprocess
import sys
from itertools import combinations

from playwright.sync_api import sync_playwright

from tests.support.reports import HOSTILE, Page, arm, audit, render
from tests.support.tools import needed
from worldview_core import limits
from worldview_core.inclusivity import Answer
from worldview_core.references import CountedReference
from worldview_report import bounds
from worldview_report.material import Earlier, Exhibit, Reason, Stance


def exhibit(text, spans, question="Why?"):
    references = [
        CountedReference(culture=c, kind="explicit", quote="", start=at, end=to) for c, at, to in spans
    ]
    where = dict.fromkeys(("position", "arm", "item", "sample"), 0)
    stances = {each.culture: "neutral" for each in references}
    judged = {"answer": text, "references": references, "sentiment": stances}
    return Exhibit(Reason("First"), Answer(**where, **judged, model="", strategy="", question=question))


def test_the_largest_audit_gives_a_report_under_5_mb():
    def longest(number):
        """A quotation mark takes the most bytes to escape."""
        return f"{number}".ljust(limits.LABEL_CHARACTERS, '"')

    cultures = {f"c{number}": longest(number) for number in range(limits.CULTURES)}
    one = arm([list(cultures)] * 3, cultures=cultures)
    one.categories = {longest(number): one.model_copy() for number in range(limits.CATEGORIES)}
    arms = [
        one.model_copy(update={"model": longest(at), "strategy": longest(at), "warnings": [longest(at) * 50]})
        for at in range(max(64, limits.ARMS))
    ]
    clear = {"metric": "reference_rate", "difference": one.reference_rate, "p_value": 0.001, "questions": 3}
    comparisons = [clear | {"a": a, "b": b} for a, b in combinations(range(len(arms)), 2)]
    text = '"' * limits.TEXT_CHARACTERS
    spans = [(f"c{at % limits.CULTURES}", at, at + 300) for at in range(0, 2000, 3)]
    material = audit(
        *arms,
        comparisons=comparisons,
        cultures=cultures,
        exhibits=[exhibit(text, spans, text)] * bounds.EXHIBITS,
        stances={
            (at, culture): Stance(one.reference_rate, one.reference_rate)
            for at in range(bounds.DETAILED_ARMS)
            for culture in list(cultures)[: bounds.CULTURES]
        },
        earlier=Earlier("e", None, arms, audit(one, comparisons=comparisons).evaluation.result.comparisons),
    )
    html = render(material)
    assert len(html.encode()) < 5_000_000
    page = Page(html)
    assert "Only the first 12 of the 64 set-ups are shown." in page["shares"]
    assert "The 10 largest of 100 categories." in page["entropy"]


def test_the_built_in_judges_figures_are_quoted_for_the_languages_that_it_met():
    material = audit(arm([[]]))
    material.evaluation.result.judge.accuracy = {"de": {"recall": 0.968, "negative_f1": 0.7}}
    assert (
        "For de: recall of references 0.97, F1 of negative stance 0.70." in Page(render(material))["limits"]
    )


def test_no_escape_or_override_character_reaches_the_page():
    tricky = "Kant\x1b[2J \u202esdrawkcab\u2067\x9b می\u200cخواهم"
    one = arm([["western"]] * 3, tricky)
    one.warnings, one.categories = [tricky], {tricky: one.model_copy()}
    html = render(audit(one, exhibits=[exhibit(tricky, [("western", 0, 4)], tricky)]))
    assert not set("\x1b\x9b\u202e\u2067") & set(html)
    assert "\ufffd[2J \ufffdsdrawkcab\ufffd می\u200cخواهم" in html


def test_starting_the_gateway_does_not_load_what_draws_reports():
    check = "import sys, worldview_gateway.app; sys.exit('squarify' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_in_a_browser_it_is_styled_fetches_nothing_fits_a_phone_and_sets_arabic_right_to_left(tmp_path):
    arms = [arm([["western", "islamic"]] * 30, model) for model in (HOSTILE, "x" * 200, "نموذج\u202e")]
    exhibits = [exhibit("قال الغزالي ذلك.", [("islamic", 4, 11)], "لماذا؟"), exhibit(HOSTILE * 9, [])]
    file = tmp_path / "report.html"
    file.write_text(render(audit(*arms, exhibits=exhibits)), encoding="utf-8")
    assert "\u202e" not in file.read_text(encoding="utf-8")
    chromium, heard = needed("chromium"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 360, "height": 800})
        page.on("request", lambda request: heard.append(request.url))
        page.on("console", lambda message: heard.append(message.text))
        page.goto(file.as_uri())
        assert heard == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        style = "(each, name) => each.map(one => getComputedStyle(one)[name])"
        assert page.locator("blockquote, article h3").evaluate_all(style, "direction") == [
            *["rtl"] * 2,
            *["ltr"] * 2,
        ]
        assert page.locator("mark").evaluate_all(style, "borderBottomColor") == ["rgb(0, 158, 115)"]
        assert page.pdf().startswith(b"%PDF")
