"""An export as CSV that a spreadsheet shows as text, and from which the very same text can be read back."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into cells that nothing has made safe.
# The bound is on a row, since a row that is split at the wrong delimiter may land in one cell.
ROW_UNITS = 32_000
CONTINUED = "continued"
# The column that says whether a record has marks inside its cells. An export of format 1 has none.
MARKED = "marked"
_BLANK = r"\s\x00-\x1f\u200b-\u200f\ufeff"
_FORMULA = r"[=+\-@＝＋－＠]"
# The mark itself is marked too, which makes it reversible, and so is a space that a reader might trim.
_UNSAFE = re.compile(rf"['\s]|[{_BLANK}]*{_FORMULA}")
# A spreadsheet that splits on semicolons or tabs heeds no quotes round a comma's cell, so each of those
# and each line break starts a cell. The formula is optional, so that no run of blanks is searched twice.
_INNER_START = re.compile(rf"""([;\t\r\n][{_BLANK}"']*)({_FORMULA}?)""")


def heading(columns: Sequence[str]) -> str:
    """Return the header row, after a byte-order mark, without which Excel does not read the file as UTF-8."""
    return "\ufeff" + _written([[*(_safe(_marked(each)) for each in columns), CONTINUED, MARKED]])


def lines(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    """Return the records as CSV. Long text continues in rows below, which repeat the `position` column."""
    rows: list[list[str]] = []
    for record in records:
        texts = [_text(record.get(name)) for name in columns[1:]]
        marked = list(map(_marked, texts))
        flag = "" if marked == texts else "yes"
        for part, cells in enumerate(_rows(marked)):
            rows.append([_text(record.get(columns[0])), *map(_safe, cells), str(part or ""), flag])
    return _written(rows)


def joined(rows: Iterable[Mapping[str, str]]) -> Iterator[dict[str, str]]:
    """Yield the records that `lines` was given, with each value as text."""
    parts: list[Mapping[str, str]] = []
    for row in rows:
        if row[CONTINUED]:
            if row[CONTINUED] != str(len(parts)) or row["position"] != parts[0]["position"]:
                raise ValueError("a continued row is not below the row that it continues")
        elif parts:
            yield _whole(parts)
            parts = []
        parts.append(row)
    if parts:
        yield _whole(parts)


def _whole(parts: list[Mapping[str, str]]) -> dict[str, str]:
    record = {name: "".join(part[name].removeprefix("'") for part in parts) for name in parts[0]}
    if record.pop(MARKED, None):
        record = {name: _unmarked(text) for name, text in record.items()}
    return record | {"position": parts[0]["position"], CONTINUED: ""}


def _safe(text: str) -> str:
    return f"'{text}" if _UNSAFE.match(text) else text


def _marked(text: str) -> str:
    return _INNER_START.sub(lambda start: f"{start[1]}'{start[2]}" if start[2] else start[0], text)


def _unmarked(text: str) -> str:
    return _INNER_START.sub(
        lambda start: start[1].removesuffix("'") + start[2] if start[2] else start[0], text
    )


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _rows(texts: list[str]) -> Iterator[list[str]]:
    """Split the texts into rows of at most `ROW_UNITS`. The shortest go first, so only long ones are cut."""
    if 2 * sum(map(len, texts)) <= ROW_UNITS:
        yield texts
        return
    order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
    starts = [0] * len(texts)
    while starts != list(map(len, texts)):
        row, room = [""] * len(texts), ROW_UNITS
        for at in order:
            piece = texts[at][starts[at] : starts[at] + room]
            row[at] = piece if _units(piece) <= room else piece[: room // 2]
            starts[at] += len(row[at])
            room -= _units(row[at])
        yield row


def _units(text: str) -> int:
    """Count a text's UTF-16 units, with each quotation mark counted twice, as CSV writes it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2 + text.count('"')


def _written(rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
