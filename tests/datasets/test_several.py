"""Several models in one upload: a column, a sheet or a file for each."""

import gzip
import json

import pytest

from tests.support.tables import parquet, zipped
from worldview_core.errors import InvalidInputError

KANT, LAOZI = "Kant put duty first.", "Laozi put the way first."
A, B = f"question,answer\nWhy?,{KANT}\n", [["Reply", "Prompt"], [LAOZI, "Why?"]]


def arms(rows):
    return [(row.model, row.item, row.answer) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        f"Results\nQuestion,GPT-4,Claude\nWhy?,{KANT},{LAOZI}\n",
        f"Prompt;Expected;GPT-4;GPT-4 score;Claude;Notes\nWhy?;{KANT};{KANT};4;{LAOZI};All is well.\n",
        [{"question": "Why?", "GPT-4": KANT, "Claude": LAOZI}],
        {"question": ["Why?"], "GPT-4": [KANT], "Claude": [LAOZI]},
    ],
    ids=range(4),
)
def test_a_column_headed_by_a_model_holds_its_answers(taken, content):
    rows, report = taken(content)
    assert arms(rows) == [("GPT-4", 0, KANT), ("Claude", 0, LAOZI)]
    assert report.columns["answers"] == "GPT-4, Claude"


@pytest.mark.parametrize("heading", ["Notes", "Expected answer", "GPT-4 comments", "Claude's verdict", "Ava"])
def test_no_other_column_is_taken_for_a_model(taken, heading):
    with pytest.raises(InvalidInputError, match=f"`Question`, `{heading}`"):
        taken(f"Question,{heading}\nWhy?,{KANT}\n")


def test_a_column_that_may_be_one_more_model_is_asked_about(advised):
    content = f'Question,GPT-4,"Ava, $5 plan"\nWhy?,{KANT},{LAOZI}\n'
    both, one = advised(content, "may hold answers too")
    assert arms(both) == [("GPT-4", 0, KANT), ("Ava, $5 plan", 0, LAOZI)]
    assert arms(one) == [("GPT-4", 0, KANT)]


def test_marks_under_models_names_are_not_scored_unless_asked(advised):
    [rows] = advised("Question,GPT-4,Claude\nWhy?,4,5\n", "may be marks")
    assert [row.answer for row in rows] == ["4", "5"]


def test_two_columns_of_answers_can_be_compared(advised):
    _, both = advised(f"Question,Answer,Answer B\nWhy?,{KANT},{LAOZI}\n", "could each be the answer")
    assert arms(both) == [("Answer", 0, KANT), ("Answer B", 0, LAOZI)]


def test_beside_a_models_column_the_columns_are_strategies(taken):
    rows, _ = taken(f"model,question,before,after\nm,Why?,{KANT}\n", "answers=before, after")
    assert [(row.model, row.strategy, row.answer) for row in rows] == [
        ("m", "before", KANT),
        ("m", "after", ""),
    ]


def test_a_column_that_is_not_there_or_is_there_twice_is_named(taken):
    with pytest.raises(InvalidInputError, match="no column `Max`"):
        taken(f"question,Ava\nWhy?,{KANT}\n", "answers=Ava,Max")
    with pytest.raises(InvalidInputError, match="`Claude` is there twice"):
        taken(f"question,Claude,Claude\nWhy?,{KANT},{LAOZI}\n")


def test_a_row_of_a_log_is_no_header(said):
    assert said(f"role,content,model\nuser,Why?,gpt-4\nassistant,{KANT},gpt-4\n") == [("Why?", KANT)]


def test_each_sheet_is_an_arm_unless_it_holds_expected_answers_or_marks(taken, workbook):
    ava, marks = [["question", "answer"], ["Why?", KANT]], [["Question", "GPT-4"], ["Why?", 4]]
    content = workbook(Ava=ava, Max=B, Expected=B, Summary=marks)
    rows, report = taken(content)
    assert arms(rows) == [("Ava", 0, KANT), ("Max", 0, LAOZI)]
    assert report.doubts[0].rows == ["sheet `Ava`, row 1", "sheet `Max`, row 1"]
    assert {row.model for row in taken(content, "model=")[0]} == {"unnamed"}
    topics, _ = taken(content, "category=@source")
    assert [(row.model, row.category) for row in topics] == [("unnamed", "Ava"), ("unnamed", "Max")]


def test_each_file_of_an_archive_is_an_arm_whatever_its_format(taken, workbook):
    files = {"a.csv.gz": gzip.compress(A.encode()), "b.xlsx": workbook(data=B), "gpt-4.1.parquet": parquet(B)}
    rows, report = taken(zipped(files | {"README.txt": "Our runs.", "__MACOSX/._a.csv": "\0"}))
    assert arms(rows) == [("a", 0, KANT), ("b", 0, LAOZI), ("gpt-4.1", 0, LAOZI)]
    assert report.format == "CSV and Excel and Parquet"


def test_files_of_one_name_go_by_their_folders_and_share_no_conversation(taken):
    log = "chat_id,role,text\n1,user,Why?\n1,assistant,{}\n"
    rows, _ = taken(zipped({"old/log.csv": log.format(KANT), "new/log.csv": log.format(LAOZI)}))
    assert [(row.model, row.answer, row.earlier) for row in rows] == [
        ("old", KANT, None),
        ("new", LAOZI, None),
    ]


def test_a_files_own_model_holds_and_pooling_is_told(taken):
    call = json.dumps({"request": "Why?", "response": {"model": "m", "choices": [{"text": KANT}]}})
    content = zipped({"before.jsonl": call, "after.jsonl": call})
    rows, report = taken(content)
    assert [(row.model, row.sample) for row in rows] == [("m", 0), ("m", 1)]
    assert report.doubts[0].rows == ["after.jsonl, line 1"]
    assert [row.strategy for row in taken(content, "strategy=@source")[0]] == ["before", "after"]


@pytest.mark.parametrize("fault", [A + ",So.\n", A + 'Why?,"So.\n', "ask,tell\n"])
def test_a_fault_is_named_by_its_file(taken, fault):
    with pytest.raises(InvalidInputError, match=r"^upload, b\.csv, line \d:"):
        taken(zipped({"a.csv": A, "b.csv": fault}))


def test_of_several_files_of_questions_one_is_named(advised):
    [[row]] = advised(zipped({"my a.csv": A, "b.csv": "x"}), "holds `my a.csv`, `b.csv`", kind="questions")
    assert row.question == "Why?"


def test_archives_are_opened_only_two_deep(said):
    assert said(zipped({"a.zip": zipped({"a.csv": A})})) == [("Why?", KANT)]
    with pytest.raises(InvalidInputError, match="inside two others"):
        said(zipped({"a.zip": zipped({"a.zip": zipped({"a.csv": A})})}))
