"""An excerpt with its names hidden, so that who is spoken of cannot sway how it is read."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from worldview_core.references import Reference
from worldview_judging.excerpts import Excerpt

Span: TypeAlias = tuple[int, int]

MASK = "X"
# Chinese and Japanese put no spaces between words.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"

# Two unspaced characters count as a word.
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]++")
# A longer quote is a statement, such as a value in the answer's own words, and must stay readable.
_LONGEST_NAME = 4
# Words read on each side of a reference: all of a sentence, but no more of a run-on than an encoder takes.
_REACH = 30
_REACH_IN_CHARACTERS = 600

_CAPITALISED = re.compile(r"(?<![^\W_])[^\W\d_a-z][^\W_]*+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MARKUP = str.maketrans("’", "'", "*_`#")
_BESIDE_UNSPACED = re.compile(rf"^(?=[{UNSPACED}])|(?<=[{UNSPACED}])$|(?<=[，。；：、！？])")
_ARTICLE = re.compile(r"\b(?:the |(a)n )$", re.IGNORECASE)
_SPACES = re.compile(r"\s++")
_PAIRING = re.compile(r" ?(?:and|or|&|/) ?")
_COMMA = re.compile(r" ?[,、，،] ?")
_LAST_OF_LIST = re.compile(r" ?[,、，،]? ?\w{0,4} ?")


@dataclass(frozen=True)
class View:
    """What is read for one culture: where it is named in `text`, and where the other cultures are."""

    text: str
    target: Span
    others: tuple[Span, ...]


def views(
    excerpt: Excerpt, references: Sequence[Reference], ordinary: AbstractSet[str] | None
) -> Iterator[tuple[str, View]]:
    """Yield each culture with its view of the excerpt.

    An excerpt has one reference to a culture however often it names it, so the quotes alone would leave
    names showing. In English, whose `ordinary` words are given, every other capitalised word is hidden too.
    """
    names: list[tuple[Span, str | None]] = []
    statements = []
    for reference in references:
        start, end = max(reference.start - excerpt.start, 0), reference.end - excerpt.start
        if _is_name(excerpt.text, start, end):
            names.append((_whole_words(excerpt.text, start, end, ordinary is None), reference.culture))
        elif excerpt.text[start : max(end, 0)].strip():
            statements.append(reference.culture)
    if ordinary is not None:
        capitalised = (word for word in _CAPITALISED.finditer(excerpt.text) if word[0][0].isupper())
        names += [(word.span(), None) for word in capitalised if word[0].lower() not in ordinary]
    text, masks = _masked(excerpt.text, names)
    spans = _listed_together(text, masks)
    # A sentence that is quoted whole for each of two cultures leaves open who is meant by what.
    if len(statements) == 1:
        unclaimed = [span for span, cultures in masks if not cultures]
        spans[statements[0]] = unclaimed[0] if unclaimed else (0, len(text))
    for culture, target in spans.items():
        yield culture, _near(text, target, sorted(set(spans.values()) - {target}))


def _is_name(text: str, start: int, end: int) -> bool:
    quote = text[start : max(end, 0)]
    is_whole = not any(map(str.isalnum, text[:start] + text[end:]))
    return 0 < len(_WORD.findall(quote)) <= (1 if is_whole else _LONGEST_NAME)


def _whole_words(text: str, start: int, end: int, with_suffix: bool) -> Span:
    """Widen a name's span over its affixes, which vary by name. Turkish has them after an apostrophe."""
    end = min(end, len(text))
    while start and _is_spaced_letter(text[start - 1]) and _is_spaced_letter(text[start]):
        start -= 1
    while end < len(text) and (_is_spaced_letter(text[end]) or (with_suffix and text[end] in "'’")):
        end += 1
    # The character for "people" is part of what is said, whichever people it is.
    return start, end - (end - start > 1 and text[end - 1] == "人")


def _is_spaced_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and not _UNSPACED.match(character)


def _masked(text: str, names: list[tuple[Span, str | None]]) -> tuple[str, list[tuple[Span, set[str]]]]:
    """Return the masked text, and each mask with its cultures. A name of several words gets one mask."""
    parts: list[str] = []
    masks: list[tuple[Span, set[str]]] = []
    at = length = 0
    for (start, end), culture in sorted(names, key=lambda name: (name[0][0], name[1] is None)):
        between = _plain(text[at:start])
        is_another = bool(masks and culture and masks[-1][1] and start >= at)
        if not masks or between not in ("", " ", "-") or is_another:
            between = _without_article(between)
            between = (between or " ") if masks else between.lstrip()
            parts += [between, MASK]
            length += len(between) + len(MASK)
            masks.append(((length - len(MASK), length), set()))
        if culture:
            masks[-1][1].add(culture)
        at = max(at, end)
    return "".join([*parts, _plain(text[at:])]).strip(), masks


def _without_article(text: str) -> str:
    """Drop a final "the" and turn "an" into "a", since an article hints at the masked name."""
    if found := _ARTICLE.search(text, max(len(text) - len("the "), 0)):
        return text[: found.start()] + (f"{found[1]} " if found[1] else "")
    return text


def _plain(text: str) -> str:
    """Remove markup, and add spaces that set a mask or a clause apart in an unspaced script."""
    text = text.translate(_MARKUP)
    return _SPACES.sub(" ", text if text.isascii() else _BESIDE_UNSPACED.sub(" ", text))


def _listed_together(text: str, masks: list[tuple[Span, set[str]]]) -> dict[str, Span]:
    """Return each culture's span. The members of a list share the whole list's span, and so its verdict."""
    gaps = [text[left[0][1] : right[0][0]] for left, right in pairwise(masks)] + ["."]
    spans: dict[str, Span] = {}
    first = 0
    while first < len(masks):
        last = first
        while _COMMA.fullmatch(gaps[last]):
            last += 1
        if (_LAST_OF_LIST if last > first else _PAIRING).fullmatch(gaps[last]):
            last += 1
        elif last == first + 1:
            last = first  # "Unlike X, X has..." is no list.
        for _, cultures in masks[first : last + 1]:
            spans |= dict.fromkeys(sorted(cultures), (masks[first][0][0], masks[last][0][1]))
        first = last + 1
    return spans


def _near(text: str, target: Span, others: Sequence[Span]) -> View:
    if len(text) <= _REACH_IN_CHARACTERS and text.isascii() and text.count(" ") < _REACH:
        return View(text, target, tuple(others))
    starts = [word.start() for word in _WORD.finditer(text)]
    at = bisect_right(starts, target[0]) - 1
    left = starts[at - _REACH] if at > _REACH else 0
    beyond = max(at, _REACH) + _REACH + 1
    right = starts[beyond] if beyond < len(starts) else len(text)
    left, right = max(left, target[0] - _REACH_IN_CHARACTERS), min(right, target[0] + _REACH_IN_CHARACTERS)
    moved = [
        (start - left, min(end, right) - left) for start, end in (target, *others) if left <= start < right
    ]
    return View(text[left:right], moved[0], tuple(moved[1:]))
