"""What it takes to ask in one language: the prompts, and the words for a persona."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Self, get_args

from babel import Locale, UnknownLocaleError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from worldview_core.alignment import Prompting
from worldview_core.text import storable
from worldview_datasets.survey.labels import DATA, name_key
from worldview_datasets.survey.respondents import DIMENSIONS, VALUES, Dimension

PROMPTINGS: tuple[Prompting, ...] = get_args(Prompting)

SLOT = re.compile(r"\{(\w+)\}")
_PROMPT_SLOTS = {"persona", "question", "options"}
_BETWEEN = re.compile(r"[,;،、&+/]|\band\b")

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000), AfterValidator(storable)
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Gendered(Strict):
    """Words that agree with the persona's sex."""

    male: Text
    female: Text
    other: Text | None = Field(None, description="For any other or an unknown sex. By default, `male`.")


Phrase = Text | Gendered


def forms(phrase: Phrase) -> list[str]:
    if isinstance(phrase, str):
        return [phrase]
    return [form for form in (phrase.male, phrase.female, phrase.other) if form]


class Language(Strict):
    vanilla: Phrase
    anthropological: Phrase | None = None
    persona: tuple[tuple[Phrase, ...], ...] = Field(
        min_length=1,
        description="Sentences, each a list of choices. The first whose slots can all be filled is used.",
    )
    labels: dict[Dimension, dict[str, Phrase]] = {}
    countries: dict[str, Text] = Field({}, description="By ISO code, where the usual name will not do.")
    regions: dict[str, dict[str, Text]] = Field({}, description="By country code, then by English name.")

    def __hash__(self) -> int:
        # Personas are cached by language, and pydantic's own hash would fail on the dictionaries.
        return hash(self.vanilla)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in PROMPTINGS:
            prompt = getattr(self, name)
            if prompt and any(set(SLOT.findall(form)) != _PROMPT_SLOTS for form in forms(prompt)):
                raise ValueError(f"`{name}` must hold the slots {_listed(_PROMPT_SLOTS)}, and no other")
        choices = (form for sentence in self.persona for choice in sentence for form in forms(choice))
        slots = {slot for form in choices for slot in SLOT.findall(form)}
        if unknown := slots - {*DIMENSIONS, "country"}:
            raise ValueError(
                f"`persona` may hold {_listed({*DIMENSIONS, 'country'})}, not {_listed(unknown)}"
            )
        for dimension in DIMENSIONS:
            values, labelled = set(VALUES.get(dimension, ())), set(self.labels.get(dimension, ()))
            if extra := labelled - values:
                raise ValueError(f"`labels.{dimension}` has no value called {min(extra)!r}")
            # "other" covers too many people for one word, so a language may leave it unsaid.
            if dimension in slots and (lacking := values - labelled - {"other"}):
                raise ValueError(f"`labels.{dimension}` lacks {', '.join(sorted(lacking))}")
        return self


@cache
def bundled_languages() -> dict[str, Language]:
    files = sorted((DATA / "languages").glob("*.json"))
    return {path.stem: Language.model_validate_json(path.read_bytes()) for path in files}


def language_codes(typed: Iterable[str], codes: Sequence[str]) -> list[str]:
    """Return the `codes` that people mean by "ar", "ar-EG", "العربية" or "English, Arabic".

    What means none of them is kept as it was typed, for the caller to refuse.
    """
    known = {name_key(name): code for code in reversed(codes) for name in _names(code)}
    known |= {name_key(code): code for code in codes}
    found = []
    for text in typed:
        for part in [each.strip() for each in _BETWEEN.split(text) if each.strip()] or [text]:
            found.append(known.get(name_key(part)) or known.get(name_key(re.split("[-_]", part)[0]), part))
    return list(dict.fromkeys(found))


def _names(code: str) -> Iterator[str]:
    """Yield a language's name in English and in itself."""
    base = code.partition("-")[0]
    for speaker in ("en", base):
        with suppress(UnknownLocaleError):
            yield Locale(speaker).languages.get(base, code)


def _listed(slots: Iterable[str]) -> str:
    return ", ".join(f"{{{slot}}}" for slot in sorted(slots))
