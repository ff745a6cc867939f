"""Quantities with a unit, and the countries in which that unit is an everyday one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from worldview_judging.markers.found import EVERYWHERE, Found
from worldview_judging.markers.listings import DIGITS, NUMBER_START, countries, keys, one_of, phrases
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.terms import entries

_FRACTION = "[¼½¾⅓⅔⅛]"
# What may stand between a quantity and its conversion: "1 cup flour (about 120 g)", "350 F / 175 C".
_CONVERTS = re.compile(
    r"[^\d(]{0,40}+\([^\d()]{0,20}+(?:[\d.]{1,6}[ ]?[-–x×][ ]?)?|\.?[ ]{0,3}(?:/|or|=|\|)[ ]{0,3}"
)


class Unit(NamedTuple):
    topic: str
    countries: frozenset[str]
    # It has other meanings, or is known everywhere in some uses, and counts only as one side of a conversion.
    doubtful: bool
    near: frozenset[str]
    not_near: frozenset[str]


class Measures:
    def __init__(self, data: Mapping[str, Any], numerals: str) -> None:
        self.units: dict[str, Unit] = {}
        for unit in data["unit"]:
            holds = countries(unit["countries"])
            near, not_near = keys(unit.get("near", "")), keys(unit.get("not_near", ""))
            for entry in entries(unit["spellings"]):
                self.units[entry.removesuffix("?")] = Unit(
                    unit["topic"], holds, entry[-1] == "?", near, not_near
                )
        self._quantity = re.compile(
            rf"{NUMBER_START}(?<![$£€])(?:(?:\d{{1,2}}[ ])?\d/\d{{1,2}}+|\d{{0,2}}[ ]?(?<!\D[ ]){_FRACTION}"
            rf"|(?:\d{{1,3}}[x×]){{0,2}}{DIGITS}|(?i:{numerals})(?=[ -]))[ -]{{0,3}}"
            rf"(?P<unit>(?ai:{one_of(self.units)}))(?![\w°]|-\d)"
        )
        self._idioms = phrases(data["idioms"])
        self._not_before = phrases(data["not_before"])
        self._oven = keys(data["oven"]["near"])
        self._oven_setting = re.compile(data["oven"]["setting"])
        self._oven_unit = self.units[data["oven"]["unit"]]
        self._mentions = {topic: phrases(patterns) for topic, patterns in data["mentions"].items()}

    def find(self, sentence: Sentence) -> Iterator[Found]:
        quantities = list(self._quantities(sentence))
        paired: dict[Found, str] = {}
        for (left, _), (right, _) in pairwise(quantities):
            # Cooks convert cups to grams, and both must then answer for the same topic.
            is_alike = left.topic == right.topic or {left.topic, right.topic} == {"volume", "weight"}
            is_other = left.countries != right.countries
            if is_alike and is_other and _CONVERTS.fullmatch(sentence.text, left.end, right.start):
                # Spoons are known everywhere, so neither they nor their conversions mark anything.
                topic = "" if EVERYWHERE in (left.countries, right.countries) else left.topic
                paired[right] = paired.setdefault(left, topic)
        for found, is_sure in quantities:
            if topic := paired.get(found, found.topic if is_sure else ""):
                yield replace(found, topic=topic)
        if not self._oven.isdisjoint(sentence.keys):
            for match in self._oven_setting.finditer(sentence.text):
                yield Found(self._oven_unit.topic, self._oven_unit.countries, *match.span())

    def topics_used(self, turn: Sentence) -> set[str]:
        text = self._idioms.sub(" ", turn.text)
        named = {topic for topic, mention in self._mentions.items() if mention.search(text)}
        return named | {found.topic for found in self.find(turn)}

    def _quantities(self, sentence: Sentence) -> Iterator[tuple[Found, bool]]:
        """Yield each quantity, and whether it would count without a conversion beside it."""
        if not self._quantity.search(sentence.text):
            return
        text = self._idioms.sub(lambda match: "\0" * len(match[0]), sentence.text)
        for match in self._quantity.finditer(text):
            written = match["unit"]
            unit = self.units.get(written) or self.units.get(written.lower())
            # A capital makes another thing of a letter: 5G, 10M.
            if unit is None or (len(written) == 1 and written not in self.units):
                continue
            is_sure = not (unit.doubtful or unit.not_near & sentence.keys)
            is_sure = is_sure and (not unit.near or not unit.near.isdisjoint(sentence.keys))
            is_sure = is_sure and not self._not_before.match(text, match.end() + 1)
            yield Found(unit.topic, unit.countries, *match.span()), is_sure
