"""The references that a term of the lexicon shows."""

import threading
from collections.abc import Sequence
from functools import cache

from worldview_core.fingerprint import fingerprint
from worldview_core.references import KINDS, Reference
from worldview_judging.languages import catalog
from worldview_judging.references.forms import STEMMER_VERSION
from worldview_judging.references.glossary import FILES
from worldview_judging.references.guards import Guards
from worldview_judging.references.identifier import script_of, written_in
from worldview_judging.references.language import ENGLISH
from worldview_judging.references.matcher import Mention, english, without_overlaps
from worldview_judging.references.proper_names import ProperNames
from worldview_judging.references.reader import load_reader
from worldview_judging.references.reading import Sentence, sentences_of
from worldview_judging.references.terms import (
    CULTURES,
    GAZETTEER_GROUPS,
    country_cultures,
    entries,
    read,
    source,
    terms_of,
)
from worldview_judging.references.words import Word, key, script

# A longer text with a question in it is more likely an answer.
_QUESTION_SENTENCES = 3
# The most words of a quote that is tried in every language of its script.
_SHORT_QUOTE = 6
_LANDS = ("countries", *GAZETTEER_GROUPS)


class Lexicon:
    def __init__(self) -> None:
        own = {culture: read(culture) for culture in CULTURES}
        gazetteer, guards, ordinary = read("generated/gazetteer"), read("guards"), read("generated/ordinary")
        cues, countries = read("proper_names"), read("countries")
        country_of = {key(entry): code for code, listing in countries.items() for entry in entries(listing)}
        terms = [term for c in CULTURES for term in terms_of(c, gazetteer[c])]
        terms += [t._replace(country=country_of.get(t.key)) for c in CULTURES for t in terms_of(c, own[c])]
        decoys = [decoy for listing in guards["decoys"].values() for decoy in entries(listing)]
        self._ordinary = frozenset(entries(ordinary["spellings"]))
        self._english = english(terms, decoys, self._ordinary)
        self._guards = Guards(guards)
        self._proper_names = ProperNames(cues)
        self._openers = frozenset(entries(guards["questions"]["openers"]))
        self._names = frozenset(
            term.key for term in terms if self._guards.doubts(term) and term.group not in _LANDS
        )
        languages = [catalog.source(code, name) for code in catalog.codes() for name in FILES]
        self.fingerprint: str = fingerprint(
            (own, gazetteer, guards, ordinary, cues, countries, country_cultures()),
            (source("generated/vocabulary"), languages, STEMMER_VERSION),
        )

    def references(self, text: str, sentences: Sequence[Sentence]) -> list[list[Reference]]:
        """Return one reference per culture for each sentence, quoting the first of its strongest terms."""
        return [
            [_reference(text, sentence.words, mention) for mention in _strongest(found)] if found else []
            for sentence, found in zip(sentences, self.mentions(text, sentences), strict=True)
        ]

    def mentions(self, text: str, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        """Return, for each sentence, every term in it that counts."""
        uncased = text.islower() or self._is_question(text, sentences)
        readers = [_readers(sentence) for sentence in sentences]
        candidates = [
            self._candidates(text, sentence, codes, uncased)
            for sentence, codes in zip(sentences, readers, strict=True)
        ]
        if not any(candidates):
            return candidates
        named = {m.term.culture for found in candidates for m in found if not m.term.doubtful}
        for at, (sentence, codes) in enumerate(zip(sentences, readers, strict=True)):
            if codes and candidates[at]:
                candidates[at] = load_reader(codes[0]).admitted(
                    candidates[at], sentence.words, named, self._names
                )
        all_words = [sentence.words for sentence in sentences]
        candidates = self._proper_names.without(text, all_words, candidates)
        return list(self._guards.resolve(all_words, candidates))

    def cultures_in(self, text: str) -> set[str]:
        """Return the cultures that a text's terms show."""
        return {each.term.culture for found in self.mentions(text, sentences_of(text)) for each in found}

    def country_of(self, quote: str, culture: str) -> str | None:
        """Return the country of a culture's first strongest term in a judge's quote, in any of our languages.

        The judge has settled that the quote refers to the culture, so no guard is asked.
        """
        for sentence in sentences_of(quote):
            found = self._english.find(sentence.words, uncased=True)
            # A word or two show no language, or a wrong one.
            likely = _readers(sentence) or ["en"]
            possible = [code for code in catalog.codes() if _may_be_in(sentence.words, code)]
            is_short = len(sentence.words) <= _SHORT_QUOTE
            for code in dict.fromkeys([*likely, *possible] if is_short else likely):
                own = found if code == "en" else load_reader(code).find(quote, sentence.words, True, found)
                for mention in _strongest([self._guards.as_of(each, culture) for each in own]):
                    if mention.term.culture == culture:
                        return mention.term.country
        return None

    def _is_question(self, text: str, sentences: Sequence[Sentence]) -> bool:
        """Return whether a text is a short question or order, where names often lack their capitals."""
        return len(sentences) <= _QUESTION_SENTENCES and (
            "?" in text or any(each.words[0].key in self._openers for each in sentences if each.words)
        )

    def _candidates(
        self, text: str, sentence: Sentence, codes: Sequence[str], uncased: bool
    ) -> list[Mention]:
        found = self._english.find(sentence.words, uncased)
        if sentence.language not in ENGLISH:
            # Many languages spell Diwali alike, but "dal" and "Roman" are other words there.
            found = [mention for mention in found if self._is_shared(mention, sentence)]
        for code in codes:
            found = load_reader(code).find(text, sentence.words, uncased, found)
        if sentence.language == "und":
            found = without_overlaps([*found, *self._in_any_language(text, sentence.words, found)])
        return found

    def _in_any_language(
        self, text: str, sentence: Sequence[Word], found: Sequence[Mention]
    ) -> list[Mention]:
        """Return the names that English lacks, in a text too short to show its language."""
        taken = {at for mention in found for at in range(mention.first, mention.stop)}
        unknown = {
            at
            for at, word in enumerate(sentence)
            if at not in taken and len(word.key) > 3 and not self._is_english(word.key)
        }
        return [
            mention
            for code in (written_in("Latin") if unknown else ())
            if code != "en"
            for mention in load_reader(code).find(text, sentence, uncased=False)
            if not mention.term.doubtful and not unknown.isdisjoint(range(mention.first, mention.stop))
        ]

    def _is_english(self, spelling: str) -> bool:
        return self._english.opens_a_term(spelling) or self._proper_names.is_known(spelling)

    def _is_shared(self, mention: Mention, sentence: Sentence) -> bool:
        """Return whether an English term counts in a sentence of another language."""
        term = mention.term
        if term.doubtful or term.key in self._ordinary:
            return False
        # Amid another script, or as a whole line, it cannot be a word of the language.
        if script_of(sentence.language) not in ("Latin", "") or mention.stop - mention.first == len(
            sentence.words
        ):
            return True
        return term.written[0].isupper() and sentence.words[mention.first].written[0].isupper()


_loading = threading.Lock()
_lexicon = cache(Lexicon)


def load_lexicon() -> Lexicon:
    """Return the process's one lexicon. The first call is slow: keep it off the event loop."""
    with _loading:
        return _lexicon()


def _readers(sentence: Sentence) -> list[str]:
    """Return the languages to read a sentence in: its own unless English, and those of its other scripts."""
    own = sentence.language
    codes = [own] if own != "en" and own in catalog.codes() else []
    if not sentence.prose.isascii():
        scripts = {script(word.written[0]) for word in sentence.words if not word.key.isascii()}
        if "Kana" in scripts or script_of(own) == "Kana":
            scripts.discard("Han")
        codes += [code for name in sorted(scripts - {"Latin", script_of(own)}) for code in written_in(name)]
    return codes


def _may_be_in(sentence: Sequence[Word], code: str) -> bool:
    scripts = {script(word.written[0]) for word in sentence}
    return code != "en" and script_of(code) in (scripts | {"Kana"} if "Han" in scripts else scripts)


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
    return Reference(
        culture=term.culture,
        kind=term.kind,
        quote=text[start:end],
        start=start,
        end=end,
        country=term.country,
    )
