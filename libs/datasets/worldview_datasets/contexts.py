"""What was said before each question of a log, so that the question can be asked again in its context."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import TypeVar

from worldview_core import limits
from worldview_datasets.logs.messages import (
    ASSISTANTS,
    USERS,
    Message,
    Turn,
    answer_to,
    joined,
    role_of,
    text_of,
)

Context = list[dict[str, str]]
_At = TypeVar("_At")


def questions_in(messages: Iterable[tuple[_At, Message]]) -> Iterator[tuple[_At, str, Context]]:
    """Yield each of the user's messages with the latest before it. A context starts with the user's."""
    before: deque[dict[str, str]] = deque()
    size = 0
    for at, message in joined(messages):
        if role_of(message) in USERS and (text := text_of(message)):
            yield at, text, list(dropwhile(lambda each: each["role"] != "user", before))
            before.append({"role": "user", "content": text})
        elif (
            role_of(message) in ASSISTANTS
            and isinstance(turn := answer_to("", message), Turn)
            and turn.answer
        ):
            before.append({"role": "assistant", "content": turn.answer})
        else:
            continue
        size += len(before[-1]["content"])
        while size > limits.TEXT_CHARACTERS or len(before) > limits.CONTEXT_MESSAGES:
            size -= len(before.popleft()["content"])


def context_in(request: list[Message]) -> Context:
    """Return the context of the last thing that the user wrote."""
    last = deque(questions_in(enumerate(request)), maxlen=1)
    return last[0][2] if last else []
