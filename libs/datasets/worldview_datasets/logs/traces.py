"""The answers in an export of traces, Langfuse's or OpenTelemetry's, each once."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from typing import Any

from worldview_core import limits
from worldview_core.errors import TooLargeError
from worldview_datasets.contexts import context_in
from worldview_datasets.formats.effort import SKIPPED_RECORD
from worldview_datasets.logs.answers import REASONS, Fields, asked, fields_of
from worldview_datasets.logs.failures import Failures
from worldview_datasets.logs.langfuse import read_observation, read_trace
from worldview_datasets.logs.messages import Question, Skip, Turn, earlier_than, messages_in
from worldview_datasets.logs.observations import Answer, Found
from worldview_datasets.logs.payloads import keyed
from worldview_datasets.logs.spans import read_span
from worldview_datasets.reading import Place, Reading, Record, where
from worldview_datasets.slices import SLICES, inherit_slices
from worldview_judging.trace_steps import Step, choose, note_quotes

_MOST_CALLS = 5 * limits.ROWS
_MOST_STEPS = 2 * limits.ROWS
_VALUES = attrgetter(*(each.name for each in fields(Step)))
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE steps (number INTEGER PRIMARY KEY, trace TEXT, step TEXT);
    CREATE TABLE texts (number INTEGER PRIMARY KEY, texts TEXT, counts INTEGER, repeats INTEGER);
    CREATE TABLE slices (trace TEXT, name TEXT, value TEXT, PRIMARY KEY (trace, name));
"""


class Traces:
    """Keeps spans on disk until the file ends, since a trace's spans may be anywhere in it."""

    def __init__(self, reading: Reading, failures: Failures, *, with_contexts: bool) -> None:
        self._with_contexts = with_contexts
        self._reading = reading
        self._failures = failures
        # With no name, SQLite makes a temporary file that not even a kill leaves behind.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.executescript(_TABLES)
        self._calls = 0
        self._unrecorded = self._answered = False

    def span(self, line: int, span: Mapping[str, Any], labels: Fields) -> None:
        self._put(line, read_span(span), labels)

    def trace(self, line: int, trace: Fields, labels: Fields) -> None:
        for each in map(keyed, messages_in(trace.get("observations"))):
            # A download lists them twice, and here without their texts.
            if "output" in each:
                self.observation(line, {"traceid": trace["id"]} | each, {})
        self._put(line, read_trace(trace), labels)

    def observation(self, line: int, given: Fields, labels: Fields) -> None:
        self._put(line, read_observation(given, labels.get("model")), labels)

    def close(self) -> None:
        self._disk.close()

    def counted(self) -> Iterator[Record]:
        rows = self._disk.execute("SELECT trace, number, step FROM steps ORDER BY trace, number")
        for _, of_trace in groupby(rows, itemgetter(0)):
            self._choose({at: Step(*json.loads(step)) for _, at, step in islice(of_trace, _MOST_STEPS + 1)})
        stored = "SELECT texts, counts, repeats, trace FROM texts JOIN steps USING (number) ORDER BY number"
        for texts, counts, repeats, trace in self._disk.execute(stored):
            question, earlier, number, label, labels, answers = json.loads(texts)
            question = Question(question, earlier)
            line = Place(number, label)
            if counts:
                # What is known of the user is mostly on the trace's root, and not on the call that answered.
                slices = self._disk.execute("SELECT name, value FROM slices WHERE trace = ?", (trace,))
                labels = inherit_slices(labels, dict(slices))
                yield from self._records(line, question, labels, [Answer(**each) for each in answers])
            else:
                self._reading.skip(line, REASONS[Skip.REPEATED if repeats else Skip.INTERMEDIATE])

    def _put(self, line: int, found: Found, labels: Fields) -> None:
        step = json.dumps(_VALUES(found.step))
        trace = json.dumps(found.trace)
        number = self._disk.execute("INSERT INTO steps VALUES (NULL, ?, ?)", (trace, step)).lastrowid
        for name, value in labels.get(SLICES, {}).items():
            self._disk.execute("INSERT OR IGNORE INTO slices VALUES (?, ?, ?)", (trace, name, value))
        if not found.answers:
            self._unrecorded |= found.skip is Skip.NO_CONTENT
            self._reading.skip(line, REASONS[found.skip])
            return
        self._calls += len(found.answers)
        if self._calls > _MOST_CALLS:
            raise TooLargeError(f"The log has over {_MOST_CALLS:,} model calls. Split it.")
        if found.step.outcome == "answered":
            self._answered = True
            self._failures.note_reply(found.requested, found.model)
        if found.lost_question:
            self._reading.doubt(line, "the SDK dropped messages: raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT")
        labels = labels | {"model": found.model} if found.model else labels
        if self._with_contexts:
            labels = labels | {"context": context_in(found.inputs)}
        said = found.question, earlier_than(found.question)
        texts = json.dumps([*said, line, where(line), labels, list(map(vars, found.answers))])
        self._reading.effort.spend(2 * SKIPPED_RECORD * len(found.answers))
        self._disk.execute("INSERT INTO texts VALUES (?, ?, 0, 0)", (number, texts))

    def _choose(self, numbered: dict[int, Step]) -> None:
        if len(numbered) > _MOST_STEPS:
            raise TooLargeError(f"A trace may have at most {_MOST_STEPS:,} spans.")
        self._reading.effort.spend(0)
        firsts = {step.id: number for number, step in reversed(numbered.items())}
        steps = [step for number, step in numbered.items() if firsts[step.id] == number]
        note_quotes(steps, ((each, self._question(firsts[each.id])) for each in steps if each.keys))
        answers = {each.keys[0]: each for each in reversed(choose(steps).answers)}.values()
        counted = {firsts[each.id] for each in answers}
        echoes = {echo for each in answers for echo in each.echoes}
        self._disk.executemany(
            "UPDATE texts SET counts = ?, repeats = ? WHERE number = ?",
            [
                (number in counted, step.role != "call" or not echoes.isdisjoint(step.echoes), number)
                for number, step in numbered.items()
                if step.keys
            ],
        )

    def _question(self, number: int) -> str:
        [texts] = self._disk.execute("SELECT texts FROM texts WHERE number = ?", (number,)).fetchone()
        return str(json.loads(texts)[0])

    def _records(self, line: int, question: str, labels: Fields, answers: list[Answer]) -> Iterator[Record]:
        for each in answers:
            if not each.failed:
                reply = Turn(question, each.text, each.refused), each.truncated
                for said in fields_of(self._reading, line, question, [reply], labels):
                    yield asked(self._reading, line, said, answers[0].key)
            elif self._unrecorded and not self._answered:
                # With no successes recorded, the failures alone would say that the chatbot always fails.
                self._reading.skip(line, REASONS[Skip.FAILED])
            else:
                self._failures.add(line, question, labels, each.key)
