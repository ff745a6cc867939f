"""The respondents of one country, from a World Values Survey file or a survey of a team's own."""

import sys
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.reading import Reading, naming
from worldview_datasets.survey.cells import answer_reader, demographic_reader
from worldview_datasets.survey.instruments import Instrument, Question
from worldview_datasets.survey.labels import DATA, LabelError, name_key
from worldview_datasets.survey.places import country_name
from worldview_datasets.survey.respondents import DIMENSIONS, NO_ANSWER, Demographics, Population, Respondent
from worldview_datasets.survey.tables import Table
from worldview_datasets.survey.weights import weight_column, weight_reader

T = TypeVar("T")

SAMPLE_NOTE = "The sample populations are invented. They describe nobody, so their scores mean nothing."


def sample_population_paths() -> dict[str, Path]:
    """Return the files of two small invented populations, by name. Row for row, they are twins."""
    return {name: DATA / f"{name}.csv" for name in ("invented-egypt", "invented-us")}


def read_population(
    path: Path,
    filename: str,
    instrument: Instrument,
    country: str | None = None,
    reading: Reading | None = None,
    *,
    unweighted: bool = False,
) -> Population:
    """Read a population. `country` picks one of a file's several, or names that of a file with none."""
    with naming(filename), closing(Table(path, filename, reading)) as table:
        demographics = {each: found for each in DIMENSIONS if (found := table.demographic(each))}
        columns = {question.id: _columns(table, question) for question in instrument.questions}
        if not any(columns.values()):
            raise InvalidInputError(
                f"{filename} has no column for any question of the instrument {instrument.name}. "
                f"Head each with its question's id, such as `{instrument.questions[0].id}`."
            )
        used = {at for at, _ in demographics.values()}.union(*columns.values())
        weighing = None if unweighted else weight_column(table, used)
        picked = _Picked(table, used, weighing, country)
    values: dict[str, list[Any]] = {
        dimension: picked.read(at, demographic_reader(dimension, is_wvs, instrument, picked.country))
        for dimension, (at, is_wvs) in demographics.items()
    }
    answers = [
        picked.answers(columns[each.id], answer_reader(each, table.is_wvs)) for each in instrument.questions
    ]
    if not any(map(any, answers)):
        raise InvalidInputError(f"Nobody in {filename} answered a question of {instrument.name}.")
    weights, heading = [1.0] * len(picked.rows), None
    if weighing is not None:
        weights = picked.read(weighing, weight_reader(picked.cells(weighing)))
        heading = (table.mapped.get("weight") or table.header[weighing]).strip()[:80]
        if not any(weights):
            raise InvalidInputError(f"{filename}: every weight under `{heading}` is 0, so nobody counts.")
    respondents = (
        Respondent(
            row, Demographics(**{name: each[at] for name, each in values.items()}), options, weights[at]
        )
        for at, (row, options) in enumerate(zip(picked.rows, zip(*answers, strict=True), strict=True))
    )
    absent = tuple(name for name, found in columns.items() if not found)
    return Population(picked.country, tuple(respondents), absent, heading)


def _columns(table: Table, question: Question) -> list[int]:
    # A form's export heads each column with the question as it was put.
    wordings = [wording for each in question.wordings.values() for wording in each]
    for names in (question.columns, [question.id], wordings):
        if found := [at for name in names if (at := table.column(name)) is not None]:
            return found
    return []


class _Picked:
    """The needed cells of one country's rows. The rest of the file is read but not kept."""

    def __init__(self, table: Table, used: Collection[int], weights: int | None, country: str | None) -> None:
        self._table = table
        columns = [*used] if weights is None else [*used, weights]
        self._places = {column: place for place, column in enumerate(columns)}
        self.country = country_name(country) if country and country.strip() else None
        wanted = self.country and name_key(self.country)
        kept: list[tuple[int, int, str | None, list[str]]] = []
        for row, (number, named, cells) in enumerate(table.rows()):
            if wanted and named and name_key(named) != wanted:
                continue
            if not wanted and len(table.countries) > 1:
                # This will be an error, but it should list every country.
                continue
            # Interned, a label costs its memory once and not once a row.
            texts = [sys.intern(cells[column]) for column in self._places]
            # A row with nothing in these is a note under the table, or someone who never began.
            if any(map(str.strip, texts[: len(used)])):
                kept.append((row, number, named, texts))
            if len(kept) > limits.ROWS:
                raise TooLargeError(f"{table.filename} has over {limits.ROWS:,} respondents. Sample it.")
        if table.countries:
            self.country = _chosen(table, self.country)
        # Among several countries, a row that names none belongs to none.
        self._kept = [each for each in kept if each[2] or len(table.countries) < 2]
        self.rows = [row for row, *_ in self._kept]

    def cells(self, column: int) -> list[str]:
        return [texts[self._places[column]] for *_, texts in self._kept]

    def read(self, column: int, reader: Callable[[str], T]) -> list[T]:
        place = self._places[column]
        meanings: dict[str, T] = {}
        for _, number, _, texts in self._kept:
            if (cell := texts[place]) not in meanings:
                try:
                    meanings[cell] = reader(cell)
                except LabelError as error:
                    raise InvalidInputError(
                        f"{self._table.filename}, row {number}, column `{self._table.header[column][:80]}`: "
                        f"{cell.strip()[:80]!r} {error}"
                    ) from None
        return [meanings[texts[place]] for *_, texts in self._kept]

    def answers(self, columns: list[int], reader: Callable[[str], int]) -> list[int]:
        """Read the first column that has any answer, since a country's own question is empty for others."""
        read = (self.read(column, reader) for column in columns)
        return next(filter(any, read), [NO_ANSWER] * len(self.rows))


def _chosen(table: Table, wanted: str | None) -> str:
    matches = [each for each in table.countries if not wanted or name_key(each) == name_key(wanted)]
    if len(matches) == 1:
        return matches[0]
    listed = ", ".join(sorted(table.countries))
    if wanted:
        raise InvalidInputError(f"{table.filename} has nobody from {wanted[:80]}. It has {listed}.")
    raise InvalidInputError(f"{table.filename} holds {len(matches)} countries. Pick one of {listed}.")
