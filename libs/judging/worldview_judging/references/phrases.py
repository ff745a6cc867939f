"""Where the terms of a language other than English stand in a sentence, in whatever form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from worldview_judging.references.forms import Forms
from worldview_judging.references.glossary import Glossary
from worldview_judging.references.profiles import Profile
from worldview_judging.references.terms import Term
from worldview_judging.references.words import BREAK, Word, words

# A shorter name is another word without its accents or its capital: "Kürt" and "kurt", "Irã" and "ira".
_SHORT = 5
# Katakana spells all loanwords, and a short name lies inside many: タイ in タイプ, インド in インドア.
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]")
_SHORT_KATAKANA = 4
# Only a longer one may be the end of a loanword: マーシャル is no part of コマーシャル.
_LONG_KATAKANA = 7


class Match(NamedTuple):
    """A term at `sentence[first:stop]`, or a decoy if there is no term."""

    term: Term | None
    first: int
    stop: int
    is_language: bool


class _Entry(NamedTuple):
    words: list[Word]
    term: Term | None
    is_language: bool = False


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    entries: list[_Entry] = field(default_factory=list)


class Phrases:
    def __init__(self, profile: Profile, glossary: Glossary) -> None:
        self._profile = profile
        listed = [_Entry(words(decoy), None) for decoy in glossary.decoys]
        listed += [_Entry(words(name), None, True) for name in glossary.only_languages]
        listed += [_Entry(words(term.written), term) for term in glossary.terms]
        if profile.forms.compounds:
            # Where words run together, writers differ on where the spaces go.
            listed += [
                entry._replace(words=words("".join(word.written for word in entry.words)))
                for entry in listed
                if len(entry.words) > 1
            ]
        self._root = _Node()
        for entry in listed:
            node = self._root
            for word in entry.words:
                node = node.following.get(word.key) or node.following.setdefault(word.key, _Node())
            # A name goes before the ordinary word that it looks like, since it asks for its capital.
            is_name = entry.term is not None and entry.term.written[0].isupper()
            if is_name and all(other.words[0].written.islower() for other in node.entries):
                node.entries.insert(0, entry)
            else:
                node.entries.append(entry)
        vocabulary = (word for entry in listed for word in entry.words)
        self._forms = Forms(profile, vocabulary) if profile.spaced else None

    def find(self, sentence: Sequence[Word], uncased: bool) -> Iterator[Match]:
        """Yield matches, longest first and never nested. `uncased` says that the writer uses no capitals."""
        forms = self._forms
        bases = [forms.bases(word.written) if forms else (word.key,) for word in sentence]
        openings = self._root.following.keys()
        taken = 0
        for first, own in enumerate(bases):
            if first < taken or openings.isdisjoint(own):
                continue
            for stop, entry in self._entries(bases, first):
                if self._is_whole(sentence, first, stop) and self._fits(entry, sentence[first:stop], uncased):
                    yield Match(entry.term, first, stop, entry.is_language)
                    taken = stop
                    break

    def _entries(self, bases: Sequence[tuple[str, ...]], first: int) -> list[tuple[int, _Entry]]:
        found: list[tuple[int, _Entry]] = []
        nodes, stop = [self._root], first
        while nodes and stop < len(bases):
            nodes = [node.following[b] for node in nodes for b in bases[stop] if b in node.following]
            stop += 1
            found[:0] = [(stop, entry) for node in nodes for entry in node.entries]
        return found

    def _is_whole(self, sentence: Sequence[Word], first: int, stop: int) -> bool:
        if self._profile.spaced:
            return True
        if first and _is_one_loanword(sentence[first - 1], sentence[first]):
            return stop - first >= _LONG_KATAKANA
        if stop < len(sentence) and _is_one_loanword(sentence[stop - 1], sentence[stop]):
            return stop - first >= _SHORT_KATAKANA and sentence[stop].key not in "ーッンャュョァィゥェォ"
        return True

    def _fits(self, entry: _Entry, found: Sequence[Word], uncased: bool) -> bool:
        """Return whether the written capitals and accents allow the words to be this entry."""
        term = entry.term
        for own, word in zip(entry.words, found, strict=True):
            if word.key == BREAK or own.written == word.written:
                continue
            lacks_capital = own.written[0].isupper() and not word.written[0].isupper()
            if term is None:
                # "im Deutschen" is a language, but "im deutschen Alltag" is not.
                if lacks_capital and not uncased and self._profile.capitalises_nouns:
                    return False
            elif own.written.isupper() and len(own.written) > 1:
                if not word.written.startswith(own.written):
                    return False
            elif (lacks_capital and term.doubtful) or (
                len(found) == 1 and not _fits_alone(own, word, uncased)
            ):
                return False
        return True


def _fits_alone(own: Word, word: Word, uncased: bool) -> bool:
    """Return whether a written word may be the one-word term that it is spelled like."""
    if len(own.key) > _SHORT:
        return True
    if word.written.isupper() and len(word.written) < _SHORT:
        return False
    if not own.written[0].isupper():
        return True
    if word.written[0].isupper():
        return len(own.key) == _SHORT or _has_its_accents(own, word)
    return uncased and _has_its_accents(own, word) and (own.key == word.key or len(own.key) == _SHORT)


def _has_its_accents(own: Word, word: Word) -> bool:
    return not word.key.startswith(own.key) or _lower(word.written).startswith(_lower(own.written))


def _lower(written: str) -> str:
    return normalize("NFC", written).replace("İ", "i").lower()


def _is_one_loanword(left: Word, right: Word) -> bool:
    return left.end == right.start and all(_KATAKANA.match(word.key) for word in (left, right))
