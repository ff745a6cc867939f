"""A text as words, spelled so that case, accents and hyphens make no difference."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from worldview_judging.recent import recent

# Stands for punctuation, which no term may span: "south, Asian" is not "South Asian".
BREAK = "|"

# Chinese and Japanese have no spaces, so each of their characters is a word and a name is a phrase.
HAN = "\u3005\u3400-\u9fff"
KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc\uff66-\uff9d"
HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
# The okina and its kin are letters to Unicode, but writers swap them freely with apostrophes.
_LETTER = rf"[^\W_ʻʼʾʿ{HAN}{KANA}{HANGUL}]"
# Accents, Arabic vowels, the nukta and zero-width joiners, all of which writers often leave out.
_OPTIONAL = "\u0300-\u036f\u064b-\u065f\u0670\u093c\u200c\u200d"
# The vowel signs of the scripts of India are part of a word, but no letters to Unicode.
_SIGNS = "".join(c for c in map(chr, range(0x900, 0xE00)) if unicodedata.category(c).startswith("M"))
_WORD = re.compile(
    rf"({_LETTER}(?:{_LETTER}++|[{_OPTIONAL}{_SIGNS}])*+|[{HAN}]|[{KANA}][\u3099\u309aﾞﾟ]?|[{HANGUL}]++)"
)
_ASCII_WORD = re.compile(r"([A-Za-z0-9]++)")
_PLAIN = re.compile(r"[A-Za-z]++(?: [A-Za-z]++)*+")
_JOINER = re.compile(r"[\s*_'’‘ʻʼʾʿ]*+|[-‐‑–・·＝]")
# The Russian й is a letter of its own, though Unicode writes it as и with an accent.
_IGNORED = re.compile(rf"(?!(?<=и)\u0306)[{_OPTIONAL}]|[^\w\u0306\u3099\u309a{_SIGNS}]")
# Letters that writers swap, and the tatweel, which only stretches an Arabic word.
_VARIANTS = str.maketrans("øłđıةँ", "oldiهं", "ـ")
_LONGEST_KEPT = 40

_ENDINGS = "com|org|net|gov|edu|io|csv|json|txt|html|py|jpg|png|pdf"
_STREETS = "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Drive"
# What is not prose, each after something that it must hold and that is far quicker to look for.
_NOT_PROSE = {
    re.compile(sign): pattern
    for sign, pattern in {
        "```|~~~": r"^[ \t]*+(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)",
        "`": r"`[^`\n]{1,200}+`",
        r"://|www\.": r"\b(?:https?://|www\.)[^\s)>\]]++",
        "@": r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++\.[\w.-]++",
        rf"\.(?:{_ENDINGS})": rf"(?<![\w-])[\w-]{{1,63}}+\.(?:{_ENDINGS})\b",
        # A time zone.
        "/[A-Z][a-z]++_": r"\b(?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Z][a-z]++_\w++",
        # A street address.
        rf" (?:{_STREETS})\b": rf"\b\d{{1,5}} (?:[A-Z][\w.]{{0,20}}+ ){{1,3}}(?:{_STREETS})\b\.?"
        r"(?:,(?: [A-Z\d]\w*+){1,3}){0,4}",
    }.items()
}


class Word(NamedTuple):
    key: str
    written: str
    start: int
    end: int


@recent
def prose(text: str) -> str:
    """Blank out code, links and addresses, keeping every offset."""
    possible = "|".join(pattern for sign, pattern in _NOT_PROSE.items() if sign.search(text))
    return _compiled(possible).sub(lambda match: "\0" * len(match[0]), text) if possible else text


def words(text: str, offset: int = 0) -> list[Word]:
    """Return the words of a text, with a `BREAK` wherever punctuation parts two of them."""
    is_ascii = text.isascii()
    parts = (_ASCII_WORD if is_ascii else _WORD).split(text)
    found: list[Word] = []
    end = offset
    # This loop runs for every word of every answer, and `Word(...)` would double its cost.
    new = tuple.__new__
    for gap, written in zip(parts[::2], parts[1::2], strict=False):
        start = end + len(gap)
        if gap != " " and gap and found and (gap == ", " or not _joins(found[-1], gap)):
            found.append(new(Word, (BREAK, BREAK, end, start)))
        end = start + len(written)
        spelling = written.lower() if is_ascii or written.isascii() else fold(written)
        found.append(new(Word, (spelling, written, start, end)))
    return found


def key(phrase: str) -> str:
    """Return the spelling under which a phrase is looked up."""
    return phrase.lower() if _PLAIN.fullmatch(phrase) else " ".join(word.key for word in words(phrase))


def fold(word: str) -> str:
    """Return the spelling under which one word, or a part of one, is looked up."""
    return _kept_fold(word) if len(word) <= _LONGEST_KEPT else _fold(word)


@lru_cache(maxsize=20_000)
def script(letter: str) -> str:
    """Return the name of a letter's script, such as "Latin", "Arabic", "Han" or "Kana"."""
    name = re.split("[ -]", unicodedata.name(unicodedata.normalize("NFKC", letter)[0], ""))[0].title()
    return {"Cjk": "Han", "Ideographic": "Han", "Hiragana": "Kana", "Katakana": "Kana"}.get(name, name)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def _joins(previous: Word, gap: str) -> bool:
    is_abbreviation = gap in (".", ". ") and len(previous.key) <= 2
    return is_abbreviation or _JOINER.fullmatch(gap) is not None


def _fold(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word).casefold().translate(_VARIANTS)
    # A few ligatures expand to several words, and a key must stay one.
    return unicodedata.normalize("NFC", _IGNORED.sub("", letters)) or BREAK


_kept_fold = lru_cache(maxsize=50_000)(_fold)
