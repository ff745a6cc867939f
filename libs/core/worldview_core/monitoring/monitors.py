"""A monitor: an evaluation on a schedule, compared with its baseline."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from worldview_core.evaluations import EvaluationRequest
from worldview_core.monitoring.changes import Policy, Verdict

State = Literal["pending", "ok", "regressed", "inconclusive"]


class MonitorSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    schedule: str = Field(max_length=200, description="Cron: minute, hour, day, month and weekday.")
    timezone: str = Field("UTC", max_length=64, description="Of the schedule, such as Europe/Paris.")
    evaluation: EvaluationRequest
    policy: Policy = Policy()
    paused: bool | None = Field(None, description="Left out, it stays as it is.")


class JudgeCheck(BaseModel):
    """How the judge now reads a fixed set of texts."""

    texts: int
    agreement: float = Field(description="The share of them that it reads as it did at the baseline.")
    drifted: bool


class Sizing(BaseModel):
    """The size that a monitor picked for its runs, and what that costs."""

    samples: int = Field(description="Answers to each question, in a run.")
    baseline_samples: int
    detectable_fall: float | None = Field(
        description="The least fall in entropy that it catches at that size, with a margin for chance."
    )
    enough: bool = Field(description="Whether that is the policy's `fall_to_catch`, or less.")
    needed_samples: int | None = Field(
        description="The fewest that would be enough. Null if no number would."
    )
    calls_per_run: int = Field(description="A run that has to be confirmed takes twice as many.")
    tokens_per_run: int | None
    cost_per_run: float | None = Field(description="Null unless the endpoints have prices.")
    summary: str = Field(description="All of this, in plain words.")


class MonitorRun(BaseModel):
    id: str
    trigger: Literal["schedule", "manual"]
    status: Literal["running", "succeeded", "failed"]
    evaluation_id: str | None
    confirmation_id: str | None = Field(
        description="The second evaluation, if the first would raise or end a regression."
    )
    state: State | None = Field(description="The monitor's, as this run left it.")
    reason: str | None
    score: float | None = Field(description="Entropy, or soft alignment; of the lowest arm.")
    baseline: list[str] | None = Field(description="The ids of the evaluations that it was compared with.")
    verdict: Verdict | None
    judge: JudgeCheck | None
    started_at: datetime
    finished_at: datetime | None


class Monitor(MonitorSpec):
    name: str
    paused: bool
    state: State
    reason: str = Field(description="Why it is in that state, in plain words.")
    running: bool = Field(description="True until a run and its confirmation end.")
    judge_drift: bool
    score: float | None = Field(description="The latest entropy, or soft alignment; of the lowest arm.")
    detectable_fall: float | None = Field(description="The least fall of that score that it would catch.")
    baseline: list[str] = Field(description="The ids of the evaluations that runs are compared with.")
    sizing: Sizing | None = Field(
        None, description="Null until it has picked its samples, or if they were given."
    )
    question_set: str | None = Field(None, description="The bundled set that it keeps, if it asks one.")
    failures: int = Field(description="Runs that have failed since the last that succeeded.")
    last_run: MonitorRun | None = Field(description="The latest that has ended.")
    last_success_at: datetime | None
    next_run_at: datetime | None = Field(description="Null while paused.")
    created_at: datetime
