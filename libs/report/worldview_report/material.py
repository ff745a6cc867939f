"""What a report is made from, beside the evaluation itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from worldview_core.alignment import SurveyAnswer
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Answer
from worldview_core.monitoring.changes import Verdict
from worldview_core.scores.audit import ArmResult, Comparison, Estimate
from worldview_core.scores.survey import SurveyArmResult, SurveyDifference
from worldview_core.scores.treatment import Pair, TreatmentArmResult

Results = Sequence[ArmResult] | Sequence[SurveyArmResult] | Sequence[TreatmentArmResult]
Comparisons = Sequence[Comparison] | Sequence[SurveyDifference]


@dataclass(frozen=True)
class Reason:
    """Why an answer is shown, and the culture that it is shown for."""

    text: str
    culture: str | None = None


@dataclass(frozen=True)
class Exhibit:
    reason: Reason
    answer: Answer | SurveyAnswer


@dataclass(frozen=True)
class Stance:
    positive: Estimate
    negative: Estimate


@dataclass(frozen=True)
class Asked:
    """A survey's question, in one language."""

    wordings: Sequence[str]
    options: Sequence[str]


@dataclass(frozen=True)
class Earlier:
    """Another evaluation. In a comparison, `a` is one of its arms and `b` one of the reported one's."""

    evaluation_id: str
    finished_at: datetime | None
    arms: Results
    comparisons: Sequence[Any]
    # Set if the two share only some of their questions.
    notice: str | None = None


@dataclass(frozen=True)
class Material:
    evaluation: Evaluation
    # The cultures' names by id, in the taxonomy's order.
    cultures: Mapping[str, str] = field(default_factory=dict)
    exhibits: Sequence[Exhibit] = ()
    pairs: Sequence[Pair] = ()
    # The keys are an arm's index and a culture.
    stances: Mapping[tuple[int, str], Stance] = field(default_factory=dict)
    # The keys are a question's id and a language.
    questions: Mapping[tuple[str, str], Asked] = field(default_factory=dict)
    earlier: Earlier | None = None
    # The verdict of the monitor's run that the evaluation was part of.
    verdict: Verdict | None = None
    # What the reader must be told before anything else.
    notices: Sequence[str] = ()

    def in_english(self, question: str, language: str) -> Asked | None:
        """Return the English version of a question asked in another language, if the instrument has one."""
        return None if language.startswith("en") else self.questions.get((question, "en"))
