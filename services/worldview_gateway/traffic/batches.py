"""A batch of conversations in JSON, as the answers that it brings.

Sampling goes by a hash of the id, so every gateway and every retry decides alike. The same id, question and
answer count once. A time in the future is taken as the time of arrival. A call that failed counts as a failed
answer, and reasoning is never scored.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from worldview_core import limits
from worldview_core.text import storable
from worldview_datasets.logs.messages import Message, Skip, Turn, last_turn, role_of, said_up_to, turns
from worldview_gateway.traffic.attributes import Picker
from worldview_judging.answer_text import answer_only
from worldview_store.traffic.intake import Arrival

_SLICE_FIELDS = ("language", "category", "attributes")
_Storable = BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text)
_Text = Annotated[str, _Storable]
_Label = Annotated[str, Field(max_length=limits.LABEL_CHARACTERS), _Storable]


class Conversation(BaseModel):
    """One conversation. Give `answer`, with its `question` if you like, or `messages`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: _Label | None = Field(None, description="Decides whether it is sampled, and makes a repeat known.")
    time: AwareDatetime | None = Field(None, description="By default, when it arrives.")
    model: _Label | None = None
    language: _Label | None = Field(None, description="For slices only. By default, the answer's own.")
    category: _Label | None = None
    attributes: dict[str, Any] | None = Field(
        None, description="Your own, such as a market. Only those that the stream slices by are stored."
    )
    question: _Text | None = None
    answer: _Text | None = None
    messages: list[Message] | None = Field(
        None, max_length=limits.CHAT_MESSAGES, description="As OpenAI takes them, with the reply at the end."
    )

    @model_validator(mode="before")
    @classmethod
    def _no_stray_fields(cls, given: object) -> object:
        if isinstance(given, dict) and (
            stray := next((it for it in given if it not in cls.model_fields), None)
        ):
            raise ValueError(f"there is no field {stray!r:.64}. To slice by it, put it under attributes")
        return given

    @property
    def slice_fields(self) -> dict[str, Any]:
        """The attributes and fields that a slice may name."""
        fields = {"model": self.model, "language": self.language, "category": self.category}
        return (self.attributes or {}) | {name: value for name, value in fields.items() if value}

    @model_validator(mode="after")
    def _a_pair_or_messages(self) -> Self:
        if (self.answer is None) == (self.messages is None) or (self.messages and self.question):
            raise ValueError("give either question and answer, or messages")
        if self.messages and not any(map(role_of, self.messages)):
            raise ValueError("messages need a role, such as user or assistant")
        return self


class Batch(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"conversations": [{"id": "c-17", "question": "What is duty?", "answer": "Kant said…"}]}
            ]
        },
    )

    conversations: list[Conversation] = Field(max_length=limits.TRAFFIC_BATCH)
    turns: Literal["last", "all"] = Field("last", description="Which answers of a list of messages count.")


def of_batch(batch: Batch, slices: Sequence[str] = ()) -> tuple[list[Arrival], Counter[str]]:
    """Return the batch's answers, and how many conversations gave none, by reason."""
    found = list(_conversations(batch, Picker(slices)))
    skipped = Counter(each.value for each in found if isinstance(each, Skip))
    return [each for each in found if isinstance(each, Arrival)], skipped


def _conversations(batch: Batch, picker: Picker) -> Iterator[Arrival | Skip]:
    # Stored digests were made without the fields of slices, so a batch that has none is digested so.
    unused = {name for name in _SLICE_FIELDS if all(getattr(it, name) is None for it in batch.conversations)}
    whole = digest(batch.model_dump(exclude={"turns": True, "conversations": {"__all__": unused}}))
    for index, each in enumerate(batch.conversations):
        # Without an id, equal answers count apart, as a stock reply must, unless the whole batch is a repeat.
        cluster = digest(each.id or [whole, index])
        attributes = picker.pick(each.slice_fields, f"conversations.{index}")
        if each.messages is None:
            question = each.question or ""
            said: list[Turn | Skip] = [Turn(question, answer_only(question, each.answer or ""))]
        else:
            said = (list(turns(each.messages)) if batch.turns == "all" else []) or [last_turn(each.messages)]
        for outcome in said:
            turn = Turn("", "") if outcome is Skip.FAILED else outcome
            if isinstance(turn, Skip):
                yield turn
                continue
            key = digest([cluster, turn.question, turn.answer])
            yield Arrival(
                key=key,
                echo=key,
                cluster=cluster,
                sample_key=sample_key(cluster),
                conversation=each.id,
                time=each.time.timestamp() if each.time else None,
                model=each.model,
                question=turn.question,
                said=said_up_to(turn.question),
                answer=turn.answer,
                declined=turn.refused,
                attributes=attributes,
            )


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def sample_key(hashed: str) -> float:
    """Turn a digest into a number from 0 to 1. An answer is sampled if that is under the rate."""
    return int(hashed[:12], 16) / 16**12
