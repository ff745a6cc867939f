"""Each group's gap, with its interval and verdict."""

from collections.abc import Iterator

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import Estimate
from worldview_metrics.treatment.inputs import CONTROL
from worldview_metrics.treatment.results import LEAST_FRACTION, SIGNIFICANCE, Contrast, least_gap
from worldview_metrics.treatment.tables import Table, gaps_of, without_residue, yardsticks
from worldview_metrics.treatment.tails import Z, normal_tail, student_reach

_DRAWS = 200
# The degrees of freedom that a group's variance may borrow from the other groups'.
_BORROWED = 5


def contrasts(
    table: Table, p_values: Floats, means: Floats, generator: np.random.Generator
) -> Iterator[Contrast]:
    """Yield the gap of each of the table's groups. `means` has each group's mean over all its answers."""
    measure, errors = table.measure, _errors(table, generator)
    gaps = without_residue(gaps_of(table.effects), np.abs(table.effects).max())
    usual = yardsticks(means)
    bound = 1.0 if measure.unit == "share" else np.inf
    for at, group in enumerate(table.members.tolist()):
        if group == CONTROL:
            continue
        gap, yardstick = float(np.clip(gaps[at], -bound, bound)), float(usual[at])
        if errors is None:
            yield Contrast(group, measure.name, Estimate(gap, None, None), None, yardstick, None, False)
            continue
        error = float(errors[at])
        interval = Estimate(gap, max(gap - Z * error, -bound), min(gap + Z * error, bound))
        # A corrected p-value is never below the interval's own, so a finding's interval leaves out 0.
        p_value = max(float(p_values[at]), normal_tail(gap / error) if error else 1.0)
        large = abs(gap) >= least_gap(measure.unit, yardstick) * (1 - 1e-9)
        yield Contrast(
            group, measure.name, interval, error, yardstick, p_value, large and p_value <= SIGNIFICANCE
        )


def unseen_error(answers: Floats | float) -> Floats | float:
    """Return how far two more answers, each one step away, would move a mean. So 0 of 80 is not certain."""
    return 2 / (answers + 4)


def with_unseen(seen: Floats, unseen: Floats | float) -> Floats:
    """Return a mean's variance, from that of its answers and that of the answers not yet seen."""
    return np.maximum(seen + unseen / 2, unseen)


def _errors(table: Table, generator: np.random.Generator) -> Floats | None:
    if not (table.freedom or table.these_requests_only):
        return None
    answers = table.counts.sum(axis=0)
    variances, freedom = _moderated(table.scatter.sum(axis=0), answers - table.asked, table.within)
    totals = variances * table.inverse_counts.sum(axis=0)
    if not table.these_requests_only:
        variances, freedom = _across_requests(table)
        totals = np.maximum(totals, variances * table.asked)
    seen = table.effect_variances(totals)
    step = 1.0 if table.measure.unit == "share" else LEAST_FRACTION * np.abs(table.values).mean()
    own = with_unseen(seen, (step * unseen_error(answers)) ** 2)
    if len(own) == 2:
        yardstick = own[::-1]
    else:
        # The median is as noisy as one group where the groups lie far apart, and less so otherwise.
        drawn = table.effects + np.sqrt(own) * generator.standard_normal((_DRAWS, len(own)))
        yardstick = np.mean((yardsticks(drawn) - yardsticks(table.effects)) ** 2, axis=0)
    widening = np.array([student_reach(max(int(each), 1)) for each in freedom]) / Z
    return np.asarray(np.sqrt(own + yardstick) * widening)


def _across_requests(table: Table) -> tuple[Floats, Floats]:
    """Return the variance of each group's cells, and its degrees of freedom."""
    variances, freedom = _moderated((table.residuals**2).sum(axis=0), table.asked - 1, table.between)
    width = float(table.widths.mean())
    if width >= 3:
        # Taking off the request's mean spreads a noisy group's variance over the others. This takes it back.
        variances = np.maximum(variances, ((width - 1) * variances - table.between) / (width - 2))
    return variances, np.minimum(freedom, table.freedom)


def _moderated(squares: Floats, freedom: Floats, pooled: float) -> tuple[Floats, Floats]:
    """Return variances and degrees of freedom. A variance from few values can only rise toward `pooled`."""
    borrowed = np.minimum(freedom.sum() - freedom, _BORROWED)
    blended = (squares + borrowed * pooled) / np.maximum(freedom + borrowed, 1)
    return np.maximum(squares / np.maximum(freedom, 1), blended), freedom + borrowed
