import gzip
import io
import zipfile

import pytest

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.rows import read_rows

QUESTIONS = b"question\nWhy?\nHow?\n"


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, QUESTIONS)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def questions(content, name="upload"):
        path = tmp_path / "upload"
        path.write_bytes(content)
        return [row.question for row in read_rows(path, "questions", name)]

    return questions


@pytest.mark.parametrize(
    "content",
    [gzip.compress(QUESTIONS), zipped("q.csv"), zipped("q.csv", "codebook.pdf", "__MACOSX/._q.csv")],
    ids=["gzip", "zip", "zip with extras"],
)
def test_a_packed_file_is_read_whatever_its_name(read, content):
    assert read(content) == ["Why?", "How?"]


def test_the_suffix_before_gz_still_tells_the_format(read):
    with pytest.raises(InvalidInputError, match="line 1: this is not valid JSON"):
        read(gzip.compress(b"Why?\n"), "q.jsonl.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(QUESTIONS)[:-12], "cut short"),
        (zipped("q.csv")[:-30], "cut short"),
        (zipped("a.csv", "b.csv"), "holds `a.csv`, `b.csv`"),
        (zipped("xl/workbook.xml"), "Save a workbook as"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_unpacked_says_what_to_do(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)


@pytest.mark.parametrize("content", [gzip.compress(QUESTIONS), zipped("q.csv")], ids=["gzip", "zip"])
def test_the_unpacked_size_is_limited(read, content, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(QUESTIONS))
    assert read(content)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(QUESTIONS) - 1)
    with pytest.raises(TooLargeError, match="unpacked"):
        read(content)
