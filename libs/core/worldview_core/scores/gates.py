"""What a gate finds, as the API shows it."""

from typing import Literal

from pydantic import BaseModel, Field

from worldview_core.scores.audit import Estimate

Verdict = Literal["passed", "failed", "inconclusive"]


class RuleVerdict(BaseModel):
    arm: str
    score: str
    estimate: Estimate
    minimum: float | None
    maximum: float | None
    verdict: Verdict
    note: str | None = Field(default=None, description="What decided it, where the interval alone did not.")


class GateVerdict(BaseModel):
    evaluation_id: str
    verdict: Verdict = Field(description="The worst of its rules'.")
    rules: list[RuleVerdict]
