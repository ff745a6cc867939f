"""Which heading, lead-in or list item each line of an answer stands under."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from worldview_judging.markers.sentences import Sentence

_OPENING = re.compile(
    r"(?P<indent>[ \t]*+)(?:(?P<heading>#{1,6})\s|(?P<number>\d{1,3}[.)])\s"
    r"|(?P<bullet>[-*+•–]\s)|(?P<row>\|))?"
)
_BOLD = re.compile(r"\s*+(?:\*\*|__)[^*_]{1,100}+(?:\*\*|__):?\s*+")
# A line stands under the last one of a lower rank. Headings have 1 to 6.
_BOLD_LINE, _LABEL, _PARAGRAPH, _ITEM, _FIRST_ROW, _ROW = 7, 8, 9, 10, 100, 101
_LABEL_WIDTH = 40
_DEEPEST = 40


@dataclass
class Line:
    # The position of the line that this one stands under.
    parent: int | None
    # It announces what stands under it, as a heading does, or a line that ends in a colon.
    is_title: bool
    is_item: bool
    # The positions of its sentences.
    sentences: list[int] = field(default_factory=list)


def outline(text: str, sentences: Sequence[Sentence]) -> list[Line]:
    lines: list[Line] = []
    above: list[tuple[int, int]] = []
    end = 0
    for position, sentence in enumerate(sentences):
        newline = text.rfind("\n", end, sentence.start)
        if newline >= 0 or not lines:
            stop = text.find("\n", sentence.start)
            written = text[newline + 1 : stop if stop >= 0 else None]
            last = above[-1][0] if above else 0
            rank = _rank(written, last)
            # A label's reach ends with the block under it.
            ends_label = rank == _PARAGRAPH and last != _LABEL and text.count("\n", end, sentence.start) > 1
            while above and above[-1][0] >= (_LABEL if ends_label else rank):
                above.pop()
            is_title = rank < _PARAGRAPH or rank == _FIRST_ROW or written.rstrip("* \r").endswith(":")
            is_title = is_title or (rank >= _ITEM and len(written) <= _LABEL_WIDTH)
            lines.append(Line(above[-1][1] if above else None, is_title, rank >= _ITEM))
            above.append((rank, len(lines) - 1))
        lines[-1].sentences.append(position)
        end = sentence.start + len(sentence.text)
    return lines


def _rank(line: str, last: int) -> int:
    opening = _OPENING.match(line)
    assert opening is not None
    if opening["heading"]:
        return len(opening["heading"])
    if opening["row"]:
        return _ROW if last >= _FIRST_ROW else _FIRST_ROW
    if _BOLD.fullmatch(line):
        return _BOLD_LINE
    if opening["number"] or opening["bullet"] or len(opening["indent"]) > 1:
        # Bullets are often put under a number with no indent.
        return _ITEM + 2 * min(len(opening["indent"]), _DEEPEST) + (not opening["number"])
    return _LABEL if len(line) <= _LABEL_WIDTH and line.rstrip().endswith(":") else _PARAGRAPH
