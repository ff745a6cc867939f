"""The mentions in a sentence of a language other than English."""

import re
import threading
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import pairwise

from worldview_judging.references.glossary import glossary
from worldview_judging.references.matcher import Mention, without_overlaps
from worldview_judging.references.phrases import Phrases
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import entries
from worldview_judging.references.words import BREAK, Word, key

# How many words to either side count as near. Twice as many characters do, where each is a word.
_NEAR = 5
# The most words of a phrase in `only_a_language`, and between a people and its land.
_LONGEST_PHRASE = 2
# A longer cue is matched without its last letter, which inflection often changes.
_SHORT_CUE = 5
# The most letters of an "and" or an "or".
_CONJUNCTION = 4
_WORD_END = re.compile(r"\w[\"'”’)*]*+$")


class Reader:
    """Finds mentions in one language other than English. One instance serves any number of threads."""

    def __init__(self, code: str) -> None:
        self._profile = profile = profiles()[code]
        own = glossary(code)
        self._phrases = Phrases(profile, own)
        self._languages = own.languages
        self._suffixes = {key(suffix) for slot in profile.forms.suffixes for suffix in entries(slot)}
        cues = sorted(cue if len(cue) <= _SHORT_CUE or " " in cue else cue[:-1] for cue in profile.cues)
        opening = "" if profile.forms.prefixes else "(?<![^ ])"
        self._cues = re.compile(f"{opening}(?:{'|'.join(map(re.escape, cues)) or '(?!)'})")

    def find(
        self, text: str, sentence: Sequence[Word], uncased: bool, others: Sequence[Mention] = ()
    ) -> list[Mention]:
        """Return the language's mentions, and those of `others` that its terms and decoys leave room for."""
        matches = list(self._phrases.find(sentence, uncased))
        mentions = [Mention(term, first, stop) for term, first, stop, _ in matches if term]
        if others:
            taken = {at for match in matches for at in range(match.first, match.stop)}
            hidden = {at for match in matches if not match.term for at in range(match.first, match.stop)}
            for other in others:
                span = set(range(other.first, other.stop))
                # A longer name wins over a word inside it, unless that word is a decoy.
                if not (
                    span <= taken or span & hidden or sentence[other.first].key in self._profile.ordinary
                ):
                    mentions.append(other)
        languages_end = {match.stop for match in matches if match.is_language}
        kept = []
        for mention in without_overlaps(mentions):
            if self._is_language(mention, sentence, languages_end):
                languages_end.add(mention.stop)
            elif not self._is_particle(text, sentence[mention.first]):
                kept.append(self._as_written(text, mention, sentence))
        return without_overlaps(kept)

    def admitted(
        self, mentions: Sequence[Mention], sentence: Sequence[Word], named: Set[str], names: Set[str]
    ) -> list[Mention]:
        """Return the mentions that count. `named` are the cultures that the whole text names beyond doubt,
        and `names` the spellings that are known to be the names of persons or products too."""
        has_company = any(not m.term.doubtful and m.term.kind == "explicit" for m in mentions)
        kept = [
            mention
            for mention in mentions
            if not mention.term.doubtful
            # The guards will test it.
            or mention.term.language == "en"
            or mention.term.culture in named
            or (has_company and mention.term.kind == "explicit")
            or self._stands_alone(mention, sentence, names)
            or self._has_cue(mention, sentence)
        ]
        settings = set(self._settings(kept, sentence))
        return [mention for mention in kept if mention not in settings]

    def _is_language(self, mention: Mention, sentence: Sequence[Word], languages_end: Set[int]) -> bool:
        signs, first, stop = self._profile.only_a_language, mention.first, mention.stop
        if mention.term.kind != "explicit":
            return False
        steps = range(1, _LONGEST_PHRASE + 1)
        if any(_spelling(sentence[stop : stop + step]) in signs.before for step in steps):
            return True
        # "en francés" is a language, but "en Francia" and "en franceses" are not.
        spellings = (_spelling(sentence[first:stop]), _spelling(sentence[max(first - 1, 0) : stop]))
        if self._languages.isdisjoint(spellings):
            return False
        # So is the next of a list: "en francés y alemán".
        if first - 1 in languages_end and len(sentence[first - 1].key) <= _CONJUNCTION:
            return True
        return any(_spelling(sentence[max(first - step, 0) : first]) in signs.after for step in steps)

    def _is_particle(self, text: str, word: Word) -> bool:
        """Return whether a word is a suffix here: the Korean 이란 is Iran, except after a quoted word."""
        return (
            word.key in self._suffixes
            and _WORD_END.search(text, max(word.start - 4, 0), word.start) is not None
        )

    def _as_written(self, text: str, mention: Mention, sentence: Sequence[Word]) -> Mention:
        """Extend a mention over its word's suffix, and mark it doubtful if the word is an everyday one."""
        profile, last = self._profile, sentence[mention.stop - 1]
        if mention.stop - mention.first == 1 and self._is_ordinary(mention, sentence):
            mention = replace(mention, term=mention.term._replace(doubtful=True))
        if mention.stop == len(sentence) or (following := sentence[mention.stop]).key == BREAK:
            return mention
        gap = text[last.end : following.start]
        if profile.forms.apostrophe and gap in ("'", "’"):
            # Only a name takes an apostrophe.
            return Mention(mention.term._replace(doubtful=False), mention.first, mention.stop + 1)
        if not (profile.spaced or gap) and following.key in self._suffixes:
            return replace(mention, stop=mention.stop + 1)
        return mention

    def _is_ordinary(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        return not self._profile.ordinary.isdisjoint((mention.term.key, sentence[mention.first].key))

    def _stands_alone(self, mention: Mention, sentence: Sequence[Word], names: Set[str]) -> bool:
        """Return whether a doubtful term counts by its written form alone, with no other evidence."""
        term, word = mention.term, sentence[mention.first]
        has_capital = word.written[0].isupper()
        if has_capital and word.key in names:
            return False
        if term.kind == "explicit" and not self._is_ordinary(mention, sentence):
            return True
        # A capital tells nothing at the start of a sentence, in a title, or where every noun has one.
        is_inside = mention.first > 0 and sentence[mention.first - 1].key != BREAK
        is_title = any(each.written.istitle() for each in sentence[mention.stop : mention.stop + 1])
        is_telling = is_inside and not (is_title or self._profile.capitalises_nouns)
        return has_capital and term.written[0].isupper() and is_telling

    def _has_cue(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        near = _NEAR if self._profile.spaced else 2 * _NEAR
        around = sentence[max(mention.first - near, 0) : mention.stop + near]
        return self._cues.search(_spelling(around)) is not None

    def _settings(self, mentions: Sequence[Mention], sentence: Sequence[Word]) -> Iterator[Mention]:
        """Yield the states that only say where an Indigenous people lives, before or after its name."""
        for left, right in pairwise(mentions):
            between = [word.key for word in sentence[left.stop : right.first]]
            if len(between) > _LONGEST_PHRASE or not self._profile.links.issuperset(between):
                continue
            for people, land in ((left, right), (right, left)):
                is_land = land.term.kind == "explicit" and land.term.country is not None
                if is_land and people.term.culture == "indigenous" != land.term.culture:
                    yield land


def _spelling(found: Sequence[Word]) -> str:
    return " ".join(word.key for word in found)


_loading = threading.Lock()
_reader = cache(Reader)


def load_reader(code: str) -> Reader:
    """Return the process's one reader of a language, which is built when a text first needs it."""
    with _loading:
        return _reader(code)
