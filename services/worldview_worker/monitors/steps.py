"""A monitor's run, from its evaluation's end to its verdict.

Each step works out where the run stands from what is stored, so any step can be taken twice.

An evaluation and its confirmation are one point in a trend, with the confirmation's scores. Drift ends when
the judge reads as it did, or when a baseline is promoted. Once a changed judge is accepted, any older
evaluation that is promoted is judged anew too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from worldview_core.errors import HaltError
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import Policy, Verdict
from worldview_core.monitoring.monitors import JudgeCheck, MonitorSpec, Sizing
from worldview_kinds.audit.sizing import samples_in
from worldview_kinds.registry import evaluation_kind, subject_of
from worldview_store.database import Database
from worldview_store.evidence import answers
from worldview_store.monitoring import monitor_steps
from worldview_store.monitoring.monitor_steps import Finding, Lease, Planned
from worldview_store.work import jobs
from worldview_worker.monitors.assessing import Assessor, confirmed, following, repeats
from worldview_worker.monitors.judge_checks import JudgeChecks, accepted_at
from worldview_worker.monitors.sizes import Sizer

_DRIFTED = (
    "The judge has drifted: it now reads {share:.0%} of a fixed set of texts otherwise than it did at the "
    "baseline, so this run says nothing about the chatbot. Restore the judge, or accept it by promoting "
    "the baseline again, which has it judged anew."
)


class Steps:
    def __init__(self, database: Database, assessor: Assessor, checks: JudgeChecks, sizer: Sizer) -> None:
        self._database = database
        self._assessor = assessor
        self._checks = checks
        self._sizer = sizer

    async def take(self, lease: Lease) -> None:
        monitor, run, standing = await self._database.read(monitor_steps.load_state, lease)
        policy = Policy(**monitor.spec["policy"])
        evaluation = await self._succeeded(lease, run.evaluation_id, "The evaluation")
        baseline = [await self._succeeded(lease, each, "The baseline") for each in monitor.baseline]
        subjects = [await self._database.read(subject_of, each) for each in (evaluation, *baseline[:1])]
        difference = subjects[0].differs(subjects[-1])
        if difference or not baseline:
            if not run.added:
                await self._checks.of_run(lease, evaluation, None, accepted_at(monitor, evaluation))
            return await self._adopt(lease, monitor, run, evaluation, difference)
        compared = await self._judged_alike(lease, monitor, run, evaluation, baseline)
        if not compared:
            return None
        ids = [each.id for each in compared]
        check = JudgeCheck(**run.judge) if run.judge and monitor.readings else None
        check = check or await self._checks.of_run(
            lease, evaluation, monitor.readings, accepted_at(monitor, evaluation)
        )
        if check and check.drifted:
            verdict = Verdict(outcome="inconclusive", reason=_DRIFTED.format(share=1 - check.agreement))
            return await self._finish(lease, Finding(verdict, None, ids, judge_drift=True))
        verdict = await self._assess(lease, compared, evaluation, policy)
        # It takes two runs to end a regression, as it does to raise one: a single run may well miss it.
        if (standing or verdict.outcome == "regressed") and not repeats(standing, verdict):
            if not run.confirmation_id:
                again = await self._database.read(_repeat, evaluation)
                return await self._database.write(monitor_steps.confirm, lease, again)
            evaluation = await self._confirmation(lease, run.confirmation_id, evaluation)
            second = await self._assess(lease, compared, evaluation, policy)
            verdict = second if repeats(standing, second) else confirmed(verdict, second)
        found = Finding(following(standing, verdict), _score(evaluation), ids)
        if self._sizer.is_due(monitor):
            sizing = await self._sizer.pick(lease.team, MonitorSpec(**monitor.spec), compared, evaluation)
            found = _sized(found, sizing, monitor)
        return await self._finish(lease, found)

    async def _adopt(
        self, lease: Lease, monitor: sa.Row[Any], run: sa.Row[Any], first: Evaluation, difference: str | None
    ) -> None:
        spec, added = MonitorSpec(**monitor.spec), run.added or []
        more = [await self._database.read(jobs.get, Evaluation, lease.team, each) for each in added]
        # A baseline is better small than missing, so an evaluation that failed is left out.
        baseline = [first, *(each for each in more if each.result and _judge(each) == _judge(first))]
        ids, sizing, scale = [each.id for each in baseline], None, 1.0
        if self._sizer.is_due(monitor):
            if await self._sizer.grow(lease, spec, baseline, added):
                return
            sizing = await self._sizer.pick(lease.team, spec, baseline, first)
            scale = sizing.samples / samples_in(baseline[-1])
        verdict = await self._assessor.outlook(lease.team, ids, spec.policy, scale)
        why = f"This run and the old baseline differ in {difference}. " if difference else ""
        verdict.reason = f"{why}This run is now the baseline. {verdict.reason}"
        if lost := [each for each in added if each not in ids]:
            verdict.reason += (
                f" The baseline is smaller than planned, since the evaluation {lost[0]} did not succeed."
            )
        found = Finding(verdict, _score(first), ids, adopted=True)
        await self._finish(lease, _sized(found, sizing, monitor) if sizing else found)

    async def _judged_alike(
        self,
        lease: Lease,
        monitor: sa.Row[Any],
        run: sa.Row[Any],
        evaluation: Evaluation,
        baseline: list[Evaluation],
    ) -> list[Evaluation]:
        """Return the baseline as the run's judge reads it, or an empty list after queueing that judging."""
        rejudged = [
            await self._database.read(jobs.get, Evaluation, lease.team, each) for each in monitor.rejudged
        ]
        own = bool(rejudged) and rejudged[0].created_at.timestamp() > run.started_at
        if own:
            rejudged = [_with_result(each, "Judging the baseline anew") for each in rejudged]
        elif not all(each.result for each in rejudged):
            # An earlier run failed over them, and left them for a resume.
            rejudged = []
        since = accepted_at(monitor, evaluation)
        if all(
            _judge(each) == _judge(evaluation) and each.created_at.timestamp() >= since
            for each in rejudged or baseline
        ) and (own or not await self._outdated(lease, rejudged or baseline)):
            return rejudged or baseline
        if _judge(evaluation) is None:
            return baseline
        if own:
            raise HaltError("The judge changed again during the run.")
        rejudging = evaluation_kind(evaluation.kind).rejudging
        copies = [await self._database.read(rejudging, each, evaluation) for each in baseline]
        await self._database.write(monitor_steps.rejudge, lease, copies)
        return []

    async def _confirmation(self, lease: Lease, confirmation_id: str, first: Evaluation) -> Evaluation:
        second = await self._succeeded(lease, confirmation_id, "It looked changed, but the confirming run")
        if _judge(second) != _judge(first):
            raise HaltError("It looked changed, but the judge changed before the confirming run.")
        return second

    async def _assess(
        self, lease: Lease, baseline: Sequence[Evaluation], evaluation: Evaluation, policy: Policy
    ) -> Verdict:
        return await self._assessor.assess(lease.team, [each.id for each in baseline], evaluation.id, policy)

    async def _succeeded(self, lease: Lease, evaluation_id: str, subject: str) -> Evaluation:
        evaluation = await self._database.read(jobs.get, Evaluation, lease.team, evaluation_id)
        return _with_result(evaluation, subject)

    async def _outdated(self, lease: Lease, evaluations: list[Evaluation]) -> bool:
        return any([await self._database.read(answers.outdated, lease.team, each.id) for each in evaluations])

    async def _finish(self, lease: Lease, found: Finding) -> None:
        await self._database.write(monitor_steps.succeed, lease, found)


def _sized(found: Finding, sizing: Sizing, monitor: sa.Row[Any]) -> Finding:
    verdict = found.verdict.model_copy(update={"reason": f"{found.verdict.reason} {sizing.summary}"})
    return replace(found, verdict=verdict, sizing=sizing, spec=monitor.spec)


def _with_result(evaluation: Evaluation, subject: str) -> Evaluation:
    if evaluation.result:
        return evaluation
    ending = "failed" if evaluation.status == "failed" else "was stopped"
    told = [
        f"{subject} {ending}.",
        evaluation.error,
        f"To finish this run, resume the evaluation {evaluation.id}.",
    ]
    if getattr(evaluation.request, "rejudge", None):
        told.append("If the baseline's answers are at fault, promote another.")
    if any(cap is not None for _, cap in evaluation.request.budget):
        told.append("Later runs have the monitor's own budget.")
    raise HaltError(" ".join(filter(None, told)))


def _judge(evaluation: Evaluation) -> str | None:
    return evaluation_kind(evaluation.kind).judge_of(evaluation.result)


def _score(evaluation: Evaluation) -> float | None:
    """Return the lowest arm's score, or None if any arm has none, since that arm may be the worst."""
    scores = evaluation_kind(evaluation.kind).primary_scores(evaluation.result)
    known = [each for each in scores if each is not None]
    return min(known) if known and len(known) == len(scores) else None


def _repeat(connection: sa.Connection, evaluation: Evaluation) -> Planned:
    """Plan the evaluation again, with the same questions and endpoints, to get new answers."""
    plan = evaluation_kind(evaluation.kind).plan_of(connection, evaluation)
    return Planned(evaluation.request, plan, evaluation.progress.total)
