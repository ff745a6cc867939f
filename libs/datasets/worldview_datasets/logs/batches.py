"""A batch's output file, joined by `custom_id` with its input file if that is there too."""

import json
from collections.abc import Iterator, Mapping

from worldview_datasets.logs.answers import REASONS, Fields, digest, fields_of
from worldview_datasets.logs.failures import Failures
from worldview_datasets.logs.messages import Question, Skip, earlier_than
from worldview_datasets.logs.payloads import (
    error_reply,
    keyed,
    model_from,
    question_from,
    replies_from,
    structure,
)
from worldview_datasets.logs.spool import Spool
from worldview_datasets.outcomes import has_failed
from worldview_datasets.reading import LineError, Reading, Record
from worldview_datasets.slices import SLICES, inherit_slices

_JOIN = "give the batch's input file too (`--batch-input`, or both files end to end)"


def body_of(request: Fields) -> object:
    return request.get("body") or request.get("params")


class Batch:
    def __init__(self, reading: Reading, failures: Failures) -> None:
        self._failures = failures
        self.questions = Spool()
        self.results = Spool()
        self._reading = reading
        # Maps the hash of each id to its question's position in the spool, and the question's hash.
        self._asked: dict[int, tuple[int, int]] = {}
        self._answered: set[int] = set()
        self._seen: set[str] = set()
        self._first_request: int | None = None

    def request(self, line: int, fields: Fields, labels: Fields) -> None:
        name, question = str(fields["customid"]), question_from(body_of(fields))
        model = model_from(body_of(fields))
        self._first_request = self._first_request or line
        if hash(name) not in self._asked:
            self._asked[hash(name)] = (
                self.questions.put(
                    line, [name, (question, earlier_than(question)), model, labels.get(SLICES)]
                ),
                hash(question),
            )
        elif self._asked[hash(name)][1] != hash(question):
            raise LineError(line, "an earlier request has this `custom_id` too. Give one batch at a time.")

    def result(self, line: int, fields: Fields, labels: Fields) -> None:
        name = str(fields["customid"])
        self._answered.add(hash(name))
        response = structure(fields.get("response") or fields.get("result"))
        outcome = keyed(response) if isinstance(response, Mapping) else {}
        unanswered = not outcome or outcome.get("type") in ("errored", "expired", "canceled")
        if unanswered or has_failed(fields) or has_failed(outcome):
            replies = [error_reply([fields.get("error"), response], "")]
        else:
            replies = replies_from(response, "")
        call = digest(json.dumps([fields.get("id"), name, model_from(response), repr(replies)]))
        if call in self._seen:
            return self._reading.skip(line, REASONS[Skip.REPEATED])
        self._seen.add(call)
        for each in fields_of(self._reading, line, "", replies, {"model": model_from(response)} | labels):
            self.results.put(line, [name, call, each])
        return None

    def joined(self) -> Iterator[Record]:
        if self._first_request and not self._answered:
            raise LineError(
                self._first_request,
                "this is a batch's input file: requests, and no answers. Give the batch's output file, with "
                "this one as `--batch-input` or end to end with it. "
                "To put these questions to a chatbot, give the file as questions.",
            )
        advice = ": no request has its `custom_id`" if self._asked else f": {_JOIN}"
        for line, (name, call, fields) in self.results:
            found = self._asked.get(hash(name))
            _, question, requested, slices = self.questions.get(found[0]) if found else (name, [""], None, {})
            fields = inherit_slices(fields, slices)
            fields["model"] = fields.get("model") or requested
            yield from self._failures.unless_failed(
                line, fields | {"question": Question(*question)}, requested, call, advice
            )
        for line, (name, *_) in self.questions:
            if hash(name) not in self._answered:
                self._reading.skip(line, "a request that the output has no line for")
