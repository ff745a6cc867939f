"""What a JSON record holds, in the names that `--column` takes. No value is quoted."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from worldview_datasets.headings import named

_LEVELS = 4
_PATHS = 200
_LISTS = 3


def outline(record: Mapping[str, Any]) -> str:
    """Return the paths to a record's values, and then those of the records that it wraps."""
    wrapped: dict[str, Mapping[str, Any]] = {}
    own = named(islice(_paths(record, "", _LEVELS, wrapped), _PATHS))
    lists = [
        f"in each item of {named([key])}: {named(islice(_paths(item, '', _LEVELS, {}), _PATHS))}"
        for key, item in islice(wrapped.items(), _LISTS)
    ]
    return ", and ".join(filter(None, [own, *lists])) or "nothing"


def paths_under(key: str, value: object) -> list[str]:
    """Return the paths to the texts inside a value."""
    return list(islice(_paths({key: value}, "", _LEVELS, None), _PATHS))


def _paths(
    value: Mapping[str, Any], prefix: str, levels: int, wrapped: dict[str, Mapping[str, Any]] | None
) -> Iterator[str]:
    # A path into a list of records would read one of them, and lose the rest.
    if wrapped is not None and not prefix and _is_numbered(value) and isinstance(value["0"], dict):
        value = value["0"]
    for key, each in value.items():
        items = list(each.values()) if _is_numbered(each) else each if isinstance(each, list) else []
        if wrapped is not None and len(items) > 1 and isinstance(items[0], dict):
            wrapped[prefix + key] = items[0]
        elif levels and isinstance(each, dict) and each and not items:
            yield from _paths(each, f"{prefix}{key}.", levels - 1, wrapped)
        elif levels and items and (wrapped is None or isinstance(items[0], dict)):
            yield from _paths({"0": items[0]}, f"{prefix}{key}.", levels - 1, wrapped)
        elif wrapped is not None or isinstance(each, str):
            yield prefix + key


def _is_numbered(value: object) -> bool:
    """Return whether a value is an object keyed by row number, as a data frame writes one."""
    return isinstance(value, dict) and "0" in value and all(map(str.isdecimal, value))
