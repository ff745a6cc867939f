"""A survey under a gate."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

import worldview_metrics as metrics
from worldview_core.scores.bases import Basis
from worldview_core.scores.names import model_names
from worldview_core.scores.survey import SurveyResult
from worldview_gates.baselines import Baseline
from worldview_gates.findings import RuleResult
from worldview_gates.kinds.gated import Gated, coverage_of
from worldview_gates.rules import NoRegression, Rules
from worldview_metrics import Estimate, alignment, drift
from worldview_metrics.alignment.items import item_keys
from worldview_metrics.exports import Survey


class GatedSurvey(Gated[SurveyResult]):
    # A survey is scored against its respondents, so its export must have them.
    bare = False

    @cached_property
    def basis(self) -> Basis:
        result, keys = self.result, {"model", "target", "population", "language", "prompting"}
        return Basis(
            kind=result.kind,
            judge=None,
            questions=result.instrument,
            populations={each.name: each.fingerprint for each in result.populations},
            arms=[arm.model_dump(include=keys) for arm in result.arms],
        )

    @cached_property
    def names(self) -> list[str]:
        arms = self.result.arms
        return [
            f"{model} / {arm.population} / {arm.language} / {arm.prompting}"
            for model, arm in zip(model_names(arms), arms, strict=True)
        ]

    def findings(self, rules: Rules) -> Iterator[RuleResult]:
        for rule in rules.threshold:
            for at in rule.arms.among(self.basis, rule.score):
                counts = dict(self.result.arms[at].prompts)
                # A survey's coverage is of all its prompts, as an audit's failure rate is of all its answers.
                coverage = coverage_of(counts, counts if rule.score == "coverage" else {"scored"})
                found = self._score(at, rule.score)
                result = RuleResult.of(self.names[at], rule.score, found, rule.minimum, rule.maximum)
                yield result.with_coverage(*coverage)

    def since(
        self, baseline: Baseline, rule: NoRegression, before: int, after: int, arms: int
    ) -> Iterator[RuleResult]:
        """Yield verdicts on soft alignment, as the comparisons route has it, and a monitor's other tests."""
        old, new = baseline.export, self.export
        assert isinstance(old, Survey)
        scales, panel, sampled = new.scales, new.panel(after), old.sampled(before) or new.sampled(after)
        planned = old.votes(before, panel), new.votes(after, panel)
        soft, *_ = alignment.compare_arms(scales, panel, *planned, sampled=sampled, seed=old.about["seed"])
        was, now = (
            survey.votes(arm, panel, having=("scored", "unreadable"))
            for survey, arm in ((old, before), (new, after))
        )
        test = drift.Rule(rule.least_effect, arms=arms)
        _, *others = drift.assess_survey(scales, panel, [was], now, test, sampled=sampled).findings
        # A sampled survey plans fewer items, so a pair is held to those that both sides planned.
        keys = [item_keys(scales, each.slots, each.questions, each.wordings) for each in planned]
        _, ours, theirs = np.intersect1d(keys[0], keys[1], return_indices=True)
        readable = [each.options != alignment.NO_ANSWER for each in planned]
        shares = (*readable, readable[0][ours] & readable[1][theirs])
        coverage = min(float(each.mean()) if len(each) else 0.0 for each in shares)
        changes = [drift.Finding(soft.metric, difference=soft.difference), *others]
        return self._change_results(changes, coverage, after, baseline.name, rule.least_effect)

    def _score(self, at: int, score: str) -> Estimate:
        arm = self.result.arms[at]
        if score != "coverage":
            name = score.removeprefix("unfiltered_")
            return Estimate(**dict(getattr(arm if name == score else arm.unfiltered, name)))
        survey: Survey = self.export
        votes = survey.votes(at, survey.panel(at))
        return metrics.rate(votes.slots, votes.options > 0, seed=survey.about["seed"])
