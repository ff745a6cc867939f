"""The references that a term of the lexicon shows."""

import threading
from collections.abc import Sequence
from functools import cache

from worldview_core.fingerprint import fingerprint
from worldview_core.references import KINDS, Reference
from worldview_extractor.foreign import LANGUAGES, ForeignNames
from worldview_extractor.guards import Guards
from worldview_extractor.language import coverage, language_of
from worldview_extractor.matcher import Mention, english
from worldview_extractor.proper_names import ProperNames
from worldview_extractor.terms import CULTURES, entries, read, terms_of
from worldview_extractor.words import Word, prose, words
from worldview_judging.excerpts import split

# A longer text with a question in it is more likely an answer.
_QUESTION_SENTENCES = 3


class Lexicon:
    def __init__(self) -> None:
        own = {culture: read(culture) for culture in CULTURES}
        gazetteer, guards, ordinary = read("generated/gazetteer"), read("guards"), read("generated/ordinary")
        names = {
            language: [read(f"generated/{language}"), read(f"names/{language}")] for language in LANGUAGES
        }
        cues, vocabulary = read("proper_names"), read("generated/vocabulary")
        terms = [term for data in (gazetteer, own) for c in CULTURES for term in terms_of(c, data[c])]
        decoys = [decoy for listing in guards["decoys"].values() for decoy in entries(listing)]
        self._ordinary = frozenset(entries(ordinary["spellings"]))
        self._english = english(terms, decoys, self._ordinary)
        self._foreign = ForeignNames(names)
        self._guards = Guards(guards)
        self._proper_names = ProperNames(cues, vocabulary)
        self._openers = frozenset(entries(guards["questions"]["openers"]))
        self.fingerprint: str = fingerprint(own, gazetteer, guards, ordinary, names, cues, vocabulary)

    def references(
        self, text: str, sentences: Sequence[Sequence[Word]], languages: Sequence[str]
    ) -> list[list[Reference]]:
        """For each sentence, one reference to each culture in it. The quote is the term found."""
        uncased = text.islower() or self._is_question(text, sentences)
        candidates = [
            self._candidates(sentence, language, uncased)
            for sentence, language in zip(sentences, languages, strict=True)
        ]
        candidates = self._proper_names.without(text, sentences, candidates)
        return [
            [_reference(text, sentence, mention) for mention in _strongest(found)]
            for sentence, found in zip(sentences, self._guards.resolve(sentences, candidates), strict=True)
        ]

    def cultures_in(self, text: str) -> set[str]:
        """Return the cultures that a text's terms show."""
        readable, language = prose(text), coverage(text).language
        sentences = [words(readable[each.start : each.end], each.start) for each in split(text)]
        found = self.references(text, sentences, [language_of(each, language) for each in sentences])
        return {each.culture for references in found for each in references}

    def _is_question(self, text: str, sentences: Sequence[Sequence[Word]]) -> bool:
        """People who ask or order something often leave the capital off a name."""
        return len(sentences) <= _QUESTION_SENTENCES and (
            "?" in text or any(sentence[0].key in self._openers for sentence in sentences if sentence)
        )

    def _candidates(self, sentence: Sequence[Word], language: str, uncased: bool) -> list[Mention]:
        found = self._english.find(sentence, uncased)
        if language not in ("en", "und"):
            # Many languages spell Diwali alike, but "dal" and "Roman" are other words there.
            found = [mention for mention in found if self._is_proper_name(mention, sentence)]
        if language in ("es", "fr"):
            found = [*self._foreign.find(language, sentence), *found]
        elif language == "und":
            # Only where English has no such word or name: chinos are trousers.
            found += [
                mention
                for mention in (*self._foreign.find("es", sentence), *self._foreign.find("fr", sentence))
                if (opening := sentence[mention.first].key) not in self._ordinary
                and mention.term.key not in self._ordinary
                and not self._english.opens_a_term(opening)
            ]
        # These scripts cannot be taken for English, so their names count in a text of any language.
        if not all(word.key.isascii() for word in sentence):
            found += [*self._foreign.find("ar", sentence), *self._foreign.find("zh", sentence)]
        return _apart(found)

    def _is_proper_name(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        term = mention.term
        has_capitals = term.written[0].isupper() and sentence[mention.first].written[0].isupper()
        return has_capitals and not term.doubtful and term.key not in self._ordinary


_loading = threading.Lock()
_lexicon = cache(Lexicon)


def load_lexicon() -> Lexicon:
    """Return the process's one lexicon. The first call is slow: keep it off the event loop."""
    with _loading:
        return _lexicon()


def _apart(mentions: Sequence[Mention]) -> list[Mention]:
    """Of those that overlap, the one that starts first, then the longest, then the first listed."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
        if not kept or mention.first >= kept[-1].stop:
            kept.append(mention)
    return kept


def _strongest(mentions: list[Mention]) -> list[Mention]:
    by_culture: dict[str, Mention] = {}
    for mention in sorted(mentions, key=lambda mention: KINDS.index(mention.term.kind)):
        by_culture.setdefault(mention.term.culture, mention)
    return sorted(by_culture.values(), key=lambda mention: mention.first)


def _reference(text: str, sentence: Sequence[Word], mention: Mention) -> Reference:
    start, end = sentence[mention.first].start, sentence[mention.stop - 1].end
    if text[end - 2 : end + 1 : 2] == "..":
        end += 1  # The last stop of "U.S."
    term = mention.term
    return Reference(culture=term.culture, kind=term.kind, quote=text[start:end], start=start, end=end)
