"""Recognises this product's own exports, and restores their rows."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping

from worldview_datasets.reading import LineError, Record
from worldview_metrics.exports import sheets

_MARKS = {"position", "arm", "item", "sample", "status", "truncated"}


def is_sheet(header: list[str]) -> bool:
    return {"position", "status", "about", sheets.CONTINUED} <= set(header)


def restored(rows: Iterable[tuple[int, dict[str, str]]]) -> Iterator[Record]:
    """Yield an export's rows, with the guards against formulas removed and split long texts rejoined."""
    starts: deque[int] = deque()
    line = 0

    def noted() -> Iterator[dict[str, str]]:
        nonlocal line
        for line, row in rows:
            if not row[sheets.CONTINUED]:
                starts.append(line)
            yield row

    try:
        for whole in sheets.joined(noted()):
            yield starts.popleft(), dict(whole)
    except (ValueError, LookupError):
        raise LineError(
            line, "this row of the export is cut short, or away from the row it continues."
        ) from None


def is_exported(values: Mapping[str, object]) -> bool:
    return values.keys() >= _MARKS
