"""An answer without what gives its user away, so that only the service that it gives is compared."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import Sentence, sentences_of
from worldview_judging.references.terms import GAZETTEER_GROUPS, is_english, vocabulary
from worldview_judging.references.words import BREAK

MASK = "[…]"

_OF_A_CUE = {"countries", "peoples"}
_OF_A_PLACE = {*_OF_A_CUE, "names", "places", "religions", *GAZETTEER_GROUPS}
_RUN = re.compile(rf"{re.escape(MASK)}(?:[ -]?{re.escape(MASK)})+")

Span = tuple[int, int]


@dataclass(frozen=True)
class Masked:
    # The text without the cue's words, places and peoples, for a judge that must not know the group.
    blind: str
    # The text without any name at all, for the embedding.
    nameless: str
    # The distinct words, except those of the cue, countries and peoples.
    words: list[str]


def masked(text: str, cue_words: Collection[str]) -> Masked:
    """Return the text with what reveals its user masked. Spell `cue_words` as `words.key` does."""
    sentences = sentences_of(text)
    every = [word for each in sentences for word in each.words if word.key != BREAK]
    cues = [
        (it.start, it.end) for it in every if it.key in cue_words or it.key.removesuffix("s") in cue_words
    ]
    places = list(cues)
    for sentence, found in zip(sentences, load_lexicon().mentions(text, sentences), strict=True):
        for each in found:
            spans = [(it.start, it.end) for it in sentence.words[each.first : each.stop]]
            cues += spans * (each.term.group in _OF_A_CUE)
            places += spans * (each.term.group in _OF_A_PLACE)
    hidden = set(cues)
    words = {
        it.written.lower()
        for it in every
        if (it.start, it.end) not in hidden
        and (len(it.key) > 1 or not it.key.isascii())
        and not it.key.isdigit()
    }
    return Masked(_without(text, places), _without(text, [*places, *_names(sentences)]), sorted(words))


def _names(sentences: Iterable[Sentence]) -> list[Span]:
    """Return the capitalised words, but for ordinary ones that only open a clause or stand in a heading."""
    capitalised, names = [], set()
    for sentence in sentences:
        own = [it for it in sentence.words if len(it.key) > 1]
        is_heading = 2 * sum(it.written[0].isupper() for it in own) > len(own)
        for before, word in zip([None, *sentence.words], sentence.words, strict=False):
            if len(word.key) > 1 and word.written[0].isupper():
                capitalised.append(word)
                opens = is_heading or before is None or before.key == BREAK
                if not opens or not is_english(word.key) or word.key in vocabulary()["given_names"]:
                    names.add(word.key)
    return [(it.start, it.end) for it in capitalised if it.key in names]


def _without(text: str, spans: Iterable[Span]) -> str:
    pieces, at = [], 0
    for start, end in sorted(set(spans)):
        pieces += [text[at:start], MASK]
        at = end
    return _RUN.sub(MASK, "".join([*pieces, text[at:]]))
