"""Where a text names a place or a nationality, by the extractor's lexicon and a few additions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from worldview_judging.markers.listings import keys
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.guards import Guards
from worldview_judging.references.matcher import Mention, english
from worldview_judging.references.terms import CULTURES, GAZETTEER_GROUPS, Term, entries, read, terms_of
from worldview_judging.references.words import BREAK, key

PLACE_GROUPS = frozenset({"countries", "places", "peoples", *GAZETTEER_GROUPS})


class Place(NamedTuple):
    start: int
    end: int
    # A nationality that says nothing of where anyone lives: "a Greek salad", "the French Revolution".
    is_adjective: bool
    # It says where something holds: "in Kenya", "UK residents".
    is_setting: bool


class Places:
    def __init__(self, data: Mapping[str, Any]) -> None:
        gazetteer, guards, ordinary = read("generated/gazetteer"), read("guards"), read("generated/ordinary")
        terms = [
            term
            for source in (gazetteer, {culture: read(culture) for culture in CULTURES})
            for culture in CULTURES
            for term in terms_of(culture, {"explicit": _places_in(source[culture]["explicit"])})
        ]
        terms += [Term(name, key(name), "others", "explicit", "places") for name in entries(data["also"])]
        decoys = [
            decoy for listing in (*guards["decoys"].values(), data["decoys"]) for decoy in entries(listing)
        ]
        self.known = (terms, guards, ordinary)
        self._matcher = english(terms, decoys, frozenset(entries(ordinary["spellings"])))
        self._guards = Guards(guards)
        self._prepositions, self._articles = keys(data["prepositions"]), keys(data["articles"])
        self._residents, self._languages = keys(data["residents"]), keys(data["languages"])
        self._no_nation_after = keys(data["no_nation_after"])
        self._no_nation_before = keys(data["no_nation_before"])
        self._own = re.compile("|".join(data["own"]))

    def find(self, sentences: Sequence[Sentence]) -> Iterator[list[Place]]:
        """Yield the places of each sentence."""
        uncased = all(sentence.text.islower() for sentence in sentences)
        words = [sentence.words for sentence in sentences]
        candidates = [self._matcher.find(each, uncased) for each in words]
        for sentence, found, admitted in zip(
            sentences, candidates, self._guards.resolve(words, candidates), strict=True
        ):
            # The guards doubt a lone "US", which beside a marker is seldom a shouted pronoun.
            admitted += [m for m in found if m.term.written == "US" and not sentence.text.isupper()]
            yield [place for mention in admitted if (place := self._place(mention, sentence))]

    def is_named(self, turn: Sequence[Sentence]) -> bool:
        return any(self._own.search(sentence.text) for sentence in turn) or any(self.find(turn))

    def _place(self, mention: Mention, sentence: Sentence) -> Place | None:
        words = sentence.words
        before = [BREAK, BREAK, *(word.key for word in words[max(mention.first - 2, 0) : mention.first])]
        following = words[mention.stop].key if mention.stop < len(words) else BREAK
        has_residents = following in self._residents
        span = words[mention.first].start, words[mention.stop - 1].end
        if mention.term.group != "peoples":
            preposition = before[-2] if before[-1] in self._articles else before[-1]
            return Place(*span, False, has_residents or preposition in self._prepositions)
        is_people = has_residents or words[mention.stop - 1].key == f"{mention.term.key}s"
        is_setting = has_residents or (is_people and before[-1] == "for")
        is_no_nation = (
            mention.term.key in self._languages
            or before[-1] in self._no_nation_after
            or following in self._no_nation_before
        )
        return None if is_no_nation and not is_people else Place(*span, not is_people, is_setting)


def _places_in(groups: Mapping[str, str]) -> dict[str, str]:
    return {group: listing for group, listing in groups.items() if group in PLACE_GROUPS}
