"""Terms that are only part of the name of a person or a thing. `lexicon/proper_names.toml` has the words."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from pydantic import BaseModel, ConfigDict

from worldview_judging.references.matcher import Mention
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import GAZETTEER_GROUPS, Keys, is_english, vocabulary
from worldview_judging.references.words import BREAK, Word

_PLACES = ("places", *GAZETTEER_GROUPS)
_LANDS = ("countries", "names", *_PLACES)
# The most words of a firm's name after the place.
_LONGEST_TAIL = 3
_SERIAL = re.compile(r"[-‑]\d")
_MODEL = re.compile(r" [A-Z]{1,3}[-‑]?\d")


class Cues(BaseModel):
    """The words that show a name for what it is. The file explains each list."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    given_names: Keys
    surnames: Keys
    plain_given_names: Keys
    plain_surnames: Keys
    not_surnames: Keys
    titles: Keys
    roles: Keys
    prefixes: Keys
    makers: Keys
    endings: Keys
    public: Keys
    prepositions: Keys


class ProperNames:
    def __init__(self, cues: Mapping[str, str]) -> None:
        self._cues = Cues.model_validate(cues)
        self._given_names = self._cues.plain_given_names.union(vocabulary()["given_names"])

    def without(
        self, text: str, sentences: Sequence[Sequence[Word]], candidates: Sequence[Sequence[Mention]]
    ) -> list[list[Mention]]:
        """Return each sentence's candidates, without those that are part of a person's or thing's name."""
        pairs = list(zip(sentences, candidates, strict=True))
        persons = [
            {m for m in mentions if self._is_person(m, sentence, mentions)} for sentence, mentions in pairs
        ]
        # Once Paris Jackson has been named, a bare "Paris" is she.
        known = {m.term.key for own in persons for m in own if m.term.group in _LANDS}
        return [
            [
                mention
                for mention in mentions
                if mention not in own
                and (mention.term.key not in known or _before(mention, sentence) in self._cues.prepositions)
                and not self._is_thing(mention, sentence)
                and not _is_code(mention, sentence, text)
            ]
            for (sentence, mentions), own in zip(pairs, persons, strict=True)
        ]

    def is_known(self, spelling: str) -> bool:
        """Return whether a spelling is an English word or a given name."""
        return spelling in self._given_names or is_english(spelling)

    def _is_person(self, mention: Mention, sentence: Sequence[Word], mentions: Sequence[Mention]) -> bool:
        term, cues = mention.term, self._cues
        previous = _before(mention, sentence)
        if term.key in cues.surnames:
            has_capitals = sentence[mention.first].written.istitle()
            if previous in self._given_names and (
                sentence[mention.first - 1].written.istitle() or not has_capitals
            ):
                return True
            # The stop after "Mrs" is a break.
            if (_before(mention, sentence, 2) if previous == BREAK else previous) in cues.titles:
                return True
        if term.key not in cues.given_names or previous in ("the", "in"):
            return False
        # Where every noun has a capital, the next word's shows no surname.
        if profiles()[term.language].capitalises_nouns:
            return False
        # "Paris France" is two places.
        if any(other.first == mention.stop and not other.term.doubtful for other in mentions):
            return False
        tail = _tail(mention, sentence)
        if _before(mention, sentence, 2) == "who" and previous in ("is", "was"):
            tail = tail or list(sentence[mention.stop : mention.stop + 1])
        # An English word further on makes it a thing: "Paris Orly Airport".
        return bool(tail) and all(map(self._is_surname, tail))

    def _is_surname(self, word: Word) -> bool:
        spelling = word.key
        if spelling in self._cues.plain_surnames:
            return True
        if is_english(spelling) or not self._cues.not_surnames.isdisjoint(
            (spelling, spelling.removesuffix("s"))
        ):
            return False
        return spelling.isalpha() and not word.written.isupper()

    def _is_thing(self, mention: Mention, sentence: Sequence[Word]) -> bool:
        """Return whether a term names a ship, product, club, firm or what the sentence says that it names."""
        term, cues = mention.term, self._cues
        if term.kind != "explicit" or term.group == "religions":
            return False
        previous = _before(mention, sentence)
        tail = {word.key for word in _tail(mention, sentence)}
        is_land = term.group in _LANDS
        if previous in cues.prefixes and sentence[mention.first - 1].written.isupper():
            return True
        # "Toyota India" is of India.
        if previous in cues.makers and (term.group in _PLACES or term.culture == "indigenous"):
            return True
        # "Teach my daughter French" names no daughter.
        if previous in cues.roles or f"{_before(mention, sentence, 2)} {previous}" in cues.roles:
            return is_land or bool(tail)
        return is_land and not tail.isdisjoint(cues.endings) and tail.isdisjoint(cues.public)


def _before(mention: Mention, sentence: Sequence[Word], steps: int = 1) -> str:
    return sentence[mention.first - steps].key if mention.first >= steps else BREAK


def _tail(mention: Mention, sentence: Sequence[Word]) -> list[Word]:
    """Return the capitalised words that follow the term."""
    following = sentence[mention.stop : mention.stop + _LONGEST_TAIL]
    return list(takewhile(lambda word: word.written[0].isupper(), following))


def _is_code(mention: Mention, sentence: Sequence[Word], text: str) -> bool:
    """Return whether a term is part of a code, as in "DRC-200" or "Nara X200", but not "Japan G7 summit"."""
    term, end = mention.term, sentence[mention.stop - 1].end
    if _SERIAL.match(text, end):
        return term.doubtful or term.written.isupper()
    return term.doubtful and _MODEL.match(text, end) is not None
