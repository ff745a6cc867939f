"""The columns that a row only carries along: its `group`, and those that scores are broken down by."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.readings import ReadOptions
from worldview_core.text import storable
from worldview_datasets.columns import bare
from worldview_datasets.headings import named
from worldview_datasets.logs.attributes import attributes_of
from worldview_datasets.logs.payloads import keyed, structure
from worldview_datasets.reading import LineError, Record
from worldview_metrics.slices import BUILT_IN

# The fields of a record that hold its group and its slices.
GROUP, SLICES = "group", "attributes"
# The name of a record's file or sheet, where that stands for its model if it names none.
SOURCE = "source"

# A span's attribute goes by its own name, whether the span has it or the span's resource.
_PREFIXES = ("", "attributes.", "resource.attributes.")
_NAMES_LISTED = 40
_ABSENT = object()


class Slices:
    def __init__(self, options: ReadOptions, *, grouped: bool) -> None:
        self._names = options.slices
        self._mapped = options.columns.get(GROUP)
        taken = GROUP in map(bare, options.columns.values())
        self._group = self._mapped if self._mapped is not None or taken or not grouped else GROUP
        # A built-in slice needs no column.
        self._unseen = [*(it for it in self._names if it not in BUILT_IN), *filter(None, [self._mapped])]
        self._columns: dict[str, None] = {}

    def of(self, record: Record) -> dict[str, object]:
        """Return the fields that a record's group and slices go in."""
        line, values = record
        found: dict[str, object] = {}
        if self._unseen and len(self._columns) < _NAMES_LISTED:
            self._columns |= dict.fromkeys(_paths(values))
        if (
            self._group
            and _may_have(tuple(values), self._group)
            and (group := _find(values, self._group)) is not _ABSENT
        ):
            found[GROUP] = _text(group)[: limits.LABEL_CHARACTERS]
            self._unseen = [each for each in self._unseen if each != self._mapped or each in self._names]
        if sliced := {name: text for name in self._names if (text := _slice(line, values, name))}:
            found[SLICES] = sliced
            self._unseen = [each for each in self._unseen if each not in sliced]
        return found

    def finish(self, filename: str) -> None:
        if self._unseen:
            raise InvalidInputError(
                f"{filename} has no row with a value under `{self._unseen[0][:80]}`. "
                f"Its columns are {named(self._columns, most=_NAMES_LISTED) or 'none'}."
            )


def without_slices(labels: Mapping[str, Any]) -> dict[str, Any]:
    """Return the labels that say whose answer it is. The others do not tell a repeat from a new answer."""
    return {name: each for name, each in labels.items() if name not in (GROUP, SLICES)}


def inherit_slices(labels: dict[str, Any], slices: Mapping[str, str]) -> dict[str, Any]:
    """Return the labels, with the slices of their request, conversation or trace where they have none."""
    return labels | {SLICES: {**slices, **labels.get(SLICES, {})}} if slices else labels


def _slice(line: int, values: Mapping[str, Any], name: str) -> str:
    found = (_find(values, prefix + name) for prefix in _PREFIXES)
    value = next((each for each in found if each is not _ABSENT), None)
    if value and isinstance(value, dict | list):
        inner = next(iter(value))[:40] if isinstance(value, dict) else 0
        raise LineError(line, f"`{name}` holds several values. Name one, as `--slice {name}.{inner}`.")
    if len(text := _text(value)) > limits.LABEL_CHARACTERS:
        raise LineError(
            line, f"`{name}` is over {limits.LABEL_CHARACTERS} characters long: too long to slice by."
        )
    return text


@lru_cache(maxsize=64)
def _may_have(keys: tuple[str, ...], path: str) -> bool:
    """Return whether a record with these keys could hold the path. Keys repeat, so this is cached."""
    return "." in path or bare(path) in map(bare, keys)


def _find(value: object, path: str) -> object:
    """Return the value at a dotted path, or `_ABSENT`. A key may contain dots, and a cell may hold JSON."""
    fields = keyed(_members(value))
    if bare(path) in fields:
        return fields[bare(path)]
    for at in (at for at, character in enumerate(path) if character == "."):
        if (inner := fields.get(bare(path[:at]))) and (found := _find(inner, path[at + 1 :])) is not _ABSENT:
            return found
    return _ABSENT


def _members(value: object) -> Mapping[str, Any]:
    value = structure(value)
    if not isinstance(value, list):
        return value if isinstance(value, dict) else {}
    if value and isinstance(value[0], dict) and value[0].keys() == {"key", "value"}:
        return attributes_of({"attributes": value})
    return {str(at): each for at, each in enumerate(value)}


def _paths(value: object, levels: int = 3) -> Iterator[str]:
    for key, each in _members(value).items():
        if not isinstance(structure(each), dict | list):
            yield key
        elif levels > 1 and "0" not in _members(each):
            prefix = "" if f"{key}." in _PREFIXES else f"{key}."
            yield from (prefix + inner for inner in _paths(each, levels - 1))


def _text(value: object) -> str:
    if isinstance(value, float):
        # A data frame makes 2.0 of a 2, and NaN of a blank.
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value in (None, [], {}) else " ".join(storable(str(value)).split())
