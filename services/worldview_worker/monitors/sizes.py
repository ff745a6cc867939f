"""A new monitor's first run, which grows the baseline and picks the size of later runs.

The run asks each question once. If that is not enough, it asks again to learn how much the answers vary,
picks the fewest samples that will do, and adds up to four runs of that size to the baseline. If the budget or
the policy allows too few, the monitor uses the most that it may, unless even that would leave it
inconclusive. The size leaves room in the budget for the check of the judge.

After a change to the evaluation or the policy, the next run has one sample, and picks the size again for the
baseline as it is.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from worldview_core.chatbots.budgets import Budget, Spent
from worldview_core.chatbots.calls import Scope
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.monitors import MonitorSpec, Sizing
from worldview_kinds.audit import pairs, sizing
from worldview_proto.v1.calculator_pb2 import AssessAuditRequest, AuditSize, SizeAuditRequest
from worldview_report.wording import counted
from worldview_runtime.rpc.drift import DriftCalculator
from worldview_store.database import Database
from worldview_store.monitoring import monitor_steps
from worldview_store.monitoring.monitor_steps import Lease
from worldview_store.work import jobs
from worldview_worker.monitors.assessing import alert_rule
from worldview_worker.monitors.judge_checks import spent_on_check

# A check's retries and longer replies must not take a run over its budget.
_HEADROOM = 1.05


class Sizer:
    def __init__(self, database: Database, calculator: DriftCalculator) -> None:
        self._database = database
        self._calculator = calculator

    @staticmethod
    def is_due(monitor: sa.Row[Any]) -> bool:
        wanted = monitor.sizes_itself and sizing.can_be_sized(MonitorSpec(**monitor.spec).evaluation)
        return bool(wanted and not monitor.sizing)

    async def grow(
        self, lease: Lease, spec: MonitorSpec, baseline: Sequence[Evaluation], added: list[str]
    ) -> bool:
        """Queue what the baseline still lacks, and return whether it did. `added` were queued before."""
        if len(added) > 1 or len(baseline) <= len(added):
            return False
        size, have = (
            await self._size(lease.team, spec, baseline, grow=True),
            sum(map(sizing.samples_in, baseline)),
        )
        if have > 1:
            samples, missing = size.samples, size.baseline_samples - have
        else:
            # One sample cannot tell how much the answers vary, and takes the worst. A second one tells.
            could_see = size.HasField("needed_samples") and spec.policy.max_samples > 1
            samples, missing = 1, int(could_see and (size.baseline_samples > 1 or size.needed_samples > 1))
        if more := await self._database.read(sizing.further, baseline[0], samples, missing):
            await self._database.write(monitor_steps.add, lease, added, more)
        return bool(more)

    async def pick(
        self, team: str, spec: MonitorSpec, baseline: Sequence[Evaluation], run: Evaluation
    ) -> Sizing:
        """Pick the samples of later runs, for the baseline as it is."""
        size = await self._size(team, spec, baseline, grow=False, run=run)
        if not size.HasField("needed_samples") or size.needed_samples > size.samples:
            # With more to spend, the baseline would have grown too.
            grown = await self._size(team, spec, baseline, grow=True, run=run)
            if grown.needed_samples > size.samples:
                size.needed_samples = grown.needed_samples
        price, check = await self._database.read(_prices, team, [run, *baseline])
        budget = _left(spec.evaluation.budget, check)
        return _with_check(sizing.described(size, price, budget, spec.policy), check)

    async def _size(
        self,
        team: str,
        spec: MonitorSpec,
        baseline: Sequence[Evaluation],
        *,
        grow: bool,
        run: Evaluation | None = None,
    ) -> AuditSize:
        pairings = await self._database.read(pairs.pair, team, baseline, None)
        price, check = await self._database.read(_prices, team, [run or baseline[0], *baseline])
        policy = spec.policy
        terms = SizeAuditRequest(
            rule=alert_rule(policy, len(pairings)),
            have=sum(map(sizing.samples_in, baseline)),
            fall=policy.fall_to_catch,
            most=min(price.affordable(_left(spec.evaluation.budget, check)), policy.max_samples),
            useful=policy.max_detectable_fall,
            grow=grow,
        )
        sizes = []
        for each in pairings:
            assert each.question
            assert isinstance(each.question.request, AssessAuditRequest)
            terms.baseline.CopyFrom(each.question.request.baseline)
            sizes.append(await self._calculator.size(Scope(team), terms))
        return sizing.widest(sizes)


def _prices(
    connection: sa.Connection, team: str, evaluations: Sequence[Evaluation]
) -> tuple[sizing.Price, Spent]:
    """Return the price of a sample, and that of the judge's check, which a run pays once at any size."""
    # Read anew, since the check has added to their usage.
    current = [jobs.get(connection, Evaluation, team, each.id) for each in evaluations]
    checks = [spent_on_check(connection, team, each) for each in current]
    for usage, check in zip((each.usage for each in current), checks, strict=True):
        usage.calls -= check.calls
        usage.cost = usage.cost and max(usage.cost - check.cost, 0)
        if usage.input_tokens:
            # A price goes by the sum of the two.
            usage.output_tokens = (usage.output_tokens or 0) - check.tokens
    return sizing.Price.of(current), max(checks, key=lambda each: each.calls)


def _left(budget: Budget, check: Spent) -> Budget:
    """Return what a run may spend on its samples."""
    caps = ((name, cap, getattr(check, name.removeprefix("max_"))) for name, cap in budget)
    return budget.model_copy(
        update={name: cap and max(cap - _HEADROOM * used, 0) for name, cap, used in caps}
    )


def _with_check(sized: Sizing, check: Spent) -> Sizing:
    if check.calls:
        sized.calls_per_run += check.calls
        sized.tokens_per_run = sized.tokens_per_run and sized.tokens_per_run + check.tokens
        sized.cost_per_run = None if sized.cost_per_run is None else sized.cost_per_run + check.cost
        cost = f", at a cost of {check.cost:,.2f}" if check.cost else ""
        sized.summary += f" Checking the judge adds about {counted(check.calls, 'call')} to each run{cost}."
    return sized
