"""Packed bytes as a stream: gzip, and the members of a zip archive."""

import copy
import errno
import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from worldview_core.errors import InvalidInputError
from worldview_datasets.formats.effort import Effort

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZIP_ZSTANDARD = 93
# zipfile raises RuntimeError for a password, and the last two for an offset or a name that cannot be.
_DAMAGE = (
    *(EOFError, RuntimeError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, zstd.ZstdError),
    *(OverflowError, UnicodeDecodeError),
)


@contextmanager
def translate_unpack_errors(filename: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        # A damaged archive may point before its own start. Any other fault of the disk is not the file's.
        if not isinstance(error, _DAMAGE) and error.errno != errno.EINVAL:
            raise
        raise InvalidInputError(
            f"{filename} cannot be unpacked: it is cut short, damaged or locked. "
            "Fetch it again, or unpack it yourself and give the file inside."
        ) from None


def gunzipped(file: io.BufferedReader, filename: str, effort: Effort) -> io.BufferedReader:
    """Return the file as it is, unless it is gzipped."""
    is_packed = file.peek(2).startswith(b"\x1f\x8b")
    return _unpacking(gzip.GzipFile(fileobj=file), filename, effort) if is_packed else file


def member_of(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, filename: str, effort: Effort
) -> io.BufferedReader:
    with translate_unpack_errors(filename):
        if member.compress_type != _ZIP_ZSTANDARD:
            check_method(member, filename)
            return _unpacking(archive.open(member), filename, effort)
        # Inspect packs with Zstandard. Where zipfile knows that, it unpacks a whole block at once.
        packed, plain = copy.copy(member), copy.copy(member)
        packed.compress_type = plain.compress_type = zipfile.ZIP_STORED
        packed.file_size, plain.compress_size = member.compress_size, member.file_size
        del packed.CRC
        checked = zipfile.ZipExtFile(zstd.ZstdFile(archive.open(packed)), "r", plain)
        return _unpacking(checked, filename, effort)


def scanned(text: io.BufferedReader, effort: Effort) -> io.BufferedReader:
    """Return a text whose lines and cells are accounted for as it is read."""
    return io.BufferedReader(_Watched(text, effort.filename, effort.scan))


def check_method(member: zipfile.ZipInfo, filename: str) -> None:
    """Refuse bzip2 and LZMA, since zipfile unpacks a whole block of them at once, even of gigabytes."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInputError(
            f"{filename} is a zip archive that is not packed with Deflate. "
            "Unpack it yourself and give the file inside, or gzip that."
        )


def _unpacking(source: IO[bytes] | io.BufferedIOBase, filename: str, effort: Effort) -> io.BufferedReader:
    return io.BufferedReader(_Watched(source, filename, lambda chunk: effort.grow("inflated", len(chunk))))


class _Watched(io.RawIOBase):
    def __init__(
        self, source: IO[bytes] | io.BufferedIOBase, filename: str, account: Callable[[bytes], None]
    ) -> None:
        self._source = source
        self._filename = filename
        self._account = account

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with translate_unpack_errors(self._filename):
            chunk = self._source.read(len(buffer))
        self._account(chunk)
        buffer[: len(chunk)] = chunk
        return len(chunk)
