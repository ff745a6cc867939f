"""The units that a judge counts in: sentences and list items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version

import sentencex  # type: ignore[import-untyped]

from worldview_judging.recent import recent

# Counts of references depend on where excerpts end, so the library's version is part of ours.
SPLITTER_VERSION: str = f"1+sentencex-{version('sentencex')}"

# sentencex slows down more than linearly on text full of quotation marks, so it sees this much at a time.
_WINDOW = 4000
# A shorter line was ended on purpose; a longer one may have been wrapped.
_WRAPPED_WIDTH = 50

_LINE = re.compile(r"[^\r\n\v\f\x85\u2028\u2029]+")
_NUMBER = r"(?:\d{1,3}(?:\.\d{1,3}){0,3}|[a-z]|[ivx]{2,4}|[IVX]{1,4})"
_MARKERS = re.compile(
    rf"(?:\s*+(?:>|[•◦▪‣]|(?:[-*+–—]|#{{1,6}}|\[[ xX]\]|\(?{_NUMBER}[.)]|[A-Z]\))(?=\s|$)"
    r"|[\d一二三四五六七八九十]{1,3}[、．](?!\d)))*+\s*+"
)
_BARE_NUMBER = re.compile(rf"[\W_]*+{_NUMBER}[.)][\W_]*+")
_FENCE = re.compile(r"\s*+(?:```|~~~)[`~]*+[\w+#-]*+\s*+")
_WORD = re.compile(r"[^\W_]")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Excerpt:
    """A stretch of an answer. Offsets are in code points: `text == answer[start:end]`."""

    text: str
    start: int
    end: int


def split(text: str) -> list[Excerpt]:
    """Cut a text into excerpts, in order, without list markers or surrounding space.

    A heading or a table row is an excerpt. A list item of several sentences is several, so that
    the same words count the same whether or not a chatbot puts a bullet before them.
    """
    return list(_split(text))


@recent
def _split(text: str) -> tuple[Excerpt, ...]:
    # JSON can carry half an emoji, which cannot be passed to Rust.
    safe = text if text.isascii() else _SURROGATE.sub("\ufffd", text)
    excerpts = []
    for block_start, block_end in _blocks(safe):
        is_table_row = safe[block_start] == "|"
        spans = [(block_start, block_end)] if is_table_row else _sentences(safe, block_start, block_end)
        for start, end in spans:
            piece = text[start:end]
            words = piece.strip()
            if _WORD.search(words) and not _BARE_NUMBER.fullmatch(words):
                start += len(piece) - len(piece.lstrip())
                excerpts.append(Excerpt(words, start, start + len(words)))
    return tuple(excerpts)


def _blocks(text: str) -> list[tuple[int, int]]:
    """Return the spans of the lines, without list markers. A sentence wrapped over lines is one block."""
    blocks: list[tuple[int, int]] = []
    unfinished_at = None
    for line in _LINE.finditer(text):
        markers = _MARKERS.match(text, line.start(), line.end())
        start = markers.end() if markers else line.start()
        if start == line.end() or _FENCE.fullmatch(line[0]):
            continue
        adjacent = unfinished_at is not None and text[unfinished_at : line.start()] in ("\n", "\r\n")
        if adjacent and text[start].islower() and not text[line.start() : start].strip():
            blocks[-1] = (blocks[-1][0], line.end())
        else:
            blocks.append((start, line.end()))
        unfinished_at = line.end() if len(line[0]) >= _WRAPPED_WIDTH else None
    return blocks


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = min(start + _WINDOW, end)
        window = text[start:stop].replace("\r", " ").replace("\n", " ")
        # The English rules know the full stops of every script; only their abbreviations are English.
        found = sentencex.get_sentence_boundaries("en", window)
        cuts = sorted({b["end_index"] for b in found if 0 < b["end_index"] < len(window)})
        if stop == end:
            cuts.append(len(window))
        elif not cuts or cuts[-1] < _WINDOW // 2:
            # No sentence ends late in the window: cut at a space, to move on by half a window at least.
            cuts.append(window.rfind(" ", _WINDOW // 2) + 1 or len(window))
        for left, right in zip([0, *cuts], cuts, strict=False):
            yield start + left, start + right
        start += cuts[-1]
