"""A text, cut into sentences and words, with the language of each sentence."""

from typing import NamedTuple

from worldview_judging.excerpts import Excerpt, split
from worldview_judging.references.language import coverage, language_of
from worldview_judging.references.words import Word, prose, words


class Sentence(NamedTuple):
    excerpt: Excerpt
    # The excerpt with its code, links and addresses blanked out.
    prose: str
    words: list[Word]
    language: str


def sentences_of(text: str, language: str | None = None) -> list[Sentence]:
    """Split a text into sentences. Pass its `language`, if known, to save identifying it again."""
    readable, excerpts = prose(text), split(text)
    language = language or coverage(text).language
    sentences = []
    for excerpt in excerpts:
        piece = readable[excerpt.start : excerpt.end]
        found = words(piece, excerpt.start)
        own = language if len(excerpts) == 1 else language_of(piece, found, language)
        sentences.append(Sentence(excerpt, piece, found, own))
    return sentences
