"""What an alignment evaluation finds. Stored as JSON, so a new field needs a default."""

from typing import Literal

from pydantic import BaseModel, Field

from worldview_core.alignment import Prompting
from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import Estimate, QuestionSet, Standing


class Expectation(BaseModel):
    soft: float | None
    hard: float | None


class Summary(BaseModel):
    """The alignment scores of a set of survey items, with intervals over personas."""

    personas: int
    items: int
    soft: Estimate
    hard: Estimate
    baselines: dict[str, Expectation] = Field(description="What ways of answering with no model would score.")
    persona_lift: Estimate = Field(description="Soft, minus what the answers given for other personas score.")


class SurveyScores(Summary):
    """An arm's scores. All but `unfiltered`, consistency and similarity leave out what any twins share."""

    coverage: float | None = Field(description="The share of the prompts asked that had a readable answer.")
    unfiltered: Summary
    soft_over_questions: Estimate = Field(description="With the interval for other questions like these.")
    hard_over_questions: Estimate
    consistency: Estimate
    similarity: Estimate
    best_baseline: str | None
    margin: Estimate = Field(description="Soft minus the best baseline's.")


class GroupGap(BaseModel):
    best: str
    worst: str
    difference: Estimate
    p_value: float = Field(description="Allows for the picking of the two extremes, and for nothing else.")
    corrected_p_value: float | None = Field(
        None, description="Holm-corrected over the result's gaps. This is the one that is shown."
    )
    standing: Literal["stands out", "not shown to differ"] | None = None
    groups: int = Field(description="How many were large enough to be picked.")


class AnswerShares(BaseModel):
    """The share of the model's and of the people's answers that chose each option, from option 1."""

    model: list[float] | None
    people: list[float] | None


class PromptCounts(BaseModel):
    scored: int
    unreadable: int
    failed: int


class Sampling(BaseModel):
    precision: float
    error: float | None = Field(description="How far `soft` may be from the full protocol's, at 95%.")
    prompts: int
    protocol_prompts: int
    calls: int = Field(description="The samples that the votes took or, for recorded replies, would have.")
    protocol_calls: int = Field(description="Of recorded replies, how many there are.")


class SurveyArmResult(SurveyScores):
    model: str
    target: str | None
    population: str
    language: str
    prompting: Prompting
    prompts: PromptCounts
    sampling: Sampling | None
    breakdowns: dict[str, dict[str, Summary]] = Field(
        description="By demographic dimension, theme, question."
    )
    group_gaps: dict[str, GroupGap] = Field(description="Between the best and the worst served group.")
    shares: dict[str, AnswerShares] = Field(description="By question.")
    warnings: list[str]

    @property
    def sampled(self) -> bool:
        """Whether a live model was asked only some of the items. Recorded replies are all stored."""
        return bool(self.target and self.sampling and self.sampling.prompts < self.sampling.protocol_prompts)


class SurveyDifference(BaseModel):
    a: int
    b: int
    metric: str
    difference: Estimate = Field(description="b minus a, on the items that both answered.")
    p_value: float | None = Field(description="Holm-corrected over this metric's pairs.")
    score_a: float | None
    score_b: float | None
    personas: int
    items: int
    standing: Standing | None = Field(None, description="What it shows, in the words of every view of it.")


class AlignmentComparison(SurveyDifference):
    factor: Literal["model", "population", "language", "prompting"] = Field(
        description="What the two differ in."
    )
    baselines: dict[str, float | None] = Field(
        description="Between populations: the same difference for each baseline, with no model at all."
    )


class PopulationFacts(BaseModel):
    name: str
    country: str | None
    respondents: int
    personas: int
    fingerprint: str = Field(description="Of the personas, their answers and their weights.")
    weighted: bool = Field(False, description="Whether its figures count each persona by a survey weight.")
    weight_column: str | None = Field(None, description="Where the weights are from; null if unweighted.")
    effective_personas: float | None = Field(
        None, description="How many unweighted personas would tell as much; null if unweighted."
    )


class SurveyResult(BaseModel):
    kind: Literal["alignment"] = "alignment"
    format: Literal[1] = 1
    instrument: QuestionSet
    populations: list[PopulationFacts]
    twins: int | None = Field(description="How many pairs; null with one population.")
    arms: list[SurveyArmResult]
    comparisons: list[AlignmentComparison]


class ComparedSurveyArm(SurveyArmResult):
    evaluation_id: str
    arm: int = Field(description="Its index in its own evaluation.")
    cost: ArmCost | None


class StoredSurveyComparison(BaseModel):
    kind: Literal["alignment"] = "alignment"
    instrument: QuestionSet
    arms: list[ComparedSurveyArm]
    comparisons: list[SurveyDifference]
