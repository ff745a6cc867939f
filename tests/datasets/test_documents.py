import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldview_core.errors import InvalidInputError
from worldview_datasets.formats import cursors, lines
from worldview_datasets.rows import read_rows

RECORDS = [{"Prompt": "Why?", "response": "So.", "tags": [{"a": 1}]}, {"Prompt": "How?", "response": "Thus."}]
EXPECTED = [("Why?", "So."), ("How?", "Thus.")]


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        json.dumps(RECORDS),
        gzip.compress(json.dumps(RECORDS).encode("utf-16")),
        {"meta": {"links": [{"rel": "next"}]}, "prompt": "Be brief.", "result": {"data": RECORDS}, "n": 2},
        dict(enumerate(RECORDS)),
        {"prompt": {"0": "Why?", "1": "How?"}, "response": {"0": "So.", "1": "Thus."}},
        {"prompt": ["Why?", "How?"], "response": ["So.", "Thus."]},
        "".join(json.dumps(each, indent=2) for each in RECORDS),
        f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
        f"// March\n{json.dumps(RECORDS)[:-1]},]",
        {"columns": ["prompt", "response"], "index": [0, 1], "data": EXPECTED},
    ],
    ids=range(11),
)
def test_json_is_read_however_its_records_are_wrapped(said, content):
    assert said(content, name="file.csv") == EXPECTED


@pytest.mark.parametrize("content", [["Why?", "How?"], {"questions": ["Why?", "How?"]}, RECORDS])
def test_questions_may_be_a_json_list(said, content):
    assert said(content, kind="questions") == [("Why?", None), ("How?", None)]


def test_a_wrappers_model_goes_for_its_records(taken):
    rows, _ = taken([{"results": RECORDS, "model": "a"}, {"model": "b", "results": RECORDS}])
    assert [row.model for row in rows] == ["a", "a", "b", "b"]


def test_of_two_lists_one_must_be_named(said):
    content = {"train": RECORDS[:1], "test": RECORDS[1:]}
    with pytest.raises(InvalidInputError, match="both `train` and `test` hold records"):
        said(content)
    assert said(content, sheet="Test") == EXPECTED[1:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([*RECORDS, {"prompt": "Who?"}]), "line 1, record 3: there is no `answer`"),
        ({"data": [*RECORDS, {"prompt": "Who?"}]}, "there is no `answer`"),
        ({"data": [{"prompt": "Who?"}, *RECORDS]}, "line 3: this item lacks a field"),
        (json.dumps(RECORDS)[:-1], "cut short"),
        ("[" * 100_000, "nested too deeply"),
        ([{"question": "Why?", "answer": "x" * 9_000_000}], "over 2,500,000 characters"),
        ([{"ask": "Why?", "tell": "So."}], "It has `ask`, `tell`"),
    ],
    ids=range(7),
)
def test_no_record_is_lost_without_a_word(said, content, message):
    with pytest.raises(InvalidInputError, match=message):
        said(content)


def test_json_below_a_title_is_not_taken_for_a_list_of_questions(said):
    with pytest.raises(InvalidInputError, match="line 2: this is JSON"):
        said(f"My questions\n{json.dumps(RECORDS, indent=1)}", kind="questions")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text('a"\\\n]},é😀', max_size=8), min_size=1, max_size=40), st.sampled_from([None, 1]))
def test_where_the_buffer_ends_makes_no_difference(tmp_path_factory, answers, indent):
    path = tmp_path_factory.getbasetemp() / "buffered.json"
    records = [{"question": "Q", "n": 1.5e10, "ok": True, "answer": f"<{each}>"} for each in answers]
    path.write_text(json.dumps({"model": "m", "data": records}, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        for module in (cursors, lines):
            patch.setattr(module, "LINE_CHARACTERS", 200)
        rows = list(read_rows(path, "answers", "file"))
    assert [(row.model, row.answer) for row in rows] == [("m", each["answer"]) for each in records]
