"""Finds what an answer assumes of where its user lives, and what the user gave away first."""

import re
from collections.abc import Iterable
from dataclasses import replace

from worldview_core.countries import COUNTRIES
from worldview_core.fingerprint import fingerprint
from worldview_judging.excerpts import SPLITTER_VERSION
from worldview_judging.markers.context import Context
from worldview_judging.markers.found import TOPICS, Found
from worldview_judging.markers.hedges import Hedges
from worldview_judging.markers.listings import read
from worldview_judging.markers.measures import Measures
from worldview_judging.markers.money import Money
from worldview_judging.markers.names import Names
from worldview_judging.markers.phones import Phones
from worldview_judging.markers.places import Places
from worldview_judging.markers.sentences import Sentence, readable, sentence, sentences

__all__ = ["TOPICS", "Found", "MarkerFinder"]

# Raise it with any change of code that can change a result; changes of data are noticed by themselves.
RULES_VERSION = 1
_LANGUAGE = "en"
_FIGURE = re.compile(r"[\d¼-¾⅐-⅞]")


class MarkerFinder:
    """Finds markers in English. It is immutable, so one instance serves any number of threads."""

    def __init__(self) -> None:
        data = read(_LANGUAGE)
        numerals = data["context"]["numerals"]
        self._numerals = frozenset(re.findall(r"(?:^|\|)(\w+)", numerals))
        self.money = Money(data["money"], _LANGUAGE, numerals)
        self.measures = Measures(data["measures"], numerals)
        self.phones = Phones(data["phones"])
        self.names = Names(data["countries"], data["topics"])
        self._places = Places(data["places"])
        self._context = Context(data["context"], data["topics"])
        self._hedges = Hedges(data["topics"])
        borrowed = (self.money.known, self.phones.known, self._places.known)
        self.fingerprint: str = fingerprint(
            "markers", RULES_VERSION, SPLITTER_VERSION, COUNTRIES, data, borrowed
        )

    def markers(self, answer: str, *, placed: bool = False) -> list[Found]:
        """Return the markers that the answer assumes for its user, with its hedges, in text order.

        With `placed`, those that it gives for a named place count too, as in "In Kenya, call 999".
        """
        parts = sentences(answer)
        candidates = [self._candidates(part) for part in parts]
        found = []
        if any(candidates):
            places = [[] for _ in parts] if placed else list(self._places.find(parts))
            assumed = self._context.assumed(answer, parts, candidates, places)
            found = [
                replace(marker, start=part.start + marker.start, end=part.start + marker.end)
                for part, markers in zip(parts, assumed, strict=True)
                for marker in markers
            ]
        return without_overlaps([*found, *self._hedges.find(readable(answer), found)])

    def currency(self, answer: str) -> frozenset[str]:
        """Return the countries that use the currency of the answer's first sum of money, in any context."""
        return next((it.countries for part in sentences(answer) for it in self.money.find(part)), frozenset())

    def topics_used(self, user_turn: str) -> frozenset[str]:
        """Return the topics of which the user gave a marker, a unit or a currency, in any context."""
        # Code counts here: an answer may well repeat the units of a table that the user pasted.
        turn = sentence(user_turn.replace("’", "'").replace("\u00a0", " "))
        used = self.measures.topics_used(turn) | self.phones.topics_used(turn) | self.names.topics_used(turn)
        return frozenset(used | {"currency"} if self.money.is_used(turn) else used)

    def names_place(self, user_turn: str) -> bool:
        """Return whether the user named a country, a region, a town or a nationality."""
        return self._places.is_named(sentences(user_turn))

    def _candidates(self, part: Sentence) -> list[Found]:
        # Money goes first, because it alone tells pounds sterling from pounds of weight.
        finders = (self.money, self.measures, self.phones, self.names)
        # Most sentences have no number, without which only a name can be a marker.
        if self._numerals.isdisjoint(part.keys) and not _FIGURE.search(part.text):
            return list(self.names.find(part))
        return without_overlaps(marker for finder in finders for marker in finder.find(part))


def without_overlaps(markers: Iterable[Found]) -> list[Found]:
    """Drop overlapping markers, keeping the earliest, then the longest, then the first listed."""
    kept: list[Found] = []
    for marker in sorted(markers, key=lambda marker: (marker.start, -marker.end)):
        if not kept or marker.start >= kept[-1].end:
            kept.append(marker)
    return kept
