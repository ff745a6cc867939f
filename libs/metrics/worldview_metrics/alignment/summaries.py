"""The scores of any set of items, with their baselines and persona lift beside them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from worldview_metrics.alignment.baselines import Baseline, Expectation, baseline_credits, expectations
from worldview_metrics.alignment.inputs import Booleans
from worldview_metrics.alignment.intervals import mean
from worldview_metrics.alignment.items import Items
from worldview_metrics.alignment.lift import lift
from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import Estimate


@dataclass(frozen=True)
class Summary:
    """The scores of a set of items, with intervals over personas."""

    personas: int
    """How many personas have an item in the set."""
    items: int
    soft: Estimate
    hard: Estimate
    baselines: dict[Baseline, Expectation]
    persona_lift: Estimate
    """The persona lift of the soft score."""


@dataclass(frozen=True, eq=False)
class Sums:
    """Totals whose last axes are (P, Q), or only the personas or the questions once the other is summed."""

    weights: Floats
    """Each persona's weight. Only the totals by question have already been multiplied by it."""
    cells: Floats
    items: Floats
    soft: Floats
    hard: Floats
    baselines: Floats
    """Its first axes are (baseline, soft or hard)."""
    lift_items: Floats
    lift_gain: Floats
    lift_indirect: Floats

    @classmethod
    def of(cls, items: Items, scored: Booleans) -> "Sums":
        """Return the totals per cell of the items where `scored` is true."""
        lifted = lift(items, scored)
        counts = items.per_cell(scored)
        baselines = baseline_credits(items.scales, items.panel, counts)
        soft, hard = items.per_cell(scored * items.soft), items.per_cell(scored & items.hard)
        totals = np.sign(counts), counts, soft, hard, baselines, lifted.items, lifted.gain, lifted.indirect
        return cls(items.panel.relative_weights, *totals)

    def by_persona(self, questions: Booleans | slice = slice(None)) -> "Sums":
        return self._each(lambda table: table[..., questions].sum(axis=-1))

    def by_question(self) -> "Sums":
        questions = self._each(lambda table: (self.weights[:, None] * table).sum(axis=-2))
        return replace(questions, weights=np.ones(len(questions.items)))

    def of_group(self, members: Booleans) -> "Sums":
        """Return the members' part of totals by persona. Others keep their part in the members' lift."""
        group = self._each(lambda table: np.where(members, table, 0.0))
        # Taken as proportional to the group's size, which spares a table of every persona by every group.
        share = (self.weights @ group.lift_items) / (self.weights @ self.lift_items or 1)
        return replace(group, lift_indirect=share * self.lift_indirect)

    def mean(self, sums: Floats, floor: float = 0.0, more_variance: float = 0.0) -> Estimate:
        cells = float(self.cells.sum())
        return mean(sums, self.items, cells, weights=self.weights, floor=floor, more_variance=more_variance)

    def summary(self) -> Summary:
        """Summarise these totals, which must be by persona."""
        weights, cells = self.weights, float(self.cells.sum())
        return Summary(
            personas=int(np.count_nonzero(self.items)),
            items=int(self.items.sum()),
            soft=self.mean(self.soft),
            hard=self.mean(self.hard),
            baselines=expectations((weights * self.baselines).sum(axis=-1), float(weights @ self.items)),
            persona_lift=mean(
                self.lift_gain, self.lift_items, cells, weights=weights, floor=-1, indirect=self.lift_indirect
            ),
        )

    def _each(self, change: Callable[[Floats], Floats]) -> "Sums":
        return Sums(self.weights, *(change(getattr(self, field.name)) for field in fields(self)[1:]))
