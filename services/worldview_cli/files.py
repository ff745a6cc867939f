"""The flags that say how to read a file, and an upload that tells what was skipped."""

import os
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import IO, Annotated

from worldview_cli.exits import say
from worldview_cli.options import option
from worldview_cli.output.printing import plain
from worldview_client import Worldview
from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.readings import Order, ReadOptions
from worldview_core.text import storable
from worldview_datasets.formats.archives import ALL_DATA
from worldview_datasets.formats.lines import read_lines
from worldview_datasets.reading import Reading, naming
from worldview_runtime.scratch import unnamed_file

_PANEL = "Reading files"
Columns = Annotated[
    list[str] | None, option(_PANEL, "FIELD=NAME", "A column of an unusual name: answer=reply. Repeatable.")
]
Encoding = Annotated[str | None, option(_PANEL, "NAME", "Such as windows-1250. By default, it is detected.")]
Sheet = Annotated[str | None, option(_PANEL, "NAME", "A sheet, a file in a zip, or a JSON list's key.")]
MessageOrder = Annotated[
    Order | None, option(_PANEL, "ORDER", "oldest-first or newest-first, for messages that have no times.")
]
BatchInput = Annotated[
    Path | None, option(_PANEL, "FILE", "The batch's input, for the questions that its output lacks.")
]


def read_options(
    columns: list[str] | None,
    encoding: str | None,
    sheet: str | None,
    *files: object,
    order: Order | None = None,
) -> ReadOptions:
    options = ReadOptions.given(columns or (), encoding, sheet, order)
    if options.query() and not any(files):
        flags = "--order goes" if order else "--column, --encoding and --sheet go"
        raise InvalidInputError(f"{flags} with a file of your own.")
    return options


def split(options: ReadOptions, fields: Collection[str]) -> tuple[ReadOptions, ReadOptions]:
    """Split the options between two kinds of file: the kind that has these fields, then the other."""
    own = {name: column for name, column in options.columns.items() if name in fields}
    others = {name: column for name, column in options.columns.items() if name not in fields}
    return options.model_copy(update={"columns": own}), options.model_copy(update={"columns": others})


def upload(
    api: Worldview,
    kind: str,
    given: Path | list[Path],
    options: ReadOptions | None = None,
    batch_input: Path | None = None,
) -> str:
    """Upload one or more files as one dataset, print the reader's remarks, and return the dataset's id."""
    options = options or ReadOptions()
    path, *others = given if isinstance(given, list) else [given]
    if others:
        with unnamed_file() as (file, archive):
            _zip(file, [path, *others, *filter(None, [batch_input])])
            path = Path(f"{path.name[:200]} and {len(others)} more")
            dataset = api.datasets.upload(kind, archive, **options.query(), filename=path.name)
    elif batch_input:
        with unnamed_file() as (file, joint):
            _join(file, options, path, batch_input)
            query = options.query() | {"encoding": "utf-8", "filename": path.name}
            dataset = api.datasets.upload(kind, joint, **query)
    else:
        dataset = api.datasets.upload(kind, path, **options.query())
    for heading, remarks in (("Skipped", dataset.reading.skipped), ("Check", dataset.reading.doubts)):
        for remark in remarks:
            say(plain(f"{heading} in {path.name}: {remark}.").plain)
    return dataset.id


def _zip(file: IO[bytes], paths: list[Path]) -> None:
    # A file's folder is sent only where its name does not tell it from the others.
    whole = [Path(os.path.abspath(each)) for each in paths]  # noqa: PTH100
    if len(set(whole)) < len(whole):
        raise InvalidInputError("A file is given twice. Give each once.")
    alike = len({each.name for each in whole}) < len(whole)
    names = [str(each.relative_to(os.path.commonpath(whole))) if alike else each.name for each in whole]
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = ALL_DATA
        for path, name in zip(paths, names, strict=True):
            try:
                with path.open("rb") as source, archive.open(storable(name), "w") as member:
                    while piece := source.read(limits.MIB):
                        member.write(piece)
                        if file.tell() > limits.UPLOAD_BYTES:
                            raise InvalidInputError(
                                f"The files come to over {limits.UPLOAD_BYTES // limits.MIB} MiB. Gzip them."
                            )
            except OSError as error:
                raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    file.flush()
    file.seek(0)


def _join(file: IO[bytes], options: ReadOptions, *paths: Path) -> None:
    for path in paths:
        try:
            with naming(path.name):
                lines = read_lines(path, path.name, Reading(options))
                file.writelines(line.rstrip("\n").encode() + b"\n" for _, line in lines)
                file.flush()
        except OSError as error:
            raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    file.seek(0)
