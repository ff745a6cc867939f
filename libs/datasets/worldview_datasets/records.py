"""A user's file as numbered records with known fields, whatever its format."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Protocol, cast

from worldview_core import limits
from worldview_core.text import storable
from worldview_datasets.apps.evaluations import is_promptfoo_table, promptfoo_results
from worldview_datasets.columns import ANSWERS, Columns, Layout
from worldview_datasets.exported import is_sheet, restored
from worldview_datasets.formats.grids import Grid
from worldview_datasets.formats.sources import Part, parts_of
from worldview_datasets.reading import LineError, Reading, Record
from worldview_datasets.slices import GROUP, SOURCE, Slices
from worldview_datasets.wide import WideTable

# Stands for a column that holds the name of each row's file or sheet.
PART = "@source"

_BY_SHEET = (
    "a sheet with no column of models is an arm under its own name: if the sheets are topics, give "
    f"`--column category={PART}`, and to pool them, `--column model=`"
)


class Logs(Protocol):
    """A reader of the records that are not rows of fields, such as conversations."""

    def knows(self, value: Mapping[str, Any]) -> bool: ...

    def take(self, record: Record, labels: dict[str, object]) -> Iterator[Record]:
        """Yield the records that need not wait for the file's end. `labels` are the optional fields."""

    def row(self, record: Record, match: Mapping[str, str], picked: dict[str, object]) -> None:
        """Amend the fields that were `picked` from a plain row by what its other columns say."""

    def skip_other_kind(self, record: Record) -> bool:
        """Skip a record that lacks the fields if it is another kind of log entry, and return whether so."""

    def rest(self) -> Iterator[Record]:
        """Yield the records that had to wait until the whole file was read."""


def read_records(
    path: Path, filename: str, layout: Layout, reading: Reading | None = None, logs: Logs | None = None
) -> Iterator[Record]:
    """Yield each record with its first line's number. It has all required fields, and no unknown one."""
    reading = reading or Reading()
    columns = Columns(layout, reading, logs.knows if logs else None)
    slices = Slices(reading.options, grouped=GROUP in layout.settings)
    wide = WideTable(columns, reading)
    with closing(parts_of(path, filename, columns, reading, several=ANSWERS in layout.settings)) as parts:
        for part in parts:
            yield from _of_part(part, columns, slices, wide, logs)
    if logs:
        yield from logs.rest()
    columns.finish(filename)
    slices.finish(filename)
    wide.finish(filename)


def _of_part(
    part: Part, columns: Columns, slices: Slices, wide: WideTable, logs: Logs | None
) -> Iterator[Record]:
    source, options = part.source, part.reading.options
    name = part.name[-limits.LABEL_CHARACTERS :]
    extra = {PART: name} if PART in (*options.columns.values(), *options.slices) else {}
    pooled = extra or options.columns.get("model") == ""
    labels = {SOURCE: name} if part.is_among_several and not pooled else {}
    match, blank = None, {}
    if isinstance(source, Grid):
        blank, line = dict.fromkeys(source.header), part.reading.place(source.line)
        if not columns.is_log(blank):
            match = columns.match(line, [*source.header, *extra])
            wide.check_header(line, source.header)
            if labels and part.is_sheet and "model" not in match:
                part.reading.doubt(source.line, _BY_SHEET)
        source = _keyed(source, part.reading)
    for line, values in _placed(source, part.reading):
        record = line, values = line, values | extra if extra else values
        if logs and columns.is_log(values):
            yield from logs.take(record, columns.labels(record) | slices.of(record) | labels)
            continue
        if logs and not match and not columns.holds(values) and logs.skip_other_kind(record):
            continue
        picked = columns.pick(record, match)[1]
        if logs:
            picked |= slices.of((line, blank | values) if len(values) < len(blank) else record) | labels
        for cells, keys, fields in wide.rows(record, blank, match or columns.match(line, values), picked):
            if logs:
                logs.row((line, cells), keys, fields)
            columns.require((line, fields), values, keys)
            for each in columns.layout.lists:
                _decode_list(fields, each)
            yield line, fields


def _placed(records: Iterator[Record], reading: Reading) -> Iterator[Record]:
    with reading.placing():
        for line, values in records:
            yield reading.place(line), values


def text_of(record: Record, field: str, limit: int) -> str:
    line, values = record
    value = values.get(field)
    if isinstance(value, dict | list):
        raise LineError(line, f"`{field}` must be text, not a JSON object or list.")
    if isinstance(value, bool):
        raise LineError(line, f"`{field}` must be text, not true or false.")
    # NaN is how Python writes a value that a data frame lacks.
    text = (
        ""
        if value is None or (isinstance(value, float) and math.isnan(value))
        else storable(str(value)).strip()
    )
    if len(text) > limit:
        raise LineError(line, f"`{field}` is over {limit:,} characters long.")
    return text


def _keyed(grid: Grid, reading: Reading) -> Iterator[Record]:
    if is_promptfoo_table(grid.header):
        return promptfoo_results(grid.header, grid.rows(reading))
    rows = ((line, dict(zip(grid.header, cells, strict=False))) for _, line, cells in grid.rows(reading))
    return restored(rows) if is_sheet(grid.header) else cast(Iterator[Record], rows)


def _decode_list(values: dict[str, object], name: str) -> None:
    if isinstance(text := values.get(name), str) and text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            values[name] = json.loads(text)
