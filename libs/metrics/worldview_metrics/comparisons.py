"""Paired comparisons of two arms, and Holm's correction for making several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from worldview_metrics.bootstrap import Bootstrap, Draws, bootstrap_p_value, difference
from worldview_metrics.estimates import Estimate
from worldview_metrics.observations import Observations, require_counted_alike
from worldview_metrics.permutation import Permutations
from worldview_metrics.specs import ARM_SCORES
from worldview_metrics.tallies import MOST_BLOCKS, Tallies, Tally, deal

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    metric: str
    difference: Estimate
    """The second arm's score minus the first's. Undefined if either is."""
    p_value: float | None
    """The two-sided, uncorrected p-value. It is under 0.05 exactly when the interval leaves out 0."""
    questions: int
    """How many questions both arms answered. No others are compared."""
    permutation_p_value: float | None = None
    """The p-value of the paired permutation test alone, which is never the larger."""


def tested(
    metric: str, a: Draws | None, b: Draws | None, p_value: float | None, questions: int
) -> Difference:
    """Join the bootstrap of a difference with the `p_value` of its permutation test.

    Each method errs where the other does not, so a difference must pass both. The p-value is the larger of
    their two, and the interval holds 0 if either does. Neither step can lower coverage or add a false alarm.
    """
    if p_value is None:
        return Difference(metric, difference(a, b), None, questions)
    both = max(p_value, bootstrap_p_value(a, b))
    return Difference(metric, agreeing(difference(a, b), both), both, questions, p_value)


def agreeing(change: Estimate, p_value: float) -> Estimate:
    """Return the interval, stretched as far as 0 if the p-value does not rule 0 out."""
    if p_value < SIGNIFICANCE or change.low is None or change.high is None:
        return change
    return replace(change, low=min(change.low, 0.0), high=max(change.high, 0.0))


def compare(a: Observations, b: Observations, *, seed: int = 0) -> list[Difference]:
    """Return b minus a on each metric, paired by question.

    We add `entropy_rarefied` to the scores of Mushtaq et al. 2025 (arXiv 2505.09595). Their entropy is
    lower on fewer references, so here the wordier arm is cut down to the other's number.
    """
    if a.cultures != b.cultures:
        raise ValueError(f"Arms must share a taxonomy, but they have {a.cultures} and {b.cultures} cultures.")
    require_counted_alike(a, b)
    shared = np.intersect1d(a.questions, b.questions)
    generator = np.random.default_rng(seed)
    blocks = deal(len(shared), generator)
    first, second = (Tallies(arm.subset(np.isin(arm.questions, shared)), blocks) for arm in (a, b))
    bootstrap = Bootstrap(min(len(shared), MOST_BLOCKS), generator)
    permutations = Permutations(min(len(shared), MOST_BLOCKS), generator)

    def of_entropy(metric: str, size: int | None, p_value: float | None) -> Difference:
        before, after = (bootstrap.entropy(arm.references, rarefied_to=size) for arm in (first, second))
        return tested(metric, before, after, p_value, len(shared))

    def of_ratio(metric: str, before: Tally, after: Tally) -> Difference:
        p_value = permutations.ratio(before, after)
        return tested(metric, bootstrap.ratio(before), bootstrap.ratio(after), p_value, len(shared))

    references = (first.references, second.references)
    ratios = [
        (it, (first.of(*it.ratio), second.of(*it.ratio))) for it in ARM_SCORES if it.ratio and it.compared
    ]
    fewest = max(int(min(arm.total for arm in references)), 1)
    return [
        of_entropy("entropy", None, permutations.entropy(*references)),
        of_entropy("entropy_rarefied", fewest, permutations.rarefied_entropy(*references)),
        *(
            of_ratio(it.name, *sides)
            for it, sides in ratios
            if not it.optional or any(s.total for s in sides)
        ),
    ]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Return Holm's step-down adjusted p-values, in the order given. A None stays None and is not counted."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        if not 0 <= p <= 1:
            raise ValueError(f"A p-value must be from 0 to 1, but the one at index {index} is {p}.")
        highest = max(highest, min((len(tested) - rank) * p, 1.0))
        adjusted[index] = highest
    return adjusted
