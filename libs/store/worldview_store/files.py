"""Datasets that are kept as the file that came, since their rows have no meaning without an instrument."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from worldview_core import limits
from worldview_runtime.scratch import unnamed_file
from worldview_store import datasets
from worldview_store.tables import dataset_pieces


def next_piece(file: IO[bytes]) -> bytes | None:
    piece = file.read(4 * limits.MIB)
    return zlib.compress(piece, 1) if piece else None


def append(connection: sa.Connection, team: str, dataset_id: str, position: int, piece: bytes) -> None:
    row = {"team": team, "dataset_id": dataset_id, "position": position, "data": piece}
    connection.execute(sa.insert(dataset_pieces).values(row))


def copy(connection: sa.Connection, team: str, dataset_id: str, file: IO[bytes]) -> str:
    """Write the dataset into `file`, and return its filename."""
    filename = datasets.get(connection, team, dataset_id).filename
    query = sa.select(dataset_pieces.c.data).filter_by(team=team, dataset_id=dataset_id)
    for piece in connection.scalars(query.order_by(dataset_pieces.c.position).execution_options(yield_per=1)):
        file.write(zlib.decompress(piece))
    file.flush()
    return filename


@contextmanager
def on_disk(connection: sa.Connection, team: str, dataset_id: str) -> Iterator[tuple[Path, str]]:
    """Yield the path of a temporary copy of the dataset, and the dataset's filename."""
    with unnamed_file() as (file, path):
        yield path, copy(connection, team, dataset_id, file)
