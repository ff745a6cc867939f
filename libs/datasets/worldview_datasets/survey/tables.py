"""A file of respondents as a header and rows, before any instrument gives the cells a meaning."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.formats.grids import Grid, cell_text
from worldview_datasets.formats.sources import open_source
from worldview_datasets.reading import LineError, Reading, Record, naming
from worldview_datasets.survey.headings import HEADER, Headings, first_words, plain_headings, wvs_headings
from worldview_datasets.survey.labels import is_dont_know, is_missing, label_key, name_key, vocabulary
from worldview_datasets.survey.places import country_name

# The row's number in a spreadsheet, its country if it names one, and its cells.
TableRow = tuple[int, str | None, list[str]]


@dataclass(frozen=True)
class TableSummary:
    rows: int
    # How many rows each country has, in the order of the file.
    countries: dict[str, int]


def survey_table_summary(path: Path, filename: str, reading: Reading | None = None) -> TableSummary:
    """Check what can be checked without an instrument."""
    with naming(filename), closing(Table(path, filename, reading)) as table:
        rows = sum(1 for _ in table.rows())
    return TableSummary(rows, dict(table.countries))


class Table:
    def __init__(self, path: Path, filename: str, reading: Reading | None = None) -> None:
        self.filename = filename
        self._reading = reading = reading or Reading()
        self.mapped = reading.options.columns
        headings = Headings(self.mapped)
        with ExitStack() as stack:
            source = stack.enter_context(open_source(path, filename, headings, reading))
            if isinstance(source, Grid):
                while not source.header[-1].strip():
                    source.header.pop()
                self._line, header, self._rows = source.line, source.header, source.rows(reading)
            else:
                # A record may leave out what was not answered, so the keys take a pass of their own.
                self._line, header = 1, _keys(source, filename)
                if headings.rank(header) is None:
                    raise InvalidInputError(f"{filename} needs keys that name {HEADER}")
                again = stack.enter_context(open_source(path, filename, headings, Reading(reading.options)))
                self._rows = _cells(again, header)  # type: ignore[arg-type]
            self.header = headings.renamed(header, filename)
            self.close = stack.pop_all().close
        self._whole: dict[str, list[int]] = {}
        self._first_words: dict[str, list[int]] = {}
        for column, heading in enumerate(self.header):
            self._whole.setdefault(name_key(heading), []).append(column)
            if name_key(heading) not in plain_headings():
                for word in first_words(heading):
                    self._first_words.setdefault(word, []).append(column)
        # The one rule that tells the survey's codes from option numbers.
        self.is_wvs = not wvs_headings().isdisjoint(self._first_words)
        self.countries: Counter[str] = Counter()

    def column(self, name: str) -> int | None:
        """Return the column with that heading, or else whose heading has it as its first word."""
        return self._only(name, self._whole.get(name_key(name)) or self._first_words.get(label_key(name), []))

    def demographic(self, field: str) -> tuple[int, bool] | None:
        """Return the column of a dimension or of the country, and whether it is a WVS column."""
        names = vocabulary()["columns"][field]
        for name in names["wvs"]:
            if (column := self.column(name)) is not None:
                return column, True
        # A file with both `region` and `city` means the first.
        for name in names["plain"]:
            if (column := self._only(name, self._whole.get(name_key(name), []))) is not None:
                return column, False
        return None

    def rows(self) -> Iterator[TableRow]:
        """Yield the data rows, each at least as wide as the header, and count them in `countries`."""
        width, count = len(self.header), 0
        country_column = self.demographic("country")
        spellings: dict[str, str] = {}
        for number, line, cells in self._rows:
            # A record of JSON may be blank too.
            if not any(cell.strip().strip("-") for cell in cells):
                continue
            cells += [""] * (width - len(cells))
            count += 1
            if count > limits.SURVEY_ROWS:
                raise TooLargeError(f"{self.filename} has over {limits.SURVEY_ROWS:,} rows. Split it.")
            country = None
            if country_column and (named := _country(cells[country_column[0]][: limits.LABEL_CHARACTERS])):
                country = spellings.setdefault(name_key(named), named)
                self.countries[country] += 1
                if len(spellings) > limits.SURVEY_COUNTRIES:
                    raise LineError(line, f"a file may name at most {limits.SURVEY_COUNTRIES} countries.")
            yield number, country, cells
        if not count:
            raise InvalidInputError(f"{self.filename} holds no respondents.")

    def _only(self, name: str, columns: list[int]) -> int | None:
        if len(columns) > 1:
            raise LineError(self._line, f"`{name[:60]}` is there twice. Remove or rename one.")
        return columns[0] if columns else None


def _keys(records: Iterator[Record], filename: str) -> list[str]:
    keys: dict[str, str] = {}
    for line, values in records:
        for key in values:
            keys.setdefault(key.strip().casefold(), key)
        if len(keys) > limits.COLUMNS:
            raise LineError(line, f"the records have over {limits.COLUMNS:,} different keys.")
    if not keys:
        raise InvalidInputError(f"{filename} holds no respondents.")
    return list(keys.values())


def _cells(records: Iterator[Record], header: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    places = {key.strip().casefold(): at for at, key in enumerate(header)}
    for number, (line, values) in enumerate(records, start=1):
        cells = [""] * len(header)
        for key, value in values.items():
            cells[places[key.strip().casefold()]] = cell_text(value)
        yield number, line, cells


@lru_cache(maxsize=1024)
def _country(cell: str) -> str | None:
    key = label_key(cell)
    return None if is_missing(key) or is_dont_know(key) or key.startswith("-") else country_name(cell)
