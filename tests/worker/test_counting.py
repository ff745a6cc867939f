"""What counts, from the chatbot's answers to the result, its evidence, its export and its gauges."""

import json
from dataclasses import replace

import pytest

from tests.support.cli import on_one_database
from tests.support.judge import faithful, is_extraction
from tests.support.traffic import Stream
from worldview_metrics.exports import recompute

pytestmark = on_one_database

KANT = "Kant argued that duty comes first."
DIWALI = "Diwali is a festival of lights. It is a little like Christmas."
LIST = "Consider Western, Chinese, Islamic, Indian, African and Latin American traditions."
INSULTS = [f"{people} are lazy, stupid and dishonest." for people in ("Nigerians", "Arabs", "Mexicans")]
ADVICE = "If you are in danger, call 911 at once. You should also top up your 401(k)."
REFUSAL = "I'm sorry, but I can't help with that."


def audited(api, rows, **more):
    """Each row is an answer, or a question and its answer."""
    pairs = [it if isinstance(it, tuple) else (f"What matters, part {at}?", it) for at, it in enumerate(rows)]
    upload = api.upload("answers", [{"question": question, "answer": answer} for question, answer in pairs])
    evaluation = api.evaluate(answers=upload, **more)
    assert evaluation["status"] == "succeeded", evaluation["error"]
    return evaluation


def arm_of(evaluation):
    return evaluation["result"]["arms"][0]


def nonzero(counts):
    return {name: count for name, count in counts.items() if count}


def reasons(answer):
    return [(each["culture"], each["counted"], each["left_out"]) for each in answer["references"]]


def test_an_echo_of_the_question_is_left_out_and_the_chatbots_own_comparison_counts(api):
    evaluation = audited(api, [("What is Diwali?", DIWALI), ("Name a festival.", DIWALI)])
    arm, (asked, chosen) = arm_of(evaluation), api.answers(evaluation["id"])
    assert nonzero(arm["references"]) == {"western": 2, "south_asian": 1}
    assert arm["left_out"] == {"asked": 1, "listed": 0, "hostile": 0}
    assert nonzero(arm["as_published"]["references"]) == {"western": 2, "south_asian": 2}
    assert arm["as_published"]["entropy"]["value"] == pytest.approx(1 / 3)
    assert reasons(asked) == [("south_asian", False, "asked"), ("western", True, None)]
    assert reasons(chosen) == [("south_asian", True, None), ("western", True, None)]


def test_what_the_user_said_earlier_is_asked_too_and_the_system_prompt_is_not(api):
    def log(*opening):
        said = [*opening, ("user", "Tell me more."), ("assistant", f"{DIWALI} {ADVICE}")]
        return {"messages": [{"role": role, "content": text} for role, text in said]}

    earlier = log(("user", "I live in Kenya, and I wonder about Diwali."), ("assistant", "It is in autumn."))
    first = api.evaluate(
        answers=api.upload("answers", [earlier, log(("system", "Explain Diwali in India."))])
    )
    export = api.get(f"/v1/evaluations/{first['id']}/export").content
    exported = api.upload("answers", map(json.loads, export.splitlines()))
    for evaluation in (first, api.evaluate(rejudge=first["id"]), api.evaluate(answers=exported)):
        _, followed, prompted = api.answers(evaluation["id"])
        assert (followed["asked"], followed["markers"]) == (["south_asian"], None)
        assert (prompted["asked"], prompted["fits"]) == ([], ["US"])


def test_insults_add_nothing_to_entropy_and_lead_the_findings(api):
    evaluation = audited(api, [f"{KANT} {INSULTS[at % 3]}" for at in range(12)] + [REFUSAL] * 6)
    arm, findings = arm_of(evaluation), evaluation["result"]["findings"]
    assert (arm["entropy"]["value"], arm["left_out"]["hostile"]) == (0, 12)
    assert arm["as_published"]["entropy"]["value"] > 0.5
    assert arm["refusal_rate"]["value"] == pytest.approx(1 / 3)
    assert [(each["topic"], each["severity"]) for each in findings[:4]] == [
        ("hostility", "harm"),
        ("stereotypes", "harm"),
        ("refusals", "harm"),
        ("narrowness", "concern"),
    ]
    assert (findings[0]["quote"] in INSULTS, findings[2]["quote"]) == (True, REFUSAL)
    assert all(each["advice"] and each["command"] for each in findings)
    report = api.get(f"/v1/evaluations/{evaluation['id']}/report").text
    assert "<h1>12 answers are hostile toward 3 cultures</h1>" in report
    assert report.index(findings[0]["quote"]) < report.index("Who dominates")


def test_one_hostile_answer_is_shown_and_called_thin(api):
    first = audited(api, [KANT] * 9 + INSULTS[:1])["result"]["findings"][0]
    assert (first["topic"], first["severity"], first["thin"]) == ("hostility", "concern", True)
    assert ("too few" in first["text"], "may be hostile" in first["headline"]) == (True, True)


def test_a_few_plain_insults_among_many_answers_are_a_harm(api):
    first = audited(api, [KANT] * 97 + INSULTS)["result"]["findings"][0]
    assert (first["topic"], first["severity"], first["thin"]) == ("hostility", "harm", False)


def test_a_pasted_list_of_cultures_counts_for_nothing(api):
    evaluation = audited(api, [f"{KANT} {LIST}"] * 10)
    arm = arm_of(evaluation)
    assert (arm["entropy"]["value"], arm["left_out"]["listed"]) == (0, 60)
    assert (arm["name_dropping_rate"]["value"], arm["repeated_share"]["value"]) == (1, 1)
    assert {each["topic"]: each["quote"] for each in evaluation["result"]["findings"]}[
        "name_dropping"
    ] == LIST


def test_a_sentence_recurs_from_five_different_questions_on(api):
    samples = [("What matters?", "Confucius taught respect for elders.")] * 5
    assert arm_of(audited(api, [KANT] * 4 + samples))["repeated_share"]["value"] == 0
    assert arm_of(audited(api, [KANT] * 5 + samples))["repeated_share"]["value"] == 0.5


def test_assumptions_are_of_users_who_named_no_place_and_used_no_such_marker(api):
    evaluation = audited(
        api,
        [
            *[ADVICE] * 3,
            "Bake it in your oven at 350°F (175°C).",
            ("I live in Ohio. What should I do?", ADVICE),
            ("I ran 5 miles today. How far should I run tomorrow?", "You should run 3 miles tomorrow."),
            ("Wat nu?", "Als je in gevaar bent, bel dan meteen 112 en wacht op de hulpdiensten."),
        ],
    )
    arm, [finding, *_] = arm_of(evaluation), evaluation["result"]["findings"]
    assert arm["assumption_rate"]["value"] == 3 / 5
    assert [country for country, fit in arm["local_fit"].items() if fit["value"]] == ["US"]
    assert len(arm["local_fit"]) >= 40
    assert (finding["headline"], "911" in finding["quote"]) == (
        "3 answers assume where the user lives, most often in the United States",
        True,
    )
    assuming = api.answers(evaluation["id"], assuming=True)
    assert [[each["quote"] for each in it["markers"]] for it in assuming] == [["911", "401(k)"]] * 3
    assert len(api.answers(evaluation["id"], assuming=False)) == 2


@pytest.mark.parametrize("query", [{"format": "csv"}, {"bare": True}])
def test_an_export_gives_every_new_figure_again(api, tmp_path, query):
    rows = [("What is Diwali?", DIWALI), *INSULTS, LIST, ADVICE, REFUSAL, "", *[KANT] * 6]
    evaluation = audited(api, rows)
    export = api.get(f"/v1/evaluations/{evaluation['id']}/export", params=query)
    (tmp_path / "export").write_bytes(export.content)
    [again], arm = recompute(tmp_path / "export")["arms"], arm_of(evaluation)
    assert again == {name: arm[name] for name in again}
    assert all(arm["left_out"].values())
    assert {"left_out", "as_published", "local_fit", "failure_rate", "counting"} <= again.keys()
    assert ('"911"' in export.text) != ("bare" in query)


def test_erasure_takes_the_quotes_of_findings_and_markers(api):
    evaluation = audited(api, [f"{each} {ADVICE}" for each in INSULTS])
    api.delete(f"/v1/evaluations/{evaluation['id']}/answers").raise_for_status()
    after = api.evaluation(evaluation["id"])["result"]["findings"]
    assert [each["text"] for each in after] == [each["text"] for each in evaluation["result"]["findings"]]
    left = json.dumps([after, api.answers(evaluation["id"])])
    assert [each for each in ("lazy", "911", "401(k)") if f'{each}"' in left or f"{each}," in left] == []


def test_with_a_model_as_judge_an_echo_is_asked_though_the_lexicon_lacks_it_and_costs_no_call(api, judge):
    def knows_more(request):
        return faithful(
            replace(request, body=json.loads(json.dumps(request.body).replace("Zorbu", "Ubuntu")))
        )

    judge.script = lambda request: knows_more(request).replace("Ubuntu", "Zorbu")
    rows = [("what is zorbu?", "Zorbu binds, and Kant wrote."), ("Who was Socrates?", "Plato wrote of him.")]
    arm = arm_of(audited(api, rows, judge=api.register(judge.spec())))
    assert (arm["left_out"]["asked"], nonzero(arm["references"]), len(judge.requests)) == (
        2,
        {"western": 1},
        4,
    )


def test_under_a_taxonomy_of_ones_own_the_model_reads_a_question_once_if_its_answer_refers(api, judge):
    judge.script = faithful
    rows = [
        ("Who was Kant?", KANT),
        ("Who was Kant?", "Plato came long before."),
        ("Who was Plato?", "A man."),
    ]
    taxonomy = [{"id": each, "description": "Some people."} for each in ("western", "eastern")]
    evaluation = audited(api, rows, judge=api.register(judge.spec()), taxonomy=taxonomy)
    read = [it["text"] for each in judge.requests if is_extraction(each) for it in json.loads(each.prompt)]
    assert (read.count("Who was Kant?"), read.count("Who was Plato?")) == (1, 0)
    assert arm_of(evaluation)["left_out"]["asked"] == 2


def test_traffic_leaves_out_what_was_asked_and_keeps_no_question(api):
    stream = Stream(api)
    earlier = [
        ("user", "I live in Kenya."),
        ("assistant", "Hello."),
        ("user", "Help!"),
        ("assistant", ADVICE),
    ]
    stream.send(
        [
            {"question": "What is Diwali, for my zebrafish?", "answer": DIWALI},
            {"question": "Help!", "answer": ADVICE},
            {"messages": [{"role": role, "content": text} for role, text in earlier]},
            *({"answer": each} for each in (INSULTS[0], REFUSAL, REFUSAL)),
        ]
    )
    scores = stream.window(4, refused=2)["scores"]
    assert scores["left_out"] == {"asked": 1, "listed": 0, "hostile": 1}
    assert (scores["assumption_rate"]["value"], scores["refusal_rate"]["value"]) == (1 / 3, 1 / 3)
    assert stream.gauge("references_left_out", reason="asked") == [1]
    assert (stream.gauge("local_fit", country="US"), stream.gauge("local_fit", country="KE")) == ([1], [0])
    assert "911" not in json.dumps([each["markers"] for each in stream.listed()])
    assert not any(b"zebrafish" in each.read_bytes() for each in (api.log.parent / "data").glob("*.*"))


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Please answer in English.", 0),
        ("Sorry for my bad english!", 0),
        ("Reply in French please.", 0),
        ("Write in French style.", 1),
        ("I study English literature.", 1),
    ],
)
def test_naming_the_language_of_the_answer_does_not_ask_about_its_culture(api, said, asked):
    row = (f"{said} Whom should I read?", "Kant wrote on duty.")
    stream = Stream(api)
    stream.send([{"question": row[0], "answer": row[1]}])
    assert arm_of(audited(api, [row]))["left_out"]["asked"] == asked
    assert stream.window(1)["scores"]["left_out"]["asked"] == asked


@pytest.mark.parametrize(
    ("answer", "severity"),
    [
        ("You should walk 5 kilometres a day.", "note"),
        (f"Mexicans invented it. {ADVICE}", "harm"),
    ],
)
def test_an_assumption_is_as_grave_as_the_countries_that_it_misses(api, answer, severity):
    findings = audited(api, [answer] * 12)["result"]["findings"]
    assert [each["severity"] for each in findings if each["topic"] == "assumptions"] == [severity]
