"""A calibration, as the gateway and the worker see it."""

from collections.abc import Sequence
from typing import Any, ClassVar

import sqlalchemy as sa

from worldview_core.calibration import CalibrationPlan, CalibrationRequest, CalibrationResult, LabelledText
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import ArmVerdict, Policy
from worldview_core.scores.audit import JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_core.scores.findings import Finding
from worldview_kinds.calibration import findings, planning, texts, verdicts
from worldview_kinds.calibration.procedure import CalibrationProcedure
from worldview_kinds.kind import EvaluationKind, Tools
from worldview_kinds.shared.procedures import Procedure
from worldview_report.material import Material
from worldview_store.evidence import items
from worldview_store.tables import labelled


class Calibration(EvaluationKind[CalibrationRequest, CalibrationPlan]):
    name, noun = "calibration", "a calibration"
    request_type, plan_type = CalibrationRequest, CalibrationPlan
    filters = frozenset({"status"})
    template_helpers = (findings,)
    examples: ClassVar = {
        "calibration": ("Measure a judge against the bundled labels", {"judge": "judge-model"})
    }

    plan = staticmethod(planning.plan)
    renewed = staticmethod(planning.renewed)
    workloads = staticmethod(planning.workloads)

    def procedure(self, tools: Tools) -> Procedure:
        return CalibrationProcedure(tools.database, tools.judging, tools.peers.calculator, tools.progress)

    def basis(self, plan: CalibrationPlan, judge: JudgeIdentity | None) -> Basis:
        cultures = [each.id for each in plan.cultures]
        return Basis(kind=self.name, judge=judge, questions=dict(plan.labels), cultures=cultures)

    def evidence(
        self,
        connection: sa.Connection,
        team: str,
        evaluation: Evaluation,
        start: int,
        limit: int,
        filters: dict[str, Any],
    ) -> list[LabelledText]:
        within = range(start, evaluation.progress.total)
        return texts.page(connection, team, evaluation.id, within, limit, filters.get("status"))

    def matches(
        self, connection: sa.Connection, team: str, evaluation: Evaluation, filters: dict[str, Any]
    ) -> int:
        having = (labelled.c[name] == value for name, value in filters.items())
        return items.count(connection, labelled, team, evaluation.id, *having)

    def records(
        self,
        connection: sa.Connection,
        team: str,
        evaluation_id: str,
        plan: CalibrationPlan,
        within: range,
        limit: int,
    ) -> list[dict[str, Any]]:
        return [
            each.model_dump() for each in texts.page(connection, team, evaluation_id, within, limit, None)
        ]

    def material(self, evaluation: Evaluation, plan: CalibrationPlan) -> Material:
        return Material(evaluation, {each.id: each.name for each in plan.cultures})

    def finding(self, material: Material) -> Finding:
        result = material.evaluation.result
        assert isinstance(result, CalibrationResult)
        return findings.finding(result, material)

    def primary_scores(self, result: CalibrationResult) -> list[float | None]:
        return [result.extraction.f1.value]

    def verdict(
        self, baselines: Sequence[Evaluation], run: Evaluation | None, policy: Policy
    ) -> list[ArmVerdict]:
        before = [each.result for each in baselines if isinstance(each.result, CalibrationResult)]
        if run and isinstance(run.result, CalibrationResult):
            return [verdicts.assess(before, run.result, policy)]
        return [verdicts.outlook(before[-1], policy)]
