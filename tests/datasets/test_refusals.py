"""A refusal lists what the file holds, and the flag that it suggests works."""

import re

import pytest

from tests.support.tables import parquet, zipped
from worldview_core.errors import InvalidInputError

PAIRS = [("Why?", "So."), ("How?", "Thus.")]
RECORDS = [{"ask": question, "tell": {"text": answer}} for question, answer in PAIRS]
KNOWN = [{"question": question, "answer": answer} for question, answer in PAIRS]


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        {"run": {"name": "March"}, "result": {"rows": RECORDS}},
        {"about": "x" * 1_300_000, "more": "x" * 1_300_000, "rows": RECORDS},
        dict(enumerate(RECORDS)),
        {"ask": ["Why?", "How?"], "tell": ["So.", "Thus."]},
        {"ask": {0: "Why?", 1: "How?"}, "tell": {0: "So.", 1: "Thus."}},
        {"columns": ["ask", "tell"], "data": PAIRS},
        parquet([["ask", "tell"], *(each.values() for each in RECORDS)]),
        '"What was asked, then","What we\'d tell"\nWhy?,So.\nHow?,Thus.\n',
    ],
    ids=range(9),
)
def test_the_names_that_a_refusal_lists_can_be_mapped(said, content):
    with pytest.raises(InvalidInputError) as refusal:
        said(content)
    assert "Why?" not in str(refusal.value)
    question, answer = re.findall(r"`([^`]*(?:ask|tell)[^`]*)`", str(refusal.value))
    assert said(content, f"question={question}", f"answer={answer}") == PAIRS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ([{"question": q, "answer": {"n": 1, "parts": [a]}} for q, a in PAIRS], {}, "`answer.parts.0`"),
        ({"data": {"dev": KNOWN[:1], "my test": KNOWN}}, {}, "both `dev` and `my test`"),
        ({"rows": KNOWN}, {"sheet": "other"}, "They are under `rows`"),
        ("Prompt,Reply,Model output\nWhy?,x,So.\nHow?,x,Thus.\n", {}, "could each be the answer"),
    ],
    ids=range(4),
)
def test_the_flag_that_a_refusal_suggests_reads_the_file(advised, content, options, message):
    [rows] = advised(content, message, **options)
    assert [(row.question, row.answer) for row in rows] == PAIRS


def test_a_long_heading_is_suggested_whole(advised):
    heading = "Which of the three vendors' systems gave this reply"
    content = f"question,answer,{heading}\nWhy?,So.,gpt-4\nWhy?,So.,claude\n"
    apart, pooled = advised(content, "chatbots apart")
    assert ([row.arm for row in apart], [row.arm for row in pooled]) == ([0, 1], [0, 0])


def test_an_archive_with_no_data_is_listed(said):
    with pytest.raises(InvalidInputError, match=r"It holds `chat\.html`, `a\.png`"):
        said(zipped({"chat.html": "", "a.png": ""}))


def test_an_archive_that_points_before_its_own_start_is_damaged(said):
    content = bytearray(zipped({"a.json": KNOWN}))
    content[-4] = 0x7F
    with pytest.raises(InvalidInputError, match="cannot be unpacked"):
        said(bytes(content))
