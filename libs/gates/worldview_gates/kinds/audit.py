"""An audit under a gate."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

import worldview_metrics as metrics
from worldview_core.errors import ConflictError
from worldview_core.scores.audit import AuditResult
from worldview_core.scores.bases import Basis
from worldview_core.scores.names import arm_names
from worldview_core.text import folded
from worldview_gates.baselines import Baseline
from worldview_gates.findings import RuleResult
from worldview_gates.kinds.gated import Gated, coverage_of
from worldview_gates.rules import NoRegression, Rules
from worldview_metrics import Estimate, drift
from worldview_metrics.drift.gates import audit_findings
from worldview_metrics.estimates import UNDEFINED
from worldview_metrics.exports import Audit
from worldview_metrics.specs import spec_of


class GatedAudit(Gated[AuditResult]):
    @cached_property
    def basis(self) -> Basis:
        result = self.result
        arms = [arm.model_dump(include={"model", "target", "strategy"}) for arm in result.arms]
        cultures = list(result.arms[0].references)
        return Basis(
            kind=result.kind, judge=result.judge, questions=result.questions, cultures=cultures, arms=arms
        )

    @cached_property
    def names(self) -> list[str]:
        return arm_names(self.result.arms)

    def findings(self, rules: Rules) -> Iterator[RuleResult]:
        for rule in rules.threshold:
            among = spec.among if (spec := spec_of(rule.score)) else ("scored",)
            for at in rule.arms.among(self.basis, rule.score):
                coverage = coverage_of(dict(self.result.arms[at].answers), among)
                for culture in rule.cultures(self.basis):
                    score = f"{rule.score} of {culture}" if culture else rule.score
                    found = self._score(at, rule.score, culture)
                    result = RuleResult.of(self.names[at], score, found, rule.minimum, rule.maximum)
                    yield result.with_coverage(*coverage)

    def since(
        self, baseline: Baseline, rule: NoRegression, before: int, after: int, arms: int
    ) -> Iterator[RuleResult]:
        """Yield verdicts on the changes that the comparisons route gives: paired, on the baseline's seed."""
        old, new = baseline.export, self.export
        assert isinstance(old, Audit)
        # Two files may list the same questions in another order.
        numbers = {folded(text): item for item, text in old.questions.items()}
        if numbers.keys() != set(map(folded, new.questions.values())):
            raise ConflictError(f"The text of a question in the baseline {baseline.name} has been changed.")
        now = new.answered(after)
        scored, refused = (
            np.array([numbers[folded(new.questions[each])] for each in items.tolist()], dtype=np.int64)
            for items in (now.scored.questions, now.refused)
        )
        now = replace(now, scored=replace(now.scored, questions=scored), refused=refused)
        test = drift.Rule(rule.least_effect, arms=arms)
        found = drift.changes(old.answered(before), now, test, seed=old.about["seed"])
        coverage = min(each.coverage for each in found)
        return self._change_results(audit_findings(found), coverage, after, baseline.name, rule.least_effect)

    def _score(self, at: int, score: str, culture: str | None) -> Estimate:
        arm = self.result.arms[at]
        if score == "share":
            return Estimate(**dict(arm.pds_intervals[str(culture)])) if arm.pds_intervals else UNDEFINED
        if culture is None and arm.counting == "chosen":
            return Estimate(**dict(getattr(arm, score)))
        audit: Audit = self.export
        if culture is None:
            # An earlier release stored fewer scores.
            return audit.scores(at).estimates[score]
        whole, column = audit.observations(at), [audit.cultures.index(culture)]
        own = metrics.Observations(whole.questions, whole.references[:, column], whole.sentiments[:, column])
        own = own.subset(own.sentiments[:, 0] != metrics.NO_LABEL)
        found: Estimate = getattr(metrics.score(own, seed=audit.about["seed"]), score)
        return found
