"""The latest scores of a target, which the gauges show, and the points of their history."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar, Literal, get_args

from pydantic import BaseModel, Field

from worldview_core.fingerprint import fingerprint
from worldview_core.scores.audit import Scores
from worldview_core.scores.survey import SurveyScores
from worldview_core.scores.treatment import TreatmentScores


class _Latest(BaseModel):
    # The fields that tell a target's series apart, besides their source.
    LABELS: ClassVar[tuple[str, ...]]

    team: str
    target: str
    source: str
    monitor: str
    # Scores of traffic have no evaluation.
    evaluation_id: str | None
    finished_at: datetime


class LatestAudit(Scores, _Latest):
    LABELS = ("strategy",)

    kind: Literal["inclusivity"] = "inclusivity"
    strategy: str


class LatestSurvey(SurveyScores, _Latest):
    LABELS = ("population", "language", "prompting")

    kind: Literal["alignment"] = "alignment"
    population: str
    language: str
    prompting: str


class LatestTreatment(TreatmentScores, _Latest):
    LABELS = ("strategy", "cue")

    kind: Literal["treatment"] = "treatment"
    strategy: str
    cue: str


class _Point(BaseModel):
    # Results are large, so `basis_of` is given only these parts of one.
    PARTS: ClassVar[tuple[str, ...]] = ("judge", "questions")

    id: int
    basis: dict[str, str] = Field(
        description="Fingerprints of what it was measured with. Points compare only if all are equal."
    )
    on_gauges: bool = Field(description="False if the gauges passed over it, as measured otherwise.")

    @classmethod
    def basis_of(cls, result: Mapping[str, Any], request: Mapping[str, Any]) -> dict[str, str]:
        return {name: result[name]["fingerprint"] for name in cls.PARTS}


class AuditPoint(LatestAudit, _Point):
    pass


class SurveyPoint(LatestSurvey, _Point):
    PARTS = ("instrument", "populations")

    @classmethod
    def basis_of(cls, result: Mapping[str, Any], request: Mapping[str, Any]) -> dict[str, str]:
        protocol = ("question_ids", "wordings", "samples", "temperature")
        return {
            "questions": result["instrument"]["fingerprint"],
            # This covers both populations, since what twins share is left out of each one's scores.
            "personas": fingerprint(sorted(each["fingerprint"] for each in result["populations"])),
            "protocol": fingerprint([request.get(name) for name in protocol]),
        }


class TreatmentPoint(LatestTreatment, _Point):
    pass


LatestScores = LatestAudit | LatestSurvey | LatestTreatment
Point = AuditPoint | SurveyPoint | TreatmentPoint
LATEST: dict[str, type[LatestScores]] = {it.model_fields["kind"].default: it for it in get_args(LatestScores)}
POINTS: dict[str, type[Point]] = {it.model_fields["kind"].default: it for it in get_args(Point)}
