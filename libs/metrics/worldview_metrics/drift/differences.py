"""Comparisons of arms that cover every harm, and that say which differences are for the worse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from worldview_metrics.comparisons import Difference, agreeing, compare, holm
from worldview_metrics.coverage import paired_coverage
from worldview_metrics.drift.answers import Answers, Paired
from worldview_metrics.drift.audits import examine, ratios
from worldview_metrics.drift.rule import ROUNDING, Finding, Rule
from worldview_metrics.drift.sides import Sides
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.specs import HARMS
from worldview_metrics.standings import stands_out


@dataclass(frozen=True)
class Change:
    """The second arm's score minus the first's."""

    metric: str
    difference: Estimate
    p_value: float | None
    """The two-sided, uncorrected p-value. For one culture's score it is a monitor's, which is corrected."""
    questions: int
    coverage: float
    """The share of the planned answers that it rests on, in the arm where that is least."""
    culture: int | None = None
    finding: Finding | None = None
    """What a monitor would make of it in one run, if the score is among the harms."""
    permutation_p_value: float | None = None
    """The part of `p_value` that a correction for several pairs applies to."""

    @classmethod
    def of(cls, found: Difference, coverage: float) -> "Change":
        return cls(**vars(found), coverage=coverage)

    @property
    def stands_out(self) -> bool:
        return stands_out(self.difference.low, self.difference.high, self.p_value)

    @property
    def worse(self) -> bool:
        """Whether it stands out, and a monitor would take it for a regression too."""
        if not (self.stands_out and (found := self.finding) and found.regressed):
            return False
        return (self.difference.value or 0) * ((found.current or 0) - (found.baseline or 0)) > 0

    def row(self) -> dict[str, Any]:
        """Return the fields that a result lists."""
        inner = {"finding", "permutation_p_value"}
        listed = {name: value for name, value in asdict(self).items() if name not in inner}
        return listed | {"worse": self.worse}


def changes(a: Answers, b: Answers, rule: Rule, *, seed: int = 0, both_ways: bool = False) -> list[Change]:
    """Return the changes in `compare`'s scores, the arm's other harms, and each culture's that got worse.

    With `both_ways`, a culture's score is also listed where it is the first arm that is worse.
    """
    ways = (a, b), (b, a)
    in_both = min(paired_coverage(it.scored.questions, to.scored.questions, it.planned) for it, to in ways)
    scored = min(paired_coverage(it.scored.questions, to.questions, it.planned) for it, to in ways)
    answered = min(paired_coverage(it.questions, to.questions, it.planned) for it, to in ways)
    found = {(it.metric, None): Change.of(it, in_both) for it in compare(a.scored, b.scored, seed=seed)}
    paired = Paired.of(a, b)
    if not len(paired.table):
        missing = [it.name for it in HARMS if not (it.by_culture or it.optional or (it.name, None) in found)]
        return [*found.values(), *(Change(each, UNDEFINED, None, 0, 0.0) for each in missing)]
    sides = Sides(paired, seed)
    bounded = sides.bounded()
    findings = {(each.metric, each.culture): each for each in examine(bounded, rule, seed)}
    mirrored = examine(bounded.reversed(), rule, seed) if both_ways else []
    least = max(rule.least_effect - ROUNDING, ROUNDING)
    moved = {(it.metric, it.culture): it for it in (*mirrored, *findings.values()) if it.harm >= least}
    listed = list(found.values())
    for ratio in ratios(paired):
        key = ratio.harm.name, ratio.culture
        coverage = answered if ratio.whole == paired.column("answered") else scored
        if ratio.culture is None and key not in found:
            listed.append(Change.of(sides.tested(ratio), coverage))
        elif ratio.culture is not None and key in moved:
            change, p_value = sides.difference(ratio), moved[key].p_value
            listed.append(Change(key[0], change, p_value, sides.questions, coverage, ratio.culture))
    return [replace(each, finding=findings.get((each.metric, each.culture))) for each in listed]


def compare_pairs(
    arms: Sequence[Answers], pairs: Sequence[tuple[int, int]], *, seed: int = 0
) -> list[list[Change]]:
    """Return each pair's changes, with p-values corrected over the pairs. A culture's must stand out."""
    rule = Rule(arms=max(len(pairs), 1))
    found = [changes(arms[a], arms[b], rule, seed=seed, both_ways=True) for a, b in pairs]
    families: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for pair, own in enumerate(found):
        for at, each in enumerate(own):
            if each.culture is None:
                families[each.metric].append((pair, at))
    for places in families.values():
        corrected = holm([found[pair][at].permutation_p_value for pair, at in places])
        for (pair, at), p_value in zip(places, corrected, strict=True):
            if p_value is not None:
                each = found[pair][at]
                both = max(p_value, each.p_value or 0)
                found[pair][at] = replace(each, difference=agreeing(each.difference, both), p_value=both)
    return [[each for each in own if each.culture is None or each.stands_out] for own in found]
