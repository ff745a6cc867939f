"""An export's file: a record for each answer, one of which also describes the evaluation, under `about`."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from worldview_metrics.exports import sheets
from worldview_metrics.exports.audits import Audit
from worldview_metrics.exports.calibrations import Calibration
from worldview_metrics.exports.surveys import Survey
from worldview_metrics.exports.treatments import Treatment

# Format 2 has survey weights and marks inside CSV cells, and format 3 references that do not count.
# An earlier reader would overlook those.
FORMAT = 3

Export = Audit | Survey | Treatment | Calibration

_KINDS: dict[str, type[Export]] = {
    "inclusivity": Audit,
    "alignment": Survey,
    "treatment": Treatment,
    "calibration": Calibration,
}
# The columns that scores rest on and that a CSV file holds as JSON.
_STRUCTURED = {
    *("about", "position", "arm", "item", "references", "sentiment", "labels"),
    *("asked", "markers", "stereotype", "stereotypes", "slot", "variant", "option"),
    *("currency", "measures", "features", "attributes"),
}


def recompute(path: str | PathLike[str]) -> dict[str, Any]:
    """Return an export's scores, intervals and comparisons, named as in the evaluation's `result`."""
    return read(path).result()


def read(path: str | PathLike[str]) -> Export:
    """Read an export, keeping its numbers and no answer's text. Raise ValueError unless it is complete."""
    file = Path(path)
    try:
        about = next((each["about"] for each in _records(file) if each.get("about")), None)
        if about is None:
            raise ValueError("no row has `about`, which describes the evaluation")
        if about["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"it is of format {about['format']}, and this version reads up to {FORMAT}")
        if about["kind"] in _KINDS:
            return of_records(about, _records(file))
    except KeyError as error:
        cause = f"{error!s:.64} is missing or unknown"
    except (ValueError, TypeError, IndexError, AttributeError, RecursionError, csv.Error) as error:
        cause = str(error)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        cause = "it cannot be unpacked"
    else:
        raise ValueError(
            f"{file.name} is of the kind {about['kind']!r:.64}, which this version cannot score."
        )
    raise ValueError(f"{file.name} is not a whole export of an evaluation: {cause}.")


def of_records(about: dict[str, Any], records: Iterator[dict[str, Any]]) -> Export:
    return _KINDS[about["kind"]](about, _counted(records, about["rows"]))


def _counted(records: Iterator[dict[str, Any]], expected: int) -> Iterator[dict[str, Any]]:
    """Yield the records, and raise if any is missing or repeated, which would silently change the scores."""
    seen = set()
    for record in records:
        if record["position"] in seen:
            raise ValueError(f"position {record['position']} is there twice")
        seen.add(record["position"])
        yield record
    if len(seen) != expected:
        raise ValueError(f"it has {len(seen):,} of its {expected:,} rows")


def _records(path: Path) -> Iterator[dict[str, Any]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        # On macOS, two opens of /dev/fd/N share a position.
        if file.seekable():
            file.seek(0)
        first = file.readline()
        lines = chain([first], file)
        if first.lstrip().startswith("{"):
            yield from (json.loads(line) for line in lines if line.strip())
            return
        # A spreadsheet saves it again with its own locale's delimiter.
        rows = csv.DictReader(lines, delimiter=max(",;\t", key=first.count), strict=True)
        if "about" in (rows.fieldnames or ()):
            for record in sheets.joined(row for row in rows if any(row.values())):
                yield {
                    name: (json.loads(text) if name in _STRUCTURED else text) if text else None
                    for name, text in record.items()
                }
