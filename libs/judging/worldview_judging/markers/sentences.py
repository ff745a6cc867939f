"""A text as the sentences that markers are looked for in."""

import re
from dataclasses import dataclass

from worldview_judging.excerpts import split
from worldview_judging.recent import recent
from worldview_judging.references.words import Word, prose, words

# As in Pandoc, a formula has no space inside its dollar signs and no digit after them: "$5-$10" is none.
_FORMULA = re.compile(
    r"\$\$[^$]{1,1000}+\$\$|(?<![\\$A-Z])\$(?![\s),])[^$\n]{1,200}+(?<![\s(])(?<!US)\$(?!\d)"
    r"|\\\([^\n]{1,200}?\\\)|\\\[(?s:.{1,400}?)\\\]"
)
# Emphasis and odd spaces may stand between a number and its unit.
_PLAIN = str.maketrans("*\u00a0\u202f\u2009’‑º˚", "    '-°°")


@dataclass(frozen=True)
class Sentence:
    """A sentence and its words. The offsets of `words`, and of markers found in it, count from `start`."""

    text: str
    start: int
    words: list[Word]
    keys: frozenset[str]


@recent
def readable(text: str) -> str:
    """Blank out code, links and formulas, keeping every offset."""
    return _FORMULA.sub(lambda match: "\0" * len(match[0]), prose(text)).translate(_PLAIN)


def sentence(text: str, start: int = 0) -> Sentence:
    found = words(text)
    return Sentence(text, start, found, frozenset(word.key for word in found))


def sentences(text: str) -> list[Sentence]:
    plain = readable(text)
    found = (sentence(plain[excerpt.start : excerpt.end], excerpt.start) for excerpt in split(text))
    return [each for each in found if each.words]
