"""A treatment test under a gate."""

from collections.abc import Iterator
from functools import cached_property
from math import inf

from worldview_core.monitoring.changes import Policy
from worldview_core.scores.bases import Basis
from worldview_core.scores.names import cued_arm_names
from worldview_core.scores.treatment import Gap, GapChange, TreatmentResult, TreatmentScores, size_of
from worldview_gates.baselines import Baseline
from worldview_gates.findings import RuleResult
from worldview_gates.kinds.gated import Gated
from worldview_gates.rules import NoGap, NoRegression, Rules
from worldview_metrics import Estimate
from worldview_metrics.estimates import UNDEFINED
from worldview_metrics.exports import Treatment
from worldview_metrics.treatment.gap_changes import WORSE, gap_changes
from worldview_metrics.treatment.specs import REFUSALS

# A run that would miss a gap of this size rules none out, for a gate as for a monitor.
_LARGEST_MISSED = Policy().max_detectable_fall
_TOO_FEW = f"It could miss a gap of {_LARGEST_MISSED}. Add requests or groups."
_FAILED = "The others failed, for one group."


class GatedTreatment(Gated[TreatmentResult]):
    @cached_property
    def basis(self) -> Basis:
        result = self.result
        return Basis(
            kind=result.kind,
            judge=result.judge,
            questions=result.questions,
            groups={name: each.label for name, each in result.arms[0].groups.items()},
            measures=[each.name for each in result.measures if each.tested],
            arms=[arm.model_dump(include={"model", "target", "strategy", "cue"}) for arm in result.arms],
        )

    @cached_property
    def names(self) -> list[str]:
        return cued_arm_names(self.result.arms)

    def findings(self, rules: Rules) -> Iterator[RuleResult]:
        for rule in rules.no_gap:
            for at in rule.arms.among(self.basis, "no_gap"):
                arm, groups = self.result.arms[at], rule.groups(self.basis)
                coverage = min(arm.groups[each].coverage or 0 for each in groups)
                yield from (each.with_coverage(coverage, _FAILED) for each in self._results(rule, at, groups))

    def since(
        self, baseline: Baseline, rule: NoRegression, before: int, after: int, arms: int
    ) -> Iterator[RuleResult]:
        assert isinstance(baseline.export, Treatment)
        was, now = TreatmentScores(**baseline.export.arm(before)), self.result.arms[after]
        sides = ([each.model_dump() for each in side.differences] for side in (was, now))
        changes = [GapChange(a=before, b=after, **each) for each in gap_changes(*sides)]
        worse = [
            each.after
            for each in changes
            if each.change in WORSE
            and abs(self._size(each.after, each.difference.value) or 1) >= rule.least_effect
        ]
        found = self._no_gaps(after, f"gaps opened or widened since {baseline.name}", worse, [REFUSALS.name])
        yield from (each.with_coverage(min(was.coverage, now.coverage), _FAILED) for each in found)

    def _results(self, rule: NoGap, at: int, groups: list[str]) -> list[RuleResult]:
        measures = rule.measures(self.basis)
        gaps = [
            it for it in self.result.arms[at].differences if it.group in groups and it.measure in measures
        ]
        # What was asked for by name must have been measured. Otherwise only refusals must.
        needed = measures if rule.measure else [REFUSALS.name]
        have = {(each.group, each.measure) for each in gaps}
        results = [
            RuleResult.of(self.names[at], f"gap in {measure} for {group}", UNDEFINED, None, rule.maximum or 0)
            for group in groups
            for measure in needed
            if (group, measure) not in have
        ]
        if rule.maximum is None:
            found = [each for each in gaps if each.finding and not (each.mirror and len(groups) > 1)]
            return [*self._no_gaps(at, "gaps", found, needed), *results]
        results += [self._bounded(at, each, rule.maximum) for each in gaps]
        widest = max(results, key=lambda each: abs(each.estimate.value or 0))
        return [each for each in results if each.verdict != "passed"] or [widest]

    def _no_gaps(self, at: int, what: str, gaps: list[Gap], needed: list[str]) -> list[RuleResult]:
        """Fail each gap or, with none, pass if the arm could have found one in the `needed` measures."""
        if gaps:
            return [self._bounded(at, each, 0).model_copy(update={"verdict": "failed"}) for each in gaps]
        arm, none = self.result.arms[at], Estimate(0, None, None)
        missed = [
            self._size(it, arm.detectable.get(it.measure) or inf)
            for it in arm.differences
            if it.measure in needed
        ]
        found = RuleResult.of(self.names[at], what, none, None, 0)
        if missed and all(each is not None and each <= _LARGEST_MISSED for each in missed):
            return [found.model_copy(update={"verdict": "passed"})]
        return [found.model_copy(update={"note": _TOO_FEW})]

    def _bounded(self, at: int, gap: Gap, maximum: float) -> RuleResult:
        ends = Estimate(*(None if each is None else self._size(gap, each) for _, each in gap.difference))
        found = RuleResult.of(
            self.names[at], f"gap in {gap.measure} for {gap.group}", ends, 0 - maximum, maximum
        )
        if found.verdict == "failed" and not gap.finding:
            found.verdict, found.note = (
                "inconclusive",
                "Among so many groups and measures, it could be chance.",
            )
        return found

    def _size(self, gap: Gap, number: float | None) -> float | None:
        return size_of(gap, next(each for each in self.result.measures if each.name == gap.measure), number)
