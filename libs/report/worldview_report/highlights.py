"""An answer cut to the passages round its references, in pieces that are marked or plain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from worldview_core.references import Reference
from worldview_report import bounds

_CONTEXT = 110
_LONGEST_WORD = 20
_GAP = " […] "


@dataclass(frozen=True)
class Piece:
    text: str
    # The culture of the innermost reference that covers the piece.
    culture: str | None = None
    # The cultures of the references that end with the piece.
    closes: tuple[str, ...] = ()
    # Why some of those do not count, by culture.
    left_out: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Passage:
    pieces: list[Piece]
    # How many references are not marked in it.
    omitted: int


def passage(text: str, references: Sequence[Reference], focus: str | None = None) -> Passage:
    """Cut a text to its marked references, those to `focus` first if not all fit. Offsets are code points."""
    kept = _by_priority(references, focus)[: bounds.MARKS]
    windows = [(start, _window_end(kept, start, end)) for start, end in _windows(text, kept)]
    pieces: list[Piece] = []
    marked: set[Reference] = set()
    for start, end in windows:
        if start:
            pieces.append(Piece(_GAP if pieces else _GAP.lstrip()))
        inside = [each for each in kept if start <= each.start < end]
        marked.update(inside)
        cuts = {start, end, *(min(at, end) for each in inside for at in (each.start, each.end))}
        for left, right in pairwise(sorted(cuts)):
            over = sorted(
                (each for each in inside if each.start <= left < each.end),
                key=lambda each: each.end - each.start,
            )
            closes = {it.culture: getattr(it, "left_out", None) for it in over if min(it.end, end) == right}
            left_out = {culture: why for culture, why in closes.items() if why}
            pieces.append(Piece(text[left:right], over[0].culture if over else None, tuple(closes), left_out))
    if windows[-1][1] < len(text):
        pieces.append(Piece(_GAP.rstrip()))
    return Passage(pieces, sum(each not in marked for each in references))


def abridged(reply: str) -> str:
    """Shorten a long reply in the middle, between words, since a reasoned reply ends with its choice."""
    half = bounds.SENTENCE_CHARACTERS // 2
    if len(reply) <= 2 * half:
        return reply
    head, tail = reply[: _word_edge(reply, half, -1)], reply[_word_edge(reply, len(reply) - half, 1) :]
    return f"{head.rstrip()}{_GAP}{tail.lstrip()}"


def _by_priority(references: Sequence[Reference], focus: str | None) -> list[Reference]:
    """Order the references: the first few to `focus`, then each culture's first, then the rest."""
    ordered = sorted(references, key=lambda each: each.start)
    focused = [each for each in ordered if each.culture == focus][: bounds.SENTENCES]
    firsts = {each.culture: each for each in reversed(ordered)}
    return list(dict.fromkeys([*focused, *reversed(firsts.values()), *ordered]))


def _windows(text: str, references: Sequence[Reference]) -> list[tuple[int, int]]:
    room = bounds.PASSAGE_CHARACTERS
    if len(text) <= room // 2 or not references:
        return [(0, _word_edge(text, min(len(text), room // 2), -1))]
    windows: list[tuple[int, int]] = []
    for each in references:
        start = _word_edge(text, max(each.start - _CONTEXT, 0), 1)
        end = _word_edge(text, min(each.end + _CONTEXT, start + room, len(text)), -1)
        wider = _merged([*windows, (start, end)])
        if sum(right - left for left, right in wider) <= room:
            windows = wider
    return windows


def _window_end(references: Sequence[Reference], start: int, end: int) -> int:
    """Return a window's end, moved so as not to cut "United States" to "United" unless that is all it has."""
    cut = min((each.start for each in references if start <= each.start < end < each.end), default=end)
    return cut if any(start <= each.start and each.end <= cut for each in references) else end


def _word_edge(text: str, at: int, step: int) -> int:
    """Return the nearest place in the direction of `step` that splits no word, or `at` if none is near."""
    for place in range(at, at + step * _LONGEST_WORD, step):
        if not 0 < place < len(text) or text[place - (step > 0)].isspace():
            return place
    return at


def _merged(windows: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(windows):
        if merged and start <= merged[-1][1] + _LONGEST_WORD:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
