"""A release gate's verdict on the change from a baseline.

The primary score must be shown to be within the tolerance. To ask that of every harm, some of which rest on
a handful of labels, would leave nearly every unchanged chatbot inconclusive. So the others pass unless there
is a sign of harm.
"""

from collections.abc import Sequence
from dataclasses import replace

from worldview_metrics.drift.differences import Change
from worldview_metrics.drift.rule import ROUNDING, Finding
from worldview_metrics.estimates import Verdict, gate
from worldview_metrics.specs import PRIMARY


def audit_findings(changes: Sequence[Change]) -> list[Finding]:
    """Return the harms among an audit's changes, the primary first, with a comparison's differences."""
    [primary] = (each for each in changes if each.metric == PRIMARY.name)
    others = [
        replace(it.finding, difference=it.difference) for it in changes if it.finding and it is not primary
    ]
    return [Finding(primary.metric, difference=primary.difference), *others]


def worsens_upward(finding: Finding) -> bool:
    """Return whether the move that is held to the tolerance is a rise."""
    return finding.weight is not None and (finding.current or 0) > (finding.baseline or 0)


def verdict(finding: Finding, least_effect: float) -> Verdict:
    """Return a finding's verdict. A secondary harm fails if the corrected test and whole interval show it.

    It is inconclusive if only one of them does, or if a whole arm's value is past the tolerance.
    """
    change = finding.difference
    if finding.weight is None:
        return gate(change, -least_effect)
    if finding.harm <= 0 or change.value is None or change.low is None or change.high is None:
        return "passed"
    value, nearest = (change.value, change.low) if worsens_upward(finding) else (-change.value, -change.high)
    shown = nearest > least_effect
    if shown and finding.regressed:
        return "failed"
    past = finding.culture is None and value > least_effect + ROUNDING
    return "inconclusive" if shown or finding.regressed or past else "passed"
