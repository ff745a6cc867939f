"""A header and the rows below it, from delimited text or from a workbook."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain, dropwhile, islice
from typing import Protocol

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.text import folded
from worldview_datasets.formats.lines import FENCE, LINE_CHARACTERS, Line
from worldview_datasets.headings import named
from worldview_datasets.reading import LineError, Reading

HEADER_WITHIN = 30
DELIMITERS = ",;\t|"

_FORMATS = {"\t": "TSV", "": "Excel"}
_TOTALS = {"total", "totals", "grand total", "sum"}
_FIGURE = re.compile(r"[\d\s.,%+-]*")
_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#N/A"}

csv.field_size_limit(LINE_CHARACTERS)

Cells = tuple[int, list[str]]
# How well some cells would do as the header, or None if they would not. The highest wins, then the first.
Rank = Callable[[list[str]], tuple[int, ...] | None]


class Sheet(Protocol):
    name: str
    hidden: bool

    def rows(self) -> Iterator[Cells]: ...


@dataclass
class Grid:
    line: int
    header: list[str]
    # Empty for a sheet.
    delimiter: str
    above: list[Line]
    below: Iterator[Cells]

    def rows(self, reading: Reading) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each row of data: its number as a spreadsheet shows it, its line and its cells."""
        if len(self.header) > limits.COLUMNS:
            raise LineError(self.line, f"a table may have at most {limits.COLUMNS:,} columns.")
        reading.report.format = reading.report.format or _FORMATS.get(self.delimiter, "CSV")
        fenced = any(FENCE.fullmatch(text) for _, text in self.above)
        for line, text in self.above:
            if text.strip(DELIMITERS + ' \n"') and not (FENCE.fullmatch(text) or "sep=" in text[:5]):
                reading.skip(line, "above the header")
        for number, (line, cells) in enumerate(self.below, start=self.line + 1):
            first = next(filter(None, map(str.strip, cells)), None)
            if first is None:
                continue
            if first[0] == "`" and FENCE.fullmatch("".join(cells)):
                if fenced:
                    return self._skip_the_rest(reading)
            elif cells[: len(self.header)] == self.header:
                reading.skip(line, "the header again")
            elif first[0] in "-:" and not any(cell.strip().strip("-:") for cell in cells):
                reading.skip(line, "a rule of dashes")
            elif len(first) < 13 and _is_total(first, cells):
                reading.skip(line, "a row of totals")
            else:
                if not _ERRORS.isdisjoint(cells):
                    reading.doubt(
                        line, "a cell holds a spreadsheet's error, such as #NAME?, read as its text"
                    )
                yield number, line, self._fitted(line, cells)
        return None

    def _skip_the_rest(self, reading: Reading) -> None:
        for line, cells in self.below:
            if any(map(str.strip, cells)):
                reading.skip(line, "below the closing Markdown fence")

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        if not self.delimiter:
            return cells[:width] + [""] * (width - len(cells))
        if width == 1:
            # With one column there is nothing to delimit, so nobody quotes a comma.
            return [self.delimiter.join(cells)]
        check_width(line, cells, width, self.delimiter)
        return cells


def check_width(line: int, cells: list[str], width: int, delimiter: str) -> None:
    """Raise if a row has filled cells past the header's end. Empty ones are only a trailing delimiter."""
    if len(cells) > width and any(cell.strip() for cell in cells[width:]):
        raise LineError(
            line,
            f"it has {len(cells)} cells but the header has {width}. "
            f"Put double quotes round text that holds {delimiter!r}.",
        )


def cell_text(value: object) -> str:
    """Return a cell's value as the text that it would be in CSV."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return date.isoformat(value)
    return str(value)


def text_grid(head: list[Line], rest: Iterator[Line], rank: Rank) -> Grid | None:
    """Return the table whose header is among the `head` lines, below any title."""
    found = []
    for at in range(len(head)):
        for delimiter in DELIMITERS:
            # A heading may run over several lines, so the reader gets those that follow.
            reader = csv.reader((line for _, line in head[at:]), delimiter=delimiter, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:
                continue
            if (score := rank(cells)) is not None:
                found.append((score, -at, delimiter, cells, reader.line_num))
    if not found:
        return None
    _, above, delimiter, header, height = max(found, key=lambda each: each[:2])
    line, lines = head[-above][0], chain(head[height - above :], rest)
    rows = delimited_rows(lines, line + height, delimiter, trim=len(header) > 1)
    return Grid(line, header, delimiter, head[:-above], rows)


def sheet_grids(sheets: Sequence[Sheet], filename: str, rank: Rank, reading: Reading) -> dict[Sheet, Grid]:
    """Return the table on the sheet that was asked for, or else on each that has the header."""
    wanted = reading.options.sheet
    chosen = [each for each in sheets if (folded(each.name) == folded(wanted) if wanted else not each.hidden)]
    if wanted and not chosen:
        raise InvalidInputError(
            f"{filename} has no sheet `{wanted}`. It has {named(each.name for each in sheets)}."
        )
    grids = {each: grid for each in chosen if (grid := _on_sheet(each, rank))}
    if len(grids) > 1:
        # A sheet of notes may well have a cell that says "Questions", and nothing else of a header.
        best = max((rank(grid.header) or ())[:1] for grid in grids.values())
        lone = {each for each, grid in grids.items() if sum(map(bool, grid.header)) == 1 and best > (1,)}
        # One that has only models' names over its columns may hold their marks.
        guessed = {each for each, grid in grids.items() if (rank(grid.header) or ()) < (0,) <= best}
        grids = {each: grid for each, grid in grids.items() if each not in lone | guessed}
    for each in sheets:
        if not wanted and each not in grids and any(any(cells) for _, cells in islice(each.rows(), 100)):
            reading.skip(
                None, f"the sheet `{each.name[:80]}`: {'hidden' if each.hidden else 'no such table'}"
            )
    return grids


def delimited_rows(
    lines: Iterable[Line], first: int, delimiter: str, *, trim: bool = True
) -> Iterator[Cells]:
    """Yield each row, empty ones too, with the line that it starts on. `first` numbers the first line."""
    reader = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=trim, strict=True)
    start = first
    try:
        for cells in reader:
            yield start, cells
            start = first + reader.line_num
    except csv.Error as error:
        raise LineError(start, f"this row is not valid CSV ({error}). Check its quotes.") from None


def _on_sheet(sheet: Sheet, rank: Rank) -> Grid | None:
    rows = dropwhile(lambda row: not any(row[1]), sheet.rows())
    head = list(islice(rows, HEADER_WITHIN + 1))
    found = [(score, -at) for at, (_, cells) in enumerate(head) if (score := rank(cells)) is not None]
    if not found:
        return None
    at = -max(found)[1]
    above = [(line, "".join(cells)) for line, cells in head[:at]]
    return Grid(*head[at], "", above, chain(head[at + 1 :], rows))


def _is_total(first: str, cells: list[str]) -> bool:
    return (
        first.casefold().rstrip(":") in _TOTALS
        and len(cells) > 1
        and all(cell.strip() == first or _FIGURE.fullmatch(cell) for cell in cells)
    )
