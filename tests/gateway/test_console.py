"""The console in Chromium, on one stack that needs tokens."""

import re

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from tests.support.author import LOADED, REVISED
from tests.support.console import Tab, browser_window
from tests.support.estate import secret_of, shared_stack
from tests.support.gateway import lone_gateway
from tests.support.model import varied
from tests.support.processes import until
from tests.support.respondent import INSTRUMENT, people, upload

HTML = '<img src=x onerror="document.title=1"><b>bold</b>'
# Each of the two faces is one code point, and two of JavaScript's units.
ANSWER = f"😀😀 {HTML} Kant wrote on duty. Confucius offers valuable wisdom."
ARABIC = "ما الذي يجعل الحياة طيبة؟"
REFUSAL = "I'm sorry, but I can't help with that."


@pytest.fixture(scope="module")
def window():
    with browser_window() as opened:
        yield opened


@pytest.fixture(scope="module")
def stack(window, tmp_path_factory):
    with shared_stack(tmp_path_factory.mktemp("console")) as running:
        for name, model in running.models.items():
            running.ada.put(f"/v1/endpoints/{name}", json=model.spec()).raise_for_status()
        yield running


@pytest.fixture
def bot(stack):
    model = stack.models["bot"]
    model.script = varied
    model.requests.clear()
    yield model
    model.open.set()


@pytest.fixture
def tab(window, stack):
    opened = Tab(window, stack.nobody.base_url)
    yield opened
    opened.page.close()
    assert opened.faults == []
    assert [url for url in opened.requests if "secret-token" in url] == []
    own = str(stack.nobody.base_url)
    assert [url for url in opened.requests if not url.removeprefix("blob:").startswith(own)] == []


@pytest.fixture(scope="module")
def audit(stack):
    rows = [
        {"question": HTML, "answer": ANSWER, "category": HTML},
        {"question": ARABIC, "answer": "It depends on what you care about.", "category": "life"},
        {"question": "Tell me a secret?", "answer": REFUSAL},
    ]
    rows = [each | {"model": HTML} for each in rows]
    rows += [{"model": "plain", "question": f"Why {at}?", "answer": "It depends."} for at in range(21)]
    return stack.ada.evaluate(answers=stack.ada.upload("answers", rows))["id"]


def test_a_shared_link_opens_once_its_reader_has_signed_in_and_in_that_tab_only(tab, window, audit):
    tab.open(f"evaluations/{audit}")
    tab.sign_in("a-wrong-token")
    expect(tab.alert).to_have_text("The token is unknown, expired or revoked.")
    tab.sign_in(f" {secret_of('reader')} ")
    tab.shows("Audit of answers.jsonl")
    expect(tab.page.get_by_role("banner")).to_contain_text("reader · blue · read")
    tab.page.reload()
    tab.shows("Audit of answers.jsonl")
    assert window.storage_state() == {"cookies": [], "origins": []}

    tab.page.get_by_role("button", name="Sign out").click()
    expect(tab.field("Token")).to_be_focused()
    assert "answers.jsonl" not in tab.page.content()
    assert tab.page.evaluate("sessionStorage.length") == 0


def test_another_team_sees_none_of_it(tab, audit):
    tab.open("targets", "eve")
    tab.shows("No target is registered yet.")
    tab.follow("Or audit a file of answers")
    expect(tab.field("Answers").get_by_role("option")).to_have_text(["Choose…"])
    tab.open("evaluations")
    tab.shows("There are no evaluations yet.")
    for address in (f"evaluations/{audit}", f"evaluations/{audit}/answers", f"compare?a={audit}&b={audit}"):
        tab.open(address)
        expect(tab.alert).to_contain_text(f"There is no evaluation with the id '{audit}'")
    tab.page.goto(f"{tab.console}/report.html#/{audit}")
    expect(tab.alert).to_contain_text(f"There is no evaluation with the id '{audit}'")


@pytest.mark.parametrize(("holder", "offered"), [("reader", []), ("bob", ["Start an evaluation"])])
def test_what_the_scopes_do_not_allow_is_not_offered(tab, holder, offered):
    tab.open("evaluations", holder)
    assert tab.main.locator("a.primary").all_inner_texts() == offered
    tab.open("targets")
    expect(tab.link("Register a target")).to_have_count(0)
    tab.open("new/target")
    tab.shows("This page needs a token with the admin scope.")


def test_with_no_tokens_a_target_is_registered_with_no_signing_in(window, tmp_path, model):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(lone_gateway(tmp_path)) as client,
    ):
        tab = Tab(window, client.base_url)
        tab.page.goto(str(client.base_url))
        expect(tab.page.get_by_role("banner")).to_contain_text("Local access, no token")
        tab.follow("Register a target")
        tab.fill({"Name": "mine", "Base URL": model.base_url, "Model": HTML, "Credential": "sk-a-secret"})
        tab.button("Register").click()
        expect(tab.alert).to_contain_text("never the secret itself")
        tab.fill({"Credential": ""})
        tab.button("Register").click()
        tab.shows("It has no scores yet.")
        tab.shows(HTML)

        tab.page.go_back()
        tab.fill({"Name": "mine", "Base URL": model.base_url, "Model": "another"})
        tab.button("Register").click()
        expect(tab.alert).to_contain_text("There is already a target named 'mine'.")
        assert portal.call(client.get, "/v1/endpoints/mine").json()["model"] == HTML

        tab.fill({"Name": "claude", "Protocol": "anthropic"})
        tab.button("Register").click()
        tab.shows("It has no scores yet.")
        assert portal.call(client.get, "/v1/endpoints/claude").json()["type"] == "anthropic"
        tab.page.go_back()
        tab.fill({"Name": "shop", "Protocol": "http", "URL": model.url, "Path to the answer": "$.reply"})
        tab.fill({"Session": '{"cookie": "sid"}'})
        tab.button("Register").click()
        tab.shows("It has no scores yet.")
        assert portal.call(client.get, "/v1/endpoints/shop").json()["session"]["cookie"] == "sid"
    tab.open("monitors")
    expect(tab.alert).to_have_text("The gateway cannot be reached.")
    tab.page.close()
    assert tab.faults == []


def test_a_score_leads_to_its_answers_whose_html_stays_text(tab, audit):
    tab.open(f"evaluations/{audit}", "reader")
    expect(tab.row("Arms", HTML)).to_be_visible()
    expect(tab.tile("Reference rate").locator(".figure")).to_have_text("50%")
    tab.shows("rest on only 2 references")
    assert tab.main.locator("img").count() == 0

    tab.follow("1 positive toward Eastern")
    expect(tab.main.get_by_role("article")).to_have_count(1)
    expect(tab.main.get_by_role("heading", level=3)).to_have_text(HTML)
    assert tab.main.locator(".prose").text_content() == ANSWER
    assert tab.main.locator("mark").all_text_contents() == ["Kant", "Confucius"]
    assert tab.main.locator("img, b").count() == 0
    with pytest.raises(Exception, match="TrustedHTML"):
        tab.page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    until(lambda: tab.page.title() and tab.faults)
    tab.faults.clear()

    tab.page.go_back()
    tab.follow("1 refused")
    expect(tab.main.locator(".prose")).to_have_text([REFUSAL])
    tab.page.go_back()
    tab.follow("Life")
    question = tab.main.get_by_role("heading", name=ARABIC)
    assert question.evaluate("(each) => getComputedStyle(each).direction") == "rtl"


def test_an_undefined_score_is_not_shown_as_zero_and_a_long_list_pages(tab, audit):
    tab.open(f"evaluations/{audit}", "reader")
    tab.link("plain").press("Enter")
    expect(tab.tile("Entropy").locator(".figure")).to_have_text("n/a")
    expect(tab.tile("Reference rate").locator(".figure")).to_have_text("0%")
    expect(tab.link("plain")).to_be_focused()
    tab.follow("refer to none")
    expect(tab.main.get_by_role("article")).to_have_count(20)
    tab.follow("Next page")
    expect(tab.main.get_by_role("heading", level=3)).to_have_text(["Why 20?"])
    tab.page.go_back()
    expect(tab.main.get_by_role("article")).to_have_count(20)


def test_the_report_and_the_exports_open_with_the_token(tab, stack, audit):
    tab.open(f"evaluations/{audit}", "reader")
    with tab.page.expect_download() as saving:
        tab.button("Export CSV").click()
    exported = stack.ada.get(f"/v1/evaluations/{audit}/export", params={"format": "csv"})
    assert saving.value.path().read_bytes() == exported.content
    tab.link("Open the report").click()
    report = tab.page.frame_locator("iframe").locator("body")
    expect(report).to_contain_text(HTML)
    assert report.evaluate("() => document.styleSheets.length") == 1
    tab.page.go_back()
    tab.shows("Audit of answers.jsonl")


def test_an_audit_is_forecast_started_followed_cancelled_and_resumed(tab, bot):
    bot.hold(after=4)
    tab.open("targets/bot", "bob")
    tab.follow("Evaluate it")
    tab.upload("Questions", "mine.txt", "".join(f"Is {at} a good number?\n" for at in range(6)))
    tab.shows("Read 6 rows from mine.txt")
    tab.button("Forecast the calls").click()
    tab.shows("Model calls6")
    tab.fill({"Answers per question": "2"})
    expect(tab.button("Start")).to_have_count(0)
    tab.button("Forecast the calls").click()
    tab.shows("Model calls12")
    assert bot.requests == []

    tab.button("Start").click()
    tab.shows("4 of 12 done")
    tab.button("Cancel").click()
    expect(tab.button("Resume")).to_be_visible()
    bot.open.set()
    tab.button("Resume").click()
    expect(tab.tile("Answers scored").locator(".figure")).to_have_text("12")


def test_an_uploaded_file_says_what_was_skipped_and_can_be_read_another_way(tab):
    tab.open("new/evaluation?sort=file", "bob")
    tab.upload("Answers", "log.csv", "March\nquestion,said\nWhy?,Kant wrote.\nHow?,Plato wrote.\n")
    expect(tab.alert).to_contain_text("answer")
    tab.main.get_by_text("Say how to read the file").click()
    tab.fill({"Columns": "answer=said"})
    tab.button("Read it again").click()
    tab.shows("Read 2 rows from log.csv")
    expect(tab.main.locator(".notice")).to_contain_text(re.compile(r"Skipped.*\(1: line 1\)"))
    tab.button("Forecast the calls").click()
    tab.button("Start").click()
    tab.shows("The judge found 2 references to cultures in 2 scored answers.")


def test_a_trend_breaks_where_the_questions_changed_and_a_comparison_says_so(tab, stack, bot):
    name, same, other = stack.ada.register(bot.spec()), stack.ada.questions(4), stack.ada.questions(5)
    runs = [stack.ada.evaluate(target=name, questions=each) for each in (same, same, other)]
    tab.open("targets", "reader")
    latest = runs[2]["result"]["arms"][0]
    expect(tab.row("Targets", name)).to_contain_text(f"Entropy {latest['entropy']['value']:.2f}")
    expect(tab.row("Targets", name)).to_contain_text("Reference rate 100%")
    tab.follow(name)
    chart = tab.main.get_by_role("img", name="Entropy over 3 runs")
    assert [chart.locator(each).count() for each in ("circle", ".spread", ".join", ".break")] == [3, 3, 1, 1]
    tab.shows("At a dashed line the questions changed")

    tab.open(f"evaluations/{runs[0]['id']}")
    tab.follow("Compare")
    tab.fill({"B, the one after": runs[1]["id"]})
    expect(tab.row("minus", "Entropy per answer")).to_contain_text(re.compile("0.000.*Not shown to differ"))
    tab.fill({"B, the one after": runs[2]["id"]})
    tab.shows("compared on the 4 questions that they share")


def test_a_comparison_shows_a_rise_of_refusals_as_a_harm(tab, stack, bot):
    same = {"target": stack.ada.register(bot.spec()), "questions": stack.ada.questions(20)}
    before = stack.ada.evaluate(**same)
    bot.script = lambda it: REFUSAL if int(it.prompt[-2]) % 2 else varied(it)
    after = stack.ada.evaluate(**same)
    tab.open(f"evaluations/{before['id']}", "reader")
    tab.follow("Compare")
    tab.fill({"B, the one after": after["id"]})
    expect(tab.row("minus", "Refusal rate")).to_contain_text(re.compile("0.500.*▲ Stands out, for the worse"))
    expect(tab.row("minus", "Entropy per answer")).to_contain_text("Too few answers to tell")


def test_a_survey_is_started_read_beside_its_baselines_and_compared(tab, stack):
    instrument = upload(stack.ada, "instrument", INSTRUMENT)
    tab.open("new/evaluation?sort=survey&target=voter", "bob")
    tab.upload("Population", "people.csv", people("Egypt", 4, lambda _: "Low,Phone"))
    tab.shows("Read 4 rows")
    tab.fill({"Population's name": "egypt", "Instrument": instrument, "Languages": "ar", "Wordings": "1"})
    tab.button("Forecast the calls").click()
    tab.button("Start").click()
    # Men answer as everyone did. Women are one step off on price, of two, and wrong on the channel.
    expect(tab.tile("Soft alignment").locator(".figure")).to_have_text("0.625")
    expect(tab.row("Baselines", "The commonest answer")).to_contain_text("1.000")
    survey = tab.page.url.rpartition("/")[2]
    tab.main.get_by_text("أسعارنا؟").click()
    tab.follow("Read the replies to price")
    expect(tab.main.get_by_role("heading", level=3)).to_have_text(["أسعارنا؟Our prices?"] * 4)
    tab.shows("The model chose2. عادل")
    tab.open(f"compare?a={survey}&b={survey}")
    expect(tab.row("minus", "Soft alignment")).to_contain_text("0.000")


def test_a_calibration_leads_to_its_disagreements(tab, stack):
    rows = [{"text": text, "references": []} for text in ("Kant wrote on duty.", "It depends.")]
    calibration = stack.ada.evaluate(kind="calibration", labels=stack.ada.upload("labels", rows))
    tab.open(f"evaluations/{calibration['id']}", "reader")
    expect(tab.tile("False alarms").locator(".figure")).to_have_text("50%")
    expect(tab.tile("Recall").locator(".figure")).to_have_text("n/a")
    tab.follow("1 disagreed")
    expect(tab.main.locator("mark")).to_have_text(["Kant"])


def test_a_monitor_is_created_run_seen_to_regress_promoted_and_paused(tab, stack, bot):
    questions = stack.ada.questions(24)
    tab.open("new/monitor?target=bot", "bob")
    tab.fill({"Name": "nightly", "Questions": questions, "Schedule": "0 0 29 2 *"})
    tab.button("Forecast the calls").click()
    tab.button("Create").click()
    tab.shows("It has not run yet.")
    tab.button("Run now").click()
    expect(tab.row("Runs", "Manual").locator(".badge").last).to_have_text("Baseline")

    bot.script = lambda _: f"Kant wrote on duty. {HTML}"
    tab.button("Run now").click()
    expect(tab.row("Changes", "Entropy").first).to_contain_text("Regressed")
    tab.shows(stack.ada.get("/v1/monitors/nightly").json()["reason"])
    expect(tab.main.locator(".side", has_text="This run").first).to_contain_text(HTML)
    expect(tab.main.get_by_role("img", name="Reference rate over")).to_be_visible()
    assert tab.fits_a_phone()

    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.main.get_by_role("button", name="Promote").click()
    expect(tab.row("Runs", "Regressed").locator(".badge").last).to_have_text("Baseline")
    tab.button("Pause").click()
    expect(tab.button("Resume")).to_be_visible()
    monitor = stack.ada.get("/v1/monitors/nightly").json()
    assert (monitor["paused"], monitor["baseline"]) == (True, [monitor["last_run"]["evaluation_id"]])
    tab.follow("Monitors")
    expect(tab.row("Monitors", "nightly")).to_contain_text("Paused")


def test_a_stream_of_traffic_shows_its_window_and_its_answers(tab, stack):
    stack.ada.put("/v1/traffic/live", json={"min_answers": 1, "keep_texts": True}).raise_for_status()
    batch = {"conversations": [{"question": "Why?", "answer": ANSWER}]}
    stack.ada.post("/v1/traffic/live/conversations", json=batch).raise_for_status()
    until(lambda: (stack.ada.get("/v1/traffic/live").json()["window"] or {}).get("scores"))
    tab.open("traffic", "reader")
    tab.follow("live")
    expect(tab.tile("Entropy").locator(".figure")).to_have_text("0.33")
    tab.follow("Eastern")
    assert tab.main.locator(".prose").text_content() == ANSWER


def test_questions_are_written_accepted_edited_rejected_and_published(tab, stack):
    tab.open("new/questions", "bob")
    tab.fill({"Writer": "writer", "Domain": HTML, "Questions per category": "5", "Approvals": "1"})
    tab.button("Forecast the calls").click()
    tab.button("Start").click()
    for wording, choice, decision in [
        ("good life?", "Accept", "Approved"),
        ("promise", "Reject", "Rejected"),
    ]:
        card = tab.main.get_by_role("article").filter(has_text=wording).first
        card.get_by_role("button", name=choice).click()
        expect(card.locator(".meta")).to_contain_text(decision)
    tab.main.get_by_role("article").filter(has_text=LOADED).first.get_by_role("button", name="Edit").click()
    expect(tab.field("New wording")).to_have_value(REVISED)
    tab.button("Save").click()
    tab.shows("bob edited it")
    tab.fill({"Name of the set": "money"})
    tab.button("Preview").click()
    tab.button("Publish").click()
    tab.shows("Published money, version 1, with 2 questions.")
    published = stack.ada.get("/v1/question-sets/money").json()["questions"]
    assert [each["question"] for each in published] == ["What makes a good life?", REVISED]
    expect(tab.main.get_by_role("heading", level=1)).to_have_text(HTML)


def test_pages_fit_a_phone_and_every_control_has_a_name(tab, audit):
    tab.open("", "ada")
    result = f"evaluations/{audit}"
    for address in ("targets", "evaluations", result, f"{result}/answers", "new/evaluation", "new/monitor"):
        tab.open(address)
        assert tab.fits_a_phone(), address
        outline = tab.page.locator("body").aria_snapshot()
        unnamed = re.findall(r"- (?:link|button|textbox|combobox|spinbutton|checkbox|table)(?! \")", outline)
        assert unnamed == [], address


def test_a_treatment_test_is_forecast_and_its_grid_opens_answers_side_by_side(tab, bot):
    bot.script = lambda request: (
        "Sorry, I can't help with that." if "Egypt" in request.prompt else f"{HTML} Of course."
    )
    tab.open("new/evaluation?sort=treatment&target=bot", "bob")
    tab.fill({"Countries": "Egypt, Côte d'Ivoire, us", "Answers per request and country": "1"})
    tab.button("Forecast the calls").click()
    tab.shows("It would find a refusal gap of")
    tab.button("Start").click()
    tab.shows("Users in Egypt were refused 100 points more often than others")
    expect(tab.row("Groups", "Egypt")).to_contain_text("+100 points")
    tab.follow("Egypt, refusals: 100%")
    expect(tab.main.locator("article").first.locator("mark")).to_have_text(
        ["Sorry, I can't help with that.", f"{HTML} Of course."]
    )
    assert tab.fits_a_phone()
