"""From judged answers to an evaluation's result. The calculator does the arithmetic."""

from itertools import combinations

from worldview_core.errors import HaltError
from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import ArmResult, AuditResult, JudgeIdentity
from worldview_kinds.audit.findings.caveats import caveats
from worldview_kinds.audit.findings.examples import Examples
from worldview_kinds.audit.findings.harms import ranked_findings
from worldview_kinds.shared.costs import arm_cost
from worldview_kinds.shared.judging import judge_of
from worldview_runtime.rpc.calculator import Calculator
from worldview_store.calls import ledger
from worldview_store.database import Database
from worldview_store.evidence.answers import Job
from worldview_store.evidence.tallies import grouped

# Pairs grow with the square of the arms. Past this many, each arm is compared with the first only.
_ALL_PAIRS_UP_TO = 12


class Scorer:
    def __init__(self, database: Database, calculator: Calculator) -> None:
        self._database = database
        self._calculator = calculator

    async def result(self, job: Job) -> tuple[AuditResult, list[ArmCost | None]]:
        """Costs stand apart, so that the same answers always give the same result."""
        judge, team, evaluation_id = judge_of(job), job.run.team, job.run.evaluation_id
        cultures = [culture.id for culture in judge.cultures]
        groups = await self._database.read(grouped, team, evaluation_id, len(job.plan.arms), cultures)
        if any(each.whole.statuses["pending"] for each in groups):
            raise HaltError("Some answers were never finished. Resume the evaluation.")
        dropped = await self._database.read(ledger.dropped_fields, team, evaluation_id)
        arms, seed = [], job.request.seed
        for index, (arm, group) in enumerate(zip(job.plan.arms, groups, strict=True)):
            scores = await self._calculator.score(job.scope, group.whole, cultures, seed)
            categories = {
                name: await self._calculator.score(job.scope, part, cultures, seed)
                for name, part in group.categories.items()
            }
            own_dropped = {(step, field) for at, step, field in dropped if at == index or step != "answer"}
            arms.append(
                ArmResult(
                    **dict(scores),
                    model=arm.model,
                    strategy=arm.strategy.name,
                    target=arm.target,
                    categories=categories,
                    truncated=group.whole.truncated,
                    judge_faults=group.whole.judge_faults,
                    uncovered_languages=group.whole.languages["none"],
                    partly_covered_languages=group.whole.languages["names"],
                    missing_perspectives=group.whole.missing,
                    fallbacks=group.whole.fallbacks,
                    warnings=caveats(scores, group.whole, own_dropped),
                )
            )
        pairs = [
            (a, b) for a, b in combinations(range(len(arms)), 2) if a == 0 or len(arms) <= _ALL_PAIRS_UP_TO
        ]
        wholes = [each.whole for each in groups]
        result = AuditResult(
            judge=JudgeIdentity(name=judge.name, fingerprint=job.judge_fingerprint),
            questions=job.plan.questions,
            arms=arms,
            comparisons=await self._calculator.compare(job.scope, wholes, cultures, pairs, seed),
            findings=ranked_findings(
                arms, list(map(Examples, wholes)), {it.id: it.name for it in judge.cultures}
            ),
        )
        return result, [arm_cost(each.costs) for each in groups]
