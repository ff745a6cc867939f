"""An Excel workbook as sheets of text cells, streamed.

python-calamine, which reads the other workbooks, holds a sheet's whole rectangle, however empty.
"""

import io
import re
import zipfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.formats.effort import CELLS_PER_STEP, FORMATTING_TAG, XML_TAG, Effort
from worldview_datasets.formats.grids import Cells, cell_text
from worldview_datasets.formats.packing import check_method
from worldview_datasets.reading import Place

_EXCEL_ROWS = 1_048_576
_ITEM_END = re.compile(rb"</(?:\w+:)?(?:row|si)>|<(?:\w+:)?row [^<>]*/>")
_ESCAPED = re.compile("_x|\r")
_STRING, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))


@contextmanager
def open_workbook(source: IO[bytes], filename: str, effort: Effort) -> Iterator[list["Sheet"]]:
    with TemporaryFile() as strings:
        with _translate_workbook_errors(filename):
            reader = _Reader(_Archive(source, effort), strings)
            reader.read()
        yield [Sheet(each, filename, effort) for each in reader.wb.worksheets]


class Sheet:
    def __init__(self, sheet: Any, filename: str, effort: Effort) -> None:
        self.name: str = sheet.title
        self.hidden: bool = sheet.sheet_state != "visible"
        self._sheet = sheet
        self._filename = filename
        self._effort = effort
        # Some programs write a wrong size, which would cut the table short.
        sheet.reset_dimensions()

    def rows(self) -> Iterator[Cells]:
        filename, cells, widest = self._filename, 0, 0
        with _translate_workbook_errors(filename):
            for number, values in enumerate(self._sheet.iter_rows(values_only=True), start=1):
                if number > _EXCEL_ROWS:
                    raise ValueError("No sheet has so many rows.")
                if (cells := cells + len(values)) > limits.CELLS:
                    raise TooLargeError(f"{filename} has a sheet of over {limits.CELLS:,} cells.")
                # Rows and cells that the file leaves out cost too: a table fills each row to its full width.
                widest = max(widest, len(values))
                self._effort.spend(1 + (widest // CELLS_PER_STEP if values else 0))
                yield Place(number, f"row {number}"), list(map(_shown, values))


@contextmanager
def _translate_workbook_errors(filename: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, TooLargeError):
        raise
    # openpyxl has no family of errors: a damaged part raises whatever its parser trips on.
    except Exception:
        raise InvalidInputError(
            f"{filename} cannot be read as a workbook. Save a workbook as .xlsx, with no password, or as CSV."
        ) from None


def _shown(value: object) -> str:
    return (
        unescape(value).replace("\r\n", "\n")
        if isinstance(value, str) and _ESCAPED.search(value)
        else cell_text(value)
    )


class _Reader(ExcelReader):
    """An openpyxl reader that keeps a workbook's shared strings on disk, and not in one list in memory."""

    def __init__(self, archive: "_Archive", strings: IO[bytes]) -> None:
        super().__init__(archive.fp, read_only=True, data_only=True, keep_links=False)  # type: ignore[arg-type]
        self.archive = self._parts = archive
        self._effort = archive.effort
        self._strings = strings
        self._ends = array("Q", [0])

    def __getitem__(self, index: int) -> str:
        size = self._ends[index + 1] - self._ends[index]
        # The file holds a text once, however many cells show it.
        self._effort.grow("unpacked", size)
        self._strings.seek(self._ends[index])
        return self._strings.read(size).decode()

    def read_strings(self) -> None:
        self.shared_strings = self  # type: ignore[assignment]
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            self._parts.streams = True
            with self.archive.open(part.PartName[1:]) as source:
                events = iterparse(source, ("start", "end"))
                _, root = next(events)
                for event, node in events:
                    if event == "end" and node.tag == _STRING:
                        text = "".join(each.findtext(_TEXT) or "" for each in (node, *node.findall(_RUN)))
                        self._ends.append(self._ends[-1] + self._strings.write(text.encode()))
                        root.clear()
            self._parts.streams = False

    def read_worksheets(self) -> None:
        if len(self.parser.sheets) > limits.SHEETS:
            raise TooLargeError(f"A workbook may have at most {limits.SHEETS} sheets.")
        self._parts.streams = True
        super().read_worksheets()


class _Archive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes], effort: Effort) -> None:
        super().__init__(file)
        self.effort = effort
        # Whether the parts that are opened next are read item by item, as texts and rows are.
        self.streams = False
        effort.check_inflation(sum(each.file_size for each in self.infolist()), effort.size)
        for member in self.infolist():
            check_method(member, effort.filename)

    def open(self, name: Any, *args: Any, **options: Any) -> IO[bytes]:
        part = _Part(super().open(name, *args, **options), self.effort, streamed=self.streams)
        return io.BufferedReader(part, 1 << 16)


class _Part(io.RawIOBase):
    """A workbook's XML stream that refuses what must be held whole: a huge row, or a huge part with none."""

    def __init__(self, source: IO[bytes], effort: Effort, *, streamed: bool) -> None:
        self._source = source
        self._effort = effort
        self._streamed = streamed
        self._held = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._source.read(len(buffer))
        # A workbook has no use for entities, which can make a few bytes into many.
        if b"<!ENTITY" in chunk:
            raise ValueError("The part declares an entity.")
        self._held = 0 if self._streamed and _ITEM_END.search(chunk) else self._held + len(chunk)
        if self._held > limits.WORKBOOK_PART_BYTES:
            raise TooLargeError(
                f"{self._effort.filename} has a row, or formatting, of over "
                f"{limits.WORKBOOK_PART_BYTES // limits.MIB} MiB. Save the sheet as CSV."
            )
        self._effort.grow("unpacked", len(chunk))
        # Of a style or a merged range, openpyxl makes an object that costs ten times what a cell does.
        self._effort.spend(chunk.count(b"<") * (FORMATTING_TAG if self._held else XML_TAG))
        buffer[: len(chunk)] = chunk
        return len(chunk)
