"""A survey's questions: their wordings and options in each language, and where a file holds their answers."""

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from worldview_core import limits
from worldview_core.alignment import LanguageCode
from worldview_core.errors import InvalidInputError, TooLargeError, explain
from worldview_core.fingerprint import fingerprint
from worldview_datasets.formats.lines import FENCE, read_lines
from worldview_datasets.reading import LineError, Reading, naming
from worldview_datasets.survey.labels import DATA, label_key
from worldview_datasets.survey.languages import Language, Strict, Text, bundled_languages

Label = Annotated[Text, Field(max_length=limits.LABEL_CHARACTERS)]
Options = Annotated[tuple[Text, ...], Field(min_length=2, max_length=limits.SURVEY_OPTIONS)]
Wordings = Annotated[tuple[Text, ...], Field(min_length=1, max_length=limits.SURVEY_WORDINGS)]


class Question(Strict):
    """One question of a survey. Options are numbered from 1, and wordings from 0."""

    id: Label
    theme: Label = "General"
    ordinal: bool = Field(description="Whether the options, but for `dont_know`, are steps of a scale.")
    dont_know: int | None = Field(None, description="The option for it, if offered: the last.")
    options: dict[LanguageCode, Options] = Field(min_length=1)
    wordings: dict[LanguageCode, Wordings]
    columns: tuple[Label, ...] = Field((), description="Where answers are, best first. By default, `id`.")
    answers: dict[Text, int] = Field({}, description="Further labels of options in a population.")
    codes: dict[int, int] = Field({}, description="The option of each World Values Survey code.")

    @property
    def option_count(self) -> int:
        """The number of options, including any "don't know"."""
        return len(next(iter(self.options.values())))

    def labels(self) -> dict[str, int]:
        """Return the option that each label means in a population's file, by `label_key`."""
        named = [(label, at) for each in self.options.values() for at, label in enumerate(each, start=1)]
        labels: dict[str, int] = {}
        for label, option in (*named, *self.answers.items()):
            if (other := labels.setdefault(label_key(label), option)) != option:
                raise ValueError(f"{self.id} has {label[:60]!r} for both option {other} and option {option}")
        return labels

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = self.option_count
        if odd := self.options.keys() ^ self.wordings.keys():
            raise ValueError(f"{self.id} needs both `options` and `wordings` in `{min(odd)}`")
        if any(len(each) != count for each in self.options.values()):
            raise ValueError(f"{self.id} must have as many options in one language as in another")
        if self.dont_know is not None and (self.dont_know != count or count < 3):
            raise ValueError(f"`dont_know` of {self.id} must be its last option, after at least two others")
        if any(not 1 <= option <= count for option in (*self.answers.values(), *self.codes.values())):
            raise ValueError(f"`answers` and `codes` of {self.id} must give options from 1 to {count}")
        self.labels()
        return self


class Instrument(Strict):
    """A survey's questions and prompts. It is stored as JSON in a plan, so a new field needs a default."""

    name: Label
    description: Text | None = None
    questions: tuple[Question, ...] = Field(min_length=1, max_length=limits.SURVEY_QUESTIONS)
    prompts: dict[LanguageCode, Language] = Field({}, description="In place of the bundled language's.")

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.questions[0].options)

    @property
    def fingerprint(self) -> str:
        """A digest of all that decides what is asked and how it is scored, bundled prompts included."""
        prompts = {code: each.model_dump() for code in self.languages if (each := self._prompts(code))}
        return fingerprint([each.model_dump(mode="json") for each in self.questions], prompts)

    def prompts_in(self, language: str) -> Language:
        """Return a language's prompts, or raise if it has none. Scoring recorded replies needs none."""
        if language not in self.questions[0].options:
            raise InvalidInputError(
                f"The instrument {self.name} is not in `{language}`. It is in {', '.join(self.languages)}."
            )
        if prompts := self._prompts(language):
            return prompts
        raise InvalidInputError(
            f"There are no persona prompts in `{language}`: the bundled ones are in "
            f"{', '.join(bundled_languages())}. Add `prompts.{language}` to the instrument {self.name}."
        )

    def _prompts(self, language: str) -> Language | None:
        return self.prompts.get(language) or bundled_languages().get(language.partition("-")[0])

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        first = self.questions[0]
        if twice := _repeated([each.id.casefold() for each in self.questions]):
            raise ValueError(f"two questions have the id {twice!r}")
        for question in self.questions:
            if odd := question.options.keys() ^ first.options.keys():
                raise ValueError(f"only one of {first.id} and {question.id} is in `{min(odd)}`")
        if unused := self.prompts.keys() - first.options.keys():
            raise ValueError(f"`prompts` has `{min(unused)}`, but the questions are not in that language")
        return self


def read_instrument(path: Path, filename: str, reading: Reading | None = None) -> Instrument:
    reading = reading or Reading()
    if reading.options.columns:
        raise InvalidInputError("An instrument is one JSON object, and has no columns to map.")
    reading.report.format = "JSON"
    with naming(filename):
        lines, size = [], 0
        for _, line in read_lines(path, filename, reading):
            size += len(line.encode())
            if size > limits.INSTRUMENT_BYTES:
                raise TooLargeError(f"{filename} is over {limits.INSTRUMENT_BYTES // limits.MIB} MiB.")
            lines.append("\n" if FENCE.fullmatch(line) else line)
        try:
            return Instrument.model_validate(json.loads("".join(lines), object_pairs_hook=_object))
        except json.JSONDecodeError as error:
            raise LineError(
                error.lineno,
                f"this is not valid JSON ({error.msg}, column {error.colno}). An instrument is one object.",
            ) from None
        except ValidationError as error:
            # A list whose items all failed is also reported as too short, which would only mislead.
            faults = [each for each in error.errors() if each["type"] != "too_short"]
            problem = explain(faults or error.errors())
        except (ValueError, RecursionError) as error:
            problem = str(error)
    raise InvalidInputError(f"{filename} is not a usable instrument: {problem}.")


@cache
def bundled_instrument() -> Instrument:
    """Return the 30 questions of AlKhamissi et al. (2024), in model-written wordings of our own."""
    # A published version never changes: scores compare only on the same wordings. Edits make a new file.
    path = DATA / "instrument-v1.json"
    return read_instrument(path, path.name)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    # JSON parsers keep the last of two equal keys without a word.
    if twice := _repeated([key for key, _ in pairs]):
        raise ValueError(f"the key {twice[:60]!r} is there twice in one object")
    return dict(pairs)


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
