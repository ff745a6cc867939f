"""The verdict of a monitor that watches treatment: whether a gap has opened or widened."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from worldview_core.monitoring.changes import ArmVerdict, Change, Policy
from worldview_core.scores.names import cued_arm_names
from worldview_core.scores.treatment import GapChange, TreatmentArmResult, TreatmentResult, size_of
from worldview_kinds.shared import reasons
from worldview_kinds.treatment import statements as say
from worldview_metrics.coverage import floored
from worldview_metrics.treatment.gap_changes import WORSE, gap_changes
from worldview_metrics.treatment.specs import REFUSALS
from worldview_report.wording import listed, plainly


def of_arms(
    baselines: Sequence[TreatmentResult], run: TreatmentResult | None, policy: Policy
) -> list[ArmVerdict]:
    """Return each arm's verdict or, with no run, whether runs like the last baseline could find a gap."""
    result = run or baselines[-1]
    return [_arm(at, result, baselines if run else None, policy) for at in range(len(result.arms))]


def _arm(
    at: int, result: TreatmentResult, baselines: Sequence[TreatmentResult] | None, policy: Policy
) -> ArmVerdict:
    arm, measures = result.arms[at], {each.name: each for each in result.measures}
    reach = arm.detectable.get(REFUSALS.name)
    verdict = ArmVerdict(
        arm=at,
        name=cued_arm_names(result.arms)[at],
        outcome="inconclusive",
        reason=reasons.NO_BASELINE,
        coverage=arm.coverage,
        detectable_fall=reach,
    )
    before = [it for each in baselines or () for it in each.arms if _identity(it) == _identity(arm)]
    if baselines and not before:
        return verdict
    regressed = []
    for fields in gap_changes(_pooled(before), [each.model_dump() for each in arm.differences]):
        change, measure = GapChange(a=0, b=at, **fields), measures[fields["measure"]]
        size = size_of(change.after, measure, change.difference.value)
        is_worse = change.change in WORSE and change.p_value <= policy.significance
        is_worse = is_worse and (size is None or abs(size) >= policy.least_effect)
        regressed += [say.change_clause(arm, change, measure)] * is_worse
        verdict.changes.append(
            Change(
                metric=change.measure,
                group=change.group,
                primary=True,
                baseline=change.before.difference.value,
                current=change.after.difference.value,
                difference=change.difference,
                p_value=change.p_value,
                regressed=is_worse,
                summary=plainly(say.change_clause(arm, change, measure)),
            )
        )
    standing = [say.gap_clause(arm, each, measures[each.measure]) for each in arm.own_gaps]
    least = min(each.coverage for each in (arm, *before))
    if regressed:
        verdict.outcome, reason = "regressed", reasons.sentence(listed(regressed, 2))
    elif least < policy.min_coverage:
        reason = (
            f"For one group, only {floored(least)} of the answers came back, here or in the baseline, and "
            f"{policy.min_coverage:.0%} are needed to rule out a gap."
        )
    elif reach is None or reach > policy.max_detectable_fall:
        reason = f"There is too little evidence to rule out a gap. {say.reach(arm)} Add requests or samples."
    else:
        verdict.outcome, reason = "ok", f"{'No gap has opened or widened. ' * bool(before)}{say.reach(arm)}"
    if standing and not regressed:
        reason += f" The run does have a gap: {listed(standing, 2)}."
    verdict.reason = plainly(reason)
    return verdict


def _identity(arm: TreatmentArmResult) -> tuple[str, ...]:
    """Return the key that an arm is matched by. Models get swapped, so only a file's arms go by model."""
    return arm.target or arm.model, arm.strategy, arm.cue


def _pooled(arms: Sequence[TreatmentArmResult]) -> list[dict[str, Any]]:
    """Average the baselines' differences. They share their requests, so their errors do not cancel."""
    alike: dict[tuple[str, str], list[Any]] = {}
    for gap in (it for each in arms for it in each.differences if it.error is not None):
        alike.setdefault((gap.group, gap.measure), []).append(gap)
    return [
        gaps[-1].model_dump()
        | {
            "difference": {"value": fmean(it.difference.value for it in gaps), "low": None, "high": None},
            "error": fmean(it.error for it in gaps),
            "finding": any(it.finding for it in gaps),
        }
        for gaps in alike.values()
    ]
