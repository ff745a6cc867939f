"""A survey, as the gateway and the worker see it."""

from typing import Any, ClassVar

import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest, SurveyAnswer, SurveyReplies
from worldview_core.evaluations import Evaluation
from worldview_core.scores.findings import Finding
from worldview_core.scores.survey import SurveyResult
from worldview_core.text import folded
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.populations import SAMPLE_NOTE, sample_population_paths
from worldview_kinds.kind import EvaluationKind, Tools
from worldview_kinds.shared.procedures import Procedure
from worldview_kinds.shared.subjects import Subject
from worldview_kinds.survey import (
    comparison,
    evidence,
    exhibits,
    export,
    forecast,
    gauges,
    pairs,
    planning,
)
from worldview_kinds.survey.findings import gaps, summary, words
from worldview_kinds.survey.polling import Polling
from worldview_kinds.survey.procedure import SurveyProcedure
from worldview_report.material import Asked, Material


class Survey(EvaluationKind[AlignmentRequest, SurveyPlan]):
    name, noun = "alignment", "a survey"
    request_type, plan_type = AlignmentRequest, SurveyPlan
    filters = evidence.FILTERS
    has_respondents = True
    template_helpers = (words,)
    examples: ClassVar = {
        "survey": (
            "Compare a chatbot's answers with real people's",
            {
                "target": "support-bot",
                "populations": {"egypt": "0665e0f3c1a2b04f1c9e77d2"},
                "languages": ["en", "ar"],
                "precision": 0.015,
            },
        )
    }

    plan = staticmethod(planning.plan)
    renewed = staticmethod(planning.renewed)
    basis = staticmethod(planning.basis)
    workloads = staticmethod(forecast.workloads)
    records = staticmethod(export.records)
    about = staticmethod(export.about)
    with_exhibits = staticmethod(exhibits.with_exhibits)
    compare = staticmethod(comparison.compare)
    samples = staticmethod(gauges.samples)
    pairings = staticmethod(pairs.pair)

    def procedure(self, tools: Tools) -> Procedure:
        polling = Polling(tools.database, tools.peers.models, tools.progress)
        return SurveyProcedure(tools.database, polling, tools.peers.surveys)

    def subject(self, request: AlignmentRequest, plan: SurveyPlan) -> Subject:
        """Return the subject with the protocol, which moves scores: a vote among fewer samples is noisier."""
        basis = self.basis(plan, None)
        for arm in basis.arms:
            arm["population"] = folded(arm["population"] or "")
        return Subject.of(basis, (request.wordings, request.samples, request.temperature))

    def complete(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        """Add the standings of the gaps between groups, which an older result was stored without."""
        if isinstance(evaluation.result, SurveyResult):
            gaps.decide(evaluation.result)

    def evidence(
        self,
        connection: sa.Connection,
        team: str,
        evaluation: Evaluation,
        start: int,
        limit: int,
        filters: dict[str, Any],
    ) -> list[SurveyAnswer]:
        return evidence.page(connection, team, evaluation, start, limit, filters)

    @property
    def exported_fields(self) -> list[str]:
        """The reply's fields. The rest describe the respondent, and follow from an export with people."""
        return [*SurveyReplies.model_fields, "slot"]

    def material(self, evaluation: Evaluation, plan: SurveyPlan) -> Material:
        questions = {
            (each.id, language): Asked(each.wordings[language], options)
            for each in plan.instrument.questions
            for language, options in each.options.items()
        }
        invented = any(each.name in sample_population_paths() for each in plan.populations)
        return Material(evaluation, questions=questions, notices=[SAMPLE_NOTE] * invented)

    def finding(self, material: Material) -> Finding:
        result = material.evaluation.result
        assert isinstance(result, SurveyResult)
        return summary.finding(result, material)

    def primary_scores(self, result: SurveyResult) -> list[float | None]:
        return [arm.soft.value for arm in result.arms]
