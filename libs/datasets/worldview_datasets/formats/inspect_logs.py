"""The samples of an Inspect log, without the transcripts that make up most of it."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from worldview_datasets.formats.archives import File
from worldview_datasets.formats.cursors import TOO_LARGE, Cursor
from worldview_datasets.formats.lines import LINE_CHARACTERS, read_pieces
from worldview_datasets.formats.packing import member_of, scanned
from worldview_datasets.reading import LineError, Place, Reading, Record

_KEPT = ("id", "epoch", "input", "target", "messages", "output", "metadata", "error")
# The second is all that a log has until its run ends.
_HEADERS = ("header.json", "_journal/start.json")


def model_in(spec: object) -> str | None:
    """Return the model that was evaluated, if this is what an Inspect log has under `eval`."""
    return str(spec["model"]) if isinstance(spec, dict) and spec.keys() >= {"task_id", "model"} else None


def sample_at(cursor: Cursor, model: str | None, reading: Reading) -> dict[str, Any] | None:
    line = cursor.line
    found = cursor.picked(_KEPT, reading.effort)
    if TOO_LARGE in (found.get("messages"), found.get("output")):
        reading.skip(line, f"a conversation of over {LINE_CHARACTERS:,} characters")
        return None
    kept = {key: each for key, each in found.items() if each is not TOO_LARGE}
    # `kind_of` recognises a sample by `epoch` and `target`, so they get defaults.
    return ({"epoch": 1, "target": "", "model": model} if "messages" in kept else {}) | kept


def samples_in(file: File) -> Iterator[Record]:
    """Yield the samples of an `.eval` log, which is a zip archive with a JSON file for each."""
    with zipfile.ZipFile(file.content) as archive:
        # A sample that was run again is there twice, and the later one holds.
        names = dict.fromkeys(archive.namelist())
        header = next(each for each in _HEADERS if each in names)
        model = model_in(_cursor(archive, header, file).picked(["eval"], file.reading.effort).get("eval"))
        samples = (each for each in names if each.startswith("samples/") and each.endswith(".json"))
        for number, name in enumerate(samples, start=1):
            place = Place(number, f"sample {number}")
            try:
                sample = sample_at(_cursor(archive, name, file, place), model, file.reading)
            except LineError as error:
                raise LineError(place, error.problem) from None
            if sample is not None:
                yield place, sample


def _cursor(archive: zipfile.ZipFile, name: str, file: File, line: int = 1) -> Cursor:
    reading = file.reading.of_part(None, None)
    reading.options = reading.options.model_copy(update={"encoding": "utf-8"})
    content = scanned(member_of(archive, archive.getinfo(name), file.name, reading.effort), reading.effort)
    return Cursor(read_pieces(replace(file, content=content, reading=reading)), line)
