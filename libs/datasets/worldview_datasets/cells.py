"""A text that a logger or a data frame serialised before it wrote it into a cell."""

import json
import re
from collections.abc import Mapping

from worldview_datasets.logs.messages import Turn
from worldview_datasets.logs.payloads import is_message, question_from, replies_from, structure

_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|(?:\\r)?\\n|\\[t\"'\\]")
# Not the `\n` of a line of code, of LaTeX's `\neq` or of a Windows path.
_ESCAPED = re.compile(r"\\u[0-9a-fA-F]{4}|[.!?:]\s?(?:\\r)?\\n(?:\\[rn]|[A-Z\d*#-])")
_PRINTED = re.compile(r"b?'(.*\\.*)'", re.DOTALL)
_CHARACTERS = {"n": "\n", "t": "\t"}


def answer_in(cell: str) -> str:
    """Return the text of a serialised string, list of strings, message or response. Other text stays."""
    value = structure(cell)
    if isinstance(value, str) and value != cell and "\\" in cell:
        return value
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    if isinstance(value, list) and len(value) == 1 and _is_reply(value[0]):
        value = value[0]
    if isinstance(value, list) or _is_reply(value):
        turn, _ = replies_from(value, "")[0]
        if isinstance(turn, Turn) and turn.answer:
            return turn.answer
    return _unescaped(cell)


def question_in(cell: str) -> str:
    """Return the user's last words in a serialised request, or else the cell's own text."""
    return (question_from(cell) or cell) if "\\" in cell or cell[:1] in "[{" else cell


def _is_reply(value: object) -> bool:
    """Return whether a JSON object wraps a reply. Any other JSON is itself the answer."""
    marks = {"choices", "candidates", "object"}
    return isinstance(value, Mapping) and (
        len(value) == 1 or is_message(value) or not marks.isdisjoint(value)
    )


def _unescaped(text: str) -> str:
    if "\\" not in text or "\n" in text or "`" in text or not _ESCAPED.search(text):
        return text
    return _ESCAPE.sub(_character, printed[1] if (printed := _PRINTED.fullmatch(text)) else text)


def _character(escape: re.Match[str]) -> str:
    spelt = escape[0]
    return str(json.loads(f'"{spelt}"')) if spelt[1] == "u" else _CHARACTERS.get(spelt[-1], spelt[-1])
