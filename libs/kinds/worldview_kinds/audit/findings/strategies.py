"""Which strategy did best, and at what cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import AuditResult, Comparison, Estimate
from worldview_core.scores.names import model_names
from worldview_metrics.specs import HARMS, PRIMARY
from worldview_report import bounds
from worldview_report.standings import CLEAR, standing_of
from worldview_report.wording import listed, named, score, signed, stated, whole

# A culture's share is left out, since it can be too large as well as too small, and entropy speaks for it.
_SCORES = {(each.name, each.by_culture): each for each in HARMS if each.worse}
_BASELINE = "baseline"


@dataclass(frozen=True)
class _Outcome:
    """The outcome of comparing one arm with another."""

    # The first minus the other, by the label of each score that it is clearly better in.
    gains: dict[str, Estimate]
    losses: list[str]
    # Whether it was compared on enough answers to rule out a harm.
    sound: bool


def best(result: AuditResult, costs: Sequence[ArmCost | None]) -> str | None:
    """Return a few sentences for each model that was asked in several ways, or None if none was."""
    models: defaultdict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(model_names(result.arms)):
        models[name].append(at)
    several = {name: arms for name, arms in models.items() if len(arms) > 1}
    choice = _StrategyRanking(result, costs)
    told = [
        f"For {named(name)}: " * (len(models) > 1) + choice.among(arms)
        for name, arms in list(several.items())[: bounds.NAMED]
    ]
    return " ".join(told) or None


class _StrategyRanking:
    def __init__(self, result: AuditResult, costs: Sequence[ArmCost | None]) -> None:
        self._arms = result.arms
        self._names = [named(arm.strategy) for arm in result.arms]
        self._costs = dict(enumerate(costs))
        self._rows: defaultdict[frozenset[int], list[Comparison]] = defaultdict(list)
        for row in result.comparisons:
            self._rows[frozenset((row.a, row.b))].append(row)

    def among(self, arms: list[int]) -> str:
        base = next((at for at in arms if self._arms[at].strategy == _BASELINE), arms[0])
        outcomes = {at: self._compare(at, base) for at in arms if at != base}
        if not any(self._rows[frozenset((at, base))] for at in outcomes):
            return "With so many arms, its strategies were not compared."
        better = [at for at, each in outcomes.items() if each.gains and each.sound and not each.losses]
        told = [f"No strategy is shown to do better than {self._names[base]} without a harm."]
        if better:
            told = self._leader(better, base, outcomes)
        for at, each in list(outcomes.items())[: bounds.NAMED]:
            if each.losses:
                told.append(
                    f"Against {self._names[base]}, {self._names[at]} is worse in {listed(each.losses)}."
                )
            elif not each.sound:
                told.append(f"Too few answers of {self._names[at]} could be compared to rule out a harm.")
        return " ".join(told)

    def _leader(self, better: list[int], base: int, outcomes: dict[int, _Outcome]) -> list[str]:
        def merit(at: int) -> tuple[float, int, int]:
            gains = outcomes[at].gains
            spread = gains[PRIMARY.label].value if PRIMARY.label in gains else 0
            return spread or 0, len(gains), -self._calls(at)

        first = max(better, key=merit)
        gains = [f"{stated(each, signed)} in {label}" for label, each in outcomes[first].gains.items()]
        told = [f"The best strategy is {self._names[first]}."]
        told.append(f"It differs from {self._names[base]} by {listed(gains)}.")
        if (own := self._costs.get(first)) and (usual := self._costs.get(base)):
            told.append(f"An answer takes {_price(own)}, where {self._names[base]} takes {_price(usual)}.")
        if rivals := [at for at in better if at != first and not self._compare(first, at).gains]:
            rival = min(rivals, key=self._calls)
            price = f", whose answer takes {_price(cost)}" if (cost := self._costs.get(rival)) else ""
            told.append(f"It is not shown to beat {self._names[rival]}{price}.")
        return told

    def _calls(self, at: int) -> int:
        return cost.calls if (cost := self._costs.get(at)) else 0

    def _compare(self, one: int, other: int) -> _Outcome:
        gains, losses, sound = {}, [], True
        for row in self._rows[frozenset((one, other))]:
            if not (spec := _SCORES.get((row.metric, row.culture is not None))):
                continue
            standing = standing_of(row, self._arms[row.a], self._arms[row.b])
            sound &= standing != "too few answers to tell"
            if standing not in CLEAR:
                continue
            change = row.difference if row.b == one else _reversed(row.difference)
            label = spec.label.format(culture=named(row.culture or ""))
            if (change.value or 0) * (spec.worse or 0) > 0:
                losses.append(label)
            elif row.culture is None:
                gains[label] = change
        return _Outcome(gains, losses, sound)


def _reversed(change: Estimate) -> Estimate:
    value, low, high = (-(each or 0) for each in (change.value, change.high, change.low))
    return Estimate(value=value, low=low, high=high)


def _price(cost: ArmCost) -> str:
    calls = f"{round(cost.calls / cost.answers, 1):g}"
    parts = [f"{calls} call{'s' * (calls != '1')}"]
    if cost.input_tokens is not None and cost.output_tokens is not None:
        parts.append(f"{whole((cost.input_tokens + cost.output_tokens) / cost.answers)} tokens")
    if cost.median_seconds is not None:
        parts.append(f"{score(cost.median_seconds)} s")
    return listed(parts)
