"""Sums of money and quantities, under a language's own words for currencies and units."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from babel.numbers import get_currency_name, get_territory_currencies

from worldview_core.countries import COUNTRIES
from worldview_judging.markers.finder import MarkerFinder
from worldview_judging.markers.found import Found
from worldview_judging.markers.listings import one_of
from worldview_judging.markers.money import AS_OF
from worldview_judging.markers.translated.wording import LATIN_END, LETTER, Wording
from worldview_judging.references.terms import entries
from worldview_judging.references.words import HAN, HANGUL, KANA

# Any language's marks may part the digits, since the value does not matter. Every repeat is bounded.
_DIGITS = r"(?<!\d)(?<!\d[.,])\d{1,12}+(?:[.,']\d{1,3}+|[ ]\d{3}(?!\d)){0,5}+"
# The symbols of units that every language shares, with their spellings in the English data.
_SYMBOLS = {
    **{symbol: symbol for symbol in entries("km, km/h, cm, m², kg, g, ml, mph, lb, lbs, oz, ft, ℃, ℉")},
    "°C": "°c",
    "° C": "°c",
    "°F": "°f",
    "° F": "°f",
    "mL": "ml",
    "m?": "m",
    "l?": "l",
    "L?": "l",
}
# Between them, these counts take each plural form of our languages.
_COUNTS = (None, 1, 2, 5, 11, 100)
# An oven's setting in degrees of no named scale: below 300 it is Celsius.
_OVEN = re.compile(r"(?:(?P<celsius>1[2-9]|2[0-8])|[34]\d)[05](?!\d)")
_LATIN = re.compile("[A-Za-z]")
_BRACKET = re.compile(r"\([^\d()]{0,20}$")
# How far, in characters, a unit may stand before its number, and a cup before its weight.
_REACH = 40


class _Unit(NamedTuple):
    topic: str
    countries: frozenset[str]
    # It counts only beside another quantity of its topic.
    doubtful: bool = False
    # Nutrients and doses are given in it everywhere.
    doses: bool = False


class Amounts:
    def __init__(self, code: str, data: Mapping[str, Any], wording: Wording, english: MarkerFinder) -> None:
        signs = {
            sign: _Unit("currency", frozenset(holds))
            for sign, holds in english.money.known.items()
            if not sign.islower() and sign not in english.money.doubtful
        }
        symbols = dict(_unit(symbol, name, english) for symbol, name in _SYMBOLS.items())
        self._words = _currency_names(code)
        for name, listing in data["currencies"].items():
            unit = _Unit("currency", frozenset(english.money.known[name]))
            self._words |= dict.fromkeys(entries(listing), unit)
        for name, listing in data["units"].items():
            self._words |= dict(_unit(entry, name, english) for entry in entries(listing))
        self._symbols = symbols | signs
        self._degrees = {scale: _unit("", scale, english)[1] for scale in ("°c", "°f")}
        self._wording = wording
        self._unit_of = lru_cache(maxsize=2000)(self._look_up)

        own = data["amounts"]
        self._lists = {
            name: wording.pattern(own.get(name, "")) for name in ("idioms", "oven", "cups", "nutrition")
        }
        number = f"{_DIGITS}|{own['numerals']}" if "numerals" in own else _DIGITS
        # A scale is not a whole word where the unit is written onto it, as in "5만원".
        scale = f"(?:[ ]?(?i:{one_of(entries(own['scales']))})){{1,2}}"
        self._number = re.compile(number)
        sign = one_of(signs)
        glued = wording.any_of(self._words, opens_word=False)
        degrees = wording.any_of([*entries(own["degrees"]), "°"])
        self._after = re.compile(
            rf"(?:{scale}(?:[ ]{wording.any_of(entries(own.get('of', '')))})?)?[ -]{{0,3}}"
            rf"(?:(?P<unit>{glued}|{one_of(self._symbols)}{LATIN_END})|{degrees})"
        )
        leading = wording.any_of(self._words if own.get("unit_first") else entries(own.get("leading", "")))
        self._before = re.compile(rf"(?P<unit>(?<![A-Za-z$]){sign}|{leading})\.?[ ]?$")
        names = wording.any_of(name for name in self._words if _is_distinctive(name))
        # Katakana runs a loanword together: there is no dollar, ドル, in Ecuador, エクアドル.
        self._mention = re.compile(rf"(?<![ァ-ー]){names}|(?<!{LETTER}){sign}(?!{LETTER})")

    def find(self, text: str) -> Iterator[Found]:
        found = list(self._amounts(text))
        sure = {unit.topic for unit, _, _ in found if not unit.doubtful}
        is_dose = bool(found) and self._lists["nutrition"].search(text) is not None
        for unit, start, end in found:
            before = text[max(start - _REACH, 0) : start]
            # "1 cup (120 g)" serves every cook.
            converts = _BRACKET.search(before) and self._lists["cups"].search(before)
            if unit.topic in sure and not (unit.doses and (is_dose or converts)):
                yield Found(unit.topic, unit.countries, start, end)

    def topics_used(self, turn: str) -> set[str]:
        """Return the topics of a turn's amounts, and of longer unit and currency names with no number."""
        units = [self._unit_of(match[0]) for match in self._mention.finditer(self._without_idioms(turn))]
        used = {unit.topic for unit in units if unit and not unit.doubtful}
        return used | {unit.topic for unit, _, _ in self._amounts(turn)}

    def _amounts(self, text: str) -> Iterator[tuple[_Unit, int, int]]:
        if not self._number.search(text):
            return
        text = self._without_idioms(text)
        is_oven = self._lists["oven"].search(text) is not None
        taken = 0
        for number in self._number.finditer(text):
            start, end = number.span()
            after = self._after.match(text, end)
            before = self._before.search(text, max(start - _REACH, taken), start)
            # Digits that end a Latin word are no number, unless that word is a sign: "A4", but "Rp500".
            if not before and _LATIN.fullmatch(text, max(start - 1, 0), start):
                continue
            if after and after["unit"]:
                unit, end = self._unit_of(after["unit"]), after.end()
                start = before.start() if before and unit and unit.topic == "currency" else start
            elif before:
                unit, start = self._unit_of(before["unit"]), before.start()
            elif after and is_oven and (setting := _OVEN.fullmatch(number[0])):
                unit, end = self._degrees["°c" if setting["celsius"] else "°f"], after.end()
            else:
                continue
            if unit:
                taken = end
                yield unit, start, end

    def _without_idioms(self, text: str) -> str:
        return self._lists["idioms"].sub(lambda match: "\0" * len(match[0]), text)

    def _look_up(self, written: str) -> _Unit | None:
        if unit := self._symbols.get(written) or self._words.get(written.lower()):
            return unit
        fitting = (spelling for spelling in self._words if self._wording.spells(spelling, written))
        longest = max(fitting, key=len, default=None)
        return self._words[longest] if longest else None


def _is_distinctive(name: str) -> bool:
    """Return whether a name is long enough to mean a unit where no number stands beside it."""
    return len(name.rstrip("*")) >= (2 if re.match(f"[{HAN}{KANA}{HANGUL}]", name) else 4)


def _unit(entry: str, name: str, english: MarkerFinder) -> tuple[str, _Unit]:
    """Return an entry's spelling, and the unit that the English data calls `name`."""
    unit = english.measures.units[name]
    return entry.removesuffix("?"), _Unit(
        unit.topic, unit.countries, entry.endswith("?"), bool(unit.not_near)
    )


def _currency_names(code: str) -> dict[str, _Unit]:
    """Return CLDR's full names of currencies, such as "dólares estadounidenses", with their units."""
    holds: defaultdict[str, set[str]] = defaultdict(set)
    for country in COUNTRIES:
        currency = get_territory_currencies(country, AS_OF)[0]
        for count in _COUNTS:
            name = get_currency_name(currency, count, code).lower()
            if len(name) > 1 and name != currency.lower():
                holds[name].add(country)
    return {name: _Unit("currency", frozenset(countries)) for name, countries in holds.items()}
