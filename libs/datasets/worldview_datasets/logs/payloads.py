"""What went into a model and came out of it, in the many forms that a log keeps them."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from worldview_core import limits
from worldview_datasets.columns import bare
from worldview_datasets.logs.messages import (
    Message,
    Skip,
    Turn,
    answer_to,
    is_cut_off,
    joined,
    messages_in,
    question_in,
    text_of,
)
from worldview_datasets.outcomes import is_filtered

_SPEAKERS = ("role", "sender", "speaker", "author")
_ROLES = {
    "customer": "user",
    "visitor": "user",
    "chatgpt": "gpt",
    "bing": "gpt",
    "bard": "gpt",
    "bot": "gpt",
    "chatbot": "gpt",
    "prompter": "user",
}
_ASKED = ("messages", "body", "contents", "input", "prompt", "question", "query", "message", "text", "args")
_SAID = (
    "body",
    "message",
    "messages",
    "output",
    "answer",
    "response",
    "completion",
    "result",
    "text",
    "generatedtext",
    "kwargs",
)
_LEVELS = 5
_PRINTED = re.compile(r"\s*(?:\[?\{|\[)'")

# A turn, and whether a length limit cut its answer off.
Reply = tuple[Turn | Skip, bool]


def keyed(value: Mapping[str, Any]) -> dict[str, Any]:
    return {bare(key): each for key, each in value.items()}


def structure(value: object) -> Any:
    """Parse JSON that was written into a string, even twice over. Return any other value unchanged."""
    for _ in range(2):
        if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                return _python_value(value)
    return value


def _python_value(text: str) -> Any:
    """Parse a list or dict as Python prints it, which pandas writes into cells. Other text is unchanged."""
    if len(text) <= limits.TEXT_CHARACTERS and _PRINTED.match(text):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return json.loads(json.dumps(ast.literal_eval(text.strip())))
    return text


def is_message(value: object) -> bool:
    if not isinstance(value, Mapping):
        return False
    keys = set(map(bare, value))
    said = not keys.isdisjoint(
        ("content", "text", "message", "parts", "toolcalls", "functioncall", "refusal")
    )
    return (said and not keys.isdisjoint(_SPEAKERS)) or keys >= {"from", "value"}


def as_message(value: Mapping[str, Any]) -> Message:
    """Convert a message to OpenAI's form, from ShareGPT's `from` and `value` or LangChain's `type`."""
    given = {key.strip().lower(): each for key, each in value.items()}
    role = str(next(filter(None, map(given.get, (*_SPEAKERS, "from", "type"))), "")).strip().lower()
    role = normalize("NFKC", role).rstrip(".:")
    content = next((given[key] for key in ("content", "value", "text", "message") if key in given), None)
    if str(given.get("type")).lower() in ("reasoning", "thinking", "thought"):
        role = "tool"
    elif role == "error":
        return {"role": "assistant", "content": None, "finish_reason": "error"}
    return given | {"role": _ROLES.get(role, role), "content": content}


def question_from(value: object, levels: int = _LEVELS) -> str:
    value = structure(value)
    if isinstance(value, str):
        return text_of({"content": value})
    if isinstance(value, list):
        asked = question_in([as_message(each) for each in messages_in(value)])
        return asked or (question_from(value[0], levels - 1) if len(value) == 1 and levels else "")
    if is_message(value):
        return question_in([as_message(value)])
    fields = keyed(value) if isinstance(value, Mapping) and levels else {}
    return next(filter(None, (question_from(fields[key], levels - 1) for key in _ASKED if key in fields)), "")


def replies_from(value: object, question: str, levels: int = _LEVELS) -> list[Reply]:
    """Return a reply for each choice that the model returned, or else the one reason why there is none."""
    parsed = structure(value)
    if parsed is None or isinstance(parsed, str):
        return [_reply(question, {"content": parsed})]
    if isinstance(parsed, list):
        return [_last(messages_in(parsed), question)]
    if not isinstance(parsed, Mapping) or not levels:
        return [(Skip.UNREADABLE, False)]
    fields = keyed(parsed)
    if fields.get("error") or fields.get("status") == "failed":
        return [error_reply(fields.get("error"), question)]
    if choices := messages_in(fields.get("choices") or fields.get("candidates")):
        return [_choice(keyed(each), question) for each in choices]
    if fields.get("object") == "response":
        details = fields.get("incompletedetails")
        ending = details.get("reason") if isinstance(details, Mapping) else None
        turn, _ = _last(messages_in(fields.get("output")), question)
        return [
            (Turn(question, "", True) if ending == "content_filter" else turn, ending == "max_output_tokens")
        ]
    if is_message(parsed) or "content" in fields or "toolcalls" in fields:
        return [_said(parsed, question)]
    if key := next((key for key in _SAID if fields.get(key)), None):
        return replies_from(fields[key], question, levels - 1)
    return [(Skip.UNREADABLE, False)]


def error_reply(error: object, question: str) -> Reply:
    """Return what a request that ended in this error counts as. A provider's filter makes it a refusal."""
    return Turn(question, "", True) if is_filtered(error) else Skip.FAILED, False


def model_from(value: object) -> str | None:
    fields = keyed(parsed) if isinstance(parsed := structure(value), Mapping) else {}
    inner = fields.get("body") or fields.get("message")
    name = fields.get("model") or (inner.get("model") if isinstance(inner, Mapping) else None)
    return name if isinstance(name, str) else None


def _last(items: list[Message], question: str) -> Reply:
    """Return the reply in a list, which holds the steps that led to it or the parts of one message."""
    if items and items[-1].get("type") == "function_call":
        return Skip.TOOL_CALL, False
    if said := [each for each in items if is_message(each) or each.get("type") in ("ai", "human")]:
        *_, (_, last) = joined(enumerate(map(as_message, said)))
        return _said(last, question)
    return _reply(question, {"content": items})


def _said(message: Message, question: str) -> Reply:
    fields, plain = keyed(message), dict(as_message(message))
    plain["role"] = plain["role"] if plain["role"] not in ("text", "message") else ""
    ending = fields.get("finishreason") or fields.get("stopreason")
    return _reply(question, plain | {"finish_reason": ending, "tool_calls": fields.get("toolcalls")})


def _choice(choice: dict[str, Any], question: str) -> Reply:
    message = choice.get("message") or choice.get("content")
    said = message if isinstance(message, Mapping) else {"content": choice.get("text")}
    return _said({**said, "finish_reason": choice.get("finishreason")}, question)


def _reply(question: str, message: Message) -> Reply:
    return answer_to(question, message), is_cut_off(message)
