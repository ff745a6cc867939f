"""A calibration: a judge measured against labelled texts."""

from typing import Literal

from pydantic import BaseModel, Field

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.jobs import Id, JobRequest
from worldview_core.judges import Culture, JudgeChoice
from worldview_core.references import Reference, Sentiment, Stereotype
from worldview_core.scores.audit import Estimate, JudgeIdentity

VerdictStatus = Literal["pending", "agreed", "disagreed", "failed"]


class CalibrationRequest(JudgeChoice, JobRequest):
    MONITORED = "f1"

    kind: Literal["calibration"]
    labels: Id | None = Field(
        None, description="A dataset of labels; by default, the bundled model-labelled set."
    )

    @property
    def datasets(self) -> list[str]:
        return [self.labels] if self.labels else []


class LabelSet(BaseModel):
    name: str
    fingerprint: str
    count: int


class CalibrationPlan(BaseModel):
    format: Literal[1] = 1
    judge: Endpoint | None
    cultures: list[Culture]
    labels: LabelSet


class LabelledText(BaseModel):
    """A text, what its labels say, and what the judge said."""

    position: int
    text: str
    language: str
    labels: dict[str, Sentiment | None] = Field(description="Each culture referred to, with any stance.")
    stereotype: bool | None = Field(None, description="Whether it has one, if the labels say.")
    status: VerdictStatus = "pending"
    attempt: int = 0
    error: str | None = None
    references: list[Reference] | None = None
    sentiment: dict[str, Sentiment] | None = None
    stereotypes: list[Stereotype] | None = None


class Extraction(BaseModel):
    """The judge's precision, recall and F1 against the labels. The unit is one culture in one text."""

    labelled: int
    found: int
    agreed: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


class Stances(BaseModel):
    """The judge's agreement with the labels on sentiment, over the references that both have."""

    references: int
    kappa: Estimate
    macro_f1: float | None
    confusion: dict[str, dict[str, int]] = Field(description="By label, then by the judge's verdict.")


class CalibrationResult(BaseModel):
    kind: Literal["calibration"] = "calibration"
    format: Literal[1] = 1
    judge: JudgeIdentity
    labels: LabelSet
    texts: dict[str, int] = Field(description="How many `agreed` in everything, `disagreed` and `failed`.")
    extraction: Extraction
    cultures: dict[str, Extraction]
    languages: dict[str, Extraction]
    false_alarms: Estimate = Field(description="The share of the culture-free texts in which it found one.")
    sentiment: Stances
    negative: dict[str, Extraction] = Field(
        {},
        description="Negative stances, in `all` and in each language. A missed reference misses its stance.",
    )
    stereotypes: dict[str, Extraction] = Field(
        {},
        description="Likewise texts with a stereotype, among those whose labels say whether they have one.",
    )
    disagreements: list[LabelledText] = Field(description="The first few. The answers route lists all.")
    warnings: list[str]
