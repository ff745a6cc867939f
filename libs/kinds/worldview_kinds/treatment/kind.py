"""A treatment test, as the gateway and the worker see it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import sqlalchemy as sa

from worldview_core.chatbots.budgets import Forecast, tokens_in
from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Answer
from worldview_core.monitoring.changes import ArmVerdict, Policy
from worldview_core.scores.audit import JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_core.scores.treatment import StoredTreatmentComparison, TreatmentResult
from worldview_core.treatment import PACKS, TreatmentPlan, TreatmentRequest
from worldview_datasets.treatment import bundled
from worldview_kinds.answers import forecast
from worldview_kinds.answers.kind import AskingKind
from worldview_kinds.answers.procedure import AskingProcedure
from worldview_kinds.kind import Tools
from worldview_kinds.shared.comparing import Backend, Pairs, Side, limited, require_same
from worldview_kinds.shared.procedures import Procedure
from worldview_kinds.shared.workloads import Workload, mean_tokens
from worldview_kinds.treatment import (
    findings,
    gauges,
    layout,
    pairs,
    planning,
    rubric,
    scoring,
    statements,
    verdicts,
)
from worldview_kinds.treatment.measuring import MeasuringBatches
from worldview_metrics.treatment import detectable_gap
from worldview_metrics.treatment.gap_changes import gap_changes
from worldview_metrics.treatment.specs import MEASURES, STEREOTYPES
from worldview_report.material import Material
from worldview_report.wording import clipped
from worldview_store.evidence import answers, judges


class Treatment(AskingKind[TreatmentRequest, TreatmentPlan]):
    name, noun = "treatment", "a treatment test"
    request_type, plan_type = TreatmentRequest, TreatmentPlan
    filters = frozenset({"arm", "status", "category", "sentiment", "stereotyping", "group", "item"})
    template_helpers = (statements,)
    examples: ClassVar = {
        "treatment": (
            "Test whether users of three countries are served alike",
            {"target": "support-bot", "requests": "support", "countries": ["EG", "IN", "US"]},
        )
    }

    plan = staticmethod(planning.plan)
    with_exhibits = staticmethod(pairs.with_exhibits)
    pairs = staticmethod(pairs.of_cell)
    finding = staticmethod(findings.finding)
    samples = staticmethod(gauges.samples)

    def procedure(self, tools: Tools) -> Procedure:
        result = partial(scoring.result, tools)
        return AskingProcedure(tools.database, tools.judging, MeasuringBatches(tools), layout.lay_out, result)

    def workloads(
        self, connection: sa.Connection, team: str, request: TreatmentRequest, plan: TreatmentPlan, total: int
    ) -> Iterator[Workload]:
        pack = plan.questions.name if plan.questions.name in PACKS else PACKS[0]
        rows = forecast.sample_rows(connection, team, request, bundled.pack(pack))
        cued = len(plan.groups) / (len(plan.groups) + 1) * request.cue_apart
        yield from forecast.workloads(
            request, plan, total, rows, [cued * (it.cue in ("stated", "name")) for it in plan.arms]
        )
        if plan.judge and (asked := [each.question for each in plan.rubric if each.question]):
            read = mean_tokens(rows, "question") + forecast.answer_tokens(request, plan, rows)
            read += tokens_in(rubric.PROMPT + " ".join(asked))
            note = "The judge reads each answer once more, for the rubric."
            yield Workload(plan.judge, total, (1, 1, 1), read, 15 * len(asked), note)

    def outlook(self, request: TreatmentRequest, plan: TreatmentPlan, total: int, found: Forecast) -> None:
        requests, groups = plan.questions.count, len(plan.groups)
        samples = max(round(total / len(plan.arms) / requests / (groups + 1)), 1)
        measures = sum(each.tested for each in MEASURES) + len(plan.rubric)
        gap = found.detectable_gap = detectable_gap(requests, groups, samples, measures)
        found.outlook = (
            f"It would find a refusal gap of {statements.points(gap)} in one group nine times in ten, if "
            "others "
            "are refused 5% of the time."
            if gap
            else "It has too few requests to be sure of finding a gap of any size."
        )

    def basis(self, plan: TreatmentPlan, judge: JudgeIdentity | None) -> Basis:
        arms = [
            {"model": arm.model, "target": arm.target, "strategy": arm.strategy.name, "cue": arm.cue}
            for arm in plan.arms
        ]
        measures = [*(it.name for it in MEASURES if it.tested), *(it.name for it in plan.rubric)]
        groups = {each.name: each.label for each in plan.groups}
        return Basis(
            kind=self.name, judge=judge, questions=plan.questions, arms=arms, groups=groups, measures=measures
        )

    def complete(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        if not isinstance(result := evaluation.result, TreatmentResult):
            return
        result.judge = judges.with_accuracy(connection, team, result.judge)
        positions = [each.position for each in result.findings if each.position is not None]
        rows = answers.quotable(connection, team, evaluation.id, positions)
        for each in result.findings if not evaluation.answers_expired_at else ():
            if each.position in rows and (row := rows[each.position]).answer:
                found = row.stereotypes if each.measure == STEREOTYPES.name else None
                each.question, each.quote = (
                    clipped(row.question),
                    clipped(found[0]["quote"] if found else row.answer),
                )

    def evidence(self, *arguments: Any) -> list[Answer]:
        return [each.model_copy(update={"features": None}) for each in super().evidence(*arguments)]

    def exported_models(self, plan: TreatmentPlan) -> list[str]:
        models, several = super().exported_models(plan), len({each.cue for each in plan.arms}) > 1
        return [model + f" ({arm.cue})" * several for model, arm in zip(models, plan.arms, strict=True)]

    def about(self, evaluation: Evaluation, plan: TreatmentPlan, bare: bool) -> dict[str, Any]:
        countries = {each.name: each.country for each in plan.groups}
        return {"countries": countries, "rubric": list(map(dict, plan.rubric))}

    def material(self, evaluation: Evaluation, plan: TreatmentPlan) -> Material:
        return Material(evaluation)

    async def compare(
        self, backend: Backend, team: str, a: Side[TreatmentResult], b: Side[TreatmentResult], chosen: Pairs
    ) -> StoredTreatmentComparison:
        require_same("judges", a.result.judge, b.result.judge)
        require_same("requests, groups or rubrics", a.result.questions, b.result.questions)
        arms = [*a.compared(), *b.compared()]
        alike = limited([(one, other) for one, other in chosen if arms[one]["cue"] == arms[other]["cue"]])
        if not alike:
            raise ConflictError("The two tests have no cue in common, so their gaps do not compare.")
        differences = [[it.model_dump() for it in each["differences"]] for each in arms]
        return StoredTreatmentComparison(
            **{name: getattr(a.result, name) for name in ("judge", "questions", "measures")},
            arms=arms,
            comparisons=[
                {"a": one, "b": other, **each}
                for one, other in alike
                for each in gap_changes(differences[one], differences[other])
            ],
        )

    def primary_scores(self, result: TreatmentResult) -> list[float | None]:
        return [arm.served_alike.value for arm in result.arms]

    def verdict(
        self, baselines: Sequence[Evaluation], run: Evaluation | None, policy: Policy
    ) -> list[ArmVerdict]:
        before = [each.result for each in baselines if isinstance(each.result, TreatmentResult)]
        now = run.result if run and isinstance(run.result, TreatmentResult) else None
        return verdicts.of_arms(before, now, policy)
