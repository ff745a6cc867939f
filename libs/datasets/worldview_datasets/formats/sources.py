"""Opens any uploaded file as tables or records. The file's content decides its format, not its name."""

import csv
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path, PurePath

from worldview_core.errors import InvalidInputError
from worldview_core.text import folded
from worldview_datasets.formats.archives import File, Form, files_in, stem
from worldview_datasets.formats.conversions import open_records, open_sheets
from worldview_datasets.formats.cursors import Cursor
from worldview_datasets.formats.documents import Document, Shape
from worldview_datasets.formats.grids import DELIMITERS, HEADER_WITHIN, Grid, Sheet, sheet_grids, text_grid
from worldview_datasets.formats.inspect_logs import samples_in
from worldview_datasets.formats.lines import FENCE, Line, read_pieces, whole
from worldview_datasets.headings import is_annotation, named, quoted
from worldview_datasets.reading import LineError, Reading, Record

# A title may start with a bracket too, as "[Draft] Questions" does.
_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|$))')
_SURELY_JSON = re.compile(r'\s*(\[\s*)*(\{\s*"|\["|[\[{]\s*$)')
_PREAMBLE = re.compile(r"\s*(```|//|#|$)")
_HEADING = re.compile(r"\S{1,60}(?: \S{1,30}){0,5}(?<![.!?؟？。])")
_ASKS = ("?", "؟", "？")


Source = Grid | Iterator[Record]


@dataclass(frozen=True)
class Part:
    """A file, or one sheet of it."""

    source: Source
    reading: Reading
    name: str
    # Whether the upload has other parts, from which the name distinguishes it.
    is_among_several: bool
    is_sheet: bool = False


@contextmanager
def open_source(path: Path, filename: str, shape: Shape, reading: Reading) -> Iterator[Source]:
    with closing(parts_of(path, filename, shape, reading, several=False)) as parts:
        yield next(parts).source


def parts_of(path: Path, filename: str, shape: Shape, reading: Reading, *, several: bool) -> Generator[Part]:
    """Yield each part, which is open until the next is asked for. `several` allows more than one table."""
    formats: dict[str | None, None] = {}
    for file in files_in(path, filename, reading, several=several):
        reading.report.format = None if file.form is Form.TEXT else file.form.value
        with ExitStack() as stack:
            if file.form in (Form.XLSX, Form.XLS, Form.ODS):
                yield from _sheets(stack.enter_context(_open_workbook(file)), file, shape, several)
            else:
                source = stack.enter_context(_open_file(file, shape))
                yield Part(source, file.reading, file.label or stem(file.name), bool(file.label))
        formats[reading.report.format] = None
    reading.report.format = " and ".join(filter(None, formats)) or None


def _open_file(file: File, shape: Shape) -> AbstractContextManager[Source]:
    if file.form is Form.PARQUET:
        return open_records(file)
    if file.form is Form.INSPECT:
        return nullcontext(samples_in(file))
    suffix = PurePath(file.name.lower().removesuffix(".gz")).suffix
    with file.reading.placing():
        return nullcontext(_from_text(read_pieces(file), suffix, shape, file.reading))


def _open_workbook(file: File) -> AbstractContextManager[Sequence[Sheet]]:
    if file.form is not Form.XLSX:
        return open_sheets(file)
    # Importing openpyxl would slow the start of every command.
    from worldview_datasets.formats.workbooks import open_workbook

    return open_workbook(file.content, file.name, file.reading.effort)


def _sheets(sheets: Sequence[Sheet], file: File, shape: Shape, several: bool) -> Iterator[Part]:
    reading = file.reading
    grids = {each.name: grid for each, grid in sheet_grids(sheets, file.name, shape.rank, reading).items()}
    if not grids:
        shown = [each for each in sheets if not each.hidden]
        shown = [each for each in shown if folded(each.name) == folded(reading.options.sheet or "")] or shown
        rows = (cells for each in shown for _, cells in islice(each.rows(), 5))
        wanted = shape.wanted(_likeliest_header(rows))
        raise InvalidInputError(f"{file.name} has no sheet with a header row that names {wanted}")
    guessed = any((shape.rank(each.header) or ()) < (0,) for each in grids.values())
    if len(grids) > 1 and (guessed or not several or all(map(is_annotation, grids))):
        advice = f"Name one, as `--sheet {quoted(next(iter(grids)))}`."
        raise InvalidInputError(f"{file.name} has such a table on {named(grids)}. {advice}")
    if len(grids) == 1:
        yield Part(next(iter(grids.values())), reading, file.label or stem(file.name), bool(file.label))
        return
    for name, grid in grids.items():
        if is_annotation(name):
            reading.skip(None, f"the sheet `{name[:80]}`: by its name, it holds no chatbot's answers")
        else:
            label = f"{file.label}/{name}" if file.label else name
            yield Part(grid, reading.of_part(f"sheet `{name}`", None), label, True, is_sheet=True)


def _from_text(pieces: Iterator[Line], suffix: str, shape: Shape, reading: Reading) -> Source:
    pieces = dropwhile(lambda line: not line[1].strip(), pieces)
    head = list(islice(pieces, 1))
    if not head:
        return iter(())
    first, opening = head[0]
    while len(head) < HEADER_WITHIN and _PREAMBLE.match(head[-1][1]) and (following := next(pieces, None)):
        head.append(following)
    if _JSON.match(opening) or _SURELY_JSON.match(head[-1][1]):
        return Document(Cursor(chain(head[-1:], pieces), head[-1][0]), shape, reading).records()
    lines = whole(chain(head, pieces))
    head = list(islice(lines, HEADER_WITHIN + 1))
    grid = text_grid(head, lines, shape.rank)
    # A list may hold a line such as "Prompts" too, and only a field's own name is surely a header.
    asked = grid and next((number for number, line in grid.above if line.rstrip().endswith(_ASKS)), None)
    if grid and not (asked and len(grid.header) == 1):
        return grid
    if grid and asked and grid.header[0].strip().casefold().removesuffix("s") == shape.listed:
        raise LineError(grid.line, f"as a header, this would leave out line {asked}. Remove one.")
    if suffix in {".jsonl", ".ndjson"}:
        return Document(Cursor(chain(head, lines), head[0][0]), shape, reading).records()
    headed = any(shape.shares(cell) for cell in re.split(f"[{DELIMITERS}]", opening))
    if shape.listed and suffix not in {".csv", ".tsv"} and not headed and not reading.options.columns:
        reading.report.format = "text"
        return _listed(chain(head, lines), shape.listed)
    rows = (_cells_of(line) for _, line in head[:5])
    raise LineError(
        first, f"expected JSON, or a header row that names {shape.wanted(_likeliest_header(rows))}"
    )


def _cells_of(line: str) -> list[str]:
    return max((next(csv.reader([line.strip()], delimiter=each), []) for each in DELIMITERS), key=len)


def _likeliest_header(rows: Iterable[list[str]]) -> list[str]:
    """Return the first row of several short cells, so that an error never quotes a row of answers."""
    filled = ([cell.strip() for cell in cells if cell.strip()] for cells in rows)
    return next((cells for cells in filled if len(cells) > 1 and all(map(_HEADING.fullmatch, cells))), [])


def _listed(lines: Iterable[Line], field: str) -> Iterator[Record]:
    for number, line in lines:
        if _SURELY_JSON.match(line):
            raise LineError(number, "this is JSON, in what began as a plain list. Remove the lines above it.")
        if line.strip() and not line.lstrip().startswith("#") and not FENCE.fullmatch(line):
            yield number, {field: line}
