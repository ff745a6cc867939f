"""A text's language, and whether the built-in extractor can read it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from worldview_core.text import storable
from worldview_judging.recent import recent
from worldview_judging.references.identifier import by_script, chances, function_words, script_of
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import is_english
from worldview_judging.references.words import HAN, HANGUL, KANA, Word, prose, script, words

# A text that shows no language is read as English.
ENGLISH = ("en", "und")

_ENGLISH = profiles()["en"]
_ONLY_ENGLISH = _ENGLISH.function_words - _ENGLISH.shared_words
# About a third of English prose is its function words; of Dutch or Danish, which share a few, under a tenth.
_ENGLISH_SHARE = 0.13
# An answer is in the language of its own words, unless it is little but a quotation.
_QUOTED_WEIGHT = 0.2
# Fewer words than this tell no Latin-script language from another.
_LEAST_WORDS = 3
_SURE = 0.5
_UNLIKELY = 0.02
# With more English function words than this, a text is English whichever they are.
_PLAINLY = 8
# Romance languages spell up to half of their words as English does.
_MOSTLY = 0.8
_SAMPLE = 2000
_NOT_ASCII_SHARE = 0.03

_QUOTATION = re.compile(r'"[^"\n]*+"|“[^“”]*+”|«[^«»]*+»|「[^「」]*+」|\([^()\n]*+\)|^>.*+', re.MULTILINE)
_CODE = re.compile(
    r"^.*?(?:[{}=\\]|\w\(|\w_\w|</|;[ \t]*+$|[ \t]--?[a-z]|^[ \t]*+(?:import|\$) ).*+", re.MULTILINE
)
_ONE_SENTENCE = re.compile(r"[^\n]{1,200}[.?!]\W*+|[^\n,]{1,200}")
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏɐ-ʯ\u0300-\u036f\u1e00-\u1eff"
_PHRASE = re.compile(rf"[{_LATIN}]++(?:[ '’-]++[{_LATIN}]++)*+")
_OTHER_LETTER = re.compile(rf"[^\W\d_{_LATIN}ʻʼʾʿªºµ]")
_DENSE_LETTER = re.compile(rf"[{HAN}{KANA}{HANGUL}]")

Level = Literal["full", "none"]


class Coverage(NamedTuple):
    """A text's ISO 639 code and whether it is readable. The code is "und" for a word, code or names."""

    language: str
    level: Level


class _Tally(NamedTuple):
    english: float
    latin: float
    other: float


@recent
def coverage(text: str) -> Coverage:
    """Return a text's language and level, which is `full` unless it is clearly in a language with no folder.

    Its first use on a text that is not plainly English takes about a second.
    """
    readable = prose(storable(text))
    language = "en" if _is_plainly_english(readable) else _language(readable)
    return Coverage(language, "full" if language == "und" or language in profiles() else "none")


def language_of(piece: str, sentence: Sequence[Word], around: str) -> str:
    """Return the language of a sentence, given as prose and as words, in a text of the language `around`."""
    if not _may_be_other_language(piece, sentence, around):
        return around
    language = _language(storable(piece), around)
    return around if language == "und" else language


def _may_be_other_language(piece: str, sentence: Sequence[Word], around: str) -> bool:
    """Return whether a sentence may be in another language. Few are, and the identifier is slow."""
    keys = {word.key for word in sentence}
    if around in ENGLISH:
        own = len(keys & _ENGLISH.function_words)
        if own > 1 and around == "en":
            return False
        counts = function_words(keys - _ENGLISH.shared_words - _ENGLISH.function_words)
        if around == "und":
            return bool(own or counts) or not piece.isascii()
        if not keys.isdisjoint(_ENGLISH.alien_words):
            return True
        if own:
            return max(counts.values(), default=0) > own
        return bool(counts) or not (piece.isascii() or all(word.written.isascii() for word in sentence))
    counts = function_words(keys)
    if script_of(around) != "Latin" and around in profiles():
        scripts = [script(word.written[0]) for word in sentence if word.written[0].isalpha()]
        return script_of(around) not in scripts or ("Kana" in scripts and script_of(around) != "Kana")
    return max(counts.values(), default=0) > counts[around] or _OTHER_LETTER.search(piece) is not None


def _is_plainly_english(text: str) -> bool:
    """Return whether a text is clearly English, by a quick test that the slower one would agree with."""
    if len(text.encode()) > (1 + _NOT_ASCII_SHARE) * len(text):
        return False
    own = _QUOTATION.sub(" ", text).lower().split()
    english = sum(map(_ENGLISH.function_words.__contains__, own))
    is_enough = english >= _ENGLISH_SHARE * (len(own) + _QUOTED_WEIGHT * (len(text.split()) - len(own)))
    return is_enough and english > _PLAINLY and not _ONLY_ENGLISH.isdisjoint(own)


def _language(text: str, around: str = "und") -> str:
    text = _CODE.sub(lambda line: line[0] if _is_sentence(line[0]) else "", text)
    unquoted = _QUOTATION.sub("|", text)
    whole = _tally(text)
    own = whole if unquoted == text else _tally(unquoted)
    english, latin, other = (o + _QUOTED_WEIGHT * (w - o) for o, w in zip(own, whole, strict=True))
    looks_english = english > 0 and english >= _ENGLISH_SHARE * (latin + other)
    phrases = _PHRASE.findall(text)
    if looks_english and (
        whole.english > _PLAINLY or not _ONLY_ENGLISH.isdisjoint(" ".join(phrases).lower().split())
    ):
        return "en"
    if not looks_english and other > max(latin, sum(map(len, phrases)) / 20) and whole.other >= 0.5:
        return by_script(_PHRASE.sub("", text), around)
    # A name is in no language, and a capital at the start of the text hides whether its word is one.
    found = [word for word in words(" ".join(phrases)[:_SAMPLE]) if len(word.key) > 1]
    common = [word.key for word in found if word.written[0].islower() or word.written.isupper()]
    common += [word.key for word in found[:1] if is_english(word.key)]
    is_short = whole.latin < _LEAST_WORDS
    if sum(map(is_english, common)) >= _MOSTLY * len(common) and not _has_accents(found):
        return "en" if looks_english or not is_short else "und"
    if is_short and not (len(found) >= _LEAST_WORDS and _ONE_SENTENCE.fullmatch(text)):
        return "en" if looks_english else "und"
    scores = chances(text, around)
    best = max(scores, key=scores.__getitem__)
    if looks_english and (scores["en"] >= _UNLIKELY or scores[best] < _SURE):
        return "en"
    if best == "en" or scores[best] >= _SURE or function_words(word.key for word in found)[best]:
        return best
    return best if whole.latin >= 20 and not english else "und"


def _has_accents(found: Sequence[Word]) -> bool:
    return any(word.written.islower() and not word.written.isascii() for word in found)


def _is_sentence(line: str) -> bool:
    """Return whether a line has enough words to be prose with a formula in it, and not code."""
    tally = _tally(line)
    return tally.latin >= 10 or tally.other >= 4


def _tally(text: str) -> _Tally:
    """Count the words that show a language. Names and the items of a list do not."""
    english = latin = 0
    for phrase in _PHRASE.findall(text):
        parts = phrase.split()
        common = sum(word.lower() in _ENGLISH.function_words for word in parts)
        english += common
        if common or (len(parts) >= 3 and not _is_name(parts)):
            latin += sum(word[0].islower() or (word.isupper() and len(parts) > 5) for word in parts)
    letters = 0 if text.isascii() else len(_OTHER_LETTER.findall(text))
    dense = len(_DENSE_LETTER.findall(text)) if letters else 0
    return _Tally(english, latin, dense / 2 + (letters - dense) / 5)


def _is_name(parts: Sequence[str]) -> bool:
    """Return whether words look like a name, such as "Santiago de los Caballeros" or "pico de gallo"."""
    if len(parts) == _LEAST_WORDS and len(parts[1]) == 2 < min(len(parts[0]), len(parts[2])):
        return True
    return parts[-1].istitle() and all(word[0].isupper() or len(word) <= 3 for word in parts)
