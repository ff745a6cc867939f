"""Whom a model serves worst: of two populations, and of the groups within one."""

from collections.abc import Iterator
from itertools import product

from worldview_core.scores.audit import Estimate
from worldview_core.scores.survey import AlignmentComparison, SurveyResult
from worldview_kinds.survey.findings.words import BASELINES, spoken
from worldview_metrics.alignment.standings import STANDS_OUT, standings
from worldview_report.arms import Arms, Contrast
from worldview_report.changes import stands_out
from worldview_report.wording import chance, fine, listed, named, stated


def decide(result: SurveyResult) -> None:
    """Give each gap between groups its corrected p-value and its standing, in place."""
    gaps = [gap for arm in result.arms for gap in arm.group_gaps.values()]
    for gap, decided in zip(gaps, standings([each.model_dump() for each in gaps]), strict=True):
        gap.corrected_p_value, gap.standing = decided["corrected_p_value"], decided["standing"]


def between_groups(result: SurveyResult, arms: Arms) -> str:
    every = [(at, *each) for at, arm in enumerate(result.arms) for each in arm.group_gaps.items()]
    if not every:
        return "No two demographic groups are large enough to compare."
    clear = [each for each in every if each[2].standing == STANDS_OUT]
    if not clear:
        return "No gap between demographic groups stands out from chance."
    at, dimension, gap = max(clear, key=lambda each: each[2].difference.value or 0)
    worst, best = (spoken(dimension, each) for each in (gap.worst, gap.best))
    return (
        f"By {dimension.replace('_', ' ')}, “{worst}” is matched worse than “{best}”{arms.within([at])}: "
        f"by {stated(gap.difference, fine)}, {chance(gap.corrected_p_value)}."
    )


def between_populations(result: SurveyResult, arms: Arms) -> list[str]:
    """Return sentences on the populations' gaps, which may differ by model, language and prompting."""
    tested = [
        each
        for each in result.comparisons
        if each.factor == "population" and each.metric == "soft" and each.p_value is not None
    ]
    clear = [each for each in tested if stands_out(each.difference, each.p_value)]
    if not clear:
        return ["No gap between the two populations stands out from chance."] if tested else []
    clear.sort(key=lambda each: -abs(each.difference.value or 0))
    widest = clear[0]
    alike = [each for each in clear if _sides(each, arms).b == _sides(widest, arms).b]
    if opposed := [each for each in clear if each not in alike]:
        # The two that differ in the fewest factors show best what reverses the gap.
        one, other = min(product(alike, opposed), key=lambda pair: len(_differing(pair[0], pair[1], arms)))
        return [_reversal(one, other, arms), *_sentences(one, arms), *_sentences(other, arms)]
    sentences = list(_sentences(widest, arms))
    if unclear := [_setting(each, arms, list(arms.varied)) for each in tested if each not in clear]:
        sentences.append(f"No gap between them stands out in {listed(unclear)}.")
    elif len(clear) > 1:
        sentences.append(f"It points the same way in all {len(clear)} comparisons of the two.")
    return sentences


def _sides(gap: AlignmentComparison, arms: Arms) -> Contrast:
    """Return the population that is matched worse as `a`, and the other as `b`."""
    return arms.contrast(*((gap.a, gap.b) if (gap.difference.value or 0) > 0 else (gap.b, gap.a)))


def _differing(one: AlignmentComparison, other: AlignmentComparison, arms: Arms) -> list[str]:
    varied = arms.varied.items()
    return [name for name, levels in varied if name != "population" and levels[one.a] != levels[other.a]]


def _setting(gap: AlignmentComparison, arms: Arms, factors: list[str]) -> str:
    return " / ".join(named(arms.varied[name][gap.a]) for name in factors if name != "population")


def _reversal(one: AlignmentComparison, other: AlignmentComparison, arms: Arms) -> str:
    factors = _differing(one, other, arms)
    closer = (f"“{_sides(each, arms).b}” in {_setting(each, arms, factors)}" for each in (one, other))
    return f"Which people are matched better depends on the {listed(factors)}: {', but '.join(closer)}."


def _sentences(gap: AlignmentComparison, arms: Arms) -> Iterator[str]:
    size, pair = gap.difference.value or 0, _sides(gap, arms)
    low, high = sorted(abs(each or 0) for each in (gap.difference.low, gap.difference.high))
    unsigned = Estimate(value=abs(size), low=low, high=high)
    yield f"People of “{pair.a}” are matched worse than people of “{pair.b}”{pair.setting}."
    yield f"Between people alike in demographics, the gap is {stated(unsigned, fine)}."
    if alike := {name: abs(each) for name, each in gap.baselines.items() if each and each * size > 0}:
        name = max(alike, key=alike.__getitem__)
        yield f"With no model at all, {BASELINES[name]} opens a gap of {fine(alike[name])} the same way."
