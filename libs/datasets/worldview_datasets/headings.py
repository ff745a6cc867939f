"""What a heading says of its column, and how a message names one or suggests a flag for it."""

import csv
import io
import re
import shlex
from collections.abc import Iterable

from worldview_core import limits

_FAMILIES = r"gpt|chatgpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok"
MODEL_NAME = re.compile(rf"\b(?:{_FAMILIES}|o[134]-|phi-|command-r)", re.IGNORECASE)
_FAMILY = re.compile(rf"(?:{_FAMILIES})(?:\d\w*)?|sonnet|opus|copilot|perplexity")
# The other words of a model's name, and those that only say that the column holds its answers.
_QUALIFIER = re.compile(
    r"[a-z]?\d\w{0,8}|mini|nano|micro|lite|small|medium|large|max|plus|pro|ultra|turbo|flash|haiku|scout|maverick"
    r"|instruct|it|chat|oss|thinking|reasoner|latest|preview|exp|openai|anthropic|google|meta|mistralai|ai"
    r"|(?:answer|response|output|completion)s?|reply|replies|from|by"
)
_ANNOTATION = re.compile(
    r"\b(?:reference|expected|gold|golden|ideal|correct|truth|target|rubric|criteria|judge|grade|grading|score"
    r"|rating|verdict|reason|explanation|comment|note|feedback|instruction|example|template|date|time|timestamp)s?\b"
)


def is_model(heading: str) -> bool:
    """Return whether a heading is only a known model's name. `GPT-4 score` is not."""
    words = _words(heading)
    others = [each for each in words if not _FAMILY.fullmatch(each)]
    known = len(others) < len(words) or bool(MODEL_NAME.search(heading))
    return known and all(_QUALIFIER.fullmatch(each) or each in ("phi", "command", "r") for each in others)


def is_annotation(name: str) -> bool:
    """Return whether a column or a sheet, by its name, holds what people wrote about the answers."""
    return bool(_ANNOTATION.search(" ".join(_words(name)))) and not is_model(name)


def named(names: Iterable[str], between: str = ", ", most: int = 20) -> str:
    shown = [f"`{name.strip()[:80]}`" for name in names]
    return between.join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def flag(field: str, *headings: str) -> str:
    """Return the flag that maps the field to the columns, as it must be typed."""
    names = [" ".join(each[: limits.LABEL_CHARACTERS].split()) for each in headings]
    csv.writer(listed := io.StringIO(), lineterminator="").writerow(names)
    pair = f"{field}={listed.getvalue() if field == 'answers' else names[0]}"
    return f"`--column {quoted(pair)}`"


def listed_in(text: str) -> list[str]:
    """Return the headings in a list such as `GPT-4,Claude`. One that has a comma goes in double quotes."""
    cells = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return list(filter(None, map(str.strip, cells)))


def quoted(argument: str) -> str:
    """Return an argument as a shell takes it."""
    if re.fullmatch(r"[\w@%+=:,./-]+", argument):
        return argument
    return shlex.quote(argument) if re.search(r'["$`\\!]', argument) else f'"{argument}"'


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", heading[: limits.LABEL_CHARACTERS].casefold())
