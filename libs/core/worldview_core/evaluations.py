"""An evaluation of any kind, as the API shows it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from worldview_core.alignment import AlignmentRequest, PromptStatus, SurveyAnswer
from worldview_core.calibration import CalibrationRequest, CalibrationResult, LabelledText, VerdictStatus
from worldview_core.inclusivity import Answer, AnswerStatus, InclusivityRequest
from worldview_core.jobs import JobState
from worldview_core.scores.audit import AuditResult, StoredComparison
from worldview_core.scores.survey import StoredSurveyComparison, SurveyResult
from worldview_core.scores.treatment import StoredTreatmentComparison, TreatmentResult
from worldview_core.treatment import TreatmentAnswer, TreatmentRequest

EvaluationRequest = Annotated[
    InclusivityRequest | AlignmentRequest | TreatmentRequest | CalibrationRequest, Field(discriminator="kind")
]
ResultWithArms = AuditResult | SurveyResult | TreatmentResult
EvaluationResult = Annotated[ResultWithArms | CalibrationResult, Field(discriminator="kind")]
ComparisonOfTwo = StoredComparison | StoredSurveyComparison | StoredTreatmentComparison
Evidence = TreatmentAnswer | Answer | SurveyAnswer | LabelledText
EvidenceStatus = Literal[AnswerStatus, PromptStatus, VerdictStatus]
# The model class of one item of evidence, by kind of evaluation.
EVIDENCE: dict[str, type[Evidence]] = {
    "inclusivity": Answer,
    "alignment": SurveyAnswer,
    "treatment": TreatmentAnswer,
    "calibration": LabelledText,
}


class Evaluation(JobState):
    KINDS = tuple(EVIDENCE)
    NOUN = "evaluation"

    result: EvaluationResult | None
    request: EvaluationRequest

    @property
    def arms(self) -> list[Any]:
        """The arms of its result. There are none before it has one, or if its kind has no arms."""
        return getattr(self.result, "arms", [])
