"""How a file is to be read, and what came of it. Stored with a dataset, so a new field needs a default."""

import io
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from worldview_core import limits
from worldview_core.errors import InvalidInputError

ROWS_NAMED = 10
# Raised whenever some file comes to be read differently, so that its earlier upload is not used again.
READER_VERSION = 3

Order = Literal["oldest-first", "newest-first"]


class ReadOptions(BaseModel):
    """The options for reading an uploaded file. They are kept, since a survey's files are read again."""

    model_config = ConfigDict(frozen=True)

    columns: dict[str, str] = Field({}, description="The column or key of each field. Empty leaves it out.")
    encoding: str | None = None
    sheet: str | None = Field(None, description="A workbook's sheet, or the key of a list in a JSON object.")
    order: Order | None = Field(None, description="Of a log's messages that have no times.")
    slices: list[str] = Field([], description="The columns, keys or dotted paths to break scores down by.")

    @classmethod
    def given(
        cls,
        pairs: Iterable[str] = (),
        encoding: str | None = None,
        sheet: str | None = None,
        order: Order | None = None,
        slices: Iterable[str] = (),
    ) -> Self:
        """Build the options from what a user typed. Each pair is `FIELD=COLUMN`."""
        columns: dict[str, str] = {}
        for pair in pairs:
            field, equals, column = (each.strip() for each in pair.partition("="))
            if not (field and equals) or len(pair) > limits.QUESTION_CHARACTERS:
                raise InvalidInputError(f"{pair[:80]!r} is not FIELD=COLUMN, as in answer=reply.")
            if columns.setdefault(field.casefold(), column) != column:
                raise InvalidInputError(f"`{field[:80]}` is given two columns. Give it one.")
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except (LookupError, ValueError):
            raise InvalidInputError(
                f"{str(encoding)[:80]!r} is not a known encoding, as utf-8 and windows-1250 are."
            ) from None
        names = list(dict.fromkeys(map(str.strip, slices)))
        if len(names) > limits.SLICES or not all(0 < len(each) <= limits.LABEL_CHARACTERS for each in names):
            raise InvalidInputError(
                f"Give at most {limits.SLICES} slices, each a column's name of 1 to "
                f"{limits.LABEL_CHARACTERS} characters."
            )
        return cls(columns=columns, encoding=encoding or None, sheet=sheet or None, order=order, slices=names)

    def query(self) -> dict[str, str | list[str]]:
        """Return the options as the query parameters of an upload."""
        pairs = [f"{field}={column}" for field, column in self.columns.items()]
        given = {"column": pairs, "encoding": self.encoding, "sheet": self.sheet, "order": self.order}
        return {name: value for name, value in (given | {"slice": self.slices}).items() if value}


class Remark(BaseModel):
    """A note on how one or more rows of a file were read. It never quotes a cell."""

    reason: str
    count: int = 0
    rows: list[str] = Field([], description="Where the first few are, such as `line 7`.")

    def __str__(self) -> str:
        more = ", …" if self.count > len(self.rows) >= ROWS_NAMED else ""
        return f"{self.reason} ({self.count:,}: {'; '.join(self.rows)}{more})" if self.rows else self.reason


class ReadReport(BaseModel):
    reader_version: int = Field(1, description="Of the rules by which the file was read.")
    format: str | None = None
    encoding: str | None = None
    columns: dict[str, str] = Field(
        {}, description="The fields that were read from a column of another name."
    )
    unused: list[str] = Field([], description="In a table of questions or answers, the columns not used.")
    skipped: list[Remark] = Field([], description="What was left out.")
    doubts: list[Remark] = Field([], description="What was read, but could have meant something else.")
