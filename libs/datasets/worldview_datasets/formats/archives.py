"""Finds the data files in an upload or its zip archive. First bytes decide the format, not names."""

import io
import re
import shutil
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.text import folded
from worldview_datasets.formats.packing import gunzipped, member_of, scanned, translate_unpack_errors
from worldview_datasets.headings import named, quoted
from worldview_datasets.reading import Reading

# The comment of an archive in which every file is data, whatever its name.
ALL_DATA = b"worldview: all data"

_ZIP = b"PK\x03\x04"
_DEPTH = 2
_TEXTS = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson"}
_DATA = {*_TEXTS, ".xlsx", ".xls", ".ods", ".parquet", ".eval", ".gz", ".zip"}
_HIDDEN = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$)|/$")
_CONVERSATIONS = re.compile(r"conversations(?:-\d{3})?\.json")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_UNREAD = {b"%PDF-": "a PDF", b"$FL2": "an SPSS file", b"<stata_dta>": "a Stata file"}


class Form(StrEnum):
    TEXT = "text"
    XLSX = "Excel"
    XLS = "Excel 97"
    ODS = "OpenDocument"
    PARQUET = "Parquet"
    INSPECT = ".eval"


_OPENINGS = {b"\xd0\xcf\x11\xe0": Form.XLS, b"PAR1\x15": Form.PARQUET}


@dataclass(frozen=True)
class File:
    name: str
    form: Form
    # It can seek, unless it is text.
    content: io.BufferedReader
    reading: Reading
    # The name that distinguishes it from the other files of its archive, if there are any.
    label: str | None


def files_in(path: Path, filename: str, reading: Reading, *, several: bool = False) -> Generator[File]:
    """Yield each file, which is open until the next is asked for."""
    reading.effort.begin(filename, path.stat().st_size)
    with path.open("rb") as sent:
        yield from _files(reading.effort.metered(sent), filename, reading, None, several, 0)


def stem(name: str) -> str:
    path = PurePosixPath(name)
    return stem(path.stem) if path.suffix.lower() in _DATA else path.name


def _files(
    file: io.BufferedReader, name: str, reading: Reading, label: str | None, several: bool, depth: int
) -> Iterator[File]:
    file = gunzipped(file, name, reading.effort)
    opening = file.peek(16)
    for start, kind in _UNREAD.items():
        if opening.startswith(start):
            raise InvalidInputError(f"{name} is {kind}. Save it as CSV, .xlsx or JSON.")
    form = next((each for start, each in _OPENINGS.items() if opening.startswith(start)), None)
    if not form and not opening.startswith(_ZIP):
        yield File(name, Form.TEXT, scanned(file, reading.effort), reading, label)
        return
    with ExitStack() as stack:
        if not file.seekable():
            # Zip archives, workbooks and Parquet are read from their end, so they must be seekable.
            shutil.copyfileobj(file, copy := stack.enter_context(TemporaryFile()))
            copy.seek(0)
            file = io.BufferedReader(copy)
        if not form:
            with translate_unpack_errors(name):
                archive = stack.enter_context(zipfile.ZipFile(file))
            form = None if archive.comment == ALL_DATA else _form_of(archive.namelist())
        if form:
            file.seek(0)
            yield File(name, form, file, reading, label)
            return
        if depth == _DEPTH:
            raise InvalidInputError(f"{name} is an archive inside two others. Unpack them.")
        for member, inner, told in _members(archive, name, reading, several):
            content = member_of(archive, archive.getinfo(member), name, reading.effort)
            joined = "/".join(filter(None, (label, told))) or None
            yield from _files(content, member[-255:], inner, joined, several, depth + 1)


def _form_of(names: list[str]) -> Form | None:
    if any(each.startswith("xl/") for each in names):
        return Form.XLSX
    if "_journal/start.json" in names or {"header.json", "summaries.json"} <= set(names):
        return Form.INSPECT
    return Form.ODS if "content.xml" in names and "mimetype" in names else None


def _members(
    archive: zipfile.ZipFile, filename: str, reading: Reading, several: bool
) -> list[tuple[str, Reading, str | None]]:
    """Return the members to read, each with its own reading and its label."""
    names = found = list(dict.fromkeys(archive.namelist()))
    is_export = False
    if archive.comment != ALL_DATA:
        names = [each for each in names if not _HIDDEN.search(each)]
        found = [each for each in names if PurePosixPath(each).suffix.lower() in _DATA]
        found = [each for each in found if not _ABOUT.fullmatch(stem(each))] or found
        # The exports of ChatGPT and Claude also hold the account's details, and the files that were attached.
        chats = [each for each in found if _CONVERSATIONS.fullmatch(PurePosixPath(each).name)]
        is_export = len({PurePosixPath(each).parent for each in chats}) == 1
        found = chats if is_export else found
    if not found:
        raise InvalidInputError(
            f"{filename} is a zip archive with no file of data, or a document that is no workbook. It holds "
            f"{named(names) or 'nothing'}. Give a table, JSON or a log."
        )
    wanted = folded(reading.options.sheet or "")
    if len(names) > 1 and (chosen := [each for each in names if folded(each) == wanted]):
        return [(chosen[0], reading.of_part(None, None), None)]
    if not several:
        # A table may come with a workbook that explains its codes.
        found = [each for each in found if PurePosixPath(each).suffix.lower() in _TEXTS] or found
    if len(found) > 1 and not (several or is_export):
        raise InvalidInputError(
            f"{filename} holds {named(found)}. Name one, as `--sheet {quoted(found[0])}`."
        )
    if len(found) > limits.FILES:
        raise TooLargeError(f"{filename} holds over {limits.FILES} files of data. Split it.")
    if others := [each for each in names if each not in found]:
        reading.skip(None, f"the archive's other files, such as {named(others, most=5)}")
    if len(found) == 1:
        return [(found[0], reading, None)]
    labels = {} if is_export else _labels(found)
    return [(each, reading.of_part(each, reading.options.sheet), labels.get(each)) for each in found]


def _labels(names: list[str]) -> dict[str, str]:
    """Return the shortest names that tell the files apart: `a` for `runs/a.csv` or `a/answers.csv`."""
    paths = list(map(PurePosixPath, names))
    choices = (map(stem, names), (each.parent.name for each in paths), (each.name for each in paths))
    distinct = (each for each in map(list, choices) if len(set(map(folded, each)) - {""}) == len(names))
    return dict(zip(names, next(distinct, names), strict=True))
