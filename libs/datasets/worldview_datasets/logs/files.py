"""A file's logged records, each handed to the reader of its kind."""

from collections.abc import Iterator, Mapping
from typing import Any

from worldview_core.inclusivity import EMPTY_ANSWER
from worldview_datasets import cells
from worldview_datasets.apps.answers import THREADS, AppAnswers
from worldview_datasets.columns import bare
from worldview_datasets.exported import is_exported
from worldview_datasets.headings import flag
from worldview_datasets.logs.answers import REASONS, Fields, digest, fields_of
from worldview_datasets.logs.batches import Batch
from worldview_datasets.logs.conversations import Conversations
from worldview_datasets.logs.failures import Failures
from worldview_datasets.logs.kinds import INPUTS, OUTPUTS, Kind, conversation_in, kind_of
from worldview_datasets.logs.message_rows import MessageRow, MessageRows, unanswered
from worldview_datasets.logs.messages import Skip
from worldview_datasets.logs.outputs import is_housekeeping
from worldview_datasets.logs.payloads import (
    error_reply,
    keyed,
    model_from,
    question_from,
    replies_from,
    structure,
)
from worldview_datasets.logs.traces import Traces
from worldview_datasets.outcomes import doubtful_failure, has_failed, marks_failure, outcome_of
from worldview_datasets.reading import LineError, Reading, Record
from worldview_datasets.slices import without_slices
from worldview_datasets.unread import UnreadColumns


class AnswerLogs:
    _with_contexts = False

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._failures = Failures(reading)
        self._batch = Batch(reading, self._failures)
        self._traces = Traces(reading, self._failures, with_contexts=self._with_contexts)
        self._rows = MessageRows(reading)
        self._conversations = Conversations(reading)
        self._apps = AppAnswers(reading)
        self.unread = UnreadColumns(reading.options)
        self._kinds: list[Kind] = []
        self._calls: set[int] = set()

    def knows(self, value: Mapping[str, Any]) -> bool:
        return kind_of(value) is not None

    def take(self, record: Record, labels: Fields) -> Iterator[Record]:
        line, value = record
        kind, fields = self._kind(value), keyed(value)
        if kind in (Kind.CONVERSATION, Kind.MESSAGE, Kind.CALL):
            self.unread.note_logged(value, without_slices(labels))
        if kind in THREADS:
            yield from self._apps.take(kind, record, labels)
        elif kind is Kind.REQUEST:
            self._batch.request(line, fields, labels)
        elif kind is Kind.RESULT:
            self._batch.result(line, fields, labels)
        elif kind is Kind.SPAN:
            self._traces.span(line, value, labels)
        elif kind is Kind.OBSERVATION:
            self._traces.observation(line, fields, labels)
        elif kind is Kind.TRACE:
            self._traces.trace(line, fields, labels)
        elif kind is Kind.CONVERSATION:
            yield from self._conversations.conversation(line, fields, conversation_in(fields) or [], labels)
        elif kind is Kind.MESSAGE:
            self._rows.add(line, value, labels)
        else:
            yield from self._call(line, value, labels)

    def row(self, record: Record, match: Mapping[str, str], picked: Fields) -> None:
        values = record[1]
        picked |= outcome_of(values)
        if is_exported(values):
            picked["earlier"] = values.get("earlier")
            # An answer that the judge failed on is judged again, and an empty one fails again.
            picked["failed"] = (
                picked["failed"] and not picked.get("answer") and values.get("error") != EMPTY_ANSWER
            )
            return
        settled = self._reading.options.columns.get("failed")
        if settled is not None:
            picked["failed"] = bool(settled) and marks_failure(settled, keyed(values).get(bare(settled)))
        elif picked.get("failed") and (column := doubtful_failure(values, picked.get("answer"))):
            raise LineError(
                record[0],
                f"`{column[:40]}` says that this failed, but it has an answer. If the request failed, give "
                f"{flag('failed', column)}. If that is a verdict on the answer, give "
                "`--column failed=`.",
            )
        for name, read in (("question", cells.question_in), ("answer", cells.answer_in)):
            if isinstance(cell := picked.get(name), str):
                picked[name] = read(cell)
        if picked.get("failed") or picked.get("refused"):
            picked.setdefault("answer", "")
        if "question" in picked and "answer" in picked:
            self.unread.note(record, match, picked)

    def skip_other_kind(self, record: Record) -> bool:
        # An export of spans may start with an empty request.
        if other := bool(self._kinds) or "resourcespans" in keyed(record[1]):
            self._reading.skip(record[0], "not a record of the kinds that the rest of the log holds")
        return other

    def rest(self) -> Iterator[Record]:
        yield from self._apps.rest()
        yield from self._batch.joined()
        yield from self._traces.counted()
        for conversation in self._rows.conversations():
            yield from self._of_rows(conversation)
        yield from self._failures.records()
        if self._kinds:
            self._reading.report.format = f"{' and '.join(self._kinds)}, in {self._reading.report.format}"

    def close(self) -> None:
        self._apps.close()
        for each in (self._batch.questions, self._batch.results, self._traces, self._rows, self._failures):
            each.close()

    def _of_rows(self, rows: list[MessageRow]) -> Iterator[Record]:
        yield from self._conversations.of_rows(rows)
        if question := unanswered(rows):
            self._failures.add(rows[-1].line, question, rows[-1].labels, question)

    def _kind(self, value: Mapping[str, Any]) -> Kind | None:
        if (kind := kind_of(value)) and kind not in self._kinds:
            self._kinds.append(kind)
        return kind

    def _call(self, line: int, value: Mapping[str, Any], labels: Fields) -> Iterator[Record]:
        """Yield the answers of one logged call. Its request's history was logged by the calls before it."""
        fields = keyed(value)
        request = next((fields[key] for key in INPUTS if key in fields), None)
        whole = "choices" in fields or fields.get("object") == "response"
        response = value if whole else next((fields[key] for key in OUTPUTS if key in fields), None)
        named = {"model": model_from(response) or model_from(request)} | labels
        question = question_from(request)
        errored = isinstance(body := structure(response), Mapping) and list(body) == ["detail"]
        if response is None or errored or has_failed(fields):
            replies = [error_reply([fields.get("error"), response], question)]
        else:
            replies = [
                (Skip.INTERMEDIATE, False) if is_housekeeping(it[0]) else it
                for it in replies_from(response, question)
            ]
        if isinstance(body, Mapping) and body.get("id"):
            # Exports that overlap hold a call twice, and the provider's id tells that from a second sample.
            if (call := hash(repr((body["id"], without_slices(named), replies)))) in self._calls:
                self._reading.skip(line, REASONS[Skip.REPEATED])
                return
            self._calls.add(call)
        for each in fields_of(self._reading, line, question, replies, named):
            yield from self._failures.unless_failed(line, each, model_from(request), digest(repr(value)))
