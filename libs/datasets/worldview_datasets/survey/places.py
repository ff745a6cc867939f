"""Countries and regions under any of their names."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from worldview_datasets.survey.labels import DATA, name_key
from worldview_datasets.survey.languages import bundled_languages

# ISO 3166-2 ("US-WA"), NUTS ("DE20", "UKC1", "DEA") and the survey's own numbers ("276002").
_CODE = r"(?:[A-Z]{2}-[A-Z0-9]{1,3}|[A-Z]{2,3}-?\d[A-Z0-9]{0,2}|[A-Z]{4}\d|(?:DE|FR|IT|TR|UK)[A-Z]|\d{4,})"
_PREFIX = re.compile(
    # "US: WA Washington"; "BR: SP São Paulo", whose abbreviation starts as its name does; "EG: Cairo".
    r"(?i:us: ?[a-z]{2} (?=\w{2}))|[A-Z]{2,3}: ?([A-Z])[A-Z]{1,2} (?=\1[^\WA-Z])"
    rf"|(?:(?i:[a-z]{{2}})|[A-Z]{{3}}) ?: ?|{_CODE}(?: ?[:.] ?| [-–] | |[-_](?=[A-Z][a-z]))"
)
_SUFFIX = re.compile(rf" ?[(\[]{_CODE}[)\]]$")


@lru_cache(maxsize=1024)
def country_code(country: str) -> str | None:
    """Return the ISO 3166 alpha-2 code, from a name in a bundled language or any ISO code."""
    return _codes().get(_country_key(country))


def country_name(country: str) -> str:
    """Return the English name, or the text itself if it is no country that we know."""
    code = country_code(country)
    return (code and country_in(code, "en")) or " ".join(country.split())


@lru_cache(maxsize=1024)
def country_in(code: str, language: str) -> str | None:
    try:
        name: str | None = Locale.parse(language.partition("-")[0]).territories.get(code)
    except UnknownLocaleError:
        name = None
    return name or _places()["outside_iso"].get(code)


def region_name(region: str, country: str | None) -> str:
    """Return a known region's usual English name, or else the text without the codes beside it."""
    region = " ".join(region.split())
    # One label may have several: "DE: DE20 Bayern".
    while prefix := _PREFIX.match(region):
        region = region[prefix.end() :]
    region = _SUFFIX.sub("", region) or region
    return _regions().get((country and country_code(country), name_key(region)), region)


def is_region_code(region: str) -> bool:
    """Return whether a region is a code with no name beside it."""
    return region.lstrip("-").isdigit() or re.fullmatch(_CODE, region) is not None


def _country_key(name: str) -> str:
    """Normalise a country's name: drop its accents, and write out CLDR's "&" and "St."."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name_key(name)))
    return re.sub(r"\bst\.? ", "saint ", plain.replace(" & ", " and "))


@cache
def _places() -> dict[str, Any]:
    return dict(json.loads((DATA / "places.json").read_bytes()))


@cache
def _codes() -> dict[str, str]:
    known = [str(code) for code in Locale("en").territories]
    names = [(code, code) for code in known if code.isalpha()]
    # CLDR files the alpha-3 and numeric codes as aliases. One with several heirs is a country that split up.
    names += [
        (alias, heirs[0]) for alias, heirs in get_global("territory_aliases").items() if len(heirs) == 1
    ]
    for language in bundled_languages():
        names += [(country_in(code, language) or code, code) for code in known if code.isalpha()]
    names += [(name, code) for code, aliases in _places()["countries"].items() for name in aliases]
    # ZZ, or 999, is CLDR's "Unknown Region".
    return {_country_key(name): code for name, code in names if code != "ZZ"}


@cache
def _regions() -> dict[tuple[str | None, str], str]:
    regions: dict[tuple[str | None, str], str] = {
        (code, name_key(alias)): name
        for code, known in _places()["regions"].items()
        for name, aliases in known.items()
        for alias in (name, *aliases)
    }
    for language in bundled_languages().values():
        for code, known in language.regions.items():
            regions |= {(code, name_key(local)): name for name, local in known.items()}
    return regions
