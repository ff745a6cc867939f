"""Uploaded files."""

import hashlib
from collections.abc import Iterator
from io import BufferedReader
from itertools import islice
from pathlib import Path

from worldview_client.connection import Connection, given, segment
from worldview_core import limits
from worldview_core.datasets import Dataset
from worldview_core.errors import InvalidInputError
from worldview_core.readings import READER_VERSION

_PATH = "/v1/datasets"
_RECENT = 100


class Datasets:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Dataset]:
        """Iterate over the datasets, newest first."""
        return self._connection.pages(Dataset, _PATH)

    def upload(self, kind: str, path: Path | str, **options: object) -> Dataset:
        """Upload a file, with `options` as the query. With none, reuse a recent upload of the same file."""
        path, query = Path(path), given(**options)
        try:
            with path.open("rb") as file:
                if not query and file.seekable() and (known := self._uploaded(kind, path, file)):
                    return known
                query = {"kind": kind, "filename": path.name} | query
                return self._connection.read(Dataset, "POST", _PATH, params=query, content=_pieces(file))
        except OSError as error:
            raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None

    def get(self, dataset_id: str) -> Dataset:
        return self._connection.read(Dataset, "GET", f"{_PATH}/{segment(dataset_id)}")

    def delete(self, dataset_id: str) -> None:
        self._connection.call("DELETE", f"{_PATH}/{segment(dataset_id)}")

    def _uploaded(self, kind: str, path: Path, file: BufferedReader) -> Dataset | None:
        wanted = kind, path.name, hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(0)
        recent = islice(self._connection.pages(Dataset, _PATH, limit=_RECENT), _RECENT)
        plain = (each for each in recent if not each.options.query())
        current = (each for each in plain if each.reading.reader_version >= READER_VERSION)
        return next((each for each in current if (each.kind, each.filename, each.sha256) == wanted), None)


def _pieces(file: BufferedReader) -> Iterator[bytes]:
    sent = 0
    while piece := file.read(limits.MIB):
        sent += len(piece)
        if sent > limits.UPLOAD_BYTES:
            raise InvalidInputError(f"{file.name} is over {limits.UPLOAD_BYTES // limits.MIB} MiB. Split it.")
        yield piece
