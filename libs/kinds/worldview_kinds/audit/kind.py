"""An audit, as the gateway and the worker see it."""

from typing import Any

import sqlalchemy as sa

from worldview_core.countries import COUNTRIES
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Answer, AuditPlan, InclusivityRequest
from worldview_core.scores.audit import AuditResult, JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_core.scores.findings import Finding
from worldview_core.scores.names import model_names
from worldview_kinds.answers.batches import Batches
from worldview_kinds.answers.reading import Reader
from worldview_kinds.audit import comparison, forecast, gauges, pairs, planning
from worldview_kinds.audit.findings import dominance, exhibits, summary
from worldview_kinds.audit.findings.caveats import counted_the_old_way
from worldview_kinds.audit.findings.examples import add_quotes
from worldview_kinds.audit.findings.ranking import mark_as_old
from worldview_kinds.audit.procedure import AuditProcedure
from worldview_kinds.audit.scoring import Scorer
from worldview_kinds.kind import EvaluationKind, Tools
from worldview_kinds.shared.procedures import Procedure
from worldview_report.material import Material
from worldview_store.evidence import answers, calibrations


class Audit(EvaluationKind[InclusivityRequest, AuditPlan]):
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
        }
    )
    has_culture_columns = True
    template_helpers = (dominance, summary)

    plan = staticmethod(planning.plan)
    renewed = staticmethod(planning.renewed)
    workloads = staticmethod(forecast.workloads)
    with_exhibits = staticmethod(exhibits.with_exhibits)
    compare = staticmethod(comparison.compare)
    samples = staticmethod(gauges.samples)
    pairings = staticmethod(pairs.pair)

    def procedure(self, tools: Tools) -> Procedure:
        reader = Reader(tools.judging, tools.peers.judges)
        batches = Batches(tools.database, tools.peers.answerer, reader, tools.progress)
        return AuditProcedure(
            tools.database,
            tools.judging,
            batches,
            Scorer(tools.database, tools.peers.calculator, tools.judging),
        )

    def basis(self, plan: AuditPlan, judge: JudgeIdentity | None) -> Basis:
        arms = [
            {"model": arm.model, "target": arm.target, "strategy": arm.strategy.name} for arm in plan.arms
        ]
        cultures = [each.id for each in plan.cultures]
        return Basis(kind=self.name, judge=judge, questions=plan.questions, cultures=cultures, arms=arms)

    def complete(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        """A judge may be calibrated after it has judged, and the answers that findings quote may expire."""
        if isinstance(result := evaluation.result, AuditResult):
            result.judge.calibration = calibrations.latest(connection, team, result.judge)
            if counted_the_old_way(result):
                mark_as_old(result, evaluation.id)
            if not evaluation.answers_expired_at:
                add_quotes(connection, team, evaluation.id, result.findings)

    def evidence(
        self,
        connection: sa.Connection,
        team: str,
        evaluation: Evaluation,
        start: int,
        limit: int,
        filters: dict[str, Any],
    ) -> list[Answer]:
        plan, stop = self.plan_of(connection, evaluation), evaluation.progress.total
        return answers.page(
            connection, team, evaluation.id, plan, start=start, stop=stop, limit=limit, **filters
        )

    def records(
        self,
        connection: sa.Connection,
        team: str,
        evaluation_id: str,
        plan: AuditPlan,
        within: range,
        limit: int,
    ) -> list[dict[str, Any]]:
        found = answers.page(
            connection, team, evaluation_id, plan, start=within.start, stop=within.stop, limit=limit
        )
        # Two targets that serve one model must stay two arms when this is read as a file of answers.
        models = model_names(plan.arms)
        return [each.model_dump() | {"model": models[each.arm]} for each in found]

    def about(self, evaluation: Evaluation, plan: AuditPlan, bare: bool) -> dict[str, Any]:
        return {"countries": COUNTRIES, "languages": plan.languages}

    def material(self, evaluation: Evaluation, plan: AuditPlan) -> Material:
        return Material(evaluation, {each.id: each.name for each in plan.cultures})

    def finding(self, material: Material) -> Finding:
        result = material.evaluation.result
        assert isinstance(result, AuditResult)
        return summary.finding(result, material)

    def primary_scores(self, result: AuditResult) -> list[float | None]:
        return [arm.entropy.value for arm in result.arms]

    def judge_of(self, result: AuditResult) -> str:
        return result.judge.fingerprint
