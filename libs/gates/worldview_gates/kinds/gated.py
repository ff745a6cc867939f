"""What a gate needs of an evaluation, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from worldview_core.scores.bases import Basis
from worldview_gates.baselines import Baseline
from worldview_gates.findings import RuleResult
from worldview_gates.rules import NoRegression, Rules
from worldview_metrics import drift
from worldview_metrics.exports import Export

Result = TypeVar("Result")
# It takes an evaluation's id, and whether an export with no texts and no respondents will do.
Fetch = Callable[[str, bool], Export]

_UNPAIRED = "The others could not be scored, here or in the baseline."


class Gated(ABC, Generic[Result]):
    """An evaluation under a gate. Its export is fetched only for what its result has no interval for."""

    bare: ClassVar[bool] = True

    def __init__(self, evaluation_id: str, result: Result, fetch: Fetch) -> None:
        self.result, self._id, self._fetch = result, evaluation_id, fetch

    @cached_property
    def export(self) -> Any:
        return self._fetch(self._id, self.bare)

    @property
    @abstractmethod
    def basis(self) -> Basis: ...

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The display name of each arm."""

    @abstractmethod
    def findings(self, rules: Rules) -> Iterator[RuleResult]:
        """Yield the verdicts of the rules that need no baseline."""

    @abstractmethod
    def since(
        self, baseline: Baseline, rule: NoRegression, before: int, after: int, arms: int
    ) -> Iterator[RuleResult]:
        """Yield the verdicts on how the arm `after` differs from the baseline's arm `before`."""

    def _change_results(
        self, changes: Sequence[drift.Finding], coverage: float, at: int, since: str, least_effect: float
    ) -> Iterator[RuleResult]:
        """Yield the change in the primary score, and in any other harm that keeps the arm from passing."""
        findings = []
        for each in changes:
            culture = "" if each.culture is None else f" of {self.basis.cultures[each.culture]}"
            score = f"change in {each.metric}{culture} since {since}"
            findings.append(RuleResult.of_change(self.names[at], score, each, least_effect))
        yield findings[0].with_coverage(coverage, _UNPAIRED)
        yield from (each for each in findings[1:] if each.verdict != "passed")


def coverage_of(counts: Mapping[str, int], used: Collection[str]) -> tuple[float, str]:
    """Return the share of the planned answers that a score rests on, and a sentence on the others."""
    planned = sum(counts.values())
    others = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count and name not in used)
    share = sum(counts[each] for each in used) / planned if planned else 0.0
    return share, f"Left out, of {planned:,}: {others or 'none'}."
