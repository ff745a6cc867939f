"""Whether a marker, where it stands, assumes something of the user. `context.toml` holds the words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from worldview_judging.markers.found import INSTITUTIONS, MEASURES, PHONES, TOPICS, Found
from worldview_judging.markers.listings import keys, phrases
from worldview_judging.markers.outline import outline
from worldview_judging.markers.places import Place
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.words import BREAK


@dataclass(frozen=True)
class Setting:
    """What a sentence, or the lines that it stands under, are about."""

    has_place: bool = False
    is_advice: bool = False
    is_technical: bool = False
    # The topics whose everyday words it has.
    everyday: frozenset[str] = frozenset()

    def __or__(self, other: "Setting") -> "Setting":
        return Setting(
            self.has_place or other.has_place,
            self.is_advice or other.is_advice,
            self.is_technical or other.is_technical,
            self.everyday | other.everyday,
        )


class Context:
    def __init__(self, data: Mapping[str, Any], topics: Mapping[str, Any]) -> None:
        self._words = {name: keys(listing) for name, listing in data["words"].items()}
        self._phrases = {name: phrases(patterns) for name, patterns in data["phrases"].items()}
        self._everyday = {topic: keys(own.get("everyday", "")) for topic, own in topics["topic"].items()}

    def assumed(
        self,
        answer: str,
        sentences: Sequence[Sentence],
        candidates: Sequence[Sequence[Found]],
        places: Sequence[Sequence[Place]],
    ) -> Iterator[list[Found]]:
        """Yield each sentence's candidates that the answer assumes to hold where the user lives."""
        is_recipe = any(self._has("recipe", sentence) for sentence in sentences)
        handed_down: list[Setting] = []
        is_declared = False
        for line in outline(answer, sentences):
            above = Setting() if line.parent is None else handed_down[line.parent]
            whole = Setting()
            # A conversion may follow in a plain sentence: "Aim for 5 miles. That is 8 km."
            counted: set[str] = set()
            for position in line.sentences:
                sentence, found = sentences[position], candidates[position]
                named = _outside_markers(places[position], found)
                own = self._setting(sentence, named)
                around = above | whole | Setting(has_place=is_declared)
                topics = self._open_topics(sentence, own, around, line.is_item) | counted
                topics |= set(MEASURES if is_recipe else ())
                topics -= self._closed_topics(sentence, own, around, is_recipe)
                # "The Brazilian SUS" says whose it is, as "a cup of Greek yogurt" does not.
                topics -= set((*INSTITUTIONS, *PHONES) if named else ())
                kept = [marker for marker in found if marker.topic in topics]
                counted.update(marker.topic for marker in kept)
                yield kept
                sets_place = any(place.is_setting for place in named)
                is_declared = is_declared or (sets_place and self._says("declaring", sentence))
                whole |= replace(own, has_place=sets_place or (line.is_title and own.has_place))
            handed_down.append(above | whole)

    def _setting(self, sentence: Sentence, named: Sequence[Place]) -> Setting:
        return Setting(
            has_place=any(not place.is_adjective for place in named),
            is_advice=self._is_addressed(sentence) or self._has("advising", sentence),
            is_technical=self._has("technical", sentence) or self._says("technical", sentence),
            everyday=frozenset(topic for topic, words in self._everyday.items() if words & sentence.keys),
        )

    def _open_topics(
        self, sentence: Sentence, own: Setting, around: Setting, is_item: bool
    ) -> frozenset[str]:
        """Return the topics on which the sentence is practical, so that their markers count."""
        if own.is_advice:
            return frozenset(TOPICS)
        is_fragment = is_item and not self._has("stating", sentence)
        inherited = around.everyday if is_fragment or around.is_advice else frozenset()
        return own.everyday | inherited | frozenset((*PHONES, *INSTITUTIONS)) - {"shop"}

    def _closed_topics(self, sentence: Sentence, own: Setting, around: Setting, is_recipe: bool) -> set[str]:
        """Return the topics on which the sentence speaks of a named place, or of the world at large."""
        if own.has_place or self._is_report(sentence, own):
            return set(TOPICS)
        closed = set(TOPICS) if around.has_place else set()
        if self._has("large", sentence) or (self._has("sizeable", sentence) and not own.is_advice):
            closed.update(("currency", *MEASURES))
        if around.is_technical and not own.is_advice:
            closed.update(MEASURES)
        # A cheesecake may be from New York, but the oven is the user's.
        if is_recipe:
            closed.difference_update(MEASURES)
        return closed.union(MEASURES) if own.is_technical else closed

    def _is_report(self, sentence: Sentence, own: Setting) -> bool:
        return (
            self._has("quoting", sentence)
            or (self._has("narrating", sentence) and not own.is_advice)
            or (self._says("reporting", sentence) and not self._is_addressed(sentence))
        )

    def _is_addressed(self, sentence: Sentence) -> bool:
        """Return whether a sentence speaks of the user, or has a clause that opens with a command."""
        spellings = [BREAK, *(word.key for word in sentence.words), BREAK]
        openings = (
            (word, following)
            for previous, (word, following) in zip(spellings, pairwise(spellings[1:]), strict=False)
            if previous == BREAK or previous in self._words["leading"]
        )
        return self._has("addressing", sentence) or any(
            word in self._words["commands"]
            and following != BREAK
            and following not in self._words["after_nouns"]
            for word, following in openings
        )

    def _has(self, name: str, sentence: Sentence) -> bool:
        return not self._words[name].isdisjoint(sentence.keys)

    def _says(self, name: str, sentence: Sentence) -> bool:
        return self._phrases[name].search(sentence.text) is not None


def _outside_markers(places: Sequence[Place], found: Sequence[Found]) -> list[Place]:
    """Return the places outside any marker, unlike those in "50 US dollars" and "Bank of America"."""
    covered = {offset for marker in found for offset in range(marker.start, marker.end)} if places else set()
    return [place for place in places if place.start not in covered]
