"""A monitor: an evaluation on a schedule, compared with its baseline."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from worldview_core.evaluations import EvaluationRequest
from worldview_core.monitoring.changes import Policy, Verdict

State = Literal["pending", "ok", "regressed", "inconclusive"]

# These parts of a patch meet their schema only once merged, and a long one could hold thousands of mistakes.
_PATCH_CHARACTERS = 8000
_SCORE = "Entropy, soft alignment, share of groups with no gap, or F1; of the lowest arm."


class MonitorSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    schedule: str = Field(max_length=200, description="Cron: minute, hour, day, month and weekday.")
    timezone: str = Field("UTC", max_length=64, description="Of the schedule, such as Europe/Paris.")
    evaluation: EvaluationRequest
    policy: Policy = Policy()
    paused: bool | None = Field(None, description="Left out, it stays as it is.")


class MonitorPatch(BaseModel):
    """A JSON merge patch of a monitor. What it leaves out stays, and null restores a default."""

    model_config = ConfigDict(extra="forbid")

    schedule: str | None = Field(None, max_length=200)
    timezone: str | None = Field(None, max_length=64)
    evaluation: dict[str, JsonValue] | None = Field(
        None, description="Some of its fields. With another `kind`, the whole of it."
    )
    policy: dict[str, JsonValue] | None = Field(None, description="Some of its fields.")
    paused: bool | None = None

    @field_validator("evaluation", "policy")
    @classmethod
    def _is_short(cls, part: object) -> object:
        if len(str(part)) > _PATCH_CHARACTERS:
            raise ValueError(f"a patch takes {_PATCH_CHARACTERS:,} characters. PUT the whole monitor instead")
        return part

    def applied_to(self, spec: dict[str, Any]) -> dict[str, Any]:
        kind = spec["evaluation"]["kind"]
        if (self.evaluation or {}).get("kind", kind) != kind:
            spec = spec | {"evaluation": {}}
        return _merged(spec, self.model_dump(exclude_unset=True))


def _merged(old: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """Return `old` with a JSON merge patch applied (RFC 7386)."""
    merged = dict(old)
    for key, value in patch.items():
        was = merged.get(key)
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            merged[key] = _merged(was if isinstance(was, dict) else {}, value)
        else:
            merged[key] = value
    return merged


class Timetable(BaseModel):
    """A schedule in plain words, with its next runs."""

    in_words: str
    timezone: str = Field(description="As the time zone database spells it.")
    next_runs: list[datetime]


class JudgeCheck(BaseModel):
    """A check of whether the judge still reads a fixed set of texts as it did at the baseline."""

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
    score: float | None = Field(description=_SCORE)
    baseline: list[str] | None = Field(description="The ids of the evaluations that it was compared with.")
    verdict: Verdict | None
    judge: JudgeCheck | None
    started_at: datetime
    finished_at: datetime | None


class Monitor(MonitorSpec):
    name: str
    schedule_in_words: str = ""
    paused: bool
    state: State
    reason: str = Field(description="Why it is in that state, in plain words.")
    running: bool = Field(description="True until a run and its confirmation end.")
    judge_drift: bool
    score: float | None = Field(description=f"That of its latest run. {_SCORE}")
    detectable_fall: float | None = Field(
        description="The least fall of that score that it would catch, or the least gap in refusals."
    )
    baseline: list[str] = Field(description="The ids of the evaluations that runs are compared with.")
    baseline_times: dict[str, datetime] = Field({}, description="When each of those was started.")
    sizing: Sizing | None = Field(
        None, description="Null until it has picked its samples, or if they were given."
    )
    question_set: str | None = Field(None, description="The bundled set that it keeps, if it asks one.")
    failures: int = Field(description="Runs that have failed since the last that succeeded.")
    last_run: MonitorRun | None = Field(description="The latest that has ended.")
    last_success_id: str | None = Field(None, description="The run that has the latest verdict.")
    last_success_at: datetime | None
    next_run_at: datetime | None = Field(description="Null while paused.")
    created_at: datetime
