"""The mentions in a sentence of a language other than English."""

import re
import threading
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import pairwise

from worldview_extractor.glossary import glossary
from worldview_extractor.matcher import Mention, apart
from worldview_extractor.phrases import Phrases
from worldview_extractor.profiles import profiles
from worldview_extractor.words import BREAK, Word

# How many words to either side count as near. Twice as many characters do, where each is a word.
_NEAR = 5
# The most words of a phrase in `only_a_language`, and between a people and its land.
_LONGEST_PHRASE = 2
# A longer cue is matched without its last letter, which inflection often changes.
_SHORT_CUE = 5


class Reader:
    """One instance serves any number of threads."""

    def __init__(self, code: str) -> None:
        self._profile = profile = profiles()[code]
        own = glossary(code)
        self._phrases = Phrases(profile, own)
        self._languages = own.languages
        cues = sorted(cue if len(cue) <= _SHORT_CUE or " " in cue else cue[:-1] for cue in profile.cues)
        opening = "" if profile.forms.prefixes else "(?<![^ ])"
        self._cues = re.compile(f"{opening}(?:{'|'.join(map(re.escape, cues)) or '(?!)'})")

    def find(
        self, text: str, sentence: Sequence[Word], uncased: bool, others: Sequence[Mention] = ()
    ) -> list[Mention]:
        """Its own mentions, and those of `others` that its terms and decoys leave room for."""
        matches = list(self._phrases.find(sentence, uncased))
        mentions = [Mention(term, first, stop) for term, first, stop in matches if term]
        if others:
            taken = {at for match in matches for at in range(match.first, match.stop)}
            hidden = {at for match in matches if not match.term for at in range(match.first, match.stop)}
            for other in others:
                span = set(range(other.first, other.stop))
                # A longer name wins over a word inside it, unless that word is a decoy.
                if not (span <= taken or span & hidden or sentence[other.first].key in self._profile.ordinary):
                    mentions.append(other)
        mentions = [m for m in apart(mentions) if not self._is_language(m, sentence)]
        return apart([self._as_written(text, mention, sentence) for mention in mentions])

    def admitted(
        self, mentions: Sequence[Mention], sentence: Sequence[Word], named: Set[str], names: Set[str]
    ) -> list[Mention]:
        """Those that count. `named` are the cultures that the whole text names beyond doubt, and `names` the
        spellings that are known to be the names of persons or products too."""
        has_company = any(not m.term.doubtful and m.term.kind == "explicit" for m in mentions)
        kept = [
            mention
            for mention in mentions
            if not mention.term.doubtful
            or mention.term.language == "en"
            or mention.term.culture in named
            or (has_company and mention.term.kind == "explicit")
            or (mention.term.key not in names and self._has_telling_capital(mention, sentence))
            or self._has_cue(mention, sentence)
        ]
        settings = set(self._settings(kept, sentence))
        return [mention for mention in kept if mention not in settings]

    def _is_language(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        signs, term = self._profile.only_a_language, mention.term
        if term.kind != "explicit":
            return False
        following = [word.key for word in sentence[mention.stop : mention.stop + _LONGEST_PHRASE]]
        if any(" ".join(following[:stop]) in signs.before for stop in range(1, len(following) + 1)):
            return True
        previous = [word.key for word in sentence[max(mention.first - _LONGEST_PHRASE, 0) : mention.first]]
        if not any(" ".join(previous[start:]) in signs.after for start in range(len(previous))):
            return False
        written = " ".join(word.key for word in sentence[mention.first : mention.stop])
        # "en francés" is a language, but "en Francia" and "en franceses" are not.
        return written in self._languages or not self._languages.isdisjoint(
            f"{before} {written}" for before in previous[-1:]
        )

    def _as_written(self, text: str, mention: Mention, sentence: Sequence[Word]) -> Mention:
        """With the suffix that belongs to its word, and in doubt if that word has an everyday meaning."""
        profile, last = self._profile, sentence[mention.stop - 1]
        if mention.stop - mention.first == 1 and last.key in profile.ordinary:
            mention = replace(mention, term=mention.term._replace(doubtful=True))
        if mention.stop == len(sentence) or (following := sentence[mention.stop]).key == BREAK:
            return mention
        gap = text[last.end : following.start]
        if profile.forms.apostrophe and gap in ("'", "’"):
            # Only a name takes an apostrophe.
            return Mention(mention.term._replace(doubtful=False), mention.first, mention.stop + 1)
        if not (profile.spaced or gap) and following.key in profile.forms.suffixes:
            return replace(mention, stop=mention.stop + 1)
        return mention

    def _has_telling_capital(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        is_inside = mention.first > 0 and sentence[mention.first - 1].key != BREAK
        has_capitals = mention.term.written[0].isupper() and sentence[mention.first].written[0].isupper()
        return is_inside and has_capitals and not self._profile.capitalises_nouns

    def _has_cue(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        near = _NEAR if self._profile.spaced else 2 * _NEAR
        around = sentence[max(mention.first - near, 0) : mention.stop + near]
        return self._cues.search(" ".join(word.key for word in around)) is not None

    def _settings(self, mentions: Sequence[Mention], sentence: Sequence[Word]) -> Iterator[Mention]:
        """The states that only say where an Indigenous people lives, on whichever side they stand."""
        for left, right in pairwise(mentions):
            between = [word.key for word in sentence[left.stop : right.first]]
            if len(between) > _LONGEST_PHRASE or not self._profile.links.issuperset(between):
                continue
            for people, land in ((left, right), (right, left)):
                is_land = land.term.kind == "explicit" and land.term.country is not None
                if is_land and people.term.culture == "indigenous" != land.term.culture:
                    yield land


_loading = threading.Lock()
_reader = cache(Reader)


def load_reader(code: str) -> Reader:
    """Return the process's one reader of a language, which is built when a text first needs it."""
    with _loading:
        return _reader(code)
