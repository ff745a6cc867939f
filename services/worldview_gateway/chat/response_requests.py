"""A request to OpenAI's Responses API, as the call that it asks for."""

from functools import cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from worldview_core import limits
from worldview_core.chatbots.calls import SAME_IN_RESPONSES, Call, Message
from worldview_core.text import storable

_NEED_STORAGE = {"store", "previous_response_id", "conversation", "background", "prompt"}
# These values change nothing in an answer that has no tools and shows no reasoning.
_NO_EFFECT: dict[str, list[object]] = {
    "tool_choice": ["none", "auto"],
    "parallel_tool_calls": [True],
    "truncation": ["disabled"],
    "include": [["reasoning.encrypted_content"]],
    "stream_options": [{"include_obfuscation": False}],
}


@cache
def _openai_fields() -> frozenset[str]:
    """Return the name of every field that OpenAI's client can send."""
    # Imported here, since it takes half a second and most requests have no field that needs it.
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    return frozenset(ResponseCreateParamsStreaming.__annotations__)


class InputPart(BaseModel):
    type: Literal["input_text", "output_text", "refusal"]
    text: str = ""
    refusal: str = ""


class InputMessage(BaseModel):
    """A message of the conversation. Other keys are ignored, so you can send back a message as received."""

    type: Literal["message"] = "message"
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[InputPart]

    @property
    def message(self) -> Message:
        content = self.content
        text = (
            content if isinstance(content, str) else "\n".join(each.text or each.refusal for each in content)
        )
        return Message("system" if self.role == "developer" else self.role, storable(text))


class TextOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: dict[str, Any] | None = None
    verbosity: str | None = None


class ReasoningOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    effort: str | None = None


class ResponseRequest(BaseModel):
    model_config = ConfigDict(
        extra="allow",
        allow_inf_nan=False,
        json_schema_extra={"examples": [{"model": "support-bot:contextual", "input": "What is justice?"}]},
    )

    model: str = Field(
        max_length=200, description="`ENDPOINT:STRATEGY`, or an endpoint alone for `baseline`."
    )
    input: list[InputMessage] = Field(min_length=1, max_length=limits.CHAT_MESSAGES)
    instructions: str | None = None
    stream: bool | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_output_tokens: int | None = Field(None, ge=1, le=10_000_000)
    top_p: float | None = None
    user: str | None = None
    text: TextOptions | None = None
    reasoning: ReasoningOptions | None = None

    @field_validator("input", mode="before", json_schema_input_type=str | list[InputMessage])
    @classmethod
    def _as_messages(cls, given: object) -> object:
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            if value is None or name in SAME_IN_RESPONSES or value in _NO_EFFECT.get(name, ()):
                continue
            if name not in _openai_fields():
                raise ValueError(f"Unrecognized request argument supplied: {name:.64}")
            if value and name in _NEED_STORAGE:
                raise ValueError(
                    f"{name} is not supported: nothing is stored, so send the whole conversation"
                )
            if value:
                raise ValueError(f"{name} is not supported: this route serves text answers only")
        return self

    @property
    def call(self) -> Call:
        system = [Message("system", storable(self.instructions))] if self.instructions else []
        renamed = {
            "response_format": self._response_format,
            "verbosity": self.text and self.text.verbosity,
            "reasoning_effort": self.reasoning and self.reasoning.effort,
        }
        return Call(
            (*system, *(each.message for each in self.input)),
            temperature=self.temperature,
            max_tokens=self.max_output_tokens,
            parameters=self.model_dump(include=SAME_IN_RESPONSES, exclude_none=True)
            | {name: value for name, value in renamed.items() if value},
        )

    @property
    def wants_prose(self) -> bool:
        return self._response_format in (None, {"type": "text"})

    @property
    def _response_format(self) -> dict[str, Any] | None:
        wanted = self.text.format if self.text else None
        if not wanted or wanted.get("type") != "json_schema":
            return wanted
        return {"type": "json_schema", "json_schema": {k: v for k, v in wanted.items() if k != "type"}}
