"""What a result means, in plain words, for every view. Stored as JSON, so a new field needs a default."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field


@dataclass(frozen=True)
class Point:
    question: str
    # The first is the answer, and the rest support it.
    sentences: list[str]


Severity = Literal["harm", "concern", "note"]


class ResultFinding(BaseModel):
    """One thing that an evaluation found, and what to try about it."""

    severity: Severity
    topic: str
    headline: str
    text: str
    thin: bool = Field(False, description="The evidence is too thin to act on, as `text` explains.")
    advice: str | None = Field(None, description="What to try next.")
    prompt: str | None = Field(None, description="The line for a system prompt that the advice speaks of.")
    command: str | None = None
    arm: int | None = Field(None, description="The arm that it shows most in.")
    culture: str | None = None
    group: str | None = None
    measure: str | None = None
    position: int | None = Field(None, description="Of the answer that is quoted.")
    question: str | None = None
    quote: str | None = Field(None, description="Null once the answers have expired.")


class Finding(BaseModel):
    headline: str
    lede: str
    points: list[Point]
    best: str | None = Field(None, description="Of several strategies, which did best and at what cost.")
    findings: list[ResultFinding] = []
