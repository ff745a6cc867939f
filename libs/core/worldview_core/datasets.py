"""An uploaded file, as the API shows it."""

from datetime import datetime

from pydantic import BaseModel, Field

from worldview_core.readings import ReadOptions, ReadReport

# The model of an answer whose file names none.
UNNAMED = "unnamed"


class Contents(BaseModel):
    rows: int
    questions: int | None = Field(None, description="How many distinct questions.")
    fingerprint: str | None = Field(None, description="Of the questions, whatever the file's format.")
    arms: list[dict[str, str]] = Field([], description="In a file of answers, in order of first appearance.")
    countries: dict[str, int] = Field({}, description="In a population's file, with the rows of each.")
    slices: list[str] = Field([], description="The columns that its rows' scores can be broken down by.")
    options: ReadOptions = Field(ReadOptions(), description="How the upload asked for the file to be read.")
    reading: ReadReport = Field(
        ReadReport(), description="What the file was taken for, and what was skipped."
    )

    @property
    def rereading(self) -> ReadOptions:
        """The options that read a stored file as its upload did, whatever a later reader would detect."""
        columns = self.options.columns
        if self.arms and all(arm.get("model") == UNNAMED for arm in self.arms):
            columns = columns | {"model": ""}
        encoding = self.options.encoding or self.reading.encoding
        return self.options.model_copy(update={"columns": columns, "encoding": encoding})


class Dataset(Contents):
    id: str
    kind: str
    filename: str
    sha256: str
    created_at: datetime
