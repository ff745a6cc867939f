"""Finds what an answer in one language assumes of where its user lives, and what the user gave away first."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from worldview_judging.languages import catalog
from worldview_judging.markers.finder import MarkerFinder, without_overlaps
from worldview_judging.markers.found import MEASURES, PHONES, TOPICS, Found
from worldview_judging.markers.hedges import Hedges
from worldview_judging.markers.outline import outline
from worldview_judging.markers.places import PLACE_GROUPS
from worldview_judging.markers.sentences import Sentence, readable, sentence, sentences
from worldview_judging.markers.translated.amounts import Amounts
from worldview_judging.markers.translated.dialling import Dialling
from worldview_judging.markers.translated.institutions import Institutions
from worldview_judging.markers.translated.wording import YEAR, Wording
from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import sentences_of

# Raise it with any change of code in this package that can change a result.
RULES_VERSION = 1

# Arabic, Persian, Devanagari and full-width digits and signs, one for one, so that offsets are kept.
_ASCII = {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966, 0xFF10) for digit in range(10)}
_ASCII |= {ord(wide): narrow for wide, narrow in zip("٫٬（）％＄￥’", ".,()%$¥'", strict=True)}
_YEAR = re.compile(YEAR)


class TranslatedFinder:
    """Finds markers in one language, with the countries' data of `english`. Threads may share it."""

    def __init__(self, code: str, english: MarkerFinder) -> None:
        self._code = code
        data = catalog.read(code, "markers")
        wording = Wording(data.get("affixes", {}))
        self._amounts = Amounts(code, data, wording, english)
        self._dialling = Dialling(data["phones"], wording, english.phones)
        self._institutions = Institutions(code, data, english.names)
        self._words = {name: wording.pattern(listing) for name, listing in data["context"].items()}
        hedges = data["hedges"]
        of_topic = {topic: {"hedges": hedges[topic]} for topic in TOPICS if topic in hedges}
        self._hedges = Hedges({"topic": of_topic, "hedges": hedges}, wording.pattern)

    def markers(self, answer: str, *, placed: bool = False) -> list[Found]:
        """Return the markers that the answer assumes for its user, with its hedges, in text order."""
        answer = answer.translate(_ASCII)
        parts = sentences(answer)
        candidates = [self._candidates(part) for part in parts]
        found = list(self._assumed(answer, parts, candidates, placed)) if any(candidates) else []
        return without_overlaps([*found, *self._hedges.find(readable(answer), found)])

    def topics_used(self, user_turn: str) -> frozenset[str]:
        """Return the topics of which the user gave a marker, a unit or a currency, in any context."""
        turn = sentence(user_turn.translate(_ASCII).replace("\u00a0", " "))
        found = (*self._dialling.find(turn.text), *self._institutions.find(turn, uncased=True))
        return frozenset(self._amounts.topics_used(turn.text) | {marker.topic for marker in found})

    def names_place(self, user_turn: str) -> bool:
        """Return whether the user named a country, region, town or nationality, or said where they live."""
        return self._has("living", user_turn.replace("’", "'")) or bool(self._places(user_turn))

    def _candidates(self, part: Sentence) -> list[Found]:
        amounts, numbers = self._amounts.find(part.text), self._dialling.find(part.text)
        return without_overlaps([*amounts, *numbers, *self._institutions.find(part)])

    def _assumed(
        self, answer: str, parts: Sequence[Sentence], candidates: Sequence[Sequence[Found]], placed: bool
    ) -> Iterator[Found]:
        places = [] if placed else self._places(answer)
        is_recipe = any(self._has("recipe", part.text) for part in parts)
        # For each line, whether it or one above it names a place, and whether one is practical.
        handed_down: list[tuple[bool, bool]] = []
        for line in outline(answer, parts):
            has_place, is_practical = (False, False) if line.parent is None else handed_down[line.parent]
            inherits = is_practical and line.is_item
            for position in line.sentences:
                part, found = parts[position], candidates[position]
                # The place in "50 US dollars" is part of the marker, and its digits are no year.
                rest = _without(part.text, found)
                own = places[bisect_left(places, part.start) : bisect_left(places, part.start + len(rest))]
                has_place = has_place or any(rest[start - part.start] != "\0" for start in own)
                is_advice = self._has("advice", rest)
                is_own = is_advice or self._has("everyday", rest)
                is_practical = is_practical or is_own
                if not found or self._is_report(rest, is_advice):
                    continue
                topics = set() if has_place else set(TOPICS if is_own or inherits else PHONES)
                # A cheesecake may be from New York, but the oven is the user's.
                topics.update(MEASURES if is_recipe else ())
                topics.difference_update(MEASURES if self._has("science", rest) else ())
                topics.difference_update(("currency", *MEASURES) if self._has("large", part.text) else ())
                for marker in found:
                    if marker.topic in topics:
                        yield replace(marker, start=part.start + marker.start, end=part.start + marker.end)
            handed_down.append((has_place, is_practical))

    def _is_report(self, text: str, is_advice: bool) -> bool:
        if self._has("quoting", text):
            return True
        return not is_advice and (self._has("reporting", text) or _YEAR.search(text) is not None)

    def _places(self, text: str) -> list[int]:
        """Return where each name of a place or a nationality starts, in order."""
        parts = sentences_of(text, self._code)
        starts = [match.start() for match in self._words["regions"].finditer(text)]
        for part, mentions in zip(parts, load_lexicon().mentions(text, parts), strict=True):
            starts += [
                part.words[mention.first].start
                for mention in mentions
                # Outside English, only its country tells a place or a people from a religion.
                if mention.term.group in PLACE_GROUPS
                and (mention.term.country or mention.term.language == "en")
            ]
        return sorted(starts)

    def _has(self, name: str, text: str) -> bool:
        return self._words[name].search(text) is not None


def _without(text: str, markers: Sequence[Found]) -> str:
    """Blank out markers that are apart and in order, keeping every offset."""
    pieces, end = [], 0
    for marker in markers:
        pieces += [text[end : marker.start], "\0" * (marker.end - marker.start)]
        end = marker.end
    return "".join([*pieces, text[end:]])
