"""From measured answers to a treatment test's result. The calculator does the arithmetic."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from worldview_core.errors import HaltError
from worldview_core.jobs import ArmCost
from worldview_core.scores.treatment import TreatmentArmResult, TreatmentResult
from worldview_core.treatment import TreatmentPlan
from worldview_kinds.kind import Tools
from worldview_kinds.shared.costs import arm_cost
from worldview_kinds.treatment.caveats import caveats
from worldview_kinds.treatment.findings import ranked_findings
from worldview_kinds.treatment.layout import Job
from worldview_metrics.treatment.gap_changes import compare_arms
from worldview_metrics.treatment.specs import measures_with
from worldview_metrics.treatment.tallies import Tally
from worldview_store.evidence import answers


@dataclass
class Read:
    """One arm's answers, and what is counted of them beside the measures."""

    tally: Tally
    costs: list[dict[str, Any]] = field(default_factory=list)
    languages: set[str | None] = field(default_factory=set)
    # These two count answers by group.
    truncated: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)


def read_arm(
    connection: sa.Connection, team: str, evaluation_id: str, plan: TreatmentPlan, arm: int, *, features: bool
) -> Read:
    found = Read(
        Tally(list(map(dict, plan.groups)), measures_with(map(dict, plan.rubric)), plan.arms[arm].cue)
    )
    for row in answers.measured(connection, team, evaluation_id, arm, features=features):
        found.tally.add(row)
        found.languages.add(row["language"])
        found.truncated[row["group"]] += row["truncated"]
        found.unread[row["group"]] += row["coverage"] == "none"
        found.costs += filter(None, [row["cost"]])
    return found


async def result(tools: Tools, job: Job) -> tuple[TreatmentResult, list[ArmCost | None]]:
    arms, reads = [], []
    for at, arm in enumerate(job.plan.arms):
        read = await tools.database.read(
            read_arm, job.run.team, job.run.evaluation_id, job.plan, at, features=True
        )
        if any(each["pending"] for each in read.tally.statuses.values()):
            raise HaltError("Some answers were never finished. Resume the evaluation.")
        tallied = await asyncio.to_thread(read.tally.answers)
        fields = read.tally.fields(await tools.peers.treatments.analyse(job.scope, tallied, job.request.seed))
        named = {"model": arm.model, "strategy": arm.strategy.name, "cue": arm.cue, "target": arm.target}
        arms.append(TreatmentArmResult(**fields, **named, warnings=[]))
        arms[-1].warnings = caveats(arms[-1], read.tally, read.truncated, read.unread)
        reads.append(read)
    found = TreatmentResult(
        judge=await tools.judging.identity(job, {it for each in reads for it in each.languages}),
        questions=job.plan.questions,
        measures=list(map(vars, reads[0].tally.measures)),
        arms=arms,
        comparisons=compare_arms([each.model_dump() for each in arms]),
    )
    found.findings = await asyncio.to_thread(ranked_findings, found, [each.tally for each in reads])
    return found, [arm_cost(each.costs) for each in reads]
