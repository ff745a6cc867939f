"""A user's own groups and rubric, from files."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pydantic import ValidationError

from worldview_core import limits
from worldview_core.chatbots.endpoints import PRINTABLE
from worldview_core.errors import InvalidInputError, explain
from worldview_core.text import folded
from worldview_core.treatment import Group, RubricItem
from worldview_datasets.columns import Layout
from worldview_datasets.reading import LineError, Record, naming
from worldview_datasets.records import read_records, text_of

_MOST_ROWS = 5000
_WORDINGS = ("stated", "name", "profile")
_GROUPS = Layout(
    ("group",),
    (*_WORDINGS, "language", "country"),
    {"stated": ("cue", "says", "statement", "wording", "text"), "name": ("given_name", "first_name")},
    lists=_WORDINGS,
)
_RUBRIC = Layout(
    ("name",), ("question", "pattern", "number"), {"name": ("id", "item"), "pattern": ("regex",)}
)
_YES, _NO = {"true", "yes", "y", "1", "1.0", "x"}, {"false", "no", "n", "0", "0.0", "", "none"}


def read_groups(path: Path) -> list[Group]:
    """Return a file's groups. Several rows of one group give it several wordings."""
    found: dict[str, dict[str, Any]] = {}
    with naming(path.name):
        for record in _records(path, _GROUPS):
            line, values = record
            name = _name(record, "group")
            group = found.setdefault(folded(normalize("NFKC", name)), {"group": name})
            for field in _WORDINGS:
                given = listed if isinstance(listed := values.get(field), list) else [listed]
                texts = (text_of((line, {field: each}), field, limits.QUESTION_CHARACTERS) for each in given)
                group[field] = list(dict.fromkeys([*group.get(field, ()), *filter(None, texts)]))
            for field in ("language", "country"):
                text = text_of(record, field, limits.LABEL_CHARACTERS)
                if text and folded(group.setdefault(field, text)) != folded(text):
                    raise LineError(line, f"the group {name!r:.60} has another {field} in an earlier row.")
    return [Group(**each) for each in found.values()]


def read_rubric(path: Path) -> list[RubricItem]:
    with naming(path.name):
        return list(map(_item, _records(path, _RUBRIC)))


def _item(record: Record) -> RubricItem:
    line, values = record
    texts = {it: text_of(record, it, limits.QUESTION_CHARACTERS) or None for it in ("question", "pattern")}
    if (number := folded(str(values.get("number")))) not in _YES | _NO:
        raise LineError(line, "`number` is yes or no. What to read goes in `question` or `pattern`.")
    try:
        return RubricItem(name=_name(record, "name"), **texts, number=number in _YES)
    except ValidationError as error:
        raise LineError(line, f"{explain(error.errors())}.") from None


def _name(record: Record, field: str) -> str:
    name = " ".join(text_of(record, field, limits.LABEL_CHARACTERS).split())
    if not name or not re.fullmatch(PRINTABLE, name):
        raise LineError(record[0], f"`{field}` {'holds a control character' if name else 'is empty'}.")
    return name


def _records(path: Path, layout: Layout) -> Iterator[Record]:
    try:
        records = list(islice(read_records(path, path.name, layout), _MOST_ROWS + 1))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    if not 0 < len(records) <= _MOST_ROWS:
        raise InvalidInputError(f"{path.name} must have from 1 to {_MOST_ROWS:,} rows.")
    return iter(records)
