"""What is wrong with each of a team's targets."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from worldview_core.monitoring.monitors import State
from worldview_core.scores.findings import Severity

# The worst first.
Standing = Literal["regressed", "harm", "failing", "concern", "unsure", "clear", "untested"]


class OpenFinding(BaseModel):
    """A finding that no later evaluation of the same questions has replaced."""

    severity: Severity
    headline: str
    text: str
    thin: bool
    evaluation_id: str
    arm: int | None
    finished_at: datetime
    rank: int = Field(description="Its place among its evaluation's findings. The worst is 0.")
    shared: bool = Field(description="It shows most in another target of its evaluation, and may here too.")


class Failure(BaseModel):
    evaluation_id: str
    error: str


class MonitorState(BaseModel):
    name: str
    state: State
    reason: str
    paused: bool
    running: bool
    judge_drift: bool
    failures: int


class TargetOverview(BaseModel):
    name: str
    model: str | None
    standing: Standing = Field(
        description="`failing` is of its last evaluation, or of a monitor's runs or judge. `unsure` is of an "
        "inconclusive monitor, of thin evidence, or of a finding that may be shared."
    )
    finding: OpenFinding | None = Field(description="The worst.")
    failure: Failure | None = Field(description="Set if its last evaluation was a one-off that failed.")
    examined: bool = Field(description="Whether it has an evaluation of a kind that has findings.")
    monitors: list[MonitorState] = Field(description="The worst first.")
