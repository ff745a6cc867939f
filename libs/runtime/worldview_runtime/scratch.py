"""Temporary copies of users' text that cannot outlive the process, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO


@contextmanager
def unnamed_file() -> Iterator[tuple[IO[bytes], Path]]:
    """Yield a file that is in no folder, and a path by which this process can open it again.

    Flush the file before the path is read. On macOS the two share one position, so rewind before reading.
    """
    with TemporaryFile() as file:
        yield file, Path(f"/dev/fd/{file.fileno()}")
