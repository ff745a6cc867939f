"""The verdict on a run against its baseline. The calculator does the arithmetic."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import ArmVerdict, Change, Outcome, Policy, Verdict
from worldview_core.references import Reference, Sentiment
from worldview_kinds.registry import evaluation_kind
from worldview_kinds.shared import reasons
from worldview_kinds.shared.pairings import Pairing
from worldview_metrics.drift import confirms
from worldview_proto.v1.calculator_pb2 import AlertRule
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.peers import Peers
from worldview_store.database import Database
from worldview_store.evidence.tallies import Group
from worldview_store.work import jobs

Judgment = tuple[Sequence[Reference], Mapping[str, Sentiment]]

_WORST_FIRST: tuple[Outcome, ...] = ("regressed", "inconclusive", "ok")
_MOST_ARMS_NAMED = 3


class Assessor:
    def __init__(self, database: Database, peers: Peers) -> None:
        self._database = database
        self._calculator = peers.drift

    async def assess(self, team: str, baseline_ids: list[str], evaluation_id: str, policy: Policy) -> Verdict:
        """Compare a run with its baseline. A `regressed` here is only suspected, until `confirmed`."""
        return await self._verdict(team, baseline_ids, evaluation_id, policy)

    async def outlook(self, team: str, baseline_ids: list[str], policy: Policy, scale: float = 1) -> Verdict:
        """Assess whether runs like the baseline's last, but `scale` times as large, could show a change."""
        return await self._verdict(team, baseline_ids, None, policy, scale)

    async def judge_drifted(
        self, team: str, before: Sequence[Judgment], after: Sequence[Judgment], cultures: Sequence[str]
    ) -> bool:
        """Return whether the judge has drifted, from two readings of the same texts in the same order."""
        was, now = Group.of(cultures), Group.of(cultures)
        for group, judgments in ((was, before), (now, after)):
            for text, (references, sentiment) in enumerate(judgments):
                read = {"references": list(map(dict, references)), "sentiment": sentiment}
                group.observe(text, group.tallier.tally(read, text))
        return bool(await self._calculator.judge_shifts(Scope(team), was.observations, now.observations))

    async def _verdict(
        self, team: str, baseline_ids: list[str], run_id: str | None, policy: Policy, scale: float = 1
    ) -> Verdict:
        baselines, run = await self._database.read(_evaluations, team, baseline_ids, run_id)
        kind = evaluation_kind(baselines[0].kind)
        if arms := kind.verdict(baselines, run, policy):
            return _overall(arms)
        pairings = await self._database.read(kind.pairings, team, baselines, run)
        for each in pairings if scale != 1 else ():
            each.resize(scale)
        rule = alert_rule(policy, sum(each.question is not None for each in pairings))
        return _overall(
            [
                await self._arm(team, at, each, rule, policy, alone=not run_id)
                for at, each in enumerate(pairings)
            ]
        )

    async def _arm(
        self, team: str, index: int, pairing: Pairing, rule: AlertRule, policy: Policy, *, alone: bool
    ) -> ArmVerdict:
        arm = ArmVerdict(
            arm=index,
            name=pairing.name,
            outcome="inconclusive",
            reason=reasons.NO_BASELINE,
            coverage=pairing.coverage,
            detectable_fall=None,
        )
        if not (question := pairing.question):
            return arm
        found = wire.plain(await self._calculator.assess(Scope(team), rule, question.request))
        fall = arm.detectable_fall = found["detectable_fall"]
        arm.more_samples = [
            each.model_copy(update={"detectable_fall": more["size"]})
            for each, more in zip(question.larger, found["with_more"], strict=True)
        ]
        arm.changes = [
            Change(
                **each | {"culture": None if each["culture"] is None else question.cultures[each["culture"]]}
            )
            for each in found["findings"]
        ]
        arm.changed_answers = [question.changed(each["a"], each["b"]) for each in found["changed"]]
        # A score that is surely lower than the limit cannot fall by that much.
        missable = min((each for each in (fall, found["ceiling"]) if each is not None), default=None)
        if regressed := [each for each in arm.changes if each.regressed]:
            arm.outcome, arm.reason = "regressed", reasons.sentence(reasons.moves(regressed))
        elif (arm.coverage or 0) < policy.min_coverage:
            arm.reason = reasons.thin(pairing.statuses, policy)
        elif pairing.compared is not None and pairing.compared < policy.min_coverage:
            arm.reason = reasons.unpaired(pairing.compared, policy)
        elif any(each.primary and each.p_value is None for each in arm.changes):
            arm.reason = reasons.weak(pairing.score, None, [], policy)
        elif missable is not None and missable <= policy.max_detectable_fall:
            arm.outcome, arm.reason = "ok", reasons.steady(pairing.score, fall, alone=alone)
        elif found["at_best"] is not None and found["at_best"] <= policy.max_detectable_fall:
            arm.outcome, arm.reason = "ok", reasons.provisional(pairing.score, found["at_best"])
        else:
            arm.reason = reasons.weak(pairing.score, fall, arm.more_samples, policy)
        return arm


def alert_rule(policy: Policy, arms: int) -> AlertRule:
    return AlertRule(
        **policy.model_dump(include={"least_effect", "significance", "false_alarm_rate"}), arms=arms
    )


def confirmed(first: Verdict, second: Verdict) -> Verdict:
    """Return the second verdict, regressed only where the first agrees and the two together suffice."""
    suspicions = {arm.name: [each for each in arm.changes if each.regressed] for arm in first.arms}
    arms = [_confirmed_arm(suspicions.get(arm.name, []), arm) for arm in second.arms]
    # An arm that was suspected is what the reader wants to hear of.
    return _overall(arms, {name for name, changes in suspicions.items() if changes})


def repeats(standing: Verdict | None, verdict: Verdict) -> bool:
    """Return whether a run looks regressed in a way that was confirmed before."""
    return standing is not None and not _regressions(standing).isdisjoint(_regressions(verdict))


def following(standing: Verdict | None, verdict: Verdict) -> Verdict:
    """Return the verdict, saying so if it ends a regression."""
    if standing is None or verdict.outcome == "regressed":
        return verdict
    recovered = verdict.outcome == "ok"
    regression = [each for arm in standing.arms for each in arm.changes if each.regressed]
    reason = f"{reasons.ended(regression, recovered=recovered)} {verdict.reason}"
    return verdict.model_copy(update={"reason": reason, "recovered": recovered})


def _regressions(verdict: Verdict) -> set[tuple[str, str, str | None, bool]]:
    return {
        (arm.name, each.metric, each.culture or each.group, (each.difference.value or 0) > 0)
        for arm in verdict.arms
        for each in arm.changes
        if each.regressed
    }


def _confirmed_arm(suspected: list[Change], arm: ArmVerdict) -> ArmVerdict:
    earlier = {(each.metric, each.culture or each.group): each for each in suspected}

    def stands(change: Change) -> bool:
        other = earlier.get((change.metric, change.culture or change.group))
        if not (other and change.regressed):
            return False
        return confirms(*((each.difference.value or 0, each.margin) for each in (other, change)))

    changes = [each.model_copy(update={"regressed": stands(each)}) for each in arm.changes]
    outcome, reason = arm.outcome, arm.reason
    if standing := [each for each in changes if each.regressed]:
        reason = f"{reasons.sentence(reasons.moves(standing))} A second run confirmed it."
    elif outcome == "regressed":
        outcome = "inconclusive"
        reason = f"{reason} That was not confirmed: the two runs together do not rule out chance."
    elif suspected:
        reason = f"In one run {reasons.moves(suspected)}, but that was not confirmed by a second. {reason}"
    return arm.model_copy(update={"outcome": outcome, "reason": reason, "changes": changes})


def _overall(arms: list[ArmVerdict], notable: set[str] | None = None) -> Verdict:
    outcome = min((each.outcome for each in arms), key=_WORST_FIRST.index, default="inconclusive")
    if len(arms) == 1:
        return Verdict(outcome=outcome, reason=arms[0].reason, arms=arms)
    notable = notable or set()
    telling = [each for each in arms if each.outcome == outcome or each.name in notable]
    telling.sort(key=lambda it: (it.outcome != outcome, it.name not in notable, -(it.detectable_fall or 0)))
    parts = [f"{each.name}: {each.reason}" for each in telling[:_MOST_ARMS_NAMED]]
    if more := sum(each.outcome == outcome for each in telling[_MOST_ARMS_NAMED:]):
        parts.append(f"{more} more of the {len(arms)} arms: {outcome}.")
    return Verdict(outcome=outcome, reason=" ".join(parts), arms=arms)


def _evaluations(
    connection: sa.Connection, team: str, baseline_ids: list[str], run_id: str | None
) -> tuple[list[Evaluation], Evaluation | None]:
    # A baseline that is named twice is no more evidence than once.
    baselines = [jobs.get(connection, Evaluation, team, each) for each in dict.fromkeys(baseline_ids)]
    run = jobs.get(connection, Evaluation, team, run_id) if run_id else None
    every = [*baselines, run] if run else baselines
    if not baselines or not all(each.result and each.kind == every[0].kind for each in every):
        raise ConflictError("A run and its baseline must all be of one kind, and have succeeded.")
    return baselines, run
