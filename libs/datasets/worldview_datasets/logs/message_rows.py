"""A log with a message on each row, as conversations with the oldest message first."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from worldview_core import limits
from worldview_core.errors import TooLargeError
from worldview_core.readings import Order
from worldview_datasets.logs.answers import Fields
from worldview_datasets.logs.directions import direction_of
from worldview_datasets.logs.messages import ASSISTANTS, USERS, Message, question_in, role_of
from worldview_datasets.logs.payloads import as_message, keyed
from worldview_datasets.outcomes import has_failed
from worldview_datasets.reading import LineError, Place, Reading, where
from worldview_datasets.slices import SLICES, SOURCE, inherit_slices

_IDS = ("conversationid", "sessionid", "threadid", "chatid", "dialogueid", "dialogid", "convid", "convoid")
_OTHER_IDS = ("conversation", "session", "thread", "chat", "ticketid", "userid")
_TIMES = ("timestamp", "createdat", "sentat", "time", "datetime", "created", "createtime", "date", "ts")
_NUMBERS = ("turn", "turnindex", "turnnumber", "messageindex", "messagenumber", "seq", "sequence")
_MOST_ROWS = 5 * limits.ROWS
# Of the conversations that show an order, the share that must agree on it.
_AGREEMENT = 0.8
_SAY_WHICH = "Say which it is: `--order newest-first` or `--order oldest-first`."


@dataclass(frozen=True)
class MessageRow:
    line: int
    # The row's sort key: a timestamp, or a turn's number.
    time: float | None
    message: Message
    labels: Fields


class MessageRows:
    """Keeps message rows on disk until the file ends, since conversations may interleave or run backwards."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # With no name, SQLite makes a temporary file that not even a kill leaves behind.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.execute("CREATE TABLE rows (conversation INTEGER, row TEXT)")
        self._numbers: dict[int, int] = {}
        self._count = 0

    def add(self, line: int, value: Mapping[str, Any], labels: Fields) -> None:
        self._count += 1
        if self._count > _MOST_ROWS:
            raise TooLargeError(f"The log has over {_MOST_ROWS:,} messages. Split it.")
        fields, message = keyed(value), dict(as_message(value))
        if has_failed(fields):
            message["finish_reason"] = "error"
        name = conversation_of(line, fields)
        row = json.dumps([line, where(line), _time(fields), message, labels])
        self._reading.effort.grow("spooled", len(row))
        number = self._numbers.setdefault(hash((name, labels.get(SOURCE))), len(self._numbers))
        self._disk.execute("INSERT INTO rows VALUES (?, ?)", (number, row))

    def conversations(self) -> Iterator[list[MessageRow]]:
        backwards = self._runs_backwards()
        for rows in self._stored():
            # Rows of one time, such as a question and its answer within a second, go by the file's order.
            if backwards:
                rows.reverse()
            if _is_timed(rows):
                rows.sort(key=lambda each: each.time or 0)
            # A user's market or plan is often on the user's rows alone.
            for at in range(1, len(rows)):
                if (slices := rows[at - 1].labels.get(SLICES)) and role_of(rows[at].message) not in USERS:
                    rows[at] = replace(rows[at], labels=inherit_slices(rows[at].labels, slices))
            yield rows

    def close(self) -> None:
        self._disk.close()

    def _runs_backwards(self) -> bool:
        if order := self._reading.options.order:
            return order == "newest-first"
        by_times: Counter[int] = Counter()
        by_messages: Counter[int] = Counter()
        unsettled = None
        for rows in self._stored():
            times = [each.time or 0 for each in rows] if _is_timed(rows) else [0] * len(rows)
            by_times.update((later > earlier) - (later < earlier) for earlier, later in pairwise(times))
            if len(set(times)) < len(rows):
                direction = direction_of([each.message for each in rows])
                if direction is not None:
                    by_messages[direction] += 1
                    unsettled = unsettled or rows[0].line
        if _agree(by_times, 1) or _agree(by_times, -1):
            return by_times[-1] > by_times[1]
        if unsettled and not _agree(by_messages, 1):
            seen = "seem to run newest first" if _agree(by_messages, -1) else "could run either way"
            raise LineError(
                unsettled,
                f"the messages {seen}, and no ISO times settle it, so an answer could get the wrong "
                f"question. {_SAY_WHICH}",
            )
        return False

    def _stored(self) -> Iterator[list[MessageRow]]:
        stored = self._disk.execute("SELECT conversation, row FROM rows ORDER BY conversation, rowid")
        for _, rows in groupby(stored, itemgetter(0)):
            self._reading.effort.spend(0)
            loaded = (json.loads(row) for _, row in rows)
            yield [MessageRow(Place(line, label), *rest) for line, label, *rest in loaded]


def unanswered(rows: list[MessageRow]) -> str:
    """Return the question of a conversation in which the chatbot never replied."""
    messages = [each.message for each in rows]
    asked = next((at for at, each in enumerate(messages) if role_of(each) in USERS), len(messages))
    return (
        ""
        if any(role_of(each) != "system" and role_of(each) not in USERS for each in messages[asked:])
        else question_in(messages)
    )


def in_order(line: int, messages: list[Message], order: Order | None) -> list[Message]:
    """Return a list of messages oldest first. A list runs that way unless something shows otherwise."""
    times = [_time(keyed(each)) for each in messages]
    if None not in times and len(set(times)) == len(times):
        return [each for _, each in sorted(zip(times, messages, strict=True), key=itemgetter(0))]
    if (
        not order
        and len(messages) > 2
        and role_of(messages[0]) in ASSISTANTS
        and direction_of(messages) == -1
    ):
        raise LineError(line, f"the messages seem to run newest first. {_SAY_WHICH}")
    return messages[::-1] if order == "newest-first" else messages


def conversation_of(line: int, fields: Fields) -> str:
    """Return what names a row's conversation: an id, or the JSON list that the row is in."""
    return conversation_id(fields) or _first(fields, _OTHER_IDS) or str(getattr(line, "within", 0) or "")


def conversation_id(fields: Fields) -> str:
    return _first(fields, _IDS)


def _first(fields: Fields, keys: tuple[str, ...]) -> str:
    return next((str(fields[key]) for key in keys if fields.get(key) not in (None, "")), "")


def _agree(votes: Counter[int], direction: int) -> bool:
    return votes[direction] > 0 and votes[direction] >= _AGREEMENT * (votes[1] + votes[-1])


def _is_timed(rows: list[MessageRow]) -> bool:
    return all(each.time is not None for each in rows)


def _time(fields: Fields) -> float | None:
    for given in (_first(fields, _NUMBERS), _first(fields, _TIMES)):
        with suppress(ValueError):
            return float(given)
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromisoformat(given.removesuffix(" UTC")).timestamp()
    return None
