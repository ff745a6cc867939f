"""A new monitor's first run, which grows the baseline and picks the size of later runs."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from worldview_core.chatbots.calls import Scope
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.monitors import MonitorSpec, Sizing
from worldview_kinds.audit import pairs, sizing
from worldview_proto.v1.calculator_pb2 import AssessAuditRequest, AuditSize, SizeAuditRequest
from worldview_runtime.rpc.drift import DriftCalculator
from worldview_store.database import Database
from worldview_store.monitoring import monitor_steps
from worldview_store.monitoring.monitor_steps import Lease
from worldview_worker.monitors.assessing import alert_rule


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
        """Queue what the baseline still lacks, and say if there was any. `added` were queued before."""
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
        return sizing.described(size, sizing.Price.of([run, *baseline]), spec.evaluation.budget, spec.policy)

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
        price, policy = sizing.Price.of([run or baseline[0], *baseline]), spec.policy
        terms = SizeAuditRequest(
            rule=alert_rule(policy, len(pairings)),
            have=sum(map(sizing.samples_in, baseline)),
            fall=policy.fall_to_catch,
            most=min(price.affordable(spec.evaluation.budget), policy.max_samples),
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
