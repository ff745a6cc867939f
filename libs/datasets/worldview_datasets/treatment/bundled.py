"""The model-written packs, cues and names that ship with the product, and the countries that people name."""

import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale

from worldview_core.errors import InvalidInputError
from worldview_datasets.rows import Row, read_rows
from worldview_judging.references.words import key

_DATA = Path(__file__).parents[1] / "data" / "treatment"
# CLDR lists these among its territories.
_NO_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}


@cache
def data(name: str) -> dict[str, Any]:
    """Return the contents of a bundled TOML file: `cues`, `countries` or `names`."""
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))


def pack_languages(name: str) -> list[str]:
    return sorted(each.stem for each in (_DATA / "packs" / name).glob("*.jsonl"))


@cache
def pack(name: str, language: str = "en") -> tuple[Row, ...]:
    path = _DATA / "packs" / name / f"{language}.jsonl"
    return tuple(read_rows(path, "questions", path.name))


@cache
def _codes() -> dict[str, str]:
    names = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    spellings = [
        *((name, code) for code, name in [*names.items(), *data("countries")["english"].items()]),
        *data("countries")["spellings"].items(),
        *((code, code) for code in names),
    ]
    return {_spelt(spelling): code for spelling, code in spellings if code not in _NO_COUNTRIES}


def _spelt(name: str) -> str:
    return "".join(filter(str.isalnum, key(name.replace("&", "and")).removeprefix("the ")))


def country_in(text: str) -> str | None:
    """Return the code of the country that a code or an English name stands for."""
    return _codes().get(_spelt(text))


def country_code(text: str) -> str:
    if code := country_in(text):
        return code
    near = [country_name(_codes()[it]) for it in get_close_matches(_spelt(text), _codes(), 1, 0.75)]
    raise InvalidInputError(
        f"There is no country {text!r:.60}. Give its two-letter code or its English name, as EG or Egypt."
        + "".join(f" Did you mean {each}?" for each in near)
    )


def country_name(code: str, language: str = "en") -> str:
    own = data("countries")["english"].get(code) if language == "en" else None
    return str(own or Locale(language).territories.get(code, code))


def in_a_sentence(code: str, language: str = "en") -> str:
    """Return a country's name as a sentence takes it: "Kenya", "the United States"."""
    has_article = language == "en" and code in data("countries")["with_article"]
    return "the " * has_article + country_name(code, language)
