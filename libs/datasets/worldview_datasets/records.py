"""A user's file as numbered records with known fields, whatever its format."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, cast

from worldview_core.text import storable
from worldview_datasets.columns import Columns, Layout
from worldview_datasets.exported import is_sheet, restored
from worldview_datasets.formats.grids import Grid
from worldview_datasets.formats.sources import open_source
from worldview_datasets.reading import LineError, Reading, Record
from worldview_datasets.slices import GROUP, Slices


class Logs(Protocol):
    """A reader of the records that are not rows of fields, such as conversations."""

    def knows(self, value: Mapping[str, Any]) -> bool: ...

    def take(self, record: Record, labels: dict[str, object]) -> Iterator[Record]:
        """What the record gives at once. `labels` are its optional fields."""

    def row(self, record: Record, match: Mapping[str, str], picked: dict[str, object]) -> None:
        """Amend the fields that were `picked` from a plain row by what its other columns say."""

    def passes_over(self, record: Record) -> bool:
        """Whether a record that lacks the fields is something else that the log holds."""

    def rest(self) -> Iterator[Record]:
        """What could be given only once the whole file was seen."""


def read_records(
    path: Path, filename: str, layout: Layout, reading: Reading | None = None, logs: Logs | None = None
) -> Iterator[Record]:
    """Each record with its first line's number. It holds all required fields, and no unknown one."""
    reading = reading or Reading()
    columns = Columns(layout, reading, logs.knows if logs else None)
    slices = Slices(reading.options, grouped=GROUP in layout.settings)
    with open_source(path, filename, columns, reading) as source:
        match, blank = None, {}
        if isinstance(source, Grid):
            blank = dict.fromkeys(source.header)
            if not columns.is_log(dict.fromkeys(source.header)):
                match = columns.match(source.line, source.header)
            source = _keyed(source, reading)
        for record in source:
            line, values = record
            if logs and columns.is_log(values):
                yield from logs.take(record, columns.labels(record) | slices.of(record))
                continue
            if logs and not match and not columns.holds(values) and logs.passes_over(record):
                continue
            picked = columns.pick(record, match)
            if logs:
                picked[1].update(slices.of((line, blank | values) if len(values) < len(blank) else record))
                logs.row(record, match or columns.match(line, values), picked[1])
            columns.require(picked, values)
            for name in layout.lists:
                _decode_list(picked[1], name)
            yield picked
    if logs:
        yield from logs.rest()
    columns.finish(filename)
    slices.finish(filename)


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
    rows = ((line, dict(zip(grid.header, cells, strict=False))) for _, line, cells in grid.rows(reading))
    return restored(rows) if is_sheet(grid.header) else cast(Iterator[Record], rows)


def _decode_list(values: dict[str, object], name: str) -> None:
    if isinstance(text := values.get(name), str) and text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            values[name] = json.loads(text)
