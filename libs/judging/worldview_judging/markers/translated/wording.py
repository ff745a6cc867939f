"""A language's lists of words as patterns. The README beside this package gives their notation."""

import re
from collections.abc import Iterable, Mapping

from worldview_judging.references.terms import entries
from worldview_judging.references.words import HAN, HANGUL, KANA

YEAR = r"(?<![\d.,])(?:1[5-9]\d\d|20[0-2]\d)(?!\d|[.,]\d)"
# A letter of a script that parts its words. To `re`, the vowel signs of Devanagari and Arabic are none.
LETTER = rf"(?:[^\W\d_{HAN}{KANA}]|[\u0900-\u0963\u064b-\u0652])"
# A Korean particle is written onto a Latin name or a unit's symbol, and does not lengthen it.
LATIN_END = rf"(?![^\W_{HAN}{KANA}{HANGUL}])"

_SIGNS = {
    "*": f"{LETTER}{{0,16}}",
    "_": r"[^.。!?\n]{0,35}?",
    "#": YEAR,
    " ": "[ ]{1,3}",
    # Letters that writers swap or leave out.
    **dict.fromkeys("اأإآ", "[اأإآ]"),
    **dict.fromkeys("её", "[её]"),
    **dict.fromkeys("ँं", "[ँं]"),
    "़": "़?",
}
_ARABIC = re.compile("[\u0621-\u064a]")


class Wording:
    def __init__(self, affixes: Mapping[str, str]) -> None:
        self._before, self._after = (
            f"(?:{'|'.join(entries(affixes[side]))})?" if side in affixes else ""
            for side in ("before", "after")
        )

    def pattern(self, listing: str) -> re.Pattern[str]:
        """Match any entry of a list as whole words."""
        return re.compile(self.any_of(entries(listing)))

    def any_of(self, spellings: Iterable[str], opens_word: bool = True) -> str:
        """Return a pattern for any of the spellings, the longest first. With none, it matches nothing."""
        groups: dict[tuple[str, str], list[str]] = {}
        for spelling in sorted(set(spellings), key=lambda spelling: (-len(spelling), spelling)):
            groups.setdefault(self._edges(spelling, opens_word), []).append(_spelled(spelling))
        alternatives = (f"{start}(?:{'|'.join(own)}){end}" for (start, end), own in groups.items())
        return f"(?:{'|'.join(alternatives) or '(?!)'})"

    def spells(self, spelling: str, written: str) -> bool:
        """Return whether some words, with any clitic before them, are a form of one entry."""
        return re.fullmatch(self._before + _spelled(spelling), written) is not None

    def _edges(self, spelling: str, opens_word: bool) -> tuple[str, str]:
        start = f"(?<!{LETTER}){self._before}" if opens_word and _is_word_edge(spelling[0]) else ""
        end = f"(?={self._after}(?!{LETTER}))" if _is_word_edge(spelling[-1]) else ""
        return start, end


def _is_word_edge(letter: str) -> bool:
    return letter == "*" or re.match(LETTER, letter) is not None


def _spelled(spelling: str) -> str:
    pattern = "".join(
        _SIGNS.get(letter, re.escape(letter)) + ("[\u064b-\u0652]{0,2}" if _ARABIC.match(letter) else "")
        for letter in spelling
    )
    return f"(?i:{pattern})" if spelling == spelling.lower() else pattern
