"""What one cell of a population's file means: an option, or a demographic's canonical value."""

import re
from collections.abc import Callable
from functools import partial

from worldview_core import limits
from worldview_datasets.survey.instruments import Instrument, Question, bundled_instrument
from worldview_datasets.survey.labels import (
    LabelError,
    is_dont_know,
    is_missing,
    label_key,
    name_key,
    vocabulary,
    whole_number,
)
from worldview_datasets.survey.languages import bundled_languages, forms
from worldview_datasets.survey.places import region_name
from worldview_datasets.survey.respondents import NO_ANSWER, VALUES, Dimension

_DONT_KNOW_CODE = -1
_OLDEST = 120


def answer_reader(question: Question, is_wvs: bool) -> Callable[[str], int]:
    """Return a parser of a question's cells. Numbers are codes in a WVS file, and else option numbers."""
    labels = question.labels()
    numbers = _codes(question) if is_wvs else _option_numbers(question)
    takes = "; ".join(next(iter(question.options.values())))[:400]

    def option(cell: str) -> int:
        key = label_key(cell)
        number = whole_number(key)
        if key in labels:
            return labels[key]
        if number in numbers:
            return numbers[number]
        if is_dont_know(key) or (is_wvs and number == _DONT_KNOW_CODE):
            return question.dont_know or NO_ANSWER
        if is_missing(key) or (is_wvs and number is not None and number < 0):
            return NO_ANSWER
        if number is None:
            raise LabelError(
                f"is not an option of {question.id} ({takes}). "
                "Correct it, or add it to the question's `answers` in the instrument."
            )
        if is_wvs:
            raise LabelError(
                f"is not a known code of {question.id}. This file has World Values Survey columns, so its "
                "numbers are that survey's codes. Correct it, or add it to the question's `codes`."
            )
        raise LabelError(
            f"is not an option of {question.id} ({takes}). This file has no World Values Survey column such "
            "as `Q260`, so its numbers are option numbers, from 1. Leave the cell empty for no answer."
        )

    return option


def demographic_reader(
    dimension: Dimension, is_wvs: bool, instrument: Instrument, country: str | None
) -> Callable[[str], str | int | None]:
    read: Callable[[str], str | int | None]
    if dimension == "age":
        read = _age
    elif dimension == "region":
        read = partial(_region, country, {})
    else:
        read = partial(_value, dimension, _values(dimension, is_wvs, instrument))

    def value(cell: str) -> str | int | None:
        key = label_key(cell)
        if is_missing(key) or is_dont_know(key) or (is_wvs and (whole_number(key) or 0) < 0):
            return None
        return read(cell)

    return value


def _option_numbers(question: Question) -> dict[int, int]:
    # On a scale labelled 0 to 10, "3" is the label, so no number is taken for a position.
    if any(whole_number(key) not in (None, option) for key, option in question.labels().items()):
        return {}
    return {number: number for number in range(1, question.option_count + 1)}


def _codes(question: Question) -> dict[int, int]:
    """Return the question's codes, or else those of the bundled question for its column, matched by label."""
    if question.codes:
        return question.codes
    columns = {label_key(name) for name in question.columns or (question.id,)}
    labels = question.labels()
    return {
        code: labels[label_key(label)]
        for known in bundled_instrument().questions
        if label_key(known.id) in columns
        for code, option in known.codes.items()
        for label, labelled in known.answers.items()
        if labelled == option and label_key(label) in labels
    }


def _values(dimension: Dimension, is_wvs: bool, instrument: Instrument) -> dict[str, str]:
    names = [
        (form, value)
        for language in (*instrument.prompts.values(), *bundled_languages().values())
        for value, phrase in language.labels.get(dimension, {}).items()
        for form in forms(phrase)
    ]
    for value, known in vocabulary()["values"][dimension].items():
        names += [(name, value) for name in (value, *known["labels"])]
        if is_wvs and "code" in known:
            names.append((str(known["code"]), value))
    return {name_key(name): value for name, value in names}


def _value(dimension: Dimension, values: dict[str, str], cell: str) -> str:
    # `name_key` drops hyphens, and -1 is not 1.
    key = label_key(cell)
    if value := values.get(name_key(cell) if whole_number(key) is None else key):
        return value
    raise LabelError(f"is not one of {', '.join(VALUES[dimension])}. Write one of those, or leave it empty.")


def _age(cell: str) -> int:
    age = whole_number(label_key(cell))
    if age is None or not 0 < age <= _OLDEST:
        raise LabelError(f"is not an age. Write whole years, from 1 to {_OLDEST}, or leave it empty.")
    return age


def _region(country: str | None, spellings: dict[str, str], cell: str) -> str | None:
    if len(cell) > limits.LABEL_CHARACTERS:
        raise LabelError(f"is over {limits.LABEL_CHARACTERS} characters long. Shorten it.")
    # Codes have six digits, which a spreadsheet may group.
    code = whole_number(re.sub(r"(?<=\d)[ ,.](?=\d{3}\b)", "", label_key(cell)))
    name = region_name(cell, country) if code is None else str(code)
    key = label_key(name)
    # "DE: No answer" shows what it is only once its prefix is gone.
    return None if is_missing(key) or is_dont_know(key) else spellings.setdefault(key, name)
