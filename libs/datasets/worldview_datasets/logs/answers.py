"""A log's turns as the records of a file of answers, with a reason for each that gives none."""

import hashlib
from collections.abc import Iterator
from typing import Any

from worldview_core import limits
from worldview_datasets.logs.messages import Question, Skip, earlier_than
from worldview_datasets.logs.payloads import Reply
from worldview_datasets.reading import Reading, Record

REASONS = {
    Skip.NOT_A_MODEL_CALL: "not a call to a model",
    Skip.NO_CONTENT: "a model call whose text was not recorded",
    Skip.TOOL_CALL: "a tool call, and no answer",
    Skip.NO_ANSWER: "no answer from the assistant",
    Skip.FAILED: "a failed request, in a log that recorded no answers",
    Skip.UNREADABLE: "the output is data of an unknown form, and no text",
    Skip.REPEATED: "an answer that is counted elsewhere in the file",
    Skip.INTERMEDIATE: "a step on the way to the answer, such as a router's or a grader's call",
    Skip.INCOMPLETE: "a model call whose answer the SDK dropped: raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
}
UNRECORDED_QUESTION = "(question not recorded: "

Fields = dict[str, Any]


def fields_of(
    reading: Reading, line: int, question: str, replies: list[Reply], labels: Fields
) -> Iterator[Fields]:
    for turn, truncated in replies:
        if turn is Skip.FAILED:
            yield labels | {"question": question, "answer": "", "failed": True}
        elif isinstance(turn, Skip):
            reading.skip(line, REASONS[turn])
        elif len(turn.answer) > limits.TEXT_CHARACTERS:
            reading.skip(line, f"the answer is over {limits.TEXT_CHARACTERS:,} characters long")
        else:
            said = {"question": turn.question, "answer": turn.answer}
            yield labels | said | {"refused": turn.refused, "truncated": truncated}


def asked(reading: Reading, line: int, fields: Fields, call: str, advice: str = "") -> Record:
    """Return a record, with a unique placeholder for a missing question, since answers pair by question.

    `call` must differ between calls, in this file and any other, as a batch's `request-1` does not.
    """
    question = fields["question"]
    if not question:
        if not fields.get("failed"):
            reading.doubt(line, f"no question, so the answer is scored but paired with no other{advice}")
        question = f"{UNRECORDED_QUESTION}{digest(call)})"
    elif len(question) > limits.TEXT_CHARACTERS:
        reading.doubt(line, f"the question is over {limits.TEXT_CHARACTERS:,} characters long, and was cut")
        question = f"{question[: limits.TEXT_CHARACTERS - 40]}… ({digest(question)})"
    return line, fields | {"question": Question(question, earlier_than(fields["question"]))}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
