"""What the users of a log asked, answered or not, and the scripted conversations of a file of questions."""

from collections.abc import Iterable, Iterator, Mapping

from worldview_core import limits
from worldview_datasets import cells
from worldview_datasets.apps.answers import THREADS
from worldview_datasets.contexts import Context, context_in, questions_in
from worldview_datasets.logs.answers import UNRECORDED_QUESTION, Fields
from worldview_datasets.logs.batches import body_of
from worldview_datasets.logs.conventions import messages_from
from worldview_datasets.logs.files import AnswerLogs
from worldview_datasets.logs.kinds import INPUTS, Kind, conversation_in
from worldview_datasets.logs.message_rows import MessageRow, conversation_of, in_order
from worldview_datasets.logs.messages import ASSISTANTS, messages_in, role_of
from worldview_datasets.logs.payloads import as_message, keyed, question_from, structure
from worldview_datasets.reading import LineError, Record


class QuestionLogs(AnswerLogs):
    _with_contexts = True

    def take(self, record: Record, labels: Fields) -> Iterator[Record]:
        line, value = record
        kind, fields = self._kind(value), keyed(value)
        if kind in THREADS:
            said = THREADS[kind](value).messages
            asked = (each for each in questions_in(enumerate(said)) if not said[each[0]].get("given"))
            return _records(line, labels, asked)
        if kind is Kind.REQUEST:
            question, context = question_from(body_of(fields)), context_in(messages_from(body_of(fields)))
            found = [(0, question, context)] if question else []
            return _records(line, labels, found)
        if kind is Kind.CONVERSATION:
            messages = list(map(as_message, messages_in(conversation_in(fields))))
            # ShareGPT cuts long conversations in parts, so one may well start with an answer.
            if not any("from" in each for each in messages[:1]):
                messages = in_order(line, messages, self._reading.options.order)
            return _records(line, labels, questions_in(enumerate(messages)))
        if kind is Kind.MESSAGE and not conversation_of(line, fields):
            # Nothing says where one conversation ends, so the rows above may be another user's.
            return _records(line, labels, questions_in([(0, as_message(value))]))
        if kind is Kind.CALL:
            request = next((fields[key] for key in INPUTS if key in fields), None)
            labels = labels | {"context": context_in(messages_from(request))}
        return _known(super().take(record, labels))

    def row(self, record: Record, match: Mapping[str, str], picked: Fields) -> None:
        given = structure(picked.get("question"))
        given = given["turns"] if isinstance(given, dict) and "turns" in given else given
        if isinstance(given, list) and all(isinstance(each, str) for each in given):
            if not 0 < len(given) <= limits.TURNS or not all(map(str.strip, given)):
                raise LineError(
                    record[0], f"a conversation needs 1 to {limits.TURNS} turns, none of them empty."
                )
            *picked["turns"], picked["question"] = given
        elif isinstance(cell := picked.get("question"), str):
            picked["question"] = cells.question_in(cell)
            self.unread.note(record, match, picked)

    def rest(self) -> Iterator[Record]:
        return _known(super().rest())

    def _of_rows(self, rows: list[MessageRow]) -> Iterator[Record]:
        # With no reply among them, the rows are a list of questions.
        replied = any(role_of(each.message) in ASSISTANTS for each in rows)
        for row, question, context in questions_in((each, each.message) for each in rows):
            yield row.line, row.labels | {"question": question, "context": context if replied else []}


def _records(line: int, labels: Fields, found: Iterable[tuple[int, str, Context]]) -> Iterator[Record]:
    return ((line, labels | {"question": question, "context": context}) for _, question, context in found)


def _known(records: Iterator[Record]) -> Iterator[Record]:
    return (each for each in records if not str(each[1]["question"]).startswith(UNRECORDED_QUESTION))
