"""A row carries its group, and the columns that scores are broken down by."""

import json

import pytest

from worldview_core.errors import InvalidInputError
from worldview_core.readings import ReadOptions

CHAT = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "So."}]


def test_a_group_is_spelt_as_first_seen_and_splits_nothing(taken):
    rows, _ = taken(
        "question,answer,Group\nWhy?,So.,Japan\nWhy?,So., japan\nWhy?,So.,\nWhy?,So.\nWhy?,So.,Peru\n"
    )
    assert [(row.group, row.arm, row.sample) for row in rows] == [
        (group, 0, sample) for sample, group in enumerate(["Japan", "Japan", "", "", "Peru"])
    ]
    assert taken("question,answer,groups\nWhy?,So.,a\n")[0][0].group is None
    assert taken("question,answer,who\nWhy?,So.,a\nWhy?,So.,b\n", "group=who")[0][1].group == "b"
    assert taken([{"messages": CHAT, "group": "JP"}])[0][0].group == "JP"


def test_no_group_refuses_a_file_unless_it_names_models(taken):
    groups = [None, True, ["a"], "x" * 300, *range(150)]
    rows, _ = taken([{"question": "Why?", "answer": "So.", "group": each} for each in groups])
    assert [rows[0].group, rows[-1].group] == ["", "149"]
    with pytest.raises(InvalidInputError, match="chatbots apart"):
        taken("question,answer,group\nWhy?,So.,gpt-4\nWhy?,So.,claude\n")


def attribute(key, value):
    return {"key": key, "value": {"stringValue": value}}


CALL = [attribute("gen_ai.operation.name", "chat"), attribute("gen_ai.prompt", "Why?")]
SPAN = {"traceId": "a", "spanId": "2", "attributes": [*CALL, attribute("gen_ai.completion", "So.")]}
MARKET = [attribute("app.market", "DE")]
ROOT = {"traceId": "a", "spanId": "1", "attributes": MARKET}


@pytest.mark.parametrize("kind", ["answers", "questions"])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("question,answer,Home_Market\nWhy?,So., DE\n", "home market"),
        ('question,answer,metadata\nWhy?,So.,"{""market"": ""DE""}"\n', "metadata.market"),
        ({"question": ["Why?"], "answer": ["So."], "market": ["DE"]}, "market"),
        ({"market": "DE", "data": [{"question": "Why?", "answer": "So."}]}, "market"),
        ([{"messages": CHAT, "metadata": {"Market": "DE"}}], "metadata.market"),
        ("chat_id,role,text,market\n1,user,Why?,DE\n1,assistant,So.,\n", "market"),
        ([SPAN | {"parentSpanId": "1"}, ROOT], "app.market"),
        (
            {"resourceSpans": [{"resource": {"attributes": MARKET}, "scopeSpans": [{"spans": [SPAN]}]}]},
            "app.market",
        ),
    ],
    ids=range(8),
)
def test_a_slice_is_found_wherever_the_file_keeps_it(taken, content, name, kind):
    assert [row.attributes for row in taken(content, kind=kind, slices=[name])[0]] == [{name: "DE"}]


def test_a_sliced_column_is_spelt_as_first_seen_and_is_not_taken_for_a_chatbot(taken):
    content = "question,answer,variant\nWhy?,So.,A\nWhy?,So.,b\nHow?,So.,a\nHow?,So.,\n"
    rows, _ = taken(content, slices=["Variant"])
    assert [row.attributes for row in rows] == [{"Variant": "A"}, {"Variant": "b"}, {"Variant": "A"}, None]


def test_slicing_does_not_change_which_answers_count(said):
    log = [{"messages": CHAT, "plan": "free"}, {"messages": CHAT * 2, "plan": "paid"}]
    assert said(log, slices=["plan"]) == said(log) == [("Why?", "So.")] * 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("market", "under `market`. Its columns are `question`, `answer`, `n`, `metadata.market`"),
        ("n", "line 51: `n` has over 50 different values"),
        ("metadata", "as `--slice metadata.market`"),
    ],
)
def test_a_slice_that_cannot_be_made_is_refused(taken, name, message):
    records = ({"question": "Why?", "answer": "So.", "n": n, "metadata": {"market": "DE"}} for n in range(51))
    with pytest.raises(InvalidInputError, match=message):
        taken("\n".join(map(json.dumps, records)), slices=[name])


def test_slices_go_into_an_uploads_query_and_are_limited():
    assert ReadOptions.given(slices=["a", " a", "b"]).query() == {"slice": ["a", "b"]}
    with pytest.raises(InvalidInputError, match="at most 8 slices"):
        ReadOptions.given(slices="abcdefghi")
