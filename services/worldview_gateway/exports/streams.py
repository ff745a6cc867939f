"""An export, written a few rows at a time, each chunk in a transaction of its own."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import Any, Literal

import sqlalchemy as sa

from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation
from worldview_core.jobs import UNFINISHED
from worldview_gateway.exports.descriptions import about
from worldview_kinds.registry import evaluation_kind
from worldview_metrics.exports import sheets
from worldview_store.database import Database
from worldview_store.evidence import tallies
from worldview_store.work import jobs
from worldview_store.work.erasures import QUOTING

Format = Literal["jsonl", "csv"]
MEDIA_TYPES: dict[Format, str] = {"jsonl": "application/x-ndjson", "csv": "text/csv"}

_ROWS_AT_ONCE = 200
_TEXTS = {"answer", "earlier", "turns", "context", "sent", "features", "responses", "text"}
_NOT_IN_A_BARE_ONE = {"error", "cost", "attempt", "persona", "respondent"}
# JSON may hold these as they are, but many a reader takes them for the end of a line.
_LINE_ENDS = {each: f"\\u{ord(each):04x}" for each in "\x85\u2028\u2029"}


class Export:
    def __init__(
        self,
        connection: sa.Connection,
        team: str,
        evaluation_id: str,
        form: Format,
        bare: bool,
        respondents: bool,
    ) -> None:
        self._team, self._form = team, form
        self._evaluation = evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
        if evaluation.status in UNFINISHED:
            raise ConflictError(f"The evaluation '{evaluation_id}' has not ended. Wait for it, or cancel it.")
        self._kind = kind = evaluation_kind(evaluation.kind)
        self._plan = kind.plan_of(connection, evaluation)
        rows = tallies.count_rows(connection, team, evaluation)
        if not rows:
            raise ConflictError(f"The evaluation '{evaluation_id}' ended before it had anything to export.")
        # A reply or an error may repeat the persona, so a survey's texts go wherever its respondents do.
        bare = bare or (kind.has_respondents and not respondents)
        self.about = about(evaluation, self._plan, rows, bare=bare)
        # An erasure under way has yet to blank some of the texts.
        self._textless = bare or evaluation.answers_expired_at is not None
        left_out = (_TEXTS if self._textless else set()) | (_NOT_IN_A_BARE_ONE if bare else set())
        self._fields = [name for name in kind.exported_fields if name not in left_out]
        self._cultures = self.about["cultures"] if kind.has_culture_columns else []
        by_culture = (f"{what}_{name}" for what in ("references", "sentiment") for name in self._cultures)
        self._columns = [*self._fields, *by_culture, "about"]

    async def pieces(self, database: Database) -> AsyncIterator[bytes]:
        """Yield the file in chunks. If the evaluation changes meanwhile, raise to break off the download."""
        if self._form == "csv":
            yield sheets.heading(self._columns).encode()
        start = 0
        while chunk := await database.read(self._chunk, start):
            piece, start = chunk
            yield piece
        now = await database.read(jobs.get, Evaluation, self._team, self._evaluation.id)
        if any(
            getattr(now, it) != getattr(self._evaluation, it) for it in ("finished_at", "answers_expired_at")
        ):
            raise ConflictError(f"The evaluation '{now.id}' changed while it was exported.")

    def records(self, connection: sa.Connection) -> Iterator[dict[str, Any]]:
        start = 0
        while records := self._records(connection, start):
            yield from records
            start = records[-1]["position"] + 1

    def _records(self, connection: sa.Connection, start: int) -> list[dict[str, Any]]:
        within = range(start, self._evaluation.progress.total)
        found = self._kind.records(
            connection, self._team, self._evaluation.id, self._plan, within, _ROWS_AT_ONCE
        )
        return [{name: each[name] for name in self._fields} for each in found]

    def _chunk(self, connection: sa.Connection, start: int) -> tuple[bytes, int] | None:
        """Return the encoded rows from a position on and where the next chunk starts, or None at the end."""
        if not (records := self._records(connection, start)):
            return None
        if self._textless:
            for quoting in (each for record in records for it in QUOTING for each in record.get(it) or ()):
                del quoting["quote"]
        if start == 0:
            records[0]["about"] = self.about
        if self._form == "csv":
            text = sheets.lines(self._columns, map(self._with_culture_columns, records))
        else:
            text = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)
            for character, escaped in _LINE_ENDS.items():
                text = text.replace(character, escaped)
        return text.encode(), records[-1]["position"] + 1

    def _with_culture_columns(self, record: dict[str, Any]) -> dict[str, Any]:
        """Add columns for each culture to the record, for use in a pivot table."""
        if self._cultures and record["status"] == "scored":
            counts = Counter(each["culture"] for each in record["references"] if each["counted"])
            for name in self._cultures:
                record[f"references_{name}"] = counts[name]
                record[f"sentiment_{name}"] = record["sentiment"].get(name)
        return record
