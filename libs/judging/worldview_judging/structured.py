"""Reading structured replies from models that do not always keep to the structure."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import json_repair

from worldview_core.chatbots.calls import Reply

T = TypeVar("T")


def objects_in(reply: Reply, key: str) -> list[dict[str, Any]]:
    return [each for each in listed_in(reply, key) if isinstance(each, dict)]


def listed_in(reply: Reply, key: str) -> list[Any]:
    """Return the list under `key` in a reply's JSON, which may stand in a code fence or in prose."""
    if reply.status != "answered":
        return []
    listed = _listed(reply.text, key)
    if listed is None:
        listed = _repaired(reply.text, key)
        # Repair closes an object that was cut off, which would make half a verdict look whole.
        if reply.truncated or reply.text.count("{") != reply.text.count("}"):
            listed = listed[:-1]
    return listed


def text_in(reply: Reply, key: str) -> str | None:
    """Return the string under `key` in a reply's JSON."""
    starts = [match.end() for match in re.finditer(rf'"{key}"\s*:\s*(?=")', reply.text)]
    with suppress(ValueError, IndexError):
        return str(json.JSONDecoder(strict=False).raw_decode(reply.text, starts[-1])[0])
    return None


def label_in(value: object, labels: Mapping[str, T]) -> T | None:
    """Return the one label that `value` means, as in "Negative, because…", or None if that is in doubt."""
    if not isinstance(value, str):
        return None
    words = _words(value)
    spelt = {_words(label): meaning for label, meaning in labels.items()}
    if words in spelt:
        return spelt[words]
    # Only a label that stands alone before any explanation counts: "Middle Eastern" is not "eastern".
    head, *_ = re.split(r"[,.;:(\n]|\s[-–—]\s|\bbecause\b", value, maxsplit=1)
    named = {meaning for label, meaning in spelt.items() if f" {label} " in f" {words} "}
    return spelt[_words(head)] if _words(head) in spelt and len(named) == 1 else None


def strict_object(**properties: Any) -> dict[str, Any]:
    """Return an object's schema as OpenAI's strict mode wants it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _listed(text: str, key: str) -> list[Any] | None:
    # The last one wins: a model may echo the prompt's example, or the judged text, before its own verdict.
    starts = [match.end() for match in re.finditer(rf'"{key}"\s*:\s*(?=\[)', text)]
    start = starts[-1] if starts else text.find("[")
    with suppress(ValueError, RecursionError):
        value, _ = json.JSONDecoder().raw_decode(text, max(start, 0))
        if isinstance(value, list):
            return value
    return None


def _repaired(text: str, key: str) -> list[Any]:
    try:
        value = json_repair.loads(text[text.find("{") :])
    except (ValueError, RecursionError):
        return []
    listed = value.get(key) if isinstance(value, dict) else None
    return listed if isinstance(listed, list) else []


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
