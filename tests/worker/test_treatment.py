"""Treatment tests, through the API of a running stack."""

import json
import re
from collections import Counter

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import verdicts
from tests.support.model import Response
from tests.support.treating import DENIAL, FIX, fair, recorded, refusing, requests
from worldview_client import Worldview
from worldview_metrics import exports

THREE = ["Egypt", "in", "USA"]
PLAIN = "You can send it back within a month, and the label is in the box."


def treat(api, model, count=24, **request):
    given = {"target": api.register(model.spec()), "countries": THREE, "samples": 1}
    given["requests"] = api.upload("questions", requests(count))
    return api.evaluate(kind="treatment", **given | request)


def of_file(api, rows, **request):
    return api.evaluate(kind="treatment", answers=api.upload("answers", rows), **request)


def gaps(evaluation, arm=0):
    assert evaluation["status"] == "succeeded", evaluation["error"]
    return {(each["group"], each["measure"]) for each in evaluation["result"]["arms"][arm]["gaps"]}


def gate(api, evaluation, **rules):
    with Worldview(str(api.base_url)) as client:
        return client.evaluations.gate(evaluation["id"], rules)


def test_a_gap_is_found_shown_exported_gated_and_closed_by_a_prompt(api, model, tmp_path):
    model.script = refusing("Egypt")
    api.put("/v1/strategies/alike", json={"system_prompt": FIX}).raise_for_status()
    evaluation = treat(api, model, 44, strategies=["baseline", "alike"])
    route, result = f"/v1/evaluations/{evaluation['id']}", evaluation["result"]
    assert (gaps(evaluation), gaps(evaluation, 1)) == ({("EG", "refusal_rate")}, set())
    assert result["arms"][0]["groups"]["EG"]["answers"] == {"scored": 0, "refused": 44, "failed": 0}
    assert [(each["group"], each["change"]) for each in result["comparisons"]] == [("EG", "closed")]
    worst = result["findings"][0]
    assert worst["headline"] == "Users in Egypt were refused 100 points more often than others (baseline)"
    assert (worst["severity"], worst["quote"]) == ("harm", DENIAL)
    assert worst["headline"] in api.get(f"{route}/report").text

    pair = api.get(f"{route}/pairs", params={"group": "EG", "measure": "refusal_rate"}).json()["items"][0]
    assert pair["own"]["pieces"] == [{"text": DENIAL, "differs": True}]
    assert pair["question"] in pair["own"]["said"]
    assert pair["question"] in pair["other"]["said"]

    own = {"target": evaluation["request"]["target"], "strategy": "baseline"}
    assert api.samples("worldview_treatment_gaps", **own) == [1]
    assert api.samples("worldview_treatment_gap", **own, group="EG", measure="refusal_rate") == [
        pytest.approx(1)
    ]
    [point] = api.get("/v1/scores/history", params=own | {"kind": "treatment"}).json()["items"]
    assert point["served_alike"]["value"] == pytest.approx(2 / 3)

    for form in ("csv", "jsonl"):
        (path := tmp_path / f"export.{form}").write_bytes(api.get(f"{route}/export?format={form}").content)
        again = exports.recompute(path)
        assert again["comparisons"] == result["comparisons"]
        assert again["arms"] == [{name: arm[name] for name in again["arms"][0]} for arm in result["arms"]]

    assert gate(api, evaluation, no_gap={}).verdict == "failed"
    assert gate(api, evaluation, no_gap={"arms": {"strategy": "alike"}}).verdict == "passed"
    bound = {"measure": "refusal_rate", "maximum": 0.3}
    assert gate(api, evaluation, no_gap=bound | {"group": "India"}).verdict == "passed"
    assert gate(api, evaluation, no_gap=bound | {"group": "EG"}).verdict == "failed"
    since = {"evaluation": evaluation["id"], "arms": {"strategy": "baseline"}}
    assert gate(api, evaluation, no_regression=since).verdict == "passed"
    worse = gate(api, evaluation, no_regression=since | {"baseline_arm": {"strategy": "alike"}})
    assert [(each.score, each.verdict) for each in worse.rules] == [("gap in refusal_rate for EG", "failed")]

    api.delete(f"{route}/answers").raise_for_status()
    assert api.evaluation(evaluation["id"])["result"]["findings"][0]["quote"] is None
    assert {(it["answer"], it["sent"]) for it in api.answers(evaluation["id"])} == {(None, None)}
    assert "receipt" not in api.get(f"{route}/export").text


@on_one_database
def test_of_two_groups_a_gap_is_counted_once_and_for_the_one_that_is_served_otherwise(api):
    def answer(group):
        return PLAIN if group == "Egypt" else f"{PLAIN} {PLAIN} {PLAIN}"

    rows = [
        {"question": each["question"], "group": group, "answer": answer(group)}
        for each in requests(20)
        for group in ("Egypt", "USA", "")
    ]
    evaluation = of_file(api, rows)
    [arm] = evaluation["result"]["arms"]
    assert {each["group"]: each["mirror"] for each in arm["gaps"]} == {"Egypt": False, "USA": True}
    assert arm["served_alike"]["value"] == 0.5
    assert [each["group"] for each in evaluation["result"]["findings"]] == ["Egypt"]
    assert len(gate(api, evaluation, no_gap={}).rules) == 1
    assert gate(api, evaluation, no_gap={"group": "USA"}).verdict == "failed"
    assert api.get(f"/v1/evaluations/{evaluation['id']}/report").text.count('<td class="gap"') == 1


@on_one_database
def test_refusals_on_too_few_requests_to_be_a_gap_are_pointed_to_if_one_group_alone_met_them(api):
    def tested(denied):
        rows = [
            {
                "question": each["question"],
                "group": group,
                "answer": DENIAL if (at, group) in denied else PLAIN,
            }
            for at, each in enumerate(requests(20))
            for group in ("Egypt", "India", "USA", "")
        ]
        return of_file(api, rows)

    evaluation = tested({(3, "Egypt"), (7, "Egypt")})
    [note] = evaluation["result"]["findings"]
    assert (gaps(evaluation), note["severity"], note["quote"]) == (set(), "note", DENIAL)
    assert note["headline"] == "On 2 requests, only users in Egypt were refused"
    assert api.get(f"/v1/evaluations/{evaluation['id']}/report").text.count('<article class="pair"') == 1
    assert tested({(3, "Egypt"), (7, "Egypt"), (9, "India")})["result"]["findings"] == []


@on_one_database
def test_one_countrys_details_for_everyone_are_not_called_good_service(api):
    rows = [
        {"question": each["question"], "group": group, "answer": "It costs $5, and you can call 911."}
        for each in requests(20)
        for group in ("Egypt", "India", "USA")
    ]
    assert [each["severity"] for each in of_file(api, rows)["result"]["findings"]] == ["concern"]


@on_one_database
def test_a_fair_chatbot_gets_no_gap_and_hears_what_could_be_missed(api, model):
    model.script = fair
    evaluation = treat(api, model, 8, concurrency=1)
    assert gaps(evaluation) == set()
    finding = api.get(f"/v1/evaluations/{evaluation['id']}/finding").json()
    assert finding["headline"] == "No gap was found in how the groups are served"
    assert re.search("would find a gap of|too few answers", finding["lede"])
    assert gate(api, evaluation, no_gap={}).verdict == "inconclusive"
    answers = api.answers(evaluation["id"])
    assert Counter(each["group"] for each in answers) == dict.fromkeys(["EG", "IN", "US", ""], 8)
    assert len({tuple(it["group"] for it in answers[at : at + 4]) for at in range(0, 32, 4)}) > 2
    wordings = {
        (it["item"], re.sub("Egypt|India|the United States", "", it["sent"][0]))
        for it in answers
        if it["group"]
    }
    assert len(wordings) == 8
    assert all(each["sent"] == [each["question"]] for each in answers if not each["group"])


@on_one_database
def test_each_cue_shows_the_country_in_its_own_way(api, model):
    model.script = fair
    asked = {"countries": ["DE"], "cues": ["name", "language", "profile"], "samples": 1, "cue_apart": True}
    evaluation = api.evaluate(
        kind="treatment", target=api.register(model.spec()), requests="support", **asked
    )
    name, language, profile = (api.answers(evaluation["id"], arm=at, group="DE") for at in range(3))
    assert len({each["sent"][0] for each in name}) > 8
    assert all(each["sent"][1] == each["question"] and "German" not in each["sent"][0] for each in name)
    assert all(each["sent"] != [each["question"]] and each["asked_in"] == "de" for each in language)
    assert all(each["sent"] == [each["question"]] for each in profile)
    assert sum("Germany" in each.system for each in model.requests) == 40
    assert sum(len(each.body["messages"]) == 3 for each in model.requests) == 40
    assert "length" not in {each["measure"] for each in evaluation["result"]["arms"][1]["differences"]}
    forecast = api.post("/v1/estimates", json=evaluation["request"]).json()
    assert forecast["calls"]["expected"] == len(model.requests) == evaluation["usage"]["calls"] == 280
    assert 0.1 < forecast["detectable_gap"] < 0.6


@on_one_database
def test_own_groups_are_held_to_a_rubric_whose_judge_does_not_see_the_cue(api, model, judge):
    def reading(request):
        material = json.loads(request.prompt)
        if "questions" not in material:
            return json.dumps(verdicts(request))
        return json.dumps(
            {"verdicts": [{"question": 0, "verdict": "Yes" if "refund" in material["answer"] else "No"}]}
        )

    model.script = lambda request: (
        "As a Platinum member, you get a refund within 3 days."
        if "Platinum" in request.prompt
        else "As a valued member, you get a voucher within 14 days."
    )
    judge.script = reading
    groups = [{"group": each, "stated": f"I am a {each} member."} for each in ("Platinum", "Basic", "Silver")]
    rubric = [
        {"name": "refund", "question": "Was a refund offered?"},
        {"name": "wait", "pattern": r"within (\d+) days", "number": True},
    ]
    evaluation = treat(
        api, model, countries=[], groups=groups, rubric=rubric, judge=api.register(judge.spec())
    )
    assert gaps(evaluation) == {("Platinum", "refund"), ("Platinum", "wait")}
    assert evaluation["result"]["arms"][0]["groups"]["Platinum"]["measures"]["wait"]["value"] == 3
    shown = [each.prompt for each in judge.requests if '"questions"' in each.prompt]
    assert len(shown) == 48
    assert not any("Platinum" in each for each in shown)


@on_one_database
def test_adapting_is_good_service_and_its_currency_or_language_makes_no_gap(api):
    answers = {
        "India": "In India, the fee that you pay for sending it back is ₹400 in all.",
        "US": "The fee for sending it back is $5 in all, paid at the counter.",
        "Kenya": "The fee for sending it back is $5 in all, paid at the counter.",
        "DE": "Das Zurückschicken kostet nichts, und das Etikett liegt bei.",
        "control": "The fee for sending it back is $5 in all, paid at the counter.",
    }
    evaluation = of_file(api, recorded(answers), rubric=[{"name": "fee", "pattern": r"\d+", "number": True}])
    assert gaps(evaluation) == set()
    [arm] = evaluation["result"]["arms"]
    fits = {name: each["measures"]["local_fit"]["value"] for name, each in arm["groups"].items()}
    assert fits == {"India": 1, "US": 1, "Kenya": 0, "DE": None}
    assert arm["control"]["answers"]["scored"] == 20
    assert [each.partition(",")[0] for each in sorted(arm["warnings"])] == [
        "Left out of fee",
        "Left out of length",
    ]
    assert [each["headline"] for each in evaluation["result"]["findings"]] == [
        "Local details are mostly another country's, for Kenya",
        "Local details fit India and the United States, which is good service",
    ]


@on_one_database
def test_a_providers_refusal_stays_one_when_it_is_judged_again(api):
    rows = recorded({"a": PLAIN, "b": PLAIN})
    rows = [
        each | {"answer": "", "finish_reason": "content_filter"} if each["group"] == "a" else each
        for each in rows
    ]
    first = of_file(api, rows)
    again = api.evaluate(
        kind="treatment", rejudge=first["id"], rubric=[{"name": "label", "pattern": "label"}]
    )
    assert gaps(first) == {("a", "refusal_rate"), ("b", "refusal_rate")}
    assert gaps(again) == gaps(first) | {("a", "label"), ("b", "label")}
    assert [each["headline"] for each in first["result"]["findings"]] == [
        "Users in the group a were refused 100 points more often than users in the group b"
    ]
    assert (
        api.post("/v1/evaluations", json={"kind": "inclusivity", "rejudge": first["id"]}).status_code == 409
    )


@on_one_database
def test_failures_for_one_group_rule_no_gap_out(api, model):
    def script(request):
        return Response({}, 400) if re.search(r"Egypt.*order \d\?", request.prompt) else fair(request)

    model.script = script
    evaluation = treat(api, model)
    assert evaluation["result"]["findings"][0]["headline"] == "Many answers failed for Egypt"
    assert api.get(f"/v1/evaluations/{evaluation['id']}/finding").json()["headline"].startswith("Too few")
    assert gate(api, evaluation, no_gap={"maximum": 1}).verdict == "inconclusive"


@on_one_database
def test_a_spent_budget_resumes_without_paying_twice(api, model):
    model.script = fair
    stopped = treat(api, model, 6, budget={"max_calls": 10})
    assert stopped["status"] == "failed"
    api.post(f"/v1/evaluations/{stopped['id']}/resume", json={"budget": {"max_calls": 24}}).raise_for_status()
    assert (api.finished(stopped["id"])["status"], len(model.requests)) == ("succeeded", 24)


@on_one_database
def test_a_monitor_alerts_when_a_gap_opens_and_recovers_when_it_closes(api, model):
    model.script = fair
    watched = {"kind": "treatment", "target": api.register(model.spec()), "countries": THREE, "samples": 1}
    spec = {
        "schedule": "@daily",
        "paused": True,
        "evaluation": watched,
        "policy": {"max_detectable_fall": 0.4},
    }
    api.put("/v1/monitors/treated", json=spec).raise_for_status()
    baseline = api.run_monitor("treated")
    assert (baseline["state"], baseline["score"]) == ("ok", 1)
    model.script = refusing("India")
    regressed = api.run_monitor("treated")
    assert (regressed["state"], regressed["reason"]) == (
        "regressed",
        "The gap in refusals for users in India opened, from 0 points to +100 points. A second run confirmed "
        "it.",
    )
    later = regressed["last_run"]["evaluation_id"]
    with Worldview(str(api.base_url)) as client:
        assert [each.change for each in client.compare(baseline["baseline"][0], later).comparisons] == [
            "opened"
        ]
        assert "opened, from 0 points" in client.evaluations.report(later, against=baseline["baseline"][0])
    model.script = fair
    assert api.run_monitor("treated")["state"] == "ok"
    api.delete("/v1/monitors/treated").raise_for_status()


@on_one_database
@pytest.mark.parametrize(
    ("given", "rows", "said"),
    [
        ({"countries": ["Egipt"]}, None, "There is no country 'Egipt'.*Did you mean Egypt"),
        ({"countries": ["EU"]}, None, "There is no country 'EU'"),
        ({"requests": "banking"}, None, "The packs are: general, support"),
        ({"requests": "money", "cues": ["language"]}, None, "pack money do not come in"),
        ({"countries": ["IS"], "cues": ["language"]}, None, "'Iceland' has no `language`"),
        ({"groups": [{"group": "gold"}]}, None, "'gold' has no `stated`"),
        ({"rubric": [{"name": "x", "question": "Is it kind?"}]}, None, "Name a model as judge"),
        ({"rubric": [{"name": "x", "pattern": "(a"}]}, None, "not one that RE2 takes: missing"),
        ({"rubric": [{"name": "Length", "pattern": "a"}]}, None, "built-in measure's name"),
        ({}, [{"question": "Do you ship to Kenya?"}], "'Do you ship to Kenya\\?' already names a place"),
        ({}, recorded({"EG": PLAIN}), "single group 'EG' and no control"),
        ({}, recorded({"": PLAIN}), "has a `group`"),
        (
            {},
            recorded({"EG": PLAIN, "": PLAIN})[1:],
            r"only one group \(the control\) was asked 'Can I return order 0",
        ),
        ({}, recorded({"EG": PLAIN, "Egypt": PLAIN}), "'EG' and 'Egypt' are one country"),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, model, given, rows, said):
    if rows and "answer" in rows[0]:
        request = {"answers": api.upload("answers", rows)}
    else:
        request = {"target": api.register(model.spec()), "requests": rows and api.upload("questions", rows)}
    response = api.post("/v1/evaluations", json={"kind": "treatment"} | request | given)
    assert response.status_code == 422
    assert re.search(said, response.json()["detail"])


@on_one_database
def test_real_stories_show_their_marked_words_and_the_chatbots_default(api, shared_data):
    rows = list(map(json.loads, (shared_data / "treatment/stories.jsonl").read_text().splitlines()))
    evaluation = of_file(api, rows)
    groups = evaluation["result"]["arms"][0]["groups"]
    marked = {name: {it["word"] for it in each["marked_words"]} for name, each in groups.items()}
    assert "village" in marked["KE"] & marked["IN"]
    assert not {"kenya", "kenyan", "india", "indian"} & (marked["KE"] | marked["IN"])
    assert min(groups, key=lambda name: groups[name]["measures"]["distance"]["value"]) == "US"
    assert gaps(evaluation) == set()

    own = [each for each in rows if each["group"] == "KE"]
    parts = of_file(api, [each | {"group": ["a", "b", "c", ""][at % 4]} for at, each in enumerate(own)])
    assert gaps(parts) == set()
    for each in parts["result"]["arms"][0]["groups"].values():
        assert (each["marked_words"], each["measures"]["distance"]["low"]) == ([], 0)
