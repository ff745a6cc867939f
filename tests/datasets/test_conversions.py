"""Parquet, .xls and .ods are read by a process of their own, within the limits."""

import gzip
import io

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tests.support import tables
from worldview_core.errors import InvalidInputError, TooLargeError

TABLE = [["Prompt", "Response"], ["Why?", "Māori say\nنعم"]]


@pytest.mark.parametrize(("form", "name"), [("xls", "Excel 97"), ("ods", "OpenDocument")])
def test_a_workbook_is_read_as_an_xlsx_one_is(taken, written, form, name):
    data = [["March"], [None], *TABLE, ["How?", 42], ["Who?", None]]
    rows, report = taken(gzip.compress(written(form, empty=[], data=data, hidden=TABLE)))
    assert [row.answer for row in rows] == [TABLE[1][1], "42", ""]
    assert (report.format, report.doubts[0].rows) == (name, ["row 6"])
    assert "the sheet `hidden`: hidden" in [each.reason for each in report.skipped]


def test_parquet_may_hold_conversations(taken):
    chat = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "So."}]
    content = tables.parquet([["conversation", "model", "about"], [chat, "m", {"market": "DE"}]])
    [row], report = taken(content, slices=["about.market"])
    assert (row.question, row.answer, row.model, row.attributes) == (
        "Why?",
        "So.",
        "m",
        {"about.market": "DE"},
    )
    assert report.format == "conversations, in Parquet"


def test_parquets_bytes_are_text_where_they_can_be(said):
    columns = {"question": b"Why?", "answer": "Māori".encode(), "picture": b"\xff\xd8"}
    table = Table.from_pydict({name: Array([each], DataType.binary()) for name, each in columns.items()})
    write_parquet(table, file := io.BytesIO())
    assert said(file.getvalue()) == [("Why?", "Māori")]


def test_a_parquet_file_that_is_cut_short_is_refused(said):
    with pytest.raises(InvalidInputError, match="cannot be read as Parquet"):
        said(tables.parquet(TABLE)[:-9])


def test_one_text_in_many_rows_is_refused_before_it_is_unpacked(said):
    with pytest.raises(TooLargeError, match="500 times its size"):
        said(tables.parquet([TABLE[0], *[["Why?", "So. " * 20_000]] * 250]))


def test_a_far_cell_is_refused_and_the_memory_is_not_taken(said):
    gap = '<table:table-row table:number-rows-repeated="90000"><table:table-cell/></table:table-row>'
    with pytest.raises(TooLargeError, match="over 512 MiB of memory"):
        said(tables.ods(data=[*TABLE, gap, [None] * 1000 + ["far"]]))
