"""A list of chat messages as questions and answers.

Messages are OpenAI's, with `content` a string or a list of parts, or OpenTelemetry's, with `parts`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from itertools import groupby
from typing import Any, Self, TypeVar

from worldview_core import limits
from worldview_core.text import storable
from worldview_judging.answer_text import answer_only, without_reasoning
from worldview_judging.finish_reasons import classify_finish

USERS = frozenset({"user", "human"})
ASSISTANTS = frozenset({"assistant", "ai", "model", "gpt"})

_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_TOOL_PARTS = ("tool_call", "tool_use", "function_call")
_TOOL_ENDINGS = ("tool_call", "tool_calls", "tool_use", "function_call")

Message = Mapping[str, Any]
_At = TypeVar("_At")


class Skip(StrEnum):
    """Why something that was logged holds no answer to score."""

    NOT_A_MODEL_CALL = "not_a_model_call"
    NO_CONTENT = "no_content"
    TOOL_CALL = "tool_call"
    NO_ANSWER = "no_answer"
    FAILED = "failed"
    UNREADABLE = "unreadable"
    REPEATED = "repeated"
    INTERMEDIATE = "intermediate"
    INCOMPLETE = "incomplete"


class Question(str):
    """The last thing that a user wrote, which carries what they wrote before it."""

    __slots__ = ("earlier",)
    earlier: str

    def __new__(cls, text: str, earlier: str = "") -> Self:
        question = super().__new__(cls, text)
        half = limits.EARLIER_CHARACTERS // 2
        question.earlier = (
            earlier if len(earlier) <= 2 * half else f"{earlier[: half - 1]}\n{earlier[-half:]}"
        )
        return question

    def then(self, text: str) -> "Question":
        """Return the user's next message."""
        return Question(text, said_up_to(self))


def earlier_than(question: object) -> str:
    return question.earlier if isinstance(question, Question) else ""


def said_up_to(question: str) -> str:
    """Return the user's own turns, with the question last."""
    return f"{earlier_than(question)}\n{question}".strip()


@dataclass(frozen=True)
class Turn:
    # Empty if the user sent no text, as with a picture alone, or if it was not recorded.
    question: str
    answer: str
    # The provider marked the reply as a refusal, or filtered it. The answer may then be empty.
    refused: bool = False


def messages_in(value: object) -> list[Message]:
    return [each for each in value if isinstance(each, Mapping)] if isinstance(value, list) else []


def role_of(message: Message) -> str:
    return str(message.get("role") or "").strip().lower()


def text_of(message: Message) -> str:
    """Return the text that a person would read, without reasoning, tool calls, tool results or pictures."""
    texts = (part if isinstance(part, str) else _part_text(part) for part in _parts(message))
    return storable("\n".join(text for text in texts if text)).strip()


def question_in(messages: list[Message]) -> str:
    """Return the last thing that the user wrote, skipping tool results sent as the user's messages."""
    written = filter(None, (text_of(each) for each in messages if role_of(each) in USERS))
    return reduce(Question.then, written, Question(""))


def answer_to(question: str, reply: Message) -> Turn | Skip:
    """Return a model's reply as a turn, or why it is skipped. The reply may carry its `finish_reason`."""
    if role_of(reply) and role_of(reply) not in ASSISTANTS:
        return Skip.NO_ANSWER
    ending = reply.get("finish_reason")
    if classify_finish(ending) == "failed":
        return Skip.FAILED
    kinds = [part.get("type") for part in _parts(reply) if isinstance(part, Mapping)]
    refusal = text_of({"content": reply.get("refusal")})
    answer = answer_only(question, text_of(reply)) or refusal
    refused = bool(refusal) or "refusal" in kinds or classify_finish(ending) == "refused"
    called = reply.get("tool_calls") or reply.get("function_call") or ending in _TOOL_ENDINGS
    # Text that leads up to a call, such as "Let me look", is not yet the answer.
    if not refused and (called or (kinds and kinds[-1] in _TOOL_PARTS)):
        return Skip.TOOL_CALL
    if answer or refused:
        return Turn(question, answer, refused)
    used = any(kind in (*_TOOL_PARTS, "server_tool_call") for kind in kinds)
    return Skip.TOOL_CALL if used else Skip.NO_ANSWER


def is_cut_off(reply: Message) -> bool:
    return classify_finish(reply.get("finish_reason")) == "truncated"


def joined(messages: Iterable[tuple[_At, Message]]) -> Iterator[tuple[_At, Message]]:
    """Yield numbered messages, with a reply that came as several in a row as one, under its last number."""
    for is_reply, run in groupby(messages, lambda each: _is_reply(each[1])):
        numbered = list(run)
        if not is_reply or len(numbered) == 1:
            yield from numbered
            continue
        at, last = numbered[-1]
        text = "\n\n".join(without_reasoning(text_of(each)) for _, each in numbered)
        yield at, {**last, "parts": None, "content": text}


def _is_reply(message: Message) -> bool:
    if role_of(message) not in ASSISTANTS:
        return False
    return isinstance(turn := answer_to("", message), Turn) and not turn.refused


def turns(messages: list[Message]) -> Iterator[Turn | Skip]:
    """Yield the assistant's last reply to each of the user's messages, or why there is none."""
    question = Question("")
    outcome: Turn | Skip | None = None
    replied = False
    for _, message in joined(enumerate(messages)):
        role = role_of(message)
        if role in USERS and not _is_tool_result(message):
            if replied and outcome:
                yield outcome
            question = question.then(text) if (text := text_of(message)) or replied else question
            outcome, replied = Skip.NO_ANSWER, False
        # A greeting that comes before the user has spoken answers nothing.
        elif role in ASSISTANTS and outcome:
            outcome, replied = answer_to(question, message), True
    if outcome:
        yield outcome


def last_turn(messages: list[Message]) -> Turn | Skip:
    """Return only the last turn of a conversation, since a log repeats the earlier ones with every call."""
    return [Skip.NO_ANSWER, *turns(messages)][-1]


def _parts(message: Message) -> list[object]:
    content = message.get("parts") or message.get("content")
    return content if isinstance(content, list) else [content]


def _part_text(part: object) -> str:
    # Gemini's parts have no type, and mark reasoning with `thought`.
    if not isinstance(part, Mapping) or part.get("type", "text") not in _TEXT_PARTS or part.get("thought"):
        return ""
    values = (part.get(key) for key in ("text", "content", "refusal"))
    return next((value for value in values if isinstance(value, str)), "")


def _is_tool_result(message: Message) -> bool:
    return not text_of(message) and any(
        isinstance(part, Mapping) and part.get("type") in ("tool_result", "tool_call_response")
        for part in _parts(message)
    )
