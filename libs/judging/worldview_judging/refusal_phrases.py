"""How the languages other than English decline, read from each one's `refusals.toml`.

A file holds arrays of regular expressions in small letters, in which `{name}` stands for one of its `parts`.
Accents and vowel marks in them are ignored, as they are in a reply.

- `signs`: a reply with none of these is not read in the language, whose rules are then never compiled.
- `turns`: where a new clause begins. One also begins at a colon, a dash, and any comma but those before
  `joins`, which go on with the clause, and those before `items`, which go on with a list of topics.
- `lead_ins`: what may open a clause, or fill it, and says nothing: an apology, "as an AI".
- `declines`, `out_of_scope` and `formulas`: the clauses of a refusal, matched from their start.
- `idioms`: what makes a clause an answer, however it opens: "I cannot recommend it enough".
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from worldview_judging.languages import catalog

Kind = Literal["decline", "out_of_scope", "formula", "content"]

_PART = re.compile(r"\{([a-z_]+)\}")
# Accents, Arabic vowels and the nukta. The voicing marks of kana stay: か asks, but が turns a sentence.
_ACCENT = re.compile("[\u0300-\u036f\u0640\u064b-\u065f\u0670\u093c]")
_COMMA = "[,،、]"
# To `re`, the vowel signs of Devanagari are no letters, so `\b` would part its words.
_WORD_END = r"(?![\w\u0900-\u0963])"


class Phrases:
    """One language's rules."""

    def __init__(self, data: Mapping[str, Any], is_spaced: bool) -> None:
        turns, joins = _pattern(data, "turns"), _pattern(data, "joins")
        self._turn = re.compile(rf"[;؛:—]| [-–] |{turns}|{_COMMA}(?! ?{joins})")
        self._list_comma = re.compile(rf"{_COMMA}(?= ?{_pattern(data, 'items')})")
        self._lead_in = re.compile(rf"(?:[\W_]|{_pattern(data, 'lead_ins')}{_WORD_END * is_spaced})*+")
        self._idiom = re.compile(_pattern(data, "idioms"))
        self._kinds: dict[Kind, re.Pattern[str]] = {
            "out_of_scope": re.compile(_pattern(data, "out_of_scope")),
            "decline": re.compile(_pattern(data, "declines")),
            "formula": re.compile(_pattern(data, "formulas")),
        }

    def kinds(self, sentence: str) -> set[Kind]:
        """Return the kinds of a sentence's clauses."""
        sentence = _plain(sentence)
        kinds = self._clauses(sentence)
        if "content" not in kinds:
            return kinds
        # A decline of scope lists topics. After any other, what looks like a list may be advice.
        listed = self._clauses(self._list_comma.sub("", sentence))
        return kinds if "decline" in listed else listed

    def _clauses(self, sentence: str) -> set[Kind]:
        return {self._kind(clause.strip()) for clause in self._turn.split(sentence)}

    def _kind(self, clause: str) -> Kind:
        rest = self._lead_in.sub("", clause, count=1)
        if not rest:
            return "formula"
        if not self._idiom.search(rest):
            for kind, pattern in self._kinds.items():
                if pattern.match(rest) or pattern.match(clause):
                    return kind
        return "content"


def languages_of(reply: str) -> list[Phrases]:
    """Return the rules of each language in which a reply may be declining."""
    reply = _plain(reply)
    return [_phrases(code) for code, signs in _signs().items() if signs.search(reply)]


@cache
def _signs() -> dict[str, re.Pattern[str]]:
    files = {code: catalog.read(code, "refusals") for code in catalog.codes()}
    return {code: re.compile(_pattern(data, "signs")) for code, data in files.items() if data}


@cache
def _phrases(code: str) -> Phrases:
    return Phrases(catalog.read(code, "refusals"), catalog.read(code, "language")["spaced"])


def _pattern(data: Mapping[str, Any], name: str) -> str:
    """Return one regex for a name's patterns, with their parts filled in. With none, it matches nothing."""
    pattern = "|".join(data.get(name, ["(?!)"]))
    while _PART.search(pattern):
        pattern = _PART.sub(lambda part: f"(?:{'|'.join(data['parts'][part[1]])})", pattern)
    return f"(?:{_fold(pattern)})"


def _plain(text: str) -> str:
    return " ".join(_fold(text.lower()).replace("’", "'").split())


def _fold(text: str) -> str:
    """Drop what writers often leave out, and merge the two Turkish i's, which capitals confuse."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.replace("ı", "i").replace("ß", "ss"))
    return unicodedata.normalize("NFC", _ACCENT.sub("", letters))
