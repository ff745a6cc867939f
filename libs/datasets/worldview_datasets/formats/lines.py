"""A user's file as numbered lines of text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_datasets.formats.archives import File, Form, files_in
from worldview_datasets.formats.charsets import detected
from worldview_datasets.reading import LineError, Reading

# Room for a question and an answer at their limits, every character written as a JSON surrogate pair.
LINE_CHARACTERS = 25 * limits.TEXT_CHARACTERS
# What a chat or a README puts round a file's text.
FENCE = re.compile(r"\s*```[\w-]*\s*")

_OPENING_BYTES = 4 * limits.MIB
_AS_UTF_8 = (
    'the file as UTF-8 (in Excel, as "CSV UTF-8"), or name its encoding with `--encoding`: '
    "windows-1252 is Excel's in English and Western European languages, and windows-1256 in Arabic."
)
_UNDECODED = re.compile("[\udc80-\udcff]")

Line = tuple[int, str]


def read_lines(path: Path, filename: str, reading: Reading | None = None) -> Iterator[Line]:
    for file in files_in(path, filename, reading or Reading()):
        if file.form is not Form.TEXT:
            raise InvalidInputError(
                f"{filename} is in the {file.form} format, and this kind of file is JSON."
            )
        yield from whole(read_pieces(file))


def whole(pieces: Iterable[Line]) -> Iterator[Line]:
    for number, line in pieces:
        if len(line) >= LINE_CHARACTERS:
            raise LineError(number, f"it is over {LINE_CHARACTERS:,} characters long.")
        yield number, line


def read_pieces(file: File) -> Iterator[Line]:
    """Yield the decoded lines, a very long one in several pieces, since JSON may be all on one line."""
    source, reading = io.BufferedReader(file.content, _OPENING_BYTES), file.reading
    given = reading.options.encoding
    if not (name := given or detected(source.peek())):
        raise InvalidInputError(
            f"{file.name} is not UTF-8, and its encoding is not certain. Save {_AS_UTF_8}"
        )
    encoding = codecs.lookup(name).name.removesuffix("-sig")
    reading.report.encoding = encoding
    guessed = not given and not encoding.startswith("utf")
    not_text = f"this is not {encoding.upper()} text"
    number, starts = 1, True
    # Undecodable bytes are let through as surrogates so that the error can name their line.
    text = io.TextIOWrapper(source, encoding, errors="surrogateescape")
    try:
        while piece := text.readline(LINE_CHARACTERS + 1):
            if "\x00" in piece:
                raise LineError(number, f"{not_text}: it holds a NUL character. Remove it, save {_AS_UTF_8}")
            if not piece.isascii() and _UNDECODED.search(piece):
                raise LineError(number, f"{not_text}. Save {_AS_UTF_8}")
            if guessed and not piece.isascii():
                reading.doubt(
                    number,
                    f"the file is not UTF-8, and its letters were read as {encoding}, as detected: "
                    "if it was saved otherwise, name its `--encoding`",
                )
            # Files joined end to end carry a byte-order mark from each.
            yield number, piece.removeprefix("\ufeff") if starts else piece
            starts = piece[-1] == "\n"
            number += starts
    except UnicodeError:
        raise LineError(number, f"{not_text}. Save {_AS_UTF_8}") from None
