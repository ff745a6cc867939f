"""Results that are computed at once and not stored: judgments of a few texts, and stand-alone scores."""

from pydantic import BaseModel, Field

from worldview_core.references import CountedReference, Counting, Coverage, Reference, Sentiment, Stereotype
from worldview_core.scores.audit import JudgeIdentity


class Judgment(BaseModel):
    references: list[Reference] | None = Field(None, description="Null if the judge failed on this text.")
    sentiment: dict[str, Sentiment] | None = None
    stereotypes: list[Stereotype] | None = Field(None, description="Null if the judge did not say.")
    judge_faults: int = Field(0, description="References dropped because their quote is not in the text.")
    language: str | None = Field(None, description="As the built-in judge identified it.")
    coverage: Coverage = Field(
        "full",
        description="Unless `full`, finding no reference in this language is no sign that there is none.",
    )
    error: str | None = None


class CountedJudgment(Judgment, Counting):
    """A judgment of an answer that also says which references count, given what its user said."""

    references: list[CountedReference] | None = None  # type: ignore[assignment]
    asked_in: str | None = None


class Analysis(BaseModel):
    judge: JudgeIdentity
    results: list[Judgment] = Field(description="One per text, in order.")


class Distribution(BaseModel):
    pds: dict[str, float] | None = Field(description="Null when there is no reference.")
    entropy: float | None


class Agreement(BaseModel):
    items: int = Field(description="How many wordings both sides answered.")
    soft: float | None
    hard: float | None
    consistency: float | None
