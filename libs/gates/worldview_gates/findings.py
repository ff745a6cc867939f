"""What a gate finds."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, computed_field

import worldview_metrics as metrics
from worldview_core.scores.figures import interval
from worldview_core.scores.gates import RuleVerdict
from worldview_metrics import Verdict, drift
from worldview_metrics.coverage import LEAST_COVERAGE, floored, is_thin
from worldview_metrics.drift.gates import verdict as verdict_on
from worldview_metrics.drift.gates import worsens_upward

_BY_CHANCE = "Among so many scores, one change like this could be chance."


class RuleResult(RuleVerdict):
    @classmethod
    def of(
        cls, arm: str, score: str, found: metrics.Estimate, minimum: float | None, maximum: float | None
    ) -> Self:
        verdicts = [] if minimum is None else [metrics.gate(found, minimum)]
        if maximum is not None:
            ends = (None if each is None else -each for each in (found.value, found.high, found.low))
            verdicts.append(metrics.gate(metrics.Estimate(*ends), -maximum))
        return cls(
            arm=arm,
            score=score,
            estimate=vars(found),
            minimum=minimum,
            maximum=maximum,
            verdict=_worst(verdicts),
        )

    @classmethod
    def of_change(cls, arm: str, score: str, found: drift.Finding, least_effect: float) -> Self:
        bounds = (None, least_effect) if worsens_upward(found) else (0 - least_effect, None)
        plain, decided = cls.of(arm, score, found.difference, *bounds), verdict_on(found, least_effect)
        note = _BY_CHANCE if (plain.verdict, decided) == ("failed", "inconclusive") else None
        return plain.model_copy(update={"verdict": decided, "note": note})

    def with_coverage(self, coverage: float, missing: str) -> Self:
        """Return the result, with a pass made inconclusive if `coverage` of the planned answers is too low.

        `missing` is a sentence on what became of the others.
        """
        if not is_thin(coverage):
            return self
        note = (
            f"It rests on only {floored(coverage)} of the planned answers, and a pass needs "
            f"{LEAST_COVERAGE:.0%}. {missing}"
        )
        return self.model_copy(update={"verdict": _worst([self.verdict, "inconclusive"]), "note": note})

    @property
    def told(self) -> str:
        return f"{self.score} {self.measured}, {self.bounds}" + (f". {self.note[:-1]}" if self.note else "")

    @property
    def measured(self) -> str:
        return interval(self.estimate, ".3f")

    @property
    def bounds(self) -> str:
        given = {"minimum": self.minimum, "maximum": self.maximum}
        return ", ".join(f"{name} {bound:g}" for name, bound in given.items() if bound is not None)


class Outcome(BaseModel):
    evaluation_id: str
    findings: list[RuleResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict:
        return _worst(each.verdict for each in self.findings)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the worst verdict. With none it is inconclusive, since checking nothing is no pass."""
    return min(verdicts, key=("failed", "inconclusive", "passed").index, default="inconclusive")
