"""Answers that wait on disk for the end of their file, since a later record may repeat or complete them."""

import json
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

from worldview_core import limits
from worldview_core.errors import TooLargeError
from worldview_datasets.reading import Place, where


class Spool:
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._count = 0

    def put(self, line: int, item: object) -> int:
        """Store an item, and return its position for `get`."""
        self._count += 1
        # A trace may hold an answer several times over.
        if self._count > 5 * limits.ROWS:
            raise TooLargeError(f"The log has over {5 * limits.ROWS:,} model calls. Split it.")
        position = self._file.tell()
        self._file.write(json.dumps([line, where(line), item]).encode() + b"\n")
        return position

    def get(self, position: int) -> Any:
        """Return the item at a position. Call this only after the last `put`."""
        self._file.seek(position)
        return json.loads(self._file.readline())[2]

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        self._file.seek(0)
        for text in self._file:
            line, label, item = json.loads(text)
            yield Place(line, label), item

    def close(self) -> None:
        self._file.close()
