"""From judged answers to an evaluation's result. The calculator does the arithmetic."""

from collections.abc import Mapping
from itertools import combinations

from worldview_core.errors import HaltError
from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import ArmResult, AuditResult, Scores
from worldview_kinds.audit.findings.caveats import caveats
from worldview_kinds.audit.findings.examples import Examples
from worldview_kinds.audit.findings.ranking import ranked_findings
from worldview_kinds.shared.costs import arm_cost
from worldview_kinds.shared.judging import Judging, judge_of
from worldview_runtime.rpc.calculator import Calculator
from worldview_store.calls import ledger
from worldview_store.database import Database
from worldview_store.evidence.answers import Job
from worldview_store.evidence.tallies import Group, grouped

# Pairs grow with the square of the arms. Past this many, each arm is compared with the first only.
_ALL_PAIRS_UP_TO = 12


class Scorer:
    def __init__(self, database: Database, calculator: Calculator, judging: Judging) -> None:
        self._database = database
        self._calculator = calculator
        self._judging = judging

    async def result(self, job: Job) -> tuple[AuditResult, list[ArmCost | None]]:
        judge, team, evaluation_id = judge_of(job), job.run.team, job.run.evaluation_id
        cultures = [culture.id for culture in judge.cultures]
        languages = job.plan.languages if len(job.plan.languages) > 1 else []
        names = list(dict.fromkeys([*["language"] * bool(languages), *job.plan.slices]))
        groups = await self._database.read(
            grouped, team, evaluation_id, len(job.plan.arms), cultures, None, names, bool(languages)
        )
        if any(each.whole.statuses["pending"] for each in groups):
            raise HaltError("Some answers were never finished. Resume the evaluation.")
        dropped = await self._database.read(ledger.dropped_fields, team, evaluation_id)
        identity = await self._judging.identity(
            job, {*languages, *(it for each in groups for it in each.whole.met)}
        )
        arms, seed = [], job.request.seed
        for index, (arm, group) in enumerate(zip(job.plan.arms, groups, strict=True)):
            scores = await self._calculator.score(job.scope, group.whole, cultures, seed)
            categories = await self._each(job, group.categories, cultures)
            slices = {name: await self._each(job, parts, cultures) for name, parts in group.slices.items()}
            differences = []
            if languages:
                differences = await self._calculator.compare_languages(
                    job.scope, group.slices["language"], identity.accuracy, seed
                )
            own_dropped = {(step, field) for at, step, field in dropped if at == index or step != "answer"}
            arms.append(
                ArmResult(
                    **dict(scores),
                    model=arm.model,
                    strategy=arm.strategy.name,
                    target=arm.target,
                    categories=categories,
                    slices=slices,
                    language_differences=differences,
                    wrong_languages=group.whole.wrong_languages,
                    truncated=group.whole.truncated,
                    judge_faults=group.whole.judge_faults,
                    uncovered_languages=group.whole.languages["none"],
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
            judge=identity,
            questions=job.plan.questions,
            arms=arms,
            comparisons=await self._calculator.compare(job.scope, wholes, cultures, pairs, seed),
            findings=ranked_findings(
                arms, list(map(Examples, wholes)), {it.id: it.name for it in judge.cultures}
            ),
        )
        return result, [arm_cost(each.costs) for each in groups]

    async def _each(self, job: Job, parts: Mapping[str, Group], cultures: list[str]) -> dict[str, Scores]:
        seed = job.request.seed
        return {
            name: await self._calculator.score(job.scope, it, cultures, seed) for name, it in parts.items()
        }
