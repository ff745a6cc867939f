"""The attributes of an OTLP/JSON span as plain values."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from worldview_datasets.logs.messages import messages_in

Attributes = dict[str, Any]


def attributes_of(holder: Mapping[str, Any], field: str = "attributes") -> Attributes:
    listed = holder.get(field)
    # An SDK's console exporter writes them as one object.
    if isinstance(listed, Mapping):
        return dict(listed)
    return {str(each.get("key")): _plain(each.get("value")) for each in messages_in(listed)}


def first_of(holder: Mapping[str, Any], keys: Iterable[str]) -> Any:
    """Return the value of the first of these keys that has one."""
    return next(filter(None, map(holder.get, keys)), None)


def texts_of(holder: Mapping[str, Any], keys: Iterable[str]) -> list[str]:
    return [text for key in keys if isinstance(text := holder.get(key), str) and text]


def decoded(value: object) -> Any:
    """Parse the JSON that an SDK without nested attributes sends. Raise ValueError if it is cut short."""
    return json.loads(value) if isinstance(value, str) else value


def indexed(attributes: Attributes, prefix: str) -> list[Attributes]:
    """Return the list that was flattened into `PREFIX.0.key`, `PREFIX.1.key` and so on."""
    items: dict[int, Attributes] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            index, _, rest = key[len(prefix) + 1 :].partition(".")
            if index.isdecimal():
                items.setdefault(int(index), {})[rest] = value
    return [items[index] for index in sorted(items)]


def _plain(value: object) -> object:
    if not isinstance(value, Mapping):
        return None
    if isinstance(array := value.get("arrayValue") or value.get("array_value"), Mapping):
        return [_plain(each) for each in messages_in(array.get("values"))]
    if isinstance(pairs := value.get("kvlistValue") or value.get("kvlist_value"), Mapping):
        return attributes_of(pairs, "values")
    return next(iter(value.values()), None)
