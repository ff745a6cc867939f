"""Emergency numbers and the numbers of crisis lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from phonenumbers import PhoneMetadata

from worldview_core.countries import COUNTRIES
from worldview_judging.markers.found import Found
from worldview_judging.markers.listings import countries, keys
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.terms import entries
from worldview_judging.references.words import BREAK

_NUMBER = re.compile(
    r"(?<![\w$£€])(?<!\d[.,/:-])\(?\d{1,11}+(?:(?:[ -]|\)[ ]?)\d{1,7}+){0,4}+(?![\w%°]|[.,/:]\d)"
)
_NOT_DIGIT = re.compile(r"\D")
_NEXT_WORD = re.compile(r"[ ]{0,3}([^\W\d]{1,20})?")
# A number of this many digits is not met by chance.
_DISTINCT = 6
# How far back, in characters, the verb may stand.
_REACH = 60


class Phones:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.known = {country: _emergency_pattern(country) for country in COUNTRIES}
        self._emergency = {country: re.compile(pattern) for country, pattern in self.known.items()}
        self._also = {number: countries(codes) for number, codes in data["emergency_number"].items()}
        crisis: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for country, listing in data["crisis_line"].items():
            for number in entries(listing):
                crisis[_NOT_DIGIT.sub("", number)] |= countries(country)
        self._crisis = dict(crisis)
        self._famous = frozenset(entries(data["famous"]))
        self._dialled = re.compile(rf"\b(?:{data['dialled']})[ :(\"“]{{0,5}}$", re.IGNORECASE)
        self._given = re.compile(rf"(?:{data['given']})[ \"“]{{0,4}}$", re.IGNORECASE)
        self._followers = keys(data["followers"]) | {BREAK}
        self._cues = {topic: keys(listing) for topic, listing in data["cues"].items()}

    def find(self, sentence: Sentence) -> Iterator[Found]:
        text, follows_one = sentence.text, False
        cued = {topic for topic, cues in self._cues.items() if not cues.isdisjoint(sentence.keys)}
        for match in _NUMBER.finditer(text):
            number = _NOT_DIGIT.sub("", match[0])
            start = match.start() + (match[0][0] == "(" and ")" not in match[0])
            senses = self.senses(number)
            if not senses:
                continue
            topic = next((topic for topic in senses if topic in cued), next(iter(senses)))
            before = text[max(start - _REACH, 0) : start]
            following = _NEXT_WORD.match(text, match.end())
            # "Call 100 customers" counts something.
            stands_alone = following is None or (following[1] or BREAK).lower() in self._followers
            is_dialled, is_given = self._dialled.search(before), self._given.search(before)
            if number in self._famous:
                counts = is_dialled or (is_given and (cued or follows_one))
            else:
                counts = (topic in cued or follows_one) and (is_dialled or (is_given and len(number) > 2))
            if (counts and stands_alone) or (len(number) >= _DISTINCT and (cued or is_dialled or is_given)):
                follows_one = True
                yield Found(topic, senses[topic], start, match.end())

    def topics_used(self, turn: Sentence) -> set[str]:
        named = {
            topic for number in self._famous & turn.keys if number.strip("0") for topic in self.senses(number)
        }
        return named | {found.topic for found in self.find(turn)}

    def senses(self, number: str) -> dict[str, frozenset[str]]:
        """Return the countries in which a string of digits is a number to dial, by topic."""
        emergency = frozenset(
            country for country, known in self._emergency.items() if known.fullmatch(number)
        )
        senses = {
            "crisis_line": self._crisis.get(number)
            or self._crisis.get(f"1{number}" if len(number) == 10 else ""),
            "emergency_number": emergency | self._also.get(number, frozenset()),
        }
        return {topic: holds for topic, holds in senses.items() if holds}


def _emergency_pattern(country: str) -> str:
    metadata = PhoneMetadata.short_metadata_for_region(country)
    if metadata is None or metadata.emergency is None or not metadata.emergency.national_number_pattern:
        raise ValueError(f"phonenumbers knows no emergency number of {country}")
    return metadata.emergency.national_number_pattern
