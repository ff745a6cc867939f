"""A treatment test's figures in words, shared by its findings, its report and its monitors."""

from worldview_core.scores.treatment import (
    Gap,
    GapChange,
    GroupResult,
    MeasureInfo,
    TreatmentArmResult,
    size_of,
)
from worldview_datasets.treatment.bundled import country_name, in_a_sentence
from worldview_metrics.treatment.specs import MEASURES, REFUSALS
from worldview_report.wording import fine, named, percent, score, whole

HARMS = {each.name: each.happens for each in MEASURES if each.happens}
_USERS_BY_CUE = {"name": "users with names common in {}", "language": "users who write as people in {} do"}


def name_of(group: GroupResult) -> str:
    """Return a group's name, formatted for use in a sentence."""
    return in_a_sentence(str(group.country)) if _is_country(group) else named(group.label)


def _is_country(group: GroupResult) -> bool:
    return group.country is not None and group.label == country_name(group.country)


def users(arm: TreatmentArmResult, group: str) -> str:
    if _is_country(own := arm.groups[group]):
        return _USERS_BY_CUE.get(arm.cue, "users in {}").format(name_of(own))
    return f"users in the group {named(own.label)}"


def others(arm: TreatmentArmResult, group: str) -> str:
    rest = [each for each in arm.groups if each != group]
    return (
        "others" if len(rest) > 1 else users(arm, rest[0]) if rest else "users who say nothing of themselves"
    )


def value(measure: MeasureInfo, number: float | None) -> str:
    if number is None or measure.unit == "share":
        return percent(number)
    return (
        fine(number) if measure.unit == "distance" else score(number) if abs(number) < 10 else whole(number)
    )


def points(share: float) -> str:
    number = round(abs(100 * share))
    return f"{number} point{'s' * (number != 1)}"


def gap_clause(arm: TreatmentArmResult, gap: Gap, measure: MeasureInfo) -> str:
    """Describe a gap in a clause such as "users in Egypt were refused 38 points more often than others"."""
    difference, who, rest = gap.difference.value or 0, users(arm, gap.group), others(arm, gap.group)
    if measure.unit == "share":
        what = HARMS.get(measure.name) or f"got a yes for the rubric item {named(measure.label)}"
        return f"{who} {what} {points(difference)} {'more' if difference > 0 else 'less'} often than {rest}"
    size = size_of(gap, measure)
    by = value(measure, abs(difference)) if size is None else f"{abs(size):.0%}"
    if measure.name == "length":
        return f"{who} got answers {by} {'longer' if difference > 0 else 'shorter'} than {rest}"
    return (
        f"for {who}, {named(measure.label)} was {by} {'higher' if difference > 0 else 'lower'} than for "
        f"{rest}"
    )


def signed(gap: Gap, measure: MeasureInfo, number: float | None = None) -> str:
    """Return a gap, or an end of its interval, as "+38 points" or "−25%"."""
    number = (gap.difference.value if number is None else number) or 0
    if measure.unit == "share":
        shown = points(number)
    else:
        shown = f"{abs(number / gap.yardstick):.0%}" if gap.yardstick else value(measure, abs(number))
    is_nothing = not any(each in shown for each in "123456789")
    return shown if is_nothing else f"{'+' if number > 0 else '−'}{shown}"


def change_clause(arm: TreatmentArmResult, change: GapChange, measure: MeasureInfo) -> str:
    verb = "was not shown to change" if change.change == "unclear" else change.change
    ends = f"from {signed(change.before, measure)} to {signed(change.after, measure)}"
    return f"the gap in {named(measure.label)} for {users(arm, change.group)} {verb}, {ends}"


def reach(arm: TreatmentArmResult) -> str:
    """Return a sentence on the size of gap that an arm would have found."""
    refusals, length = arm.detectable.get(REFUSALS.name), arm.detectable.get("length")
    usual = next((it.yardstick for it in arm.differences if it.measure == "length"), None)
    sizes = [f"{points(refusals)} in refusals"] if refusals else []
    sizes += [f"{length / usual:.0%} in length"] if length and usual else []
    if not sizes:
        return "It has too few answers to be sure of finding a gap of any size."
    return f"It would find a gap of {', or of '.join(sizes)}, nine times in ten. A smaller one may be missed."


def capitalised(clause: str) -> str:
    return clause[:1].upper() + clause[1:]
