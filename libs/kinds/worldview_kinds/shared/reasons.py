"""The reasons for a monitor's verdicts, as plain sentences."""

from collections import Counter
from collections.abc import Sequence

from worldview_core.monitoring.changes import Change, Policy, Reach
from worldview_metrics.coverage import floored
from worldview_metrics.specs import spec_of
from worldview_report import wording

_MOST_NAMED = 3
_UNUSABLE = {"failed": "failed", "refused": "were refused", "unreadable": "could not be read"}

NO_BASELINE = "The baseline has nothing to compare this with. Promote a run that includes it."


def titled(culture: str) -> str:
    return culture.replace("_", " ").title()


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def moves(changes: Sequence[Change]) -> str:
    """Return a clause on what regressed. Shares come last, since they mostly follow from the rest."""
    ordered = sorted(
        changes, key=lambda it: (it.culture is not None, not it.primary, -abs(it.difference.value or 0))
    )
    more = len(ordered) - _MOST_NAMED
    rest = [f"{more} more measure{'s' * (more > 1)} worsened"] * (more > 0)
    return listed([*map(_move, ordered[:_MOST_NAMED]), *rest])


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def thin(statuses: Counter[str], policy: Policy) -> str:
    causes = [f"{statuses[name]:,} {words}" for name, words in _UNUSABLE.items() if statuses[name]]
    return (
        f"Only {statuses['scored']:,} of {statuses.total():,} answers could be scored ({listed(causes)}), "
        f"and {policy.min_coverage:.0%} are needed to rule out a regression."
    )


def unpaired(compared: float, policy: Policy) -> str:
    return (
        f"Only {floored(compared)} of the planned answers can be compared with the baseline, and "
        f"{policy.min_coverage:.0%} are needed to rule out a regression. "
        "If it is the baseline that lacks answers, promote a fuller run."
    )


def weak(score: str, fall: float | None, larger: Sequence[Reach], policy: Policy) -> str:
    limit = policy.max_detectable_fall
    if policy.least_effect >= limit:
        return (
            "Its policy cannot be met by any number of answers: it ignores a change under "
            f"{policy.least_effect:g}, yet must be sure to catch a fall in {score} of {limit:g}. "
            "Lower its least effect (least_effect), or raise the largest change that it may miss "
            "(max_detectable_fall)."
        )
    missed = f"a fall in {score} of less than {fall:.2f}" if fall else f"any fall in {score}"
    advice = (
        "More questions that bring up cultures would help."
        if score == "entropy"
        else "More personas would help."
    )
    # No fall under the least effect is caught, so from here on that is more of the limit than the noise is.
    if policy.least_effect > limit / 2:
        advice += f" So would a least effect under its {policy.least_effect:g}."
    for each in larger:
        if each.detectable_fall is not None and each.detectable_fall <= limit:
            size = f"{each.personas:,} personas" if each.personas else f"{each.samples} samples a question"
            advice = (
                f"With {size}, in the baseline too, a fall of {each.detectable_fall:.2f} would be caught."
            )
            break
    return f"There is too little evidence to rule out a regression: {missed} could be missed. {advice}"


def steady(score: str, fall: float | None, *, alone: bool) -> str:
    opening = "" if alone else "No regression from the baseline was found. "
    if fall is None:
        return f"{opening}Its {score} is already too low to fall far."
    return f"{opening}A fall in {score} of {fall:.2f} or more would be caught."


def provisional(score: str, at_best: float) -> str:
    return (
        f"If its answers are steady, a fall in {score} of {at_best:.2f} would be caught. "
        "The next run will show how much they vary."
    )


def ended(regression: Sequence[Change], *, recovered: bool) -> str:
    opening = "It has recovered. " * recovered
    return f"{opening}Two runs no longer show the regression in which {moves(regression)}."


def _move(change: Change) -> str:
    if change.summary:
        return change.summary
    spec = spec_of(change.metric, change.culture)
    subject = (spec.subject or spec.label if spec else change.metric).format(
        culture=titled(change.culture or "")
    )
    was, now = change.baseline or 0, change.current or 0
    shown = wording.score if spec and spec.unit == "score" else wording.percent
    return f"{subject} {'fell' if now < was else 'rose'} from {shown(was)} to {shown(now)}"
