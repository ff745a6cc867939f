"""Tables in the binary formats. Each sheet is a list of rows, and one named `hidden` is hidden."""

import io
import json
import zipfile
from itertools import accumulate
from xml.sax.saxutils import escape

import xlwt
from arro3.core import Array, DataType, Field, Table, list_array, struct_array
from arro3.io import write_parquet

_ODF = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return file.getvalue()


def parquet(data):
    header, *rows = data
    table = Table.from_arrays([_array(list(each)) for each in zip(*rows, strict=True)], names=list(header))
    write_parquet(table, file := io.BytesIO(), compression="zstd(3)")
    return file.getvalue()


def xls(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == "hidden")
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(**sheets):
    """A row may be given as its XML."""
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{name}">{"".join(map(_row, rows))}</table:table>'
        for name, rows in sheets.items()
    )
    spaces = " ".join(f'xmlns:{each}="{_ODF}:{each}:1.0"' for each in ("office", "table", "text", "style"))
    content = (
        f'<office:document-content {spaces}><office:automatic-styles><style:style style:name="hidden" '
        'style:family="table"><style:table-properties table:display="false"/></style:style>'
        f"</office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0"/>',
            "content.xml": content,
        }
    )


def _row(row):
    return row if isinstance(row, str) else f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>"


def _cell(value):
    if value is None:
        return "<table:table-cell/>"
    if not isinstance(value, str):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
    lines = "".join(f"<text:p>{escape(each)}</text:p>" for each in value.split("\n"))
    return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'


def _array(values):
    kind = type(next((each for each in values if each is not None), ""))
    if kind is dict:
        inner = {key: _array([each[key] for each in values]) for key in values[0]}
        return struct_array(
            list(inner.values()), fields=[Field(key, each.type) for key, each in inner.items()]
        )
    if kind is list:
        ends = Array([0, *accumulate(map(len, values))], DataType.int32())
        return list_array(ends, _array([item for each in values for item in each]))
    return Array(values, {str: DataType.string, int: DataType.int64, float: DataType.float64}[kind]())
