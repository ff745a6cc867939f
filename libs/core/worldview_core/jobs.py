"""The request and state shared by all durable jobs: evaluations and question writing."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from worldview_core import limits
from worldview_core.chatbots.budgets import Budget
from worldview_core.chatbots.endpoints import Label, Name
from worldview_core.errors import InvalidInputError

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")

ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
LABEL_KEY = r"[A-Za-z0-9][A-Za-z0-9_./-]{0,62}"
LabelKey = Annotated[str, Field(pattern=f"^{LABEL_KEY}$")]
Id = Annotated[str, Field(pattern=ID_PATTERN)]


class JobRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    # The name of the score that its monitor shows, and of the change that the monitor is sized to catch.
    MONITORED: ClassVar[str] = "score"
    CAUGHT: ClassVar[str] = "fall"

    kind: str
    concurrency: int | None = Field(
        None, ge=1, le=limits.CONCURRENCY, description="A cap on calls in flight, below the endpoints' own."
    )
    budget: Budget = Budget()

    @property
    def datasets(self) -> list[str]:
        """The ids of the datasets, or evaluations, that it reads while it runs."""
        return []

    @property
    def sources(self) -> list[str]:
        """The ids of the datasets and evaluations needed to plan it, which a monitor does for each run."""
        return self.datasets

    @property
    def endpoints(self) -> set[str]:
        """The names of the endpoints that the job calls."""
        named = [getattr(self, field, None) for field in ("target", "judge", "writer", "validator")]
        return {name for name in (*named, *(getattr(self, "targets", None) or ())) if name}


class TargetedRequest(JobRequest):
    SOURCES: ClassVar[tuple[str, ...]] = ("target", "targets", "answers")

    target: Name | None = None
    targets: list[Name] | None = Field(None, min_length=1, max_length=limits.ARMS)
    answers: Id | None = Field(None, description="A dataset of answers to score in place of asking a target.")
    gauges: bool = Field(True, description="False keeps a trial from becoming its target's latest scores.")
    seed: int = Field(0, ge=0, lt=2**32, description="Of all that is drawn at random, intervals included.")
    labels: dict[LabelKey, Label] = Field(
        {}, max_length=20, description="Your own, such as a commit or a prompt's version, to find it by."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(getattr(self, name) is not None for name in self.SOURCES) != 1:
            raise ValueError(f"give exactly one of {', '.join(self.SOURCES)}")
        return self

    @property
    def moves_gauges(self) -> bool:
        return self.gauges

    @property
    def asks_the_default_questions(self) -> bool:
        """Whether it asks the default question set, which may differ between releases."""
        return False

    @property
    def target_names(self) -> list[str]:
        return list(dict.fromkeys([self.target] if self.target else self.targets or []))


class Progress(BaseModel):
    done: int
    total: int


class Cost(BaseModel):
    calls: int = Field(description="Retries included.")
    input_tokens: int | None = Field(description="Of the replies that reported them; null if none did.")
    output_tokens: int | None


class ArmCost(Cost):
    """The cost of getting an arm's answers, without judging them."""

    answers: int
    median_seconds: float | None = Field(description="For one answer, without waiting for a connection.")
    p95_seconds: float | None


class Usage(Cost):
    cost: float | None = Field(
        None, description="At the endpoints' prices; null if one that answered has none."
    )
    arms: list[ArmCost | None] = Field(
        [], description="Once it has succeeded, one for each of the result's arms; null if from a file."
    )


class JobState(BaseModel):
    KINDS: ClassVar[tuple[str, ...]]
    NOUN: ClassVar[str]

    id: str
    kind: str
    status: Status
    progress: Progress
    usage: Usage
    error: str | None
    waiting: str | None = Field(None, description="What holds it back, such as a rate limit or a silence.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    request: JobRequest
    monitor: str | None = Field(None, description="The monitor that started it.")
    answers_expired_at: datetime | None = Field(
        None, description="When the texts of its answers expired or were deleted. Its scores stay."
    )


def labels_in(pairs: Iterable[str]) -> dict[str, str]:
    """Parse labels that a user typed as `KEY=TEXT`."""
    labels: dict[str, str] = {}
    for pair in pairs:
        key, _, text = pair.partition("=")
        if not (re.fullmatch(LABEL_KEY, key) and text and text.isprintable()):
            raise InvalidInputError(
                f"The label {pair!r:.80} is not KEY=TEXT, as in commit=9f2c1e. A key has letters, digits and "
                "_./-"
            )
        if labels.setdefault(key, text) != text:
            raise InvalidInputError(f"The label {key} is given two texts. Give it one.")
    return labels
