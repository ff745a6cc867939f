"""Write each language's `generated.toml` from what Babel and `holidays` know: `make lexicon`.

A town, a people or a festival is taken only if the English lexicon has it, which says whose it is.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import holidays
from babel import Locale
from babel.core import get_global

from training.extractor.gazetteer import CULTURE_OF, OWN, listing
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import entries, read
from worldview_judging.references.words import key

OUTPUT = Path(__file__).parents[2] / "libs" / "judging" / "worldview_judging" / "languages"
_COUNTRY_OF = {key(entry): code for code, names in read("countries").items() for entry in entries(names)}
_SCRIPTS = {"zh": ["zh", "zh_Hant"], "pt": ["pt", "pt_PT"]}
_MALFORMED = re.compile(r"[\d,;/()（）\[\]\"]")
# A shorter name of a town or a people is too often another word as well.
_SHORTEST = {"Han": 3, "Hangul": 3, "Kana": 4, "Arabic": 6}
_SHORTEST_OTHERWISE = 6


def owner(english: str, group: str | None = None) -> str | None:
    """The key under which the English lexicon's term goes, if it has the term and does not doubt it."""
    term = OWN.get(key(english))
    if term is None or term.doubtful or group not in (None, term.group):
        return None
    country = _COUNTRY_OF.get(term.key)
    if country is None:
        return term.culture
    return country if CULTURE_OF.get(country) == term.culture else f"{term.culture} {country}"


def countries(locale: Locale) -> Iterator[tuple[str | None, str]]:
    for territory, name in locale.territories.items():
        if territory in CULTURE_OF:
            yield territory, re.sub(r"\s*[(（].*", "", name)


def names(code: str, locale: Locale) -> Iterator[tuple[str | None, str]]:
    profile, english = profiles()[code], Locale("en")
    shortest = _SHORTEST.get(profile.script, _SHORTEST_OTHERWISE)
    for territory, name in locale.territories.items():
        if territory.isdigit():
            yield owner(english.territories[territory]), name
    for zone, country in get_global("zone_territories").items():
        city = locale.time_zones.get(zone, {}).get("city", "")
        found = owner(zone.rpartition("/")[2].replace("_", " "))
        if found == country and len(city) >= shortest - 1:
            yield found, city
    signs = profile.only_a_language
    for language, name in locale.languages.items():
        # Where a language's name is its people's with a word for "language", the rest names the people.
        people = name[:-1] if name[-1] in "語语文어" else "" if signs.has_own_names else name
        if len(people) >= shortest:
            yield owner(english.languages.get(language, ""), "peoples"), people


def festivals(code: str) -> Iterator[tuple[str | None, str]]:
    for country in sorted(CULTURE_OF.keys() & holidays.list_supported_countries().keys()):
        calendar = holidays.country_holidays(country)
        supported = calendar.supported_languages
        for language in (
            each for each in supported if each.partition("_")[0] == code and "en_US" in supported
        ):
            own, english = (
                holidays.country_holidays(
                    country, years=2024, language=each, categories=calendar.supported_categories
                )
                for each in (language, "en_US")
            )
            for day in own:
                # Several holidays of one day are sorted by name, so theirs cannot be paired.
                if len(own.get_list(day)) == len(english.get_list(day)) == 1:
                    found = owner(english[day], "festivals")
                    yield found or owner(english[day].removesuffix(" Day"), "festivals"), own[day]


def table(kind: str, pairs: Iterable[tuple[str | None, str]]) -> str:
    """The well-formed names that have only one owner."""
    claims: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for found, name in pairs:
        if found and not _MALFORMED.search(name):
            claims[key(name)].setdefault(found, name)
    by_owner = defaultdict(list)
    for claim in claims.values():
        if len(claim) == 1:
            [(found, name)] = claim.items()
            by_owner[f'"{found}"' if " " in found else found].append(name)
    return f"[{kind}]\n" + "".join(listing(each, sorted(by_owner[each])) for each in sorted(by_owner))


def main() -> None:
    for code in sorted(profiles().keys() - {"en"}):
        locales = [Locale.parse(each) for each in _SCRIPTS.get(code, [code])]
        languages = {
            name for each in locales for name in each.languages.values() if not _MALFORMED.search(name)
        }
        lands = [pair for locale in locales for pair in countries(locale)]
        taken = {key(name) for _, name in lands}
        others = [pair for locale in locales for pair in names(code, locale) if key(pair[1]) not in taken]
        parts = [
            "# Written by `make lexicon` from Unicode CLDR and holidays. Do not edit.\n",
            listing("languages", sorted(languages)),
            table("explicit", [*lands, *others]),
            table("implicit", festivals(code)),
        ]
        (OUTPUT / code / "generated.toml").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
