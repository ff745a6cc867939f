"""The answers in stored conversations: OpenAI's message lists and ShareGPT."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from worldview_datasets.logs.answers import REASONS, Fields, asked, digest, fields_of
from worldview_datasets.logs.message_rows import MessageRow, conversation_id, in_order
from worldview_datasets.logs.messages import (
    ASSISTANTS,
    USERS,
    Message,
    Question,
    Skip,
    answer_to,
    is_cut_off,
    joined,
    messages_in,
    role_of,
    text_of,
)
from worldview_datasets.logs.payloads import as_message, keyed
from worldview_datasets.reading import Reading, Record
from worldview_datasets.slices import without_slices

_INTERNAL = {"system", "developer", "tool", "function", "observation", "function_call", "function_response"}


class Conversations:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # By their hashes: the histories that a record ended with, and those counted on the way to an end.
        self._whole: set[int] = set()
        self._passed: Counter[int] = Counter()

    def conversation(self, line: int, fields: Fields, listed: list[Any], labels: Fields) -> Iterator[Record]:
        """Yield every turn of the assistant, with the last thing that the user wrote before it."""
        given = messages_in(listed)
        # ShareGPT cuts long conversations in parts, so its first turn may answer a question that is gone.
        shared = any("from" in keyed(each) for each in given[:1])
        messages = [as_message(each) for each in given]
        if not shared:
            messages = [
                each for _, each in joined(enumerate(in_order(line, messages, self._reading.options.order)))
            ]
        histories = _histories(messages, hash((conversation_id(fields), str(without_slices(labels)))))
        if not histories:
            self._reading.skip(line, REASONS[Skip.NO_ANSWER])
        repeated = set() if shared else self._repeated(histories)
        said = Question("")
        question = said if shared else None
        for at, message in enumerate(messages):
            if role_of(message) in USERS:
                question = said = said.then(text) if (text := text_of(message)) else said
            elif at in repeated:
                self._reading.skip(line, REASONS[Skip.REPEATED])
            else:
                yield from self._said(line, message, question, labels, f"{fields.get('id')}{line}")

    def of_rows(self, rows: Iterable[MessageRow]) -> Iterator[Record]:
        """Yield the answers in one conversation of a file with a message on each row, oldest first."""
        said, question = Question(""), None
        for row, message in joined((each, each.message) for each in rows):
            if role_of(message) in USERS:
                question = said = said.then(text) if (text := text_of(message)) or question is None else said
                continue
            for record in self._said(row.line, message, question, row.labels, f"{row.line}"):
                question = None
                yield record

    def _repeated(self, histories: dict[int, int]) -> set[int]:
        """Return the positions of turns already counted, since a log of calls repeats the conversation."""
        if not histories:
            return set()
        *earlier, last = histories
        self._whole.add(histories[last])
        if self._passed[histories[last]]:
            self._passed[histories[last]] -= 1
            return set(histories)
        self._passed.update(histories[at] for at in earlier if histories[at] not in self._whole)
        return {at for at in earlier if histories[at] in self._whole}

    def _said(
        self, line: int, message: Message, question: str | None, labels: Fields, call: str
    ) -> Iterator[Record]:
        if role_of(message) not in ASSISTANTS:
            if role_of(message) not in _INTERNAL:
                self._reading.skip(line, "a message whose role is neither the user's nor the assistant's")
        elif question is None:
            self._reading.skip(line, "a message of the assistant that answers nothing, such as a greeting")
        else:
            reply = answer_to(question, message), is_cut_off(message)
            for each in fields_of(self._reading, line, question, [reply], labels):
                yield asked(self._reading, line, each, call + digest(each["answer"]))


def _histories(messages: list[Message], history: int) -> dict[int, int]:
    """Map the position of each turn of the assistant to a hash of the conversation up to and including it."""
    found = {}
    for at, message in enumerate(messages):
        # A system prompt may change from call to call, as one that tells the time does.
        if (role := role_of(message)) not in _INTERNAL:
            history = hash((history, role, text_of(message)))
        if role in ASSISTANTS:
            found[at] = history
    return found
