"""What marks the header, or the keys, of a file of respondents."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_datasets.survey.labels import label_key, name_key, vocabulary

HEADER = (
    "the questions and at least one of `sex`, `age`, `region`, `country`, `education`, `marital_status` and "
    "`social_class`, or a World Values Survey file with `Q260` and the like. "
    "Map a column of another name, as `--column sex=NAME`."
)


class Headings:
    """Recognises a population's header. `mapped` gives the column of a demographic or a question's id."""

    listed: str | None = None

    def __init__(self, mapped: Mapping[str, str]) -> None:
        self._mapped = mapped
        self._names = {name_key(column): name for name, column in mapped.items() if column}

    def field(self, key: str) -> str | None:
        return key

    def rank(self, cells: list[str]) -> tuple[int, ...] | None:
        """Score a row as the header, by how many demographics it names."""
        known = sum(map(self._is_demographic, {cell[: limits.LABEL_CHARACTERS] for cell in cells}))
        return (known, len(cells)) if known and sum(map(bool, cells)) > 1 else None

    def wanted(self, cells: list[str]) -> str:
        return HEADER

    def holds(self, value: Mapping[str, Any]) -> bool:
        wraps = any(isinstance(each, list) and each and isinstance(each[0], dict) for each in value.values())
        return not wraps and any(
            not isinstance(each, dict | list) and self._is_demographic(key[: limits.LABEL_CHARACTERS])
            for key, each in value.items()
        )

    def is_log(self, value: Mapping[str, Any]) -> bool:
        return False

    def shares(self, key: str) -> bool:
        return name_key(key[: limits.LABEL_CHARACTERS]) == "country"

    def renamed(self, header: list[str], filename: str) -> list[str]:
        """Return the header with the mapping applied. A displaced or excluded column loses its heading."""
        keys = [name_key(each) for each in header]
        for column in filter(None, self._mapped.values()):
            if name_key(column) not in keys:
                raise InvalidInputError(f"{filename} has no column `{column[:80]}`.")
        displaced = set(map(name_key, self._mapped))
        return [
            self._names.get(key, "" if key in displaced else heading)
            for key, heading in zip(keys, header, strict=True)
        ]

    def _is_demographic(self, heading: str) -> bool:
        return _names_a_demographic(self._names.get(name_key(heading), heading))


def first_words(heading: str) -> set[str]:
    """Return a heading's first word, and what it would be if underscores had been turned into spaces."""
    words = label_key(heading).split()
    return {"_".join(words[:count]).rstrip(":.") for count in (1, 2, 3)}


@cache
def plain_headings() -> frozenset[str]:
    return frozenset(name_key(name) for each in vocabulary()["columns"].values() for name in each["plain"])


@cache
def wvs_headings() -> frozenset[str]:
    return frozenset(label_key(name) for each in vocabulary()["columns"].values() for name in each["wvs"])


@lru_cache(maxsize=4096)
def _names_a_demographic(heading: str) -> bool:
    return name_key(heading) in plain_headings() or bool(first_words(heading) & wvs_headings())
