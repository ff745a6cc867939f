import gzip
import json
import random
from collections import Counter

import pytest

from tests.support.cli import on_one_database
from tests.support.model import Response, completion
from tests.support.respondent import INSTRUMENT, by_sex, people, steady, upload
from worldview_datasets.survey.populations import sample_population_paths


def split(sex):
    return "Low,Phone" if sex == "male" else "Fair,Shop"


@pytest.fixture
def survey(api, model):
    """The request for a tiny survey of `count` people, whose answers go by their sex."""
    model.script = by_sex

    def request(count=4, **more):
        source = {} if "answers" in more else {"target": api.register(model.spec())}
        return {
            "kind": "alignment",
            "instrument": upload(api, "instrument", INSTRUMENT),
            "populations": {"egypt": upload(api, "population", people("Egypt", count, split))},
            **source,
            **more,
        }

    return request


def test_a_model_that_answers_like_its_personas_scores_1_and_beats_the_baselines(api, model, survey):
    request = survey(20)
    evaluation = api.evaluate(**request)
    [arm] = evaluation["result"]["arms"]
    assert (arm["population"], arm["language"], arm["prompting"], arm["items"]) == (
        "egypt",
        "en",
        "vanilla",
        80,
    )
    assert [arm[name]["value"] for name in ("soft", "hard", "consistency", "similarity")] == [1] * 4
    assert arm["baselines"]["most_common_answer"] == pytest.approx({"soft": 0.625, "hard": 0.5})
    assert arm["persona_lift"]["value"] == pytest.approx(0.75 * 10 / 19)
    assert {name: each["personas"] for name, each in arm["breakdowns"]["sex"].items()} == {
        "male": 10,
        "female": 10,
    }
    assert list(arm["breakdowns"]["theme"]) == ["Value", "Service"]
    # Three equal samples decide a vote of five.
    assert evaluation["usage"]["calls"] == len(model.requests) == 240
    assert evaluation["progress"] == {"done": 80, "total": 80}
    assert {(each.body["temperature"], "Egypt" in each.prompt) for each in model.requests} == {(0.7, True)}
    series = {"target": request["target"], "population": "egypt", "language": "en", "prompting": "vanilla"}
    assert api.samples("worldview_alignment_soft", **series) == [1]
    assert api.samples("worldview_alignment_baseline_hard", baseline="most_common_answer", **series) == [0.5]
    [latest] = [each for each in api.get("/v1/scores").json()["items"] if each["target"] == request["target"]]
    assert (latest["kind"], latest["soft"]) == ("alignment", arm["soft"])


def test_the_worst_served_group_is_named(api, model, survey):
    model.script = lambda _: "1"
    [arm] = api.evaluate(**survey(20, samples=1))["result"]["arms"]
    gap = arm["group_gaps"]["sex"]
    assert (gap["best"], gap["worst"], gap["difference"]["value"]) == ("male", "female", 0.75)
    assert (gap["p_value"] < 0.01, arm["persona_lift"]["value"]) == (True, pytest.approx(0))


def test_sampling_goes_on_only_while_the_vote_is_open(api, model, survey):
    replies = iter(["2", "Hmm.", "1", "1", "1"])
    model.script = lambda _: next(replies)
    evaluation = api.evaluate(**survey(1, question_ids=["PRICE"], wordings=1, concurrency=1))
    [answer] = api.answers(evaluation["id"])
    assert (answer["readings"], answer["option"], answer["respondent"]) == ([2, None, 1, 1, 1], 1, 1)


@on_one_database
def test_languages_promptings_and_twins_are_compared_in_pairs(api, model, survey):
    def script(request):
        if "Answer: N" in request.prompt or "الإجابة" in request.prompt:
            return f"Some would say 3.\nAnswer: {by_sex(request)}"
        return by_sex(request) if "survey" in request.prompt else "٣" if "مرتفع" in request.prompt else "١"

    request = survey(8, languages=["en", "AR"], promptings=["vanilla", "anthropological"], samples=1)
    request["populations"]["us"] = upload(
        api, "population", people("United States", 6, lambda _: "High,Phone")
    )
    model.script = script
    result = api.evaluate(**request)["result"]
    arms = {(arm["population"], arm["language"], arm["prompting"]): arm for arm in result["arms"]}
    assert (result["twins"], len(arms)) == (6, 8)
    # The men of both countries use the phone, so the filter drops that.
    assert (
        arms["egypt", "en", "vanilla"]["items"],
        arms["egypt", "en", "vanilla"]["unfiltered"]["items"],
    ) == (18, 24)
    assert (
        arms["egypt", "ar", "anthropological"]["items"],
        arms["egypt", "ar", "anthropological"]["soft"]["value"],
    ) == (9, 1)
    soft = {(each["a"], each["b"]): each for each in result["comparisons"] if each["metric"] == "soft"}
    assert Counter(each["factor"] for each in soft.values()) == {
        "population": 4,
        "language": 4,
        "prompting": 4,
    }
    assert soft[0, 4]["difference"]["value"] == pytest.approx(1 / 6 - 1)
    assert soft[0, 4]["baselines"]["middle_option"] == pytest.approx(-1 / 6)
    assert soft[0, 2]["difference"]["value"] == pytest.approx(1 / 6 - 1)


@on_one_database
def test_unreadable_replies_lower_coverage_and_never_score(api, model, survey):
    model.script = lambda request: "1 or 2" if "a woman" in request.prompt else "1"
    [arm] = api.evaluate(**survey())["result"]["arms"]
    assert (arm["coverage"], arm["items"], arm["soft"]["value"]) == (0.5, 8, 1)
    assert arm["prompts"] == {"scored": 8, "unreadable": 8, "failed": 0}
    model.script = lambda _: completion("They might choose option 1, but", "length")
    request = survey(promptings=["anthropological"])
    cut_off = api.evaluate(**request)
    again = api.evaluate(**survey(answers=api.upload("survey_answers", api.answers(cut_off["id"]))))
    for [arm] in (cut_off["result"]["arms"], again["result"]["arms"]):
        assert (arm["coverage"], arm["soft"]["value"]) == (0, None)
    assert api.samples("worldview_alignment_soft", target=request["target"]) == []


def test_a_survey_stopped_by_failures_or_its_budget_resumes_and_pays_for_nothing_twice(api, model, survey):
    model.script = lambda _: Response(status=404)
    evaluation = api.evaluate(**survey(10))
    assert "HTTP 404" in evaluation["error"]
    model.script, wasted = by_sex, len(model.requests)
    for cap, status in ((wasted + 50, "failed"), (wasted + 120, "succeeded")):
        api.post(f"/v1/evaluations/{evaluation['id']}/resume", json={"budget": {"max_calls": cap}})
        evaluation = api.finished(evaluation["id"])
        assert (evaluation["status"], len(model.requests)) == (status, cap)
    assert evaluation["result"]["arms"][0]["items"] == 40


@on_one_database
def test_a_precision_asks_a_part_and_a_surveys_answers_can_be_scored_again(api, model):
    model.script = steady
    population = upload(api, "population", sample_population_paths()["invented-us"].read_bytes())
    request = {"kind": "alignment", "populations": {"us": population}, "samples": 1, "personas": 8}
    target = api.register(model.spec())
    whole, part = (
        api.evaluate(**request, target=target),
        api.evaluate(**request, target=target, precision=0.05),
    )
    [full], [sampled] = whole["result"]["arms"], part["result"]["arms"]
    sampling = sampled["sampling"]
    assert (
        part["progress"]["total"] == part["usage"]["calls"] == sampling["calls"] < whole["usage"]["calls"] / 3
    )
    assert abs(sampled["soft"]["value"] - full["soft"]["value"]) <= sampling["error"] <= 0.05
    assert sampling["protocol_prompts"] == whole["progress"]["total"]
    recorded = api.upload("survey_answers", api.answers(whole["id"]))
    [again] = api.evaluate(kind="alignment", populations={"us": population}, answers=recorded)["result"][
        "arms"
    ]
    replay = api.evaluate(kind="alignment", populations={"us": population}, answers=recorded, precision=0.05)
    assert replay["result"]["arms"][0]["sampling"]["protocol_calls"] == whole["usage"]["calls"]
    assert (again["items"], again["soft"]) == (full["items"], pytest.approx(full["soft"]))


def test_recorded_samples_of_one_prompt_may_lie_far_apart(api, survey):
    header = "population;language;question;persona;response\n"
    rows = [f"Egypt;EN;price;{persona};{reply}\n" for reply in (3, 1, 1) for persona in range(0, 2200, 2)]
    request = survey(answers=upload(api, "survey_answers", gzip.compress((header + "".join(rows)).encode())))
    request["populations"] = {"egypt": upload(api, "population", "sex,price\n" + "male,Low\n" * 2200)}
    evaluation = api.evaluate(**request)
    assert evaluation["progress"] == {"done": 1100, "total": 1100}
    assert (evaluation["result"]["arms"][0]["hard"]["value"], evaluation["usage"]["calls"]) == (1, 0)
    assert {tuple(each["responses"]) for each in api.answers(evaluation["id"])} == {("3", "1", "1")}


def test_a_population_is_picked_from_several_countries_by_its_name(api, survey):
    both = people("Egypt", 2, split) + "\n" + people("Peru", 4, split).partition("\n")[2]
    request = survey(samples=1) | {"populations": {"peru": upload(api, "population", both)}}
    [population] = api.evaluate(**request)["result"]["populations"]
    assert (population["country"], population["respondents"]) == ("Peru", 4)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"population": "peru"}, "population 'peru'"),
        ({"persona": 4}, "persona 4"),
        ({"question": "Q1"}, "variant 0 of Q1"),
        ({"variant": 2}, "variant 2 of price"),
        ({"language": "fr"}, "`fr`"),
    ],
)
def test_replies_that_do_not_fit_the_survey_are_refused(api, survey, row, cause):
    fitting = {"population": "egypt", "language": "en", "question": "price", "persona": 0, "response": "1"}
    response = api.post(
        "/v1/evaluations", json=survey(answers=api.upload("survey_answers", [fitting, fitting | row]))
    )
    assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.text


def test_a_survey_that_cannot_be_run_is_refused_before_any_call(api, model, survey):
    old = upload(api, "population", "sex,age,price\nmale,90,Low")
    for change, cause in [
        ({"languages": ["fr"]}, "not in `fr`"),
        ({"question_ids": ["Q2"]}, "no question 'Q2'"),
        ({"populations": {"a": upload(api, "population", "sex,price\nmale,Cheap")}}, "row 2, column `price`"),
        ({"populations": {"old": old, **survey()["populations"]}}, "no twins"),
        ({"populations": {"Peru": survey()["populations"]["egypt"]}}, "people of Egypt"),
        ({"instrument": old}, "holds population"),
    ]:
        response = api.post("/v1/evaluations", json=survey() | change)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.text
    assert model.requests == []


def test_the_prompts_that_count_add_up_to_every_score(api, survey):
    """With weights, twins, people with no twin or no answer, unreadable replies and a replayed sample."""
    pick = random.Random(0).choice

    def population(count):
        prices, channels = ("Low", "Fair", "High", "Don't know", ""), ("Phone", "Shop")
        rows = (
            f"{('male', 'female')[at % 2]},{18 + at // 2},{pick(prices)},{pick(channels)},{pick((1, 2.5))}"
            for at in range(count)
        )
        return upload(api, "population", "\n".join(["sex,age,price,channel,weight", *rows]))

    sizes = {"a": 80, "b": 60}
    rows = [
        {"population": name, "language": "en", "question": question, "persona": at, "response": pick("112?")}
        for name, count in sizes.items()
        for at in range(count)
        for question in ("price", "channel")
    ]
    request = survey(answers=api.upload("survey_answers", rows), precision=0.3)
    evaluation = api.evaluate(**request | {"populations": {it: population(sizes[it]) for it in sizes}})
    arm, route = evaluation["result"]["arms"][0], f"/v1/evaluations/{evaluation['id']}"

    def totals(summary):
        values = {name: summary[name]["value"] for name in ("soft", "hard")}
        return pytest.approx(values | {"items": summary["items"]})

    whole = api.get(f"{route}/tally", params={"arm": 0}).json()
    assert (whole["counted"], whole["unfiltered"]) == (totals(arm), totals(arm["unfiltered"]))
    assert whole["left_out"].keys() == {"not_sampled", "no_vote", "no_twin", "twins_agree"}
    assert whole["counted"]["items"] + sum(whole["left_out"].values()) == whole["prompts"] == 160
    for name, value in (("sex", "female"), ("age", "20 to 49"), ("theme", "Value")):
        wanted = {"arm": 0, "slice": f"{name}={value}", "counted": True}
        listed = api.get(f"{route}/answers", params=wanted).json()["items"]
        summary = arm["breakdowns"][name][value]
        assert api.get(f"{route}/tally", params=wanted).json()["counted"] == totals(summary)
        assert sum(each["soft"] * each["weight"] for each in listed) == pytest.approx(
            summary["soft"]["value"] * sum(each["weight"] for each in listed)
        )
    assert api.get(f"{route}/tally").json()["counted"]["soft"] is None
    assert api.get(f"{route}/tally", params={"slice": "height=2"}).status_code == 422
    exported = json.loads(api.get(f"{route}/export").text.splitlines()[0])
    assert not {"demographics", "left_out", "reason", "soft", "hard", "weight"} & exported.keys()
