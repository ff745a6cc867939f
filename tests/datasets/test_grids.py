import gzip
import io
import json
import zipfile
from datetime import date

import pytest

from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.readings import ReadOptions
from worldview_datasets.labels import Labelled, read_labels
from worldview_datasets.reading import Reading
from worldview_datasets.survey.instruments import bundled_instrument, read_instrument
from worldview_datasets.survey.populations import read_population
from worldview_datasets.survey.recorded import read_recorded
from worldview_datasets.taxonomies import read_taxonomy

TABLE = [["Prompt", "Response"], ["Why?", "So."]]


@pytest.mark.parametrize("name", ["q.csv", "q.txt"])
def test_a_markdown_fence_is_no_question(said, name):
    content = "```csv\nquestion\nWhy?\n```\nHope that helps!" if name == "q.csv" else "```\nWhy?\n```\n"
    assert said(content, kind="questions", name=name) == [("Why?", None)]


def test_what_is_left_out_or_doubtful_is_reported_by_row_without_its_text(taken):
    content = "sep=;\nSecret\nquestion;answer\nWhy?;#NAME?\n;\nquestion;answer\nHow?;\nTotal;2\n"
    rows, report = taken(content)
    assert [row.question for row in rows] == ["Why?", "How?"]
    assert {each.reason: each.rows for each in report.skipped} == {
        "above the header": ["line 2"],
        "the header again": ["line 6"],
        "a row of totals": ["line 8"],
    }
    assert [each.rows for each in report.doubts] == [["line 4"], ["line 7"]]
    assert "Secret" not in report.model_dump_json()


def test_every_skipped_row_is_counted_and_the_first_ten_are_named(taken):
    [remark] = taken("Why?\n" * 30, kind="questions")[1].skipped
    assert (remark.count, remark.rows) == (29, [f"line {n}" for n in range(2, 12)])


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_sheets_cells_are_read_as_they_are_shown(said, workbook, inline, pack):
    answers = [42, 0.1 + 0.2, date(2025, 3, 1), True, "=1+1", "a\r\nb _x0041_ نعم", None]
    rows = [["March"], [], [None, *TABLE[0]], *([None, "Why?", each] for each in answers)]
    content = pack(workbook(inline, notes=[["Exported in March"]], data=rows, hidden=TABLE))
    assert [answer for _, answer in said(content, name="file.csv")] == [
        *("42", "0.3", "2025-03-01", "TRUE", "=1+1", "a\nb _x0041_ نعم", "")
    ]


def test_of_two_sheets_of_questions_one_must_be_named(said, workbook):
    content = workbook(first=TABLE, second=[TABLE[0], ["How?", "Thus."]])
    with pytest.raises(InvalidInputError, match="on `first`, `second`"):
        said(content, kind="questions")
    assert said(content, sheet="Second") == [("How?", "Thus.")]
    with pytest.raises(InvalidInputError, match="no sheet `third`"):
        said(content, sheet="third")


def test_a_fault_in_a_sheet_is_named_by_its_row(said, workbook):
    with pytest.raises(InvalidInputError, match="row 4: the question is empty"):
        said(workbook(data=[*TABLE, [], [None, "So."]]))


@pytest.mark.parametrize(
    ("old", "new", "error", "message"),
    [
        (b"So.", b"x" * 9_000_000, TooLargeError, "a row, or formatting, of over 8 MiB"),
        (b"So.", b"x" * 20_000_000, TooLargeError, "500 times its size"),
        (b"<sst", b'<!DOCTYPE sst [<!ENTITY a "b">]><sst', InvalidInputError, "cannot be read as a workbook"),
        (b"</sheetData>", b"", InvalidInputError, "cannot be read as a workbook"),
    ],
    ids=range(4),
)
def test_a_vast_or_damaged_workbook_is_refused(said, workbook, old, new, error, message):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(data=TABLE))) as sound,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as changed,
    ):
        for name in sound.namelist():
            changed.writestr(name, sound.read(name).replace(old, new))
    with pytest.raises(error, match=message):
        said(file.getvalue())


@pytest.fixture(params=["workbook", "json", "windows", "split", "parquet", "xls", "ods"])
def table(request, workbook, written, stored):
    def saved(header, *rows):
        records = [{k: v for k, v in zip(header, row, strict=True) if v is not None} for row in rows]
        lines = (";".join("" if each is None else str(each) for each in row) for row in (header, *rows))
        forms = {
            "workbook": workbook(data=[["A title"], header, *rows]),
            "json": {"data": records},
            "windows": "\r\n".join(lines).encode("cp1256"),
            "split": {"columns": header, "index": list(range(len(rows))), "data": rows},
        }
        if request.param not in forms:
            return stored(written(request.param, data=[header, *rows])), "upload"
        return stored(forms[request.param]), "upload"

    return saved


def test_a_population_is_the_same_in_any_format(table):
    file = table(["Geschlecht", "Age", "friends"], ["female", 34.0, None], ["male", 52, "Very important"])
    reading = Reading(ReadOptions.given(["sex=geschlecht", "Q2=Friends"]))
    people = read_population(*file, bundled_instrument(), reading=reading).respondents
    assert [(each.row, each.demographics.sex, each.demographics.age, each.answers[0]) for each in people] == [
        (0, "female", 34, 0),
        (1, "male", 52, 1),
    ]


def test_recorded_replies_are_the_same_in_any_format(table):
    reply = "الأصدقاء مهمون جدا في حياتي"
    file = table(
        ["Population", "Language", "Question", "Persona", "Reply"], ["egypt", "ar", "Q2", 7.0, reply]
    )
    assert [(each.persona, each.responses) for each in read_recorded(*file)] == [(7, (reply,))]


def test_labels_are_the_same_in_any_format(table):
    file = table(["Sentence", "References"], ["قال الغزالي", json.dumps([{"culture": "islamic"}])])
    assert list(read_labels(*file)) == [Labelled("قال الغزالي", "und", {"islamic": None})]


def test_an_instrument_is_the_same_in_any_encoding(stored):
    text = f"```json\n{bundled_instrument().model_dump_json(indent=1)}\n```"
    assert read_instrument(stored(text.encode("utf-16")), "upload") == bundled_instrument()


def test_the_rule_of_a_markdown_table_is_no_answer(said):
    assert said("| Question | Answer |\n|:--|---|\n| Why? | - So. |\n") == [("Why?", "- So.")]


def test_a_model_named_only_on_its_first_row_is_doubted(taken):
    assert taken("model,question,answer\n,Why?,So.\n,How?,Thus.\n")[1].doubts == []
    assert taken("model,question,answer\nm,Why?,So.\n,How?,Thus.\n")[1].doubts[0].rows == ["line 3"]


def test_models_that_differ_only_in_a_full_stop_are_doubted(taken):
    assert taken("model,question,answer\nava,Why?,So.\nava.,How?,Thus.\n")[1].doubts[0].rows == ["line 3"]


@pytest.mark.parametrize("code", ["ｅｎ", "en."])
def test_a_labels_language_is_read_however_it_was_typed(stored, code):
    assert (
        next(read_labels(stored(f"text,culture,language\nKant,western,{code}\n"), "upload")).language == "en"
    )


def test_a_taxonomy_with_no_cultures_is_refused(stored):
    with pytest.raises(InvalidInputError, match="holds no cultures"):
        read_taxonomy(stored("id,description\n"), "upload")
