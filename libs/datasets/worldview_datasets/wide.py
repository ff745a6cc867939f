"""A table with a column of answers for each model, as a row for each answer."""

from collections import Counter
from collections.abc import Iterator, Mapping

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_datasets.columns import ANSWERS, Columns, bare
from worldview_datasets.headings import flag, is_annotation, named
from worldview_datasets.reading import LineError, Reading, Record
from worldview_datasets.slices import GROUP
from worldview_datasets.unread import is_prose

# A row's cells, the key of each field, and the fields.
_Row = tuple[dict[str, object], Mapping[str, str], dict[str, object]]

_COLUMNS = 200


class WideTable:
    def __init__(self, columns: Columns, reading: Reading) -> None:
        self._columns = columns
        self._reading = reading
        options = reading.options
        self._taken = set(map(bare, (*options.columns.values(), *options.slices, GROUP, "error")))
        self._models: dict[str, None] = {}
        self._filled: Counter[str] = Counter()
        self._prose: Counter[str] = Counter()

    def check_header(self, line: int, header: list[str]) -> None:
        if twice := [key for key, count in Counter(self._columns.models(tuple(header))).items() if count > 1]:
            raise LineError(line, f"{named(twice)} is there twice. Remove or rename one.")

    def rows(
        self, record: Record, blank: Mapping[str, None], match: Mapping[str, str], picked: dict[str, object]
    ) -> Iterator[_Row]:
        """Yield the record for each of its models, or else as it is. `blank` has its table's headings."""
        line, values = record
        if not (models := self._columns.models(tuple(blank or values))):
            yield values, match, picked
            return
        if len(models) > limits.ARMS:
            raise LineError(line, f"a file may have at most {limits.ARMS} columns of answers.")
        self._models |= dict.fromkeys(models)
        others = {key: each for key, each in values.items() if key not in models}
        for key, each in values.items():
            counted = key in self._filled or key in models or len(self._filled) < _COLUMNS
            if counted and each not in (None, "") and key not in match.values():
                self._filled[key] += 1
                self._prose[key] += isinstance(each, str) and is_prose(each)
        # Beside a column of models, the columns are ways of asking one.
        field = "strategy" if "model" in match else "model"
        if field in match:
            raise LineError(line, "a column of answers cannot be an arm beside a model and a strategy.")
        for key in models:
            answer = values.get(key)
            yield others | {key: answer}, {**match, field: key}, picked | {"answer": answer, field: key}

    def finish(self, filename: str) -> None:
        """Raise if a named column is missing, or if the cells contradict the guessed columns of answers."""
        if missing := [it for it in self._columns.given_models if bare(it) not in map(bare, self._models)]:
            raise InvalidInputError(f"{filename} has no column {named(missing)}.")
        if not self._models:
            return
        self._reading.report.columns[ANSWERS] = ", ".join(map(str.strip, self._models))
        if self._columns.given_models:
            return
        prose = [key for key, count in self._filled.items() if 2 * self._prose[key] > count]
        if short := [key for key in self._models if self._filled[key] and key not in prose]:
            raise InvalidInputError(
                f"{filename}: the cells under {named(short)} are so short that they may be marks. It has "
                f"{named(self._filled)}. Name the columns of answers, as "
                f"{flag(ANSWERS, *(prose or self._models))}."
            )
        unread = [key for key in prose if key not in self._models and bare(key) not in self._taken]
        if rivals := [key for key in unread if not is_annotation(key)]:
            raise InvalidInputError(
                f"{filename}: beside {named(self._models)}, {named(rivals)} may hold answers too. If "
                f"so, give {flag(ANSWERS, *self._models, *rivals)}. "
                f"If not, give {flag(ANSWERS, *self._models)}."
            )
        if unread:
            self._reading.skip(None, f"the columns that hold no model's answers: {named(unread)}")
