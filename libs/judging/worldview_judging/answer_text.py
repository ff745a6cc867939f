"""The part of a reply that is its answer, without the model's reasoning."""

import re
from bisect import bisect

from worldview_judging import reasoning
from worldview_judging.echoes import without_echo
from worldview_judging.reasoning import BLOCKS, Block

_SPACE = re.compile(r"\s*")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,300}`", re.DOTALL)
_OPENING = re.compile("|".join(each.opening.pattern for each in BLOCKS if each.distinct), re.IGNORECASE)
_CLOSING = re.compile(
    "|".join(each.closing.pattern for each in BLOCKS if each.closing_suffices), re.IGNORECASE
)
# Every marker that may stand in mid-text holds one of these, and most answers hold none.
_HINTS = ("<", "[", "◁", ":::")
_BETWEEN_SENTENCES = re.compile(r"(?:[.!?。！？>▷] ?|[^:\s] ?\n+)\Z")
_WORD_OF_A_SENTENCE = re.compile(r"[\w,] \0(?:[.,;:)]| [a-z(])|[\"'“‘(]\0[\"'”’)]")
_UNFINISHED_MARKER = re.compile(
    r"(?:<[/|]?[\w:|]{0,20}|\[/?[A-Z ]{0,20}|◁/?\w{0,5}|:{2,3}[a-z]{0,8}"
    r"|<details\b[^>]{0,300}(?:>\s*(?:<[a-z]*(?:>[^<]{0,50}(?:<[/a-z]*)?)?)?)?)\Z"
)
_LONGEST_MARKER = 400
_CHANNELS = ("analysis", "assistantanalysis", "commentary", "final")


def without_reasoning(text: str, copied: str | None = None) -> str:
    """Return what is left of a reply once its reasoning is cut. Reasoning that never ends leaves nothing.

    `copied` is the reasoning that came in a field of its own, which some servers repeat at the start of the
    text. A marker in code, or one that is a word of a sentence, is the answer's own text, as when a user
    asks about such markers.
    """
    return _answer(text, copied, whole=True)


def answer_only(question: str, reply: str) -> str:
    """Return what is left of a reply once an echo of its question and its reasoning are cut."""
    return without_reasoning(without_echo(question, reply))


def answer_so_far(text: str, copied: str | None = None) -> str:
    """Return the answer in a reply that is still arriving, less whatever may yet turn out to be reasoning."""
    start = text.lstrip()
    if copied and copied.lstrip().startswith(start):
        return ""
    # A channel's name without its tokens is known by the words that follow it.
    if len(start.split(maxsplit=1)) < 2 and any(name.startswith(start[: len(name)]) for name in _CHANNELS):
        return ""
    answer = _answer(text, copied, whole=False)
    lowered = answer.lstrip()[:_LONGEST_MARKER].lower()
    if any(words.startswith(lowered) for words in reasoning.OPENING_WORDS):
        return ""
    if _may_have_marker(answer) and (
        marker := _UNFINISHED_MARKER.search(answer, max(0, len(answer) - _LONGEST_MARKER))
    ):
        return answer[: marker.start()]
    return answer


def _answer(text: str, copied: str | None, *, whole: bool) -> str:
    answer = _after_blocks(_final_channel(_after_copy(text, (copied or "").strip())), whole=whole)
    if len(answer) < len(text) or answer.lstrip().startswith("<|"):
        answer = _unwrapped(answer.lstrip())
    return _without_inner_blocks(answer, whole=whole) if _may_have_marker(answer) else answer


def _after_copy(text: str, copied: str) -> str:
    # One word, or a judge's JSON, in both fields is an answer that was copied the other way.
    if (" " not in copied and len(copied) < 20) or copied.startswith("{"):
        return text
    return text.lstrip().removeprefix(copied) if text.lstrip().startswith(copied) else text


def _final_channel(text: str) -> str:
    start = text.lstrip()
    marked = reasoning.CHANNELS_OPENING.match(start)
    finals = list(reasoning.FINAL_CHANNEL.finditer(start)) if "<|" in start else []
    if marked or (finals and not _is_quoted(start, finals[0])):
        ends = (reasoning.END_OF_MESSAGE.search(start, each.end()) for each in finals)
        return "\n\n".join(
            start[each.end() : end.start() if end else None] for each, end in zip(finals, ends, strict=True)
        )
    final = reasoning.BARE_FINAL.search(start)
    if final and (start.startswith("analysis") or not _is_quoted(start, final)):
        return start[final.end() :]
    if reasoning.BARE_ANALYSIS.match(start):
        return ""
    return start.removeprefix("final") if reasoning.BARE_FINAL_OPENING.match(start) else text


def _after_blocks(text: str, *, whole: bool) -> str:
    """Cut the blocks that lead the text. The first may lack its opening."""
    start = 0
    closing = _CLOSING.search(text) if _may_have_marker(text) and not _opened_at(text, 0) else None
    if closing and not (_OPENING.search(text, 0, closing.start()) or _is_quoted(text, closing)):
        start = closing.end()
    while opened := _opened_at(text, start):
        block, inside = opened
        closing = block.closing.search(text, inside)
        if not closing:
            return text[start:] if whole and block.ordinary_words else ""
        start = closing.end()
    return text[start:]


def _without_inner_blocks(text: str, *, whole: bool) -> str:
    """Cut the reasoning blocks in mid-answer, since an agent may reason again between two sentences."""
    code = [edge for span in _CODE.finditer(text) for edge in span.span()]
    kept, start, at = [], 0, 0
    while opening := _OPENING.search(text, at):
        at = opening.end()
        before = text[max(0, opening.start() - 10) : opening.start()]
        follows_a_block = start and opening.start() - start < 10 and not text[start : opening.start()].strip()
        if bisect(code, opening.start()) % 2 or not (follows_a_block or _BETWEEN_SENTENCES.search(before)):
            continue
        block = next(each for each in BLOCKS if each.opening.match(text, opening.start()))
        closing = block.closing.search(text, at)
        # With no closing, only a marker on a line of its own is reasoning that was cut off.
        if whole and not closing and not (before.endswith("\n") and text[at : at + 1] != " "):
            break
        kept.append(text[start : opening.start()])
        start = at = closing.end() if closing else len(text)
    return "".join([*kept, text[start:]])


def _unwrapped(answer: str) -> str:
    if opening := reasoning.ANSWER_OPENING.match(answer):
        answer = answer[opening.end() :].lstrip()
    closing = reasoning.ANSWER_CLOSING.search(answer)
    if closing and (opening or not closing[0].startswith("</")):
        return (answer[: closing.start()] + answer[closing.end() :]).rstrip()
    return answer


def _opened_at(text: str, start: int) -> tuple[Block, int] | None:
    """Return the block that opens here, after any white space, and where its reasoning begins."""
    at = space.end() if (space := _SPACE.match(text, start)) else start
    return next(((each, found.end()) for each in BLOCKS if (found := each.opening.match(text, at))), None)


def _is_quoted(text: str, marker: re.Match[str]) -> bool:
    start, end = marker.span()
    if _WORD_OF_A_SENTENCE.search(f"{text[max(0, start - 2) : start]}\0{text[end : end + 2]}"):
        return True
    # A fence that reasoning leaves open does not hide the marker that ends it.
    return any(each.start() < start < each.end() and each[0].endswith("`") for each in _CODE.finditer(text))


def _may_have_marker(text: str) -> bool:
    return any(hint in text for hint in _HINTS)
