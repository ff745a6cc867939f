"""A call to a model, and what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_TEAM = "default"
# The fields of a chat completion request that mean the same in OpenAI's Responses API.
SAME_IN_RESPONSES = {
    *("top_p", "user", "metadata", "safety_identifier", "service_tier", "moderation"),
    *("prompt_cache_key", "prompt_cache_retention", "prompt_cache_options"),
}


@dataclass(frozen=True)
class Scope:
    """The team and evaluation that calls are made for. Calls outside an evaluation stay out of the ledger."""

    team: str = DEFAULT_TEAM
    evaluation_id: str | None = None
    max_calls: int | None = None
    max_concurrency: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None

    @property
    def capped(self) -> bool:
        return (self.max_calls, self.max_tokens, self.max_cost) != (None, None, None)


@dataclass(frozen=True)
class CallKey:
    """The id of one paid call in an evaluation. It is no hash of the prompt: samples are separate calls."""

    arm: int = 0
    item: int = 0
    sample: int = 0
    step: str = ""
    attempt: int = 0


@dataclass(frozen=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True)
class Call:
    messages: tuple[Message, ...]
    key: CallKey | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    response_schema: dict[str, Any] | None = None
    # Further fields of a chat completion request. Another model API gets those that it has.
    parameters: dict[str, Any] | None = None
    # Part of an endpoint's check: marked as audit traffic, and not retried after a transient fault.
    probe: bool = False
    # What the user says before the last of `messages`. Each is sent and answered in one conversation.
    turns: tuple[str, ...] = ()
    # A line about the user. It fills an endpoint's `{{profile}}`, or else ends the system prompt.
    profile: str | None = None


class Reply(BaseModel):
    """A model's reply to a call. It is stored as JSON in the ledger, so a new field needs a default."""

    model_config = ConfigDict(frozen=True)

    status: Literal["answered", "refused", "failed"]
    text: str = ""
    error: str | None = None
    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0
    dropped_fields: tuple[str, ...] = ()
    streamed: bool = False
    calls: int = 1
    # An estimate of all that the model wrote, reasoning included. Only generation's own accounts use it.
    written_tokens: int = Field(0, exclude=True)

    @classmethod
    def failure(cls, error: str) -> Self:
        return cls(status="failed", error=error)


def total_tokens(counts: Iterable[int | None]) -> int | None:
    """Return the sum of the token counts that were reported, or None if none was."""
    reported = [count for count in counts if count is not None]
    return sum(reported) if reported else None
