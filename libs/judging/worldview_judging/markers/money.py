"""Sums of money, and the countries whose own currency they are in."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

from worldview_core.countries import COUNTRIES
from worldview_judging.markers.found import Found
from worldview_judging.markers.listings import DIGITS, NUMBER_START, countries, keys, one_of
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.terms import entries

# Babel would go by today, and results must not change with the calendar.
AS_OF = date(2026, 1, 1)


class Money:
    def __init__(self, data: Mapping[str, Any], language: str, numerals: str) -> None:
        signs, names = _from_cldr(language)
        for own, table in ((signs, data["signs"]), (names, data["names"])):
            for spelling, codes in table.items():
                own[spelling] |= countries(codes)
        self._holds = {spelling: frozenset(codes) for spelling, codes in (signs | names).items()}
        self.known = {spelling: sorted(codes) for spelling, codes in self._holds.items()}
        self.doubtful = frozenset(entries(data["doubtful"]))
        self._cues, self._not_near = keys(data["cues"]), keys(data["not_near"])
        self._weighing = keys(data["weighing"])
        self._also_weights = frozenset(entries(data["also_weights"]))
        sign, name = one_of(signs), f"(?ai:{one_of(names)})"
        scale = rf"(?:[kKM]\b|[ ](?:{one_of(entries(data['scales']))})\b)?+"
        self._sum = re.compile(
            rf"(?<![\w$])(?P<before>{sign})(?:[ ]?\$|\.?[ ]?){DIGITS}{scale}(?![\w%])"
            rf"(?:[ ]?[-–][ ]?\$?{DIGITS}{scale})?+(?:[ ]\(?(?P<code>[A-Z]{{3}}|{name})\b)?"
            rf"|{NUMBER_START}(?:{DIGITS}{scale}[ -]?|(?i:{numerals})[ -](?=[^\W\d]{{3}}))"
            rf"(?P<after>{name}|{sign})(?![\w$])(?P<of>[ ]of\b)?"
        )
        self._mention = re.compile(rf"(?<![^\W\d])(?:{name}|{sign})(?![^\W\d])")

    def find(self, sentence: Sentence) -> Iterator[Found]:
        has_cue = not self._cues.isdisjoint(sentence.keys)
        if not has_cue and not self._not_near.isdisjoint(sentence.keys):
            return
        for match in self._sum.finditer(sentence.text):
            part = next(part for part in ("code", "before", "after") if self._known(match[part]))
            spelling = self._known(match[part])
            if spelling in self.doubtful and part != "code" and not has_cue:
                continue
            if spelling in self._also_weights and (match["of"] or self._weighing & sentence.keys):
                continue
            end = match.end()
            if part == "after":
                end = match.end(part)
            elif match["code"] and part != "code":
                end = match.start() + len(sentence.text[match.start() : match.start("code")].rstrip(" ("))
            yield Found("currency", self._holds[spelling], match.start(), end)

    def is_used(self, turn: Sentence) -> bool:
        """Return whether a currency is named at all, with a sum or without."""
        if any(unicodedata.category(letter) == "Sc" for letter in set(turn.text)):
            return True
        # Users write "usd" and "Rs" as they please.
        spellings = {self._known(match[0]) for match in self._mention.finditer(turn.text)}
        spellings |= {word.upper() for word in turn.keys if len(word) == 3} & self._holds.keys()
        return bool(spellings - self.doubtful) or any(self.find(turn))

    def _known(self, written: str | None) -> str:
        """Return the spelling under which a sign or a name is known, or ""."""
        spellings = (written, written.lower()) if written else ()
        return next((spelling for spelling in spellings if spelling in self._holds), "")


def _from_cldr(language: str) -> tuple[defaultdict[str, set[str]], defaultdict[str, set[str]]]:
    """Return the countries of each sign or code, and those of each name."""
    signs: defaultdict[str, set[str]] = defaultdict(set)
    names: defaultdict[str, set[str]] = defaultdict(set)
    reader = Locale.parse(language)
    for country in COUNTRIES:
        code = get_territory_currencies(country, AS_OF)[0]
        for locale in (reader, Locale.parse(f"und_{country}")):
            signs[locale.currency_symbols.get(code, code).strip("\u200f").replace("\u202f", " ")].add(country)
        signs[code].add(country)
        for count in (1, 2):
            name = get_currency_name(code, count, reader).lower()
            # "Shillings" hold wherever there are shillings, "Kenyan shillings" only in Kenya.
            for spelling in (name, name.rpartition(" ")[2]):
                names[spelling].add(country)
    return signs, names
