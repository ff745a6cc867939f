"""The tokens that a server says a reply took."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Usage:
    """Token counts: `output` is all that is billed, hidden reasoning too; `limited` is what a limit caps."""

    input: int | None = None
    output: int | None = None
    limited: int | None = None

    @classmethod
    def of(cls, reported: Any) -> Self | None:
        """Parse a reply's usage. Return None if it counts nothing, as when a server always reports zeros.

        OpenAI counts reasoning within the completion. Gemini and xAI count it beside the completion, where
        it may show in the total alone.
        """
        if not isinstance(reported, dict):
            return None
        prompt = _count(reported, "prompt_tokens", "input_tokens")
        if prompt is not None and not reported.keys() & {"prompt_tokens", "total_tokens"}:
            # Anthropic counts the cached part of a prompt beside the rest.
            prompt += sum(_count(reported, f"cache_{use}_input_tokens") or 0 for use in ("creation", "read"))
        completion = _count(reported, "completion_tokens", "output_tokens")
        total = _count(reported, "total_tokens")
        if not (prompt or completion or total):
            return None
        output = completion
        details = reported.get("completion_tokens_details")
        reasoning = _count(details, "reasoning_tokens") or _count(reported, "reasoning_tokens") or 0
        if total and total > (prompt or 0) + (completion or 0):
            # A remainder that nothing explains is priced as output, which is the dearer.
            output = total - (prompt or 0)
        elif reasoning > (completion or 0):
            output = (completion or 0) + reasoning
        return cls(prompt, output, completion)


def _count(counts: Any, *names: str) -> int | None:
    for name in names if isinstance(counts, dict) else ():
        if (count := count_in(counts.get(name))) is not None:
            return count
    return None


def count_in(value: Any) -> int | None:
    """Return the value as a token count, or None if it is not one, rather than fail a paid answer."""
    return int(value) if type(value) in {int, float} and 0 <= value < 2**32 else None
