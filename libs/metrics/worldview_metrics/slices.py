"""Which slice of its evaluation an answer is in. Stored answers, traffic and exports all go by this."""

from collections.abc import Mapping
from typing import Any

# Every answer has these, whatever columns its file had.
BUILT_IN = ("language", "category")


def value_of(name: str, answer: Mapping[str, Any], *, by_question: bool = False) -> str | None:
    """Return an answer's value in a slice. A column wins; a language is the answer's unless `by_question`."""
    if own := (answer.get("attributes") or {}).get(name):
        return str(own)
    if name == "language":
        languages = (None if by_question else answer.get("language"), answer.get("asked_in"))
        return next((each for each in languages if each not in (None, "und")), None)
    return answer.get(name) if name in BUILT_IN else None
