"""The verdict of a monitor that watches a judge, by calibrating it."""

from collections.abc import Sequence
from statistics import fmean

from worldview_core.calibration import CalibrationResult
from worldview_core.monitoring.changes import ArmVerdict, Change, Outcome, Policy
from worldview_core.scores.audit import Estimate
from worldview_metrics.coverage import floored


def outlook(result: CalibrationResult, policy: Policy) -> ArmVerdict:
    if result.extraction.f1.value is None:
        return _verdict(result, "inconclusive", "The judge has no F1 on these labels.")
    if _coverage(result) < policy.min_coverage:
        return _too_few_read(result)
    return _verdict(result, "ok", f"The judge's F1 is {result.extraction.f1.value:.2f}.")


def assess(baseline: Sequence[CalibrationResult], result: CalibrationResult, policy: Policy) -> ArmVerdict:
    """Return the verdict, which is `regressed` once the F1's whole interval is below the baseline's F1.

    That is cautious: the interval allows for other texts, and these are the same on every run.
    """
    before = [each.extraction.f1.value for each in baseline if each.extraction.f1.value is not None]
    now = result.extraction.f1
    if not before or now.value is None or now.low is None or now.high is None:
        return _verdict(result, "inconclusive", "The judge has no F1 to compare.")
    if _coverage(result) < policy.min_coverage:
        return _too_few_read(result)
    if (least := min(map(_coverage, baseline))) < policy.min_coverage:
        reason = f"At the baseline, the judge read only {floored(least)} of the texts. Promote a fuller run."
        return _verdict(result, "inconclusive", reason)
    was = fmean(before)
    change = Change(
        metric="f1",
        primary=True,
        baseline=was,
        current=now.value,
        difference=Estimate(value=now.value - was, low=now.low - was, high=now.high - was),
        p_value=None,
        regressed=now.high < was and was - now.value >= policy.least_effect,
    )
    reason = f"The judge's F1 is {now.value:.2f}, and was {was:.2f} at the baseline."
    verdict = _verdict(result, "regressed" if change.regressed else "ok", reason)
    verdict.changes = [change]
    return verdict


def _too_few_read(result: CalibrationResult) -> ArmVerdict:
    return _verdict(result, "inconclusive", f"The judge read only {floored(_coverage(result))} of the texts.")


def _verdict(result: CalibrationResult, outcome: Outcome, reason: str) -> ArmVerdict:
    return ArmVerdict(
        arm=0, name="judge", outcome=outcome, reason=reason, coverage=_coverage(result), detectable_fall=None
    )


def _coverage(result: CalibrationResult) -> float:
    return 1 - result.texts.get("failed", 0) / result.labels.count
