"""Checking an evaluation against a gate's rules: first that they apply to it, and then for the verdict."""

from collections.abc import Mapping
from typing import Any

from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.scores.bases import Basis
from worldview_gates.baselines import Baseline
from worldview_gates.findings import Outcome
from worldview_gates.kinds.audit import GatedAudit
from worldview_gates.kinds.gated import Fetch, Gated
from worldview_gates.kinds.survey import GatedSurvey
from worldview_gates.kinds.treatment import GatedTreatment
from worldview_gates.rules import SCORES, NoRegression, Rules

_KINDS: dict[str, type[Gated[Any]]] = {
    "inclusivity": GatedAudit,
    "alignment": GatedSurvey,
    "treatment": GatedTreatment,
}


class Gate:
    def __init__(self, rules: Rules, fetch: Fetch, files: Mapping[str, Baseline] | None = None) -> None:
        """Take the rules and, in `files`, the baselines that they name by `file`."""
        self._rules, self._fetch, self._baselines = rules, fetch, dict(files or {})

    def baseline(self, rule: NoRegression) -> Baseline:
        name = rule.evaluation or str(rule.file)
        if name not in self._baselines:
            self._baselines[name] = Baseline(name, self._fetch(name, True))
        return self._baselines[name]

    def check(self, basis: Basis) -> None:
        """Raise if the rules cannot be applied to an evaluation with this basis."""
        scores = SCORES[basis.kind]
        for rule in self._rules.threshold:
            if rule.score not in scores:
                use = ", ".join(scores) or "[[no_gap]]"
                raise InvalidInputError(
                    f"An evaluation of the kind {basis.kind} has no {rule.score}. Use: {use}."
                )
            rule.cultures(basis)
            rule.arms.among(basis, f"The threshold on {rule.score}")
        for bound in self._rules.no_gap:
            if not basis.groups:
                raise InvalidInputError(
                    f"An evaluation of the kind {basis.kind} has no groups, and so no gap."
                )
            bound.measures(basis)
            bound.groups(basis)
            bound.arms.among(basis, "no_gap")
        for regression in self._rules.no_regression:
            self.baseline(regression).pairs(regression, basis)

    def decide(self, evaluation: Evaluation) -> Outcome:
        if evaluation.kind not in _KINDS:
            raise InvalidInputError(f"A gate takes no evaluation of the kind {evaluation.kind}.")
        gated = _KINDS[evaluation.kind](evaluation.id, evaluation.result, self._fetch)
        self.check(gated.basis)
        findings = list(gated.findings(self._rules))
        for rule in self._rules.no_regression:
            pairs = self.baseline(rule).pairs(rule, gated.basis)
            for before, after in pairs:
                findings += gated.since(self.baseline(rule), rule, before, after, len(pairs))
        return Outcome(evaluation_id=evaluation.id, findings=findings)
