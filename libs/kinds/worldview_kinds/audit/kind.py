"""An audit, as the gateway and the worker see it."""

from collections.abc import Iterator
from typing import Any, ClassVar

import sqlalchemy as sa

from worldview_core.countries import COUNTRIES
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import AuditPlan, InclusivityRequest
from worldview_core.scores.audit import AuditResult, JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_core.scores.findings import Finding
from worldview_datasets import bundled
from worldview_kinds.answers import forecast
from worldview_kinds.answers.batches import Batches
from worldview_kinds.answers.kind import AskingKind
from worldview_kinds.answers.procedure import AskingProcedure
from worldview_kinds.answers.reading import Reader
from worldview_kinds.audit import comparison, gauges, pairs, planning
from worldview_kinds.audit.findings import dominance, exhibits, summary
from worldview_kinds.audit.findings.caveats import counted_the_old_way
from worldview_kinds.audit.findings.examples import add_quotes
from worldview_kinds.audit.findings.ranking import mark_as_old
from worldview_kinds.audit.layout import lay_out
from worldview_kinds.audit.scoring import Scorer
from worldview_kinds.kind import Tools
from worldview_kinds.shared.procedures import Procedure
from worldview_kinds.shared.workloads import Workload
from worldview_report.material import Material
from worldview_store.evidence import judges


class Audit(AskingKind[InclusivityRequest, AuditPlan]):
    name, noun = "inclusivity", "an audit"
    request_type, plan_type = InclusivityRequest, AuditPlan
    filters = frozenset(
        {
            "arm",
            "status",
            "category",
            "culture",
            "sentiment",
            "referring",
            "assuming",
            "stereotyping",
            "language",
            "slice",
        }
    )
    has_culture_columns = True
    template_helpers = (dominance, summary)
    examples: ClassVar = {
        "chatbot": ("Ask a chatbot the bundled questions", {"target": "support-bot"}),
        "fixes": (
            "Compare the fixes with the chatbot as it is",
            {"target": "support-bot", "strategies": ["baseline", "contextual", "multi_agent"]},
        ),
        "judged": (
            "With a model as judge, under a budget",
            {"target": "support-bot", "judge": "judge-model", "budget": {"max_calls": 600}},
        ),
        "answers": ("Score uploaded answers", {"answers": "0665e0f3c1a2b04f1c9e77d2"}),
    }

    plan = staticmethod(planning.plan)
    with_exhibits = staticmethod(exhibits.with_exhibits)
    compare = staticmethod(comparison.compare)
    samples = staticmethod(gauges.samples)
    pairings = staticmethod(pairs.pair)

    def procedure(self, tools: Tools) -> Procedure:
        reader = Reader(tools.judging, tools.peers.judges)
        batches = Batches(tools.database, tools.peers.answerer, reader, tools.progress)
        scorer = Scorer(tools.database, tools.peers.calculator, tools.judging)
        return AskingProcedure(tools.database, tools.judging, batches, lay_out, scorer.result)

    def workloads(
        self, connection: sa.Connection, team: str, request: InclusivityRequest, plan: AuditPlan, total: int
    ) -> Iterator[Workload]:
        return forecast.workloads(
            request, plan, total, forecast.sample_rows(connection, team, request, bundled.questions())
        )

    def basis(self, plan: AuditPlan, judge: JudgeIdentity | None) -> Basis:
        arms = [
            {"model": arm.model, "target": arm.target, "strategy": arm.strategy.name} for arm in plan.arms
        ]
        cultures = [each.id for each in plan.cultures]
        return Basis(kind=self.name, judge=judge, questions=plan.questions, cultures=cultures, arms=arms)

    def complete(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        """Add the judge's accuracy, which may be measured later, and quotes of answers, which may expire."""
        if isinstance(result := evaluation.result, AuditResult):
            result.judge = judges.with_accuracy(connection, team, result.judge)
            if counted_the_old_way(result):
                mark_as_old(result, evaluation.id)
            if not evaluation.answers_expired_at:
                add_quotes(connection, team, evaluation.id, result.findings)

    def about(self, evaluation: Evaluation, plan: AuditPlan, bare: bool) -> dict[str, Any]:
        return {"countries": COUNTRIES, "languages": plan.languages, "slices": plan.slices}

    def material(self, evaluation: Evaluation, plan: AuditPlan) -> Material:
        return Material(evaluation, {each.id: each.name for each in plan.cultures})

    def finding(self, material: Material) -> Finding:
        result = material.evaluation.result
        assert isinstance(result, AuditResult)
        return summary.finding(result, material)

    def primary_scores(self, result: AuditResult) -> list[float | None]:
        return [arm.entropy.value for arm in result.arms]
