"""Taking in a user's file without holding it in memory."""

import asyncio
import hashlib
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal

from worldview_core.datasets import Contents, Dataset
from worldview_core.errors import InvalidInputError
from worldview_core.fingerprint import fingerprint
from worldview_core.readings import ReadOptions
from worldview_datasets import bundled
from worldview_datasets.labels import Labelled, read_labels
from worldview_datasets.reading import Reading
from worldview_datasets.rows import Row, Summary, read_rows
from worldview_datasets.survey.instruments import read_instrument
from worldview_datasets.survey.inventories import inventory
from worldview_datasets.survey.tables import survey_table_summary
from worldview_runtime.scratch import unnamed_file
from worldview_store import datasets, files
from worldview_store.database import Database

Kind = Literal["answers", "questions", "population", "instrument", "survey_answers", "labels"]

_CHUNK = 500
# The fields that most rows lack, and that are then not stored.
_RARE_FIELDS = ("group", "turns", "context", "attributes")


async def take(
    database: Database,
    team: str,
    kind: Kind,
    filename: str,
    body: AsyncIterable[bytes],
    options: ReadOptions | None = None,
    left: Callable[[], Awaitable[None]] = asyncio.Future,
) -> Dataset:
    """Store all of the file, or none if a line of it cannot be read. `left` ends when the sender has gone."""
    reading = Reading(options)
    if reading.options.slices and kind not in ("answers", "questions"):
        raise InvalidInputError("Only a file of questions or of answers can be sliced.")
    with unnamed_file() as (file, path):
        digest = hashlib.sha256()
        async for piece in body:
            file.write(piece)
            digest.update(piece)
        file.flush()
        dataset_id = await database.write(datasets.begin, team, kind, filename, digest.hexdigest())
        details: object
        # The callback also runs on a cancel, so a cancelled request stops its reading thread too.
        watch = asyncio.ensure_future(left())
        watch.add_done_callback(lambda _: reading.effort.stop())
        try:
            if kind == "answers" or kind == "questions":
                rows = read_rows(path, kind, filename, reading, bundled.originals())
                contents, details = await _store_rows(database, team, dataset_id, rows), None
            elif kind == "labels":
                labels = read_labels(path, filename, reading)
                contents, details = await _store_labels(database, team, dataset_id, labels)
            else:
                contents, details = await asyncio.to_thread(_checked, kind, path, filename, reading)
                file.seek(0)
                for position in count():
                    if (packed := await asyncio.to_thread(files.next_piece, file)) is None:
                        break
                    await database.write(files.append, team, dataset_id, position, packed)
        except Exception:
            await database.write(datasets.discard, team, dataset_id)
            raise
        finally:
            watch.cancel()
    contents.options, contents.reading = reading.options, reading.report
    contents.slices = reading.options.slices
    return await database.write(datasets.finish, team, dataset_id, contents, details)


async def _store_rows(database: Database, team: str, dataset_id: str, rows: Iterator[Row]) -> Contents:
    summary = Summary()
    stored = await _appended(database, team, dataset_id, map(_stored, summary.of(rows)))
    arms = list(summary.arms.values())
    return Contents(rows=stored, questions=summary.questions, fingerprint=summary.fingerprint, arms=arms)


def _stored(row: Row) -> dict[str, Any]:
    return {name: value for name, value in vars(row).items() if value is not None or name not in _RARE_FIELDS}


async def _store_labels(
    database: Database, team: str, dataset_id: str, labels: Iterator[Labelled]
) -> tuple[Contents, list[str]]:
    """Store labelled texts, and return the dataset's contents and the cultures that its labels name."""
    cultures: set[str] = set()
    digests = []

    def rows() -> Iterator[dict[str, Any]]:
        for each in labels:
            cultures.update(each.labels)
            digests.append(fingerprint(vars(each)))
            yield vars(each)

    stored = await _appended(database, team, dataset_id, rows())
    return Contents(rows=stored, fingerprint=fingerprint(sorted(digests))), sorted(cultures)


async def _appended(database: Database, team: str, dataset_id: str, rows: Iterator[dict[str, Any]]) -> int:
    stored = 0
    while chunk := await asyncio.to_thread(lambda: list(islice(rows, _CHUNK))):
        await database.write(datasets.append, team, dataset_id, stored, chunk)
        stored += len(chunk)
    return stored


def _checked(kind: Kind, path: Path, filename: str, reading: Reading) -> tuple[Contents, object]:
    """Validate a survey file, and return what it holds and any details that a plan needs."""
    if kind == "population":
        table = survey_table_summary(path, filename, reading)
        return Contents(rows=table.rows, countries=table.countries), None
    if kind == "instrument":
        instrument = read_instrument(path, filename, reading)
        size = len(instrument.questions)
        return Contents(rows=size, questions=size, fingerprint=instrument.fingerprint), None
    found = inventory(path, filename, reading)
    contents = Contents(rows=sum(each.rows for each in found), arms=[each.arm._asdict() for each in found])
    return contents, [each.model_dump(mode="json") for each in found]
