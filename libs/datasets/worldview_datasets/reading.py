"""One reading of a file: what the user asked for, and an account by row of what was skipped or doubtful."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Self

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.readings import READER_VERSION, ROWS_NAMED, ReadOptions, ReadReport, Remark
from worldview_datasets.formats.effort import SKIPPED_RECORD, Effort

_REASONS = 50

Record = tuple[int, dict[str, object]]


class Place(int):
    """A line number with a label, for where "line 7" would not find the row: a sheet, or one-line JSON."""

    label: str
    # Numbers the JSON list that holds the record, which may be one conversation among several.
    within: int

    def __new__(cls, number: int, label: str, within: int = 0) -> Self:
        place = super().__new__(cls, number)
        place.label, place.within = label, within
        return place


def where(line: int) -> str:
    return line.label if isinstance(line, Place) else f"line {line}"


class LineError(InvalidInputError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{where(line)}: {problem}")
        self.line, self.problem = line, problem


@contextmanager
def naming(filename: str) -> Iterator[None]:
    """Put the file's name before the line that an error names."""
    try:
        yield
    except LineError as error:
        raise InvalidInputError(f"{filename}, {error}") from None


class Reading:
    def __init__(self, options: ReadOptions | None = None) -> None:
        self.options = options or ReadOptions()
        self.report = ReadReport(reader_version=READER_VERSION)
        self.effort = Effort()
        # The file or sheet that is being read, if it is one of several.
        self.part = ""

    def of_part(self, name: str | None, sheet: str | None) -> Self:
        """Return a reading of one file or sheet, which goes into the same report and account."""
        reading = copy(self)
        reading.options = self.options.model_copy(update={"sheet": sheet})
        reading.part = ", ".join(filter(None, (self.part, name and name[-limits.LABEL_CHARACTERS :])))
        return reading

    def place(self, line: int) -> int:
        """Return the line labelled with its file or sheet, if the upload has several."""
        return Place(line, f"{self.part}, {where(line)}", getattr(line, "within", 0)) if self.part else line

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Put the part's name before the line that an error names."""
        try:
            yield
        except LineError as error:
            raise LineError(self.place(error.line), error.problem) from None

    def skip(self, line: int | None, reason: str) -> None:
        self.effort.spend(SKIPPED_RECORD)
        _remark(self.report.skipped, line and self.place(line), reason)

    def doubt(self, line: int | None, reason: str) -> None:
        _remark(self.report.doubts, line and self.place(line), reason)


def _remark(remarks: list[Remark], line: int | None, reason: str) -> None:
    remark = next((each for each in remarks if each.reason == reason), None)
    if remark is None and len(remarks) >= _REASONS:
        remark = remarks[-1]
    elif remark is None:
        remarks.append(remark := Remark(reason=reason if len(remarks) < _REASONS - 1 else "other reasons"))
    remark.count += 1
    if line is not None and len(remark.rows) < ROWS_NAMED and where(line) not in remark.rows:
        remark.rows.append(where(line))
