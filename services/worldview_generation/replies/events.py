"""What one event of a stream, or one whole reply, says besides its text."""

import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from worldview_generation.providers import EVENTS

_END_OF_STREAM = "[DONE]"
_KIND_KEYS = ("event", "type", "kind")
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "blockReason")
# APIs nest a reply's finish reason, usage or error under these keys.
_INNER_KEYS = ("choices", "candidates", "promptFeedback", "delta", "message", "data", "output", "metadata")
_BETWEEN_WORDS = re.compile(r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])")
_NO_ERROR = ("none", "null", "false", "0", "ok", "success")
_LONGEST_KIND = 80


class Event:
    def __init__(self, data: str, document: Any, name: str = "message") -> None:
        self.data = data
        self.document = document
        self.fields: dict[str, Any] = document if isinstance(document, dict) else {}
        self._name = name

    @property
    def ends_stream(self) -> bool:
        return self.data.strip() == _END_OF_STREAM

    @property
    def is_cut_off(self) -> bool:
        return self.document is None and self.data.startswith('{"')

    def is_a(self, meaning: str) -> bool:
        """Return whether providers.toml gives this meaning to the event's name, or its field for one."""
        return meaning in self._meanings

    @cached_property
    def failed(self) -> bool:
        if self.is_a("aside") or self.is_a("step"):
            return False
        fields, error = self.fields, self.fields.get("error")
        if isinstance(error, dict):
            error = error.get("code") not in (0, "0") and any(error.values())
        outcomes = [fields.get("status")]
        if self.is_a("closing") and isinstance(fields.get("data"), dict):
            outcomes.append(fields["data"].get("status"))
        return (
            self.is_a("error")
            or (bool(error) and not (isinstance(error, str) and error.lower() in _NO_ERROR))
            or fields.get("success") is False
            or any(isinstance(each, str) and each.lower() in {"error", "failed"} for each in outcomes)
        )

    @property
    def error_text(self) -> str:
        """The text of the event's error, without any answer or filter's scores that stand beside it."""
        error = next((part["error"] for part in self._parts() if isinstance(part.get("error"), dict)), None)
        try:
            return json.dumps(error) if error else self.data if self.failed else ""
        except RecursionError:
            return ""

    @property
    def finish_reasons(self) -> set[str]:
        found = (part.get(key) for part in self._parts() for key in _FINISH_KEYS)
        return {reason for reason in found if reason and isinstance(reason, str)}

    @property
    def usage(self) -> Any:
        return next((part["usage"] for part in self._parts() if part.get("usage")), None)

    @cached_property
    def _meanings(self) -> frozenset[str]:
        return meanings_of(self._name).union(*(meanings_of(self.fields.get(key)) for key in _KIND_KEYS))

    def _parts(self) -> Iterator[dict[str, Any]]:
        yield self.fields
        for key in _INNER_KEYS:
            inner = self.fields.get(key)
            if isinstance(first := inner[0] if inner and isinstance(inner, list) else inner, dict):
                yield first


def meanings_of(kind: object) -> frozenset[str]:
    return _meanings(kind) if isinstance(kind, str) and len(kind) <= _LONGEST_KIND else frozenset()


@lru_cache(maxsize=1024)
def _meanings(kind: str) -> frozenset[str]:
    words = _BETWEEN_WORDS.sub("_", kind).strip("_")
    return frozenset(meaning for meaning, pattern in EVENTS.items() if pattern.fullmatch(words))
