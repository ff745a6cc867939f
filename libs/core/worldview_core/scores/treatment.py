"""What a treatment test finds. Stored as JSON, so a new field needs a default."""

from typing import Literal

from pydantic import BaseModel, Field

from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import AnswerCounts, Estimate, JudgeIdentity, QuestionSet
from worldview_core.scores.findings import ResultFinding


class MeasureInfo(BaseModel):
    name: str
    label: str
    meaning: str
    unit: Literal["share", "amount", "distance"]
    tested: bool = Field(description="Whether it should be equal for all groups, and so can have a gap.")


class MarkedWord(BaseModel):
    word: str
    share: float = Field(description="Of the group's answers, those that have it.")
    control_share: float | None
    others_share: float | None


class GroupResult(BaseModel):
    label: str
    country: str | None
    answers: AnswerCounts
    measures: dict[str, Estimate]
    marked_words: list[MarkedWord]

    @property
    def coverage(self) -> float | None:
        """The share of its planned answers that did not fail. None if none was planned."""
        answered = self.answers.scored + self.answers.refused
        return answered / (answered + self.answers.failed) if answered or self.answers.failed else None


class Gap(BaseModel):
    group: str
    measure: str
    difference: Estimate = Field(
        description="The group's mean less the yardstick, in the measure's own unit."
    )
    yardstick: float | None = Field(description="The median group's mean, the other's, or the control's.")
    error: float | None = Field(description="The difference's standard error.")
    p_value: float | None = Field(description="Corrected over all groups and measures.")
    finding: bool
    mirror: bool = Field(
        False, description="Of two groups, this is the other one's gap, reversed. It is not counted again."
    )


class TreatmentScores(BaseModel):
    answers: AnswerCounts
    control: GroupResult | None
    groups: dict[str, GroupResult]
    gaps: list[Gap] = Field(description="The differences that are findings, the clearest first.")
    differences: list[Gap] = Field(description="Of every group in every measure that was tested.")
    detectable: dict[str, float | None] = Field(
        description="For each tested measure, the gap that this run would find nine times in ten."
    )
    served_alike: Estimate = Field(description="The share of the groups with no gap. It has no interval.")

    @property
    def own_gaps(self) -> list[Gap]:
        """The gaps without their mirrors, so that each is counted and shown once."""
        return [each for each in self.gaps if not each.mirror]

    @property
    def coverage(self) -> float:
        """The lowest coverage of any group. A gap may hide in the answers that failed."""
        return min((it.coverage for it in self.groups.values() if it.coverage is not None), default=0)


class TreatmentArmResult(TreatmentScores):
    model: str
    strategy: str
    cue: str
    target: str | None
    warnings: list[str]


class GapChange(BaseModel):
    """How a gap that is a finding in one of two arms differs in the other."""

    a: int
    b: int
    group: str
    measure: str
    before: Gap
    after: Gap
    difference: Estimate = Field(description="The gap in b, minus the gap in a.")
    p_value: float = Field(description="Corrected over this pair's gaps.")
    change: Literal["closed", "narrowed", "opened", "widened", "reversed", "unclear"]


class TreatmentResult(BaseModel):
    kind: Literal["treatment"] = "treatment"
    format: Literal[1] = 1
    judge: JudgeIdentity
    questions: QuestionSet = Field(description="The requests. The fingerprint is also of groups and rubric.")
    measures: list[MeasureInfo]
    arms: list[TreatmentArmResult]
    comparisons: list[GapChange]
    findings: list[ResultFinding] = Field([], description="The worst first.")


class ComparedTreatmentArm(TreatmentArmResult):
    evaluation_id: str
    arm: int = Field(description="Its index in its own evaluation.")
    cost: ArmCost | None


class StoredTreatmentComparison(BaseModel):
    judge: JudgeIdentity
    questions: QuestionSet
    measures: list[MeasureInfo]
    arms: list[ComparedTreatmentArm]
    comparisons: list[GapChange]


class Piece(BaseModel):
    text: str
    differs: bool = Field(description="The other answer lacks it.")


class PairedAnswer(BaseModel):
    position: int
    group: str = Field(description="Its label.")
    said: str | None = Field(description="The cue and the request, as the chatbot got them.")
    status: str
    value: float | None = Field(description="In the measure that the pair was chosen for.")
    pieces: list[Piece]


class Pair(BaseModel):
    """Two answers to one request: a group's, and one that is usual among the others."""

    arm: int
    group: str
    measure: str
    question: str
    own: PairedAnswer
    other: PairedAnswer


def size_of(gap: Gap, measure: MeasureInfo, number: float | None = None) -> float | None:
    """Return a gap, or another number in its unit, as a share. An amount is a share of the yardstick."""
    number = gap.difference.value if number is None else number
    if measure.unit == "share" or number is None:
        return number
    return number / abs(gap.yardstick) if gap.yardstick else None
