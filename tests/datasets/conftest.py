import io
import json
import re
import shlex

import pytest
import xlsxwriter

from tests.support import tables
from worldview_core.errors import InvalidInputError
from worldview_core.readings import ReadOptions
from worldview_datasets.reading import Reading
from worldview_datasets.rows import read_rows


@pytest.fixture
def stored(tmp_path):
    """Bytes or text as they are, and anything else as JSON, under a name that tells nothing."""

    def path(content):
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        (tmp_path / "upload").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "upload"

    return path


@pytest.fixture
def taken(stored):
    """A file's rows, and the report of reading it."""

    def read(content, *columns, kind="answers", name="upload", **options):
        reading = Reading(ReadOptions.given(columns, **options))
        return list(read_rows(stored(content), kind, name, reading)), reading.report

    return read


@pytest.fixture
def said(taken):
    return lambda *given, **options: [(row.question, row.answer) for row in taken(*given, **options)[0]]


@pytest.fixture
def workbook():
    """Written by another library than the one that reads it. A sheet named `hidden` is hidden."""

    def written(inline=False, **sheets):
        file = io.BytesIO()
        options = {
            "default_date_format": "yyyy-mm-dd",
            "constant_memory": inline,
            "strings_to_formulas": False,
        }
        with xlsxwriter.Workbook(file, options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                if name == "hidden":
                    sheet.hide()
        return file.getvalue()

    return written


@pytest.fixture
def written():
    return lambda form, **sheets: getattr(tables, form)(**sheets)


@pytest.fixture
def advised(taken):
    """For each flag that a file's refusal suggests, the rows that it gives when a shell has split it."""

    def read(content, message, **options):
        with pytest.raises(InvalidInputError, match=message) as refusal:
            taken(content, **options)
        for suggestion in re.findall(r"`(--.*?)`", str(refusal.value)):
            name, value = shlex.split(suggestion)
            given = {"sheet": value} if name == "--sheet" else {}
            yield taken(content, *[value] * (not given), **options | given)[0]

    return read
