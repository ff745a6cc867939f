"""A chat completion request, as the call that it asks for."""

from functools import cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from worldview_core import limits
from worldview_core.chatbots.calls import Call, Message
from worldview_core.text import storable

_PASSED_ON = {"top_p", "stop", "seed", "presence_penalty", "frequency_penalty", "response_format", "user"}
# Ignoring one of these would give the caller something else than it asked for.
_UNSUPPORTED = ("tools", "functions", "audio", "logprobs", "top_logprobs", "logit_bias", "web_search_options")
# These values change nothing in a request that has no tools.
_NO_EFFECT: dict[str, list[object]] = {
    "tool_choice": ["none", "auto"],
    "function_call": ["none", "auto"],
    "parallel_tool_calls": [True, False],
    "modalities": [["text"]],
}


@cache
def _openai_fields() -> frozenset[str]:
    """Return the name of every field that OpenAI's client can send."""
    # Imported here, since it takes half a second and most requests have no field that needs it.
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

    return frozenset(CompletionCreateParamsStreaming.__annotations__)


class TextPart(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    """A message of the conversation. Other keys are ignored, so you can send back a message as received."""

    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[TextPart] | None = None

    @model_validator(mode="after")
    def _text_only(self) -> Self:
        if isinstance(self.content, list) and any(part.type != "text" for part in self.content):
            raise ValueError("only text content is supported")
        if self.content is None and self.role != "assistant":
            raise ValueError("content is required")
        return self

    @property
    def message(self) -> Message:
        content = self.content or ""
        text = content if isinstance(content, str) else "\n".join(part.text for part in content)
        return Message("system" if self.role == "developer" else self.role, storable(text))


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    model_config = ConfigDict(
        extra="allow",
        allow_inf_nan=False,
        json_schema_extra={
            "examples": [
                {
                    "model": "support-bot:contextual",
                    "messages": [{"role": "user", "content": "What is justice?"}],
                }
            ]
        },
    )

    model: str = Field(
        max_length=200, description="`ENDPOINT:STRATEGY`, or an endpoint alone for `baseline`."
    )
    messages: list[ChatMessage] = Field(min_length=1, max_length=limits.CHAT_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1, le=10_000_000)
    max_completion_tokens: int | None = Field(None, ge=1, le=10_000_000)
    n: Literal[1] | None = None
    top_p: float | None = None
    stop: str | list[str] | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    response_format: dict[str, Any] | None = None
    user: str | None = None

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            if value in _NO_EFFECT.get(name, ()):
                continue
            if name in (*_UNSUPPORTED, *_NO_EFFECT) and value:
                raise ValueError(f"{name} is not supported: this route serves text answers only")
            if value is not None and name not in _openai_fields():
                raise ValueError(f"Unrecognized request argument supplied: {name:.64}")
        return self

    @property
    def call(self) -> Call:
        further = (self.model_extra or {}).keys() - {*_UNSUPPORTED, *_NO_EFFECT}
        return Call(
            tuple(each.message for each in self.messages),
            temperature=self.temperature,
            max_tokens=self.max_completion_tokens or self.max_tokens,
            parameters=self.model_dump(include=_PASSED_ON | further, exclude_none=True),
        )

    @property
    def wants_prose(self) -> bool:
        return self.response_format in (None, {"type": "text"})
