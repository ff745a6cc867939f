"""A program that prints a Parquet file or an .xls or .ods workbook, its standard input, as lines of JSON.

The libraries hold a whole page or sheet, however large a small file says that it is, and a failed allocation
ends their process. So they run in one of their own, under limits. It imports nothing of the product's.
"""

import json
import os
import resource
import sys
from contextlib import suppress
from datetime import datetime, time
from typing import IO

_BATCH_ROWS = 64


def print_parquet(file: IO[bytes]) -> None:
    """Print an object for each row."""
    from arro3.core import DataType, RecordBatch
    from arro3.io import read_parquet, write_ndjson

    binaries = (DataType.binary(), DataType.large_binary(), DataType.binary_view())
    for batch in read_parquet(file, batch_size=_BATCH_ROWS):
        columns = []
        for column in batch.columns:
            # Some writers do not mark their texts as such. Bytes that are no text become null.
            columns.append(column.cast(DataType.string()) if column.type in binaries else column)
        named = RecordBatch.from_arrays(columns, names=batch.column_names)
        write_ndjson(named, sys.stdout.buffer, explicit_nulls=True)


def print_workbook(file: IO[bytes]) -> None:
    """Print an object for each sheet, and below it a list for each row."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(file)
    for each in book.sheets_metadata:
        if each.typ == SheetTypeEnum.WorkSheet:
            print(json.dumps({"name": each.name, "hidden": each.visible != SheetVisibleEnum.Visible}))
            sheet = book.get_sheet_by_name(each.name)
            for row in sheet.iter_rows(preserve_errors=True) if sheet.height else ():
                sys.stdout.buffer.write(json.dumps(row, default=_shown, ensure_ascii=False).encode() + b"\n")


def _shown(value: object) -> str:
    """Return a date, a time or a spreadsheet's error as text."""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return str(getattr(value, "value", value))


if __name__ == "__main__":
    form, memory, seconds = sys.argv[1:]
    sys.stdout.reconfigure(write_through=True)  # type: ignore[union-attr]
    for name, most in (
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_CPU, seconds),
        (resource.RLIMIT_CORE, "0"),
    ):
        # A lower limit may be in force already, and macOS takes none on memory.
        with suppress(ValueError):
            resource.setrlimit(name, (int(most), int(most)))
    try:
        (print_parquet if form == "Parquet" else print_workbook)(sys.stdin.buffer)
    except MemoryError:
        # Abort, as the libraries do when they run out of memory.
        os.abort()
