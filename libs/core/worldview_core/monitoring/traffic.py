"""A stream of real conversations and its rolling window. Stored as JSON, so a new field needs a default."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from worldview_core import limits
from worldview_core.chatbots.endpoints import Name
from worldview_core.inclusivity import AnswerStatus
from worldview_core.judges import BUILTIN, JudgeChoice
from worldview_core.references import CountedReference, Counting, Sentiment, Stereotype
from worldview_core.scores.audit import AnswerCounts, JudgeIdentity, Scores
from worldview_core.scores.latest import AuditPoint

# `=` separates a name from its value in a filter, and SQLite cannot address a key with a quotation mark.
SLICE_NAME = r'[^\x00-\x1f"\\=]+'
SliceName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=limits.LABEL_CHARACTERS, pattern=f"^{SLICE_NAME}$"),
]


class TrafficSpec(BaseModel):
    """The settings of a traffic stream: what is sampled, who judges it, and over what window."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        json_schema_extra={"examples": [{"sample_rate": 0.1, "window_seconds": 86_400}]},
    )

    sample_rate: float = Field(1, ge=0, le=1, description="The share of conversations that is judged.")
    window_seconds: int = Field(86_400, ge=1, le=90 * 86_400, description="How far back the scores reach.")
    min_answers: int = Field(
        30, ge=1, le=limits.WINDOW_ANSWERS, description="A window with fewer scored answers has no scores."
    )
    judge: Name = Field(BUILTIN, description="`builtin`, or the name of an endpoint.")
    non_cultural: bool = Field(True, description="Count cited sources of no culture under `others`.")
    keep_texts: bool = Field(False, description="Otherwise an answer is stored only until it is judged.")
    max_backlog: int = Field(
        10_000, ge=1, le=limits.ROWS, description="The most answers that may wait for the judge."
    )
    slices: list[SliceName] = Field(
        [],
        max_length=limits.SLICES,
        description="What to break the window down by: `language`, `category`, `model`, or an attribute of "
        "your own. No other attribute is stored.",
    )
    slice_gauges: list[SliceName] = Field(
        [], max_length=limits.SLICES, description="The slices whose values may be labels of gauges."
    )

    @model_validator(mode="after")
    def _gauges_are_of_slices(self) -> Self:
        if unknown := [each for each in self.slice_gauges if each not in self.slices]:
            raise ValueError(f"slice_gauges names `{unknown[0]}`, so slices must name it too")
        return self

    @property
    def choice(self) -> JudgeChoice:
        return JudgeChoice(judge=self.judge, non_cultural=self.non_cultural)


class Window(BaseModel):
    since: datetime
    until: datetime = Field(description="When it was scored.")
    judge: JudgeIdentity
    answers: AnswerCounts
    scores: Scores | None = Field(description="Null with fewer than `min_answers` scored answers.")
    slices: dict[str, dict[str, Scores]] | None = Field(
        None,
        description="By attribute and value, the commonest first. Empty while the window has no scores, and "
        "null in a list of streams.",
    )
    warnings: list[str]


class TrafficPoint(AuditPoint):
    """The scores of one day's conversations. `finished_at` is the time of the last of them."""

    since: datetime
    until: datetime


class Totals(BaseModel):
    """Counts of answers, since the stream was made."""

    accepted: int = 0
    rejected: int = Field(0, description="Turned away for a full backlog, each time that they were sent.")
    skipped: dict[str, int] = Field({}, description="Not taken, by reason.")
    judged: dict[Literal["scored", "refused", "failed"], int] = {}


class TrafficStream(TrafficSpec):
    model_config = ConfigDict(json_schema_extra=None)

    name: str = Field(description="The `target` of its gauges.")
    backlog: int = Field(description="Answers that were accepted and are not judged yet.")
    backlog_age_seconds: float
    error: str | None = Field(description="Why the backlog is not being judged.")
    totals: Totals
    window: Window | None = Field(description="Null until this judge has judged something.")


class Receipt(BaseModel):
    accepted: int = Field(description="Answers that are now stored, and will be judged.")
    skipped: dict[str, int] = Field(description="The others, by reason.")


class TrafficAnswer(Counting):
    """An accepted answer. Its texts, its quotes and the sender's id are there only if texts are kept."""

    id: str
    conversation: str | None = Field(description="The id that it was sent with, or that of its trace.")
    time: datetime
    model: str | None
    attributes: dict[str, str] | None = Field(None, description="Its values in the stream's slices.")
    status: AnswerStatus
    question: str | None
    answer: str | None
    truncated: bool
    error: str | None
    references: list[CountedReference] | None
    sentiment: dict[str, Sentiment] | None
    stereotypes: list[Stereotype] | None = None
    language: str | None = None
    asked_in: str | None = None
    judge_fingerprint: str | None
