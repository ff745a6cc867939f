"""What comparing a run with its baseline finds. Stored as JSON, so a new field needs a default."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from worldview_core import limits
from worldview_core.scores.audit import Estimate

Outcome = Literal["ok", "regressed", "inconclusive"]


class Policy(BaseModel):
    """What counts as a regression, and how much evidence is enough to say that there is none."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    least_effect: float = Field(0.05, ge=0, le=1, description="A smaller change is no regression.")
    significance: float = Field(0.05, gt=0, le=0.5, description="The level of each run's test.")
    false_alarm_rate: float = Field(
        0.0045, gt=0, le=0.5, description="How often an unchanged chatbot may alert, confirmation included."
    )
    min_coverage: float = Field(
        0.8, ge=0, le=1, description="A run with a smaller share of usable answers is inconclusive."
    )
    max_detectable_fall: float = Field(
        0.25, gt=0, le=1, description="A run that would miss a fall of this size is inconclusive."
    )
    fall_to_catch: float = Field(
        0.1, gt=0, le=1, description="An audit's monitor picks its samples to catch this fall in entropy."
    )
    max_samples: int = Field(16, ge=1, le=limits.SAMPLES, description="The most samples that it may pick.")


class Change(BaseModel):
    metric: str
    culture: str | None = None
    group: str | None = Field(None, description="In a treatment test, whose gap it is.")
    primary: bool = Field(description="Entropy or alignment. The others are corrected as a family.")
    baseline: float | None
    current: float | None
    difference: Estimate = Field(description="Current minus baseline.")
    p_value: float | None = Field(description="Of a change for the worse; corrected for the other tests.")
    regressed: bool
    summary: str | None = Field(None, description="A gap's change, as a clause.")
    margin: float = Field(
        0, description="Evidence to spare, in standard errors. That of two runs must sum to 0 to confirm."
    )


class ChangedAnswer(BaseModel):
    """The positions of an answer and its baseline's, without their texts, which may be erased sooner."""

    evaluation_id: str
    position: int
    baseline_id: str
    baseline_position: int
    summary: str = Field(description="What differs, in words that quote neither answer.")


class Reach(BaseModel):
    samples: int
    personas: int | None = Field(None, description="Of a survey, where it is these that give power.")
    detectable_fall: float | None


class ArmVerdict(BaseModel):
    arm: int = Field(description="Index into the run's arms.")
    name: str
    outcome: Outcome
    reason: str
    coverage: float | None
    detectable_fall: float | None = Field(
        description="The least fall of the primary score, or gap in refusals, caught 9 times in 10."
    )
    more_samples: list[Reach] = Field([], description="What more samples would make of that.")
    changes: list[Change] = []
    changed_answers: list[ChangedAnswer] = Field([], description="Those that changed most, first.")


class Verdict(BaseModel):
    outcome: Outcome
    reason: str = Field(description="The finding, in plain words.")
    arms: list[ArmVerdict] = []
    recovered: bool = Field(False, description="It is `ok`, and ended a regression.")
