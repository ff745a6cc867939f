"""Parquet as records, and .xls and .ods workbooks as sheets, by way of the converter's process."""

import io
import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from tempfile import TemporaryFile
from typing import IO

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.formats import converter
from worldview_datasets.formats.archives import File, Form
from worldview_datasets.formats.effort import CELLS_PER_STEP, CONVERSION, Effort
from worldview_datasets.formats.grids import Cells, cell_text
from worldview_datasets.formats.lines import LINE_CHARACTERS
from worldview_datasets.reading import Place, Record

# Converters run one at a time, so that their total memory also stays within the limit.
_CONVERTING = threading.Lock()


@dataclass(eq=False)
class Sheet:
    name: str
    hidden: bool
    _lines: IO[bytes]
    _start: int
    _effort: Effort

    def rows(self) -> Iterator[Cells]:
        # The sheets share one file, and several may be in mid-reading.
        position = self._start
        for number in count(1):
            self._lines.seek(position)
            if not (line := self._lines.readline()).startswith(b"["):
                return
            position += len(line)
            cells = [cell_text(each).replace("\r\n", "\n") for each in json.loads(line)]
            self._effort.spend(1 + len(cells) // CELLS_PER_STEP)
            yield Place(number, f"row {number}"), cells


@contextmanager
def open_records(file: File) -> Iterator[Iterator[Record]]:
    def records(lines: IO[bytes]) -> Iterator[Record]:
        for number, line in enumerate(lines, start=1):
            file.reading.effort.spend(0)
            yield Place(number, f"row {number}"), json.loads(line)

    with _converted(file) as lines:
        yield records(lines)


@contextmanager
def open_sheets(file: File) -> Iterator[list[Sheet]]:
    with _converted(file) as lines:
        sheets = []
        for line in lines:
            if line.startswith(b"{"):
                name, hidden = json.loads(line).values()
                sheets.append(Sheet(name, hidden, lines, lines.tell(), file.reading.effort))
            if len(sheets) > limits.SHEETS:
                raise TooLargeError(f"A workbook may have at most {limits.SHEETS} sheets.")
        yield sheets


@contextmanager
def _converted(file: File) -> Iterator[IO[bytes]]:
    with TemporaryFile() as given, TemporaryFile() as lines:
        shutil.copyfileobj(file.content, given)
        seconds = limits.CONVERSION_SECONDS + given.tell() // limits.MIB
        given.seek(0)
        command = [
            sys.executable,
            "-P",
            converter.__file__,
            file.form,
            f"{limits.CONVERSION_BYTES}",
            f"{seconds}",
        ]
        with _CONVERTING:
            file.reading.effort.spend(CONVERSION)
            # Its errors could quote the file.
            with subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as process:
                try:
                    _copy(process.stdout or io.BytesIO(), lines, file)
                except BaseException:
                    process.kill()
                    raise
        if process.returncode:
            raise _failure(file, process.returncode)
        lines.seek(0)
        yield lines


def _copy(printed: IO[bytes], lines: IO[bytes], file: File) -> None:
    held = 0
    while chunk := printed.read(1 << 16):
        file.reading.effort.scan(chunk)
        held = len(chunk.rpartition(b"\n")[2]) + held * (b"\n" not in chunk)
        if held > LINE_CHARACTERS:
            raise TooLargeError(f"{file.name} has a row of over {LINE_CHARACTERS:,} bytes.")
        lines.write(chunk)


def _failure(file: File, status: int) -> Exception:
    target = "CSV or JSON Lines" if file.form is Form.PARQUET else ".xlsx, with no password, or as CSV"
    # A signal ended it, for want of memory or of time.
    if status < 0:
        return TooLargeError(
            f"{file.name} takes over {limits.CONVERSION_BYTES // limits.MIB} MiB of memory to read, or too "
            f"long for its size. Save it as {target}."
        )
    kind = "Parquet" if file.form is Form.PARQUET else "a workbook"
    return InvalidInputError(f"{file.name} cannot be read as {kind}. Fetch it again, or save it as {target}.")
