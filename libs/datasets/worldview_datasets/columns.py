"""Which column of a file, or key of its records, holds each field."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_datasets.headings import flag, is_model, listed_in, named
from worldview_datasets.outlines import outline, paths_under
from worldview_datasets.reading import LineError, Reading, Record

# The setting that lists a table's columns of answers, one for each model.
ANSWERS = "answers"

_HEADING_WORDS = 4


def bare(heading: str) -> str:
    """Normalise a heading, so that `trace_id`, `traceId` and `Trace ID` are equal."""
    return _bare(heading[: limits.QUESTION_CHARACTERS])


@lru_cache(maxsize=4096)
def _bare(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


@dataclass(frozen=True)
class Layout:
    """The fields of a kind of file. With one required field, the file may also be a plain list."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    # The other names that a field's column usually has.
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Fields that hold a list, which a cell spells as JSON.
    lists: tuple[str, ...] = ()
    # Optional fields of which a record needs one.
    either: tuple[str, ...] = ()
    # The field that an alias stands for where another column is its usual one: `Chatbot` beside `Answer`.
    otherwise: Mapping[str, str] = field(default_factory=dict)
    # Names that a user may map, and that are no field of a record.
    settings: tuple[str, ...] = ()
    # An alias that may hold a list of texts, and that counts only where its field has no other column.
    series: str | None = None

    def field(self, heading: str) -> str | None:
        name = heading.strip().casefold()
        known = (*self.required, *self.optional)
        return next((each for each in (name, name.removesuffix("s")) if each in known), None)


class Columns:
    """Matches a file's columns to fields: by the user's mapping, then by a field's name, then by alias."""

    def __init__(
        self, layout: Layout, reading: Reading, is_log: Callable[[Mapping[str, Any]], bool] | None = None
    ) -> None:
        self.layout = layout
        self.listed = layout.required[0] if len(layout.required) == 1 else None
        self._reading = reading
        self._is_log = is_log
        self._mapped = {
            name: each for name, each in reading.options.columns.items() if name not in layout.settings
        }
        known = (*layout.required, *layout.optional)
        if unknown := [name for name in self._mapped if name not in known]:
            raise InvalidInputError(f"This kind of file has no `{unknown[0][:80]}`. It has {named(known)}.")
        self._wide = ANSWERS in layout.settings
        self.given_models = listed_in(reading.options.columns.get(ANSWERS, ""))
        self._given = set(map(bare, self.given_models))
        if self._given and self._mapped.get("answer"):
            raise InvalidInputError(
                "Give either `answer`, one column, or `answers`, a column for each model."
            )
        self.models = lru_cache(maxsize=64)(self._models)
        self._aliases = {bare(each): name for name, others in layout.aliases.items() for each in others}
        self._unseen = {name for name, column in self._mapped.items() if column}
        # Record after record has the same keys, and matching them costs more than parsing.
        self._candidates = lru_cache(maxsize=64)(self._find)
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}

    def field(self, key: str) -> str | None:
        for name, column in self._mapped.items():
            if column and bare(column) == bare(key):
                return name
        if len(key) > limits.LABEL_CHARACTERS or bare(key) in self._given:
            return None
        found = self.layout.field(key) or self._aliases.get(bare(key))
        return None if found in self._mapped or (found == "answer" and self._given) else found

    def shares(self, key: str) -> bool:
        return self.field(key) in self.layout.optional

    def rank(self, cells: list[str]) -> tuple[int, ...] | None:
        short = [cell for cell in cells if len(cell) <= limits.QUESTION_CHARACTERS]
        found = set(map(self.field, short)) - {None}
        if self._given and self._models(tuple(short)):
            found.add("answer")
        own = set(self.layout.required) <= set(map(self.layout.field, short))
        if set(self.layout.required) <= found:
            # "Input, what is it?" is a question with a comma, and no header.
            prose = any(len(cell.split()) > _HEADING_WORDS or cell.rstrip().endswith("?") for cell in cells)
            if own or self._mapped or not (self.listed and prose):
                return len(found), len(cells) > 1, own
        # A log's header ranks low, since "Conversations" may be the title above another header.
        listed = self.listed and len(cells) == 1
        if not listed and self.is_log(dict.fromkeys(short)):
            return 0, len(found), len(cells) > 1
        # A header of models' names ranks lowest, since a row of a log may say `user` and `gpt-4`.
        return (-1, len(found)) if "question" in found and self._models(tuple(short)) else None

    def holds(self, value: Mapping[str, Any]) -> bool:
        return self._is_plain(value) or self.is_log(value)

    def is_log(self, value: Mapping[str, Any]) -> bool:
        """Return whether a record is a log's. One with the fields' own or mapped names is a plain row."""
        if self._is_log is None:
            return False
        found = self._candidates(tuple(value))
        own = all(
            name in self._mapped or (name in found and self.layout.field(found[name][0]) == name)
            for name in self.layout.required
        )
        return not (own and self._is_plain(value)) and self._is_log(value)

    def match(self, line: int, keys: Iterable[str]) -> dict[str, str]:
        """Return the key that holds each field, for the fields that are present."""
        keys = tuple(keys)
        if keys not in self._matches:
            if len(self._matches) > 64:
                self._matches.clear()
            self._matches[keys] = self._choose(line, self._candidates(keys))
        return self._matches[keys]

    def pick(self, record: Record, match: dict[str, str] | None = None) -> Record:
        """Return the record keyed by field names. A table's rows all use the `match` of its header."""
        line, values = record
        picked = {
            name: values[key] for name, key in (match or self.match(line, values)).items() if key in values
        }
        if self._mapped:
            picked = self._nested(values) | picked
            self._unseen -= picked.keys()
        return line, picked

    def labels(self, record: Record) -> dict[str, object]:
        """Return the optional fields of a log's record."""
        line, values = record
        found = self.pick((line, {key: each for key, each in values.items() if self.shares(key)}))[1]
        nested = {name: each for name, each in self._nested(values).items() if name in self.layout.optional}
        self._unseen -= nested.keys()
        return nested | found

    def require(self, record: Record, values: Mapping[str, Any], match: Mapping[str, str]) -> None:
        """Refuse a record, picked from these values, unless it has each field that is required."""
        line, fields = record
        for name in self.layout.required:
            if name not in fields:
                raise LineError(
                    line,
                    f"there is no `{self._mapped.get(name) or name}`. It has {outline(values)}. If one of "
                    f"those is it, map it, as `--column {name}=NAME`.",
                )
            if isinstance(fields[name], dict | list):
                key = match.get(name) or self._mapped.get(name) or name
                paths = paths_under(key, fields[name])
                advice = f" It has {named(paths)}. Name one, as {flag(name, paths[0])}." if paths else ""
                raise LineError(line, f"`{name}` must be text, not a JSON object or list.{advice}")

    def wanted(self, cells: list[str]) -> str:
        """Say what a header must name. `cells` are those of the row that looks most like one."""
        names = [self._mapped.get(name) or name for name in self.layout.required]
        found = set(map(self.field, cells))
        missing = next((name for name in self.layout.required if name not in found), self.layout.required[-1])
        has = f" Its columns seem to be {named(cells)}." if len(cells) > 1 else ""
        return f"{named(names, ' and ')}.{has} Map a column of another name, as `--column {missing}=NAME`."

    def finish(self, filename: str) -> None:
        if self._unseen:
            raise InvalidInputError(f"{filename} has no column `{self._mapped[min(self._unseen)][:80]}`.")

    def _is_plain(self, value: Mapping[str, Any]) -> bool:
        found = self._candidates(tuple(value))
        nested = self._nested(value) if self._mapped else {}
        if models := self.models(tuple(value)):
            found = found | {"answer": models}
        for name in self.layout.required:
            held = value[found[name][0]] if name in found else nested.get(name, [])
            if name in found and bare(found[name][0]) == self.layout.series and isinstance(held, list):
                held = next((each for each in held if not isinstance(each, str)), "")
            if isinstance(held, (dict, list)):
                return False
        return True

    def _models(self, keys: tuple[str, ...]) -> list[str]:
        """Return the columns that each hold one model's answers: as given, or else headed by a model."""
        if self._given or not self._wide:
            return [key for key in keys if bare(key) in self._given]
        if "answer" in self._mapped or not {"answer", "model"}.isdisjoint(map(self.field, keys)):
            return []
        taken = set(map(bare, (*self._reading.options.columns.values(), *self._reading.options.slices)))
        return [key for key in keys if is_model(key) and bare(key) not in taken]

    def _find(self, keys: tuple[str, ...]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        otherwise = self.layout.otherwise
        for key in sorted(keys, key=lambda each: (bare(each) in otherwise, self.layout.field(each) is None)):
            name = self.field(key)
            if bare(key) in self._given:
                continue
            if bare(key) in otherwise and (name is None or (name in found and name not in self._mapped)):
                name = None if otherwise[bare(key)] in self._mapped else otherwise[bare(key)]
            if name:
                found.setdefault(name, []).append(key)
        return {
            name: [key for key in keys if bare(key) != self.layout.series] or keys
            for name, keys in found.items()
        }

    def _choose(self, line: int, found: dict[str, list[str]]) -> dict[str, str]:
        own = {name: [key for key in keys if self.layout.field(key) == name] for name, keys in found.items()}
        # A file that uses the fields' own names means those, whatever else it has.
        literal = not self._mapped and all(own.get(name) for name in self.layout.required)
        literal = literal and (not self.layout.either or any(map(own.get, self.layout.either)))
        chosen = {}
        for name, keys in found.items():
            if len(own[name]) > 1:
                raise LineError(line, f"`{name}` is there twice. Remove or rename one.")
            advice = f"map the one that is, as {flag(name, keys[-1])}"
            needed = name in (*self.layout.required, *self.layout.either)
            sure = (literal and needed) or (own[name] and name in self.layout.optional)
            if not sure and len(keys) > 1:
                raise LineError(line, f"{named(keys, ' and ')} could each be the {name}: {advice}.")
            # A second column of answers is judged by what it holds, once the file is read.
            if others := sure and name != "answer" and [key for key in keys if key not in own[name]]:
                self._reading.doubt(line, f"{named(others)} was not read as the {name}: if wrong, {advice}")
            if own[name] or not sure:
                chosen[name] = keys[0]
                if not own[name]:
                    self._reading.report.columns[name] = keys[0].strip()
        return chosen

    def _nested(self, values: Mapping[str, Any]) -> dict[str, object]:
        """Return the values at the dotted paths of mappings such as `answer=output.0.text`."""
        found = {}
        for name, column in self._mapped.items():
            value: Any = values
            try:
                for step in column.split(".") if "." in column else ():
                    value = value[int(step) if isinstance(value, list) else step]
            except (LookupError, TypeError, ValueError):
                continue
            if value is not values:
                found[name] = value
        return found
