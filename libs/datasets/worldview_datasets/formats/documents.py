"""The records in JSON text: one on each line, in an array, or in a list that an object wraps."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from worldview_core.text import folded
from worldview_datasets.columns import bare
from worldview_datasets.formats.cursors import TOO_LARGE, Cursor
from worldview_datasets.formats.effort import JSON_VALUE
from worldview_datasets.formats.inspect_logs import model_in, sample_at
from worldview_datasets.formats.lines import LINE_CHARACTERS
from worldview_datasets.headings import named, quoted
from worldview_datasets.outlines import outline
from worldview_datasets.reading import LineError, Place, Reading, Record

# OTLP, the deepest format known, has its spans 7 levels down.
DEPTH = 12
_FENCE_OR_COMMENT = re.compile(r"```[\w-]*|(//|#).*")
_ROWS = re.compile(r"\[\s*\[")
# Where ChatGPT, Claude and Open WebUI keep a conversation's messages, by a key that comes before that.
_CHATS = {("mapping", "{"): "create_time", ("chat_messages", "["): "uuid", ("history", "{"): "models"}
# The keys of usage objects, whose `prompt` and `completion` hold counts of tokens.
_USAGE = re.compile(r"(?:tokens?_?)?us(?:age|ed)|tokens", re.IGNORECASE)
_KEYS_LISTED = 20
_COMMA = re.compile(",")
# The keys under which an evaluation tool keeps its own calls.
_GRADING = re.compile(
    r"^(?:reductions|scores?|scorers?)$|grad(?:e|ing)|judg(?:e|ment)|critique", re.IGNORECASE
)


class Shape(Protocol):
    """What the JSON reader needs to know to tell a kind of file's records from their wrappers."""

    # The field that bare text stands for, if it may.
    listed: str | None

    def rank(self, cells: list[str]) -> tuple[int, ...] | None: ...

    def wanted(self, cells: list[str]) -> str:
        """Say what a header must name, to the user whose file has these cells in its place."""

    def holds(self, value: Mapping[str, Any]) -> bool:
        """Return whether this is a whole record."""

    def is_log(self, value: Mapping[str, Any]) -> bool:
        """Return whether this is a record of a log, whose several lists belong together."""

    def field(self, key: str) -> str | None: ...

    def shares(self, key: str) -> bool:
        """Return whether a wrapper's value for this key, such as `model`, applies to its records."""


class Document:
    def __init__(self, cursor: Cursor, shape: Shape, reading: Reading) -> None:
        self._cursor = cursor
        self._shape = shape
        self._reading = reading
        self._count = 0
        self._last_line = 0
        self._lists = 0
        # The conversations that were too large to read.
        self._passed = 0
        # Whether the cursor is under the key that the user named, whether a record was, and the other keys.
        self._is_chosen = self._found_chosen = False
        self._unchosen: dict[str, None] = {}
        # Of the objects that were no records, the one with the most keys.
        self._unknown: Record = 0, {}
        # The keys of a wrapper that a slice may be under. OTLP keeps some attributes under `resource`.
        slices = reading.options.slices
        self._sliced = {bare(key) for each in slices for key in (each, each.partition(".")[0], "resource")}

    def records(self) -> Iterator[Record]:
        cursor, report = self._cursor, self._reading.report
        report.format = "JSON"
        while opening := cursor.peek():
            if opening in "`/#" and cursor.take(_FENCE_OR_COMMENT):
                continue
            if self._count:
                report.format = "JSON Lines" if report.format == "JSON" else report.format
                if opening == "," and cursor.take(_COMMA):
                    continue
            if opening not in '{["':
                cursor.look()
                raise LineError(cursor.line, "expected a JSON object.")
            yield from self._value({}, 0, needed=True)
        if self._unchosen and not self._found_chosen:
            raise LineError(
                1,
                f"no records are under `{str(self._reading.options.sheet)[:80]}`. They are under "
                f"{named(self._unchosen)}. Name one, as `--sheet {quoted(next(iter(self._unchosen))[:80])}`.",
            )

    def _value(self, shared: dict[str, object], depth: int, *, needed: bool) -> Iterator[Record]:
        """Yield the records in the value at the cursor. A `needed` value with none is itself a record."""
        self._reading.effort.spend(JSON_VALUE)
        cursor = self._cursor
        opening, line = cursor.peek(), cursor.line
        if opening == "[" and depth < DEPTH:
            yield from self._array(shared, depth, needed=needed)
            return
        value = cursor.look()
        if isinstance(value, dict) and self._shape.holds(value):
            cursor.accept()
            yield self._record(line, value, shared)
        elif isinstance(value, dict) and (rows := self._transposed(value)):
            cursor.accept()
            yield from (self._record(line, row, shared) for row in rows)
        elif opening == "{" and depth < DEPTH:
            if depth and isinstance(value, dict) and len(value) >= len(self._unknown[1]):
                self._unknown = line, value
            before = self._count, self._passed
            yield from self._object(value if isinstance(value, dict) else None, shared, depth)
            if needed and before == (self._count, self._passed):
                yield self._needed(line, value, shared)
        elif value is TOO_LARGE or needed:
            record = self._needed(line, value, shared)
            cursor.accept()
            yield record
        else:
            cursor.accept()

    def _array(self, shared: dict[str, object], depth: int, *, needed: bool) -> Iterator[Record]:
        plain, passed = False, None
        self._lists += 1
        for _ in self._cursor.items("]"):
            self._cursor.peek()
            line, before = self._cursor.line, self._count
            # Once a list is known to hold records, whatever else is in it is a fault to name.
            for record in self._value(shared, depth + 1, needed=needed or plain):
                plain = plain or not self._shape.is_log(record[1])
                if plain and passed is not None:
                    raise LineError(passed, "this item lacks a field that the others of its list have.")
                yield record
            if before == self._count and passed is None:
                passed = line

    def _object(
        self, whole: dict[str, Any] | None, shared: dict[str, object], depth: int
    ) -> Iterator[Record]:
        cursor, wanted = self._cursor, folded(self._reading.options.sheet or "")
        shared = shared | {key: each for key, each in (whole or {}).items() if self._is_shared(key, each)}
        shared |= {key: each for key, each in (whole or {}).items() if self._is_sliced(key, each)}
        start, chosen = self._count, None
        header = (whole or {}).get("columns")
        model, is_done = model_in((whole or {}).get("eval")), False
        keys: set[str] = set()
        for _ in cursor.items("}"):
            key = cursor.key()
            opening = cursor.peek()
            keys |= {key} & set(_CHATS.values())
            if whole is None and key == "eval":
                model = model_in(cursor.look())
            if whole is None and not is_done and _CHATS.get((key, opening)) in keys:
                self._reading.skip(cursor.line, f"a conversation of over {LINE_CHARACTERS:,} characters")
                self._passed += 1
                is_done = True
            if is_done or (model and key != "samples") or (opening == "{" and _USAGE.fullmatch(key)):
                cursor.skip(self._reading.effort)
                continue
            if model and (key, opening) == ("samples", "["):
                yield from self._samples(model)
                continue
            if whole is None and opening not in "{[" and self._is_shared(key, value := cursor.look()):
                if self._count > start:
                    raise LineError(cursor.line, f"in so large a file, `{key}` must come before the list.")
                shared = shared | {key: value}
            elif whole is None and opening != "[" and bare(key) in self._sliced:
                shared = shared | ({key: value} if self._is_sliced(key, value := cursor.look()) else {})
            if whole is None and key == "columns":
                header = cursor.look()
            is_split = key == "data" and _is_header(header) and cursor.is_at(_ROWS)
            inside = self._split(header, shared) if is_split else self._value(shared, depth + 1, needed=False)
            outside = self._is_chosen
            self._is_chosen = outside or folded(key) == wanted
            for at, record in enumerate(inside):
                if wanted and not self._is_chosen:
                    if len(self._unchosen) < _KEYS_LISTED:
                        self._unchosen[key] = None
                    continue
                self._found_chosen = True
                if not wanted and _GRADING.search(key) and self._shape.is_log(record[1]):
                    self._reading.skip(record[0], "a grader's conversation, and not the chatbot's")
                    continue
                if (opening == "[" or at) and not self._shape.is_log(record[1]):
                    if chosen not in (None, key):
                        raise LineError(
                            record[0],
                            f"both `{str(chosen)[:80]}` and `{key[:80]}` hold records. Name one, as "
                            f"`--sheet {quoted(key[:80])}`.",
                        )
                    chosen = key
                # After promptfoo's results come its tests, whose variables look like questions and answers.
                is_done |= record[1].keys() >= {"provider", "promptIdx", "testIdx"}
                yield record
            self._is_chosen = outside

    def _samples(self, model: str) -> Iterator[Record]:
        for _ in self._cursor.items("]"):
            self._cursor.peek()
            line = self._cursor.line
            if (sample := sample_at(self._cursor, model, self._reading)) is not None:
                yield self._record(line, sample, {})

    def _split(self, header: Any, shared: dict[str, object]) -> Iterator[Record]:
        """Yield the rows of a data frame's `orient="split"`: headings in `columns`, and a list per row."""
        cursor, keys = self._cursor, list(map(str, header))
        if twice := [key for key, count in Counter(keys).items() if count > 1 and self._shape.field(key)]:
            raise LineError(cursor.line, f"`{twice[0][:80]}` is there twice. Remove or rename one.")
        for _ in cursor.items("]"):
            self._reading.effort.spend(JSON_VALUE)
            row, line = cursor.look(), cursor.line
            if not isinstance(row, list) or len(row) != len(keys):
                raise LineError(
                    self._place(line), f"expected a list of {len(keys)} values, as `columns` has."
                )
            cursor.accept()
            yield self._record(line, dict(zip(keys, row, strict=True)), shared)

    def _is_shared(self, key: str, value: object) -> bool:
        return isinstance(value, str) and self._shape.shares(key)

    def _is_sliced(self, key: str, value: object) -> bool:
        return bare(key) in self._sliced and value is not TOO_LARGE and not isinstance(value, list)

    def _transposed(self, value: dict[str, Any]) -> list[dict[str, Any]]:
        """Return the rows of a data frame that has a list, or an object keyed by row, for each column."""
        columns = {
            key: dict(enumerate(each)) if isinstance(each, list) else each
            for key, each in value.items()
            if isinstance(each, list) or (isinstance(each, dict) and all(map(str.isdecimal, each)))
        }
        fields = [key for key in columns if self._shape.field(key)]
        rows = columns[fields[0]] if fields else {}
        # The list is then the turns of one conversation, and no column.
        if any(columns[key].keys() != rows.keys() for key in fields) or "turns" in map(folded, fields[:1]):
            return []
        columns = {key: each for key, each in columns.items() if each.keys() == rows.keys()}
        fixed = {key: each for key, each in value.items() if self._is_shared(key, each)}
        found = [fixed | {key: each[row] for key, each in columns.items()} for row in rows]
        return found if found and self._shape.holds(found[0]) else []

    def _needed(self, line: int, value: object, shared: dict[str, object]) -> Record:
        if value is TOO_LARGE:
            inside = self._unknown[1] if self._unknown[0] >= line else {}
            advice = (
                f" Objects in it have {outline(inside)}. Map them, as `--column FIELD=NAME`."
                if inside
                else ""
            )
            raise LineError(
                line, f"it is over {LINE_CHARACTERS:,} characters long, and no list of records.{advice}"
            )
        if isinstance(value, str) and self._shape.listed:
            value = {self._shape.listed: value}
        if not isinstance(value, dict):
            raise LineError(self._place(line), "expected a JSON object, whose keys name its values.")
        return self._record(line, value, shared)

    def _record(self, line: int, value: dict[str, Any], shared: dict[str, object]) -> Record:
        if shared:
            own = set(map(self._shape.field, value)) - {None}
            value = {key: each for key, each in shared.items() if self._shape.field(key) not in own} | value
        place = self._place(line)
        self._count += 1
        self._last_line = line
        return place, value

    def _place(self, line: int) -> int:
        label = f"line {line}, record {self._count + 1}" if line == self._last_line else f"line {line}"
        return Place(line, label, self._lists)


def _is_header(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, str | int) for each in value)
