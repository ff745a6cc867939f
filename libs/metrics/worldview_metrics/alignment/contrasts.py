"""Paired comparisons: of two arms on one panel, and of two populations twin by twin.

AlKhamissi et al. 2024 (arXiv 2402.13231) subtract one score from another. We compare only the items that
both sides answered, and add an interval and a test, both clustered by persona.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from worldview_metrics.alignment.baselines import Baseline, Expectation, baseline_credits, expectations
from worldview_metrics.alignment.inputs import NO_ANSWER, Booleans, Panel, Scales, Votes, check
from worldview_metrics.alignment.intervals import mean
from worldview_metrics.alignment.items import Items, count, item_keys
from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.permutation import PERMUTATIONS

AlignmentMetric = Literal["soft", "hard", "consistency", "unreadable_share"]

_BATCH_NUMBERS = 500_000
_TIE = 1e-9


@dataclass(frozen=True)
class Contrast:
    metric: AlignmentMetric
    a: float | None
    """The first side's score on what is compared, which need not be all of its items."""
    b: float | None
    difference: Estimate
    """The second side's score minus the first's."""
    p_value: float | None
    """The two-sided p-value from swapping the sides persona by persona, uncorrected for other comparisons."""
    personas: int
    items: int
    """How many items were compared or, for consistency, how many pairs of a persona and a question."""


@dataclass(frozen=True)
class PopulationGap:
    contrasts: list[Contrast]
    """The contrasts of the soft score and then the hard score."""
    baselines: dict[Baseline, Expectation]
    """b minus a for each baseline on the same items: the gap that appears with no model at all."""


def compare_arms(
    scales: Scales, panel: Panel, a: Votes, b: Votes, *, sampled: bool = False, seed: int = 0
) -> list[Contrast]:
    """Compare filtered soft and hard, then consistency if both arms have it. Pass `sampled` if either was.

    An arm with one wording is compared with that wording of the other, and has no consistency.
    """
    first, second = _shared(Items.of(scales, panel, a), Items.of(scales, panel, b))
    generator, weights = np.random.default_rng(seed), panel.relative_weights
    (before, in_first), (after, in_second) = first.consistency(sampled), second.consistency(sampled)
    first, second = first.take(first.kept), second.take(second.kept)
    contrasts = _soft_and_hard(first, second, weights, generator)
    if (both := in_first & in_second).any():
        contrasts.append(_contrast("consistency", before * both, after * both, both, weights, generator))
    return contrasts


def compare_unreadable(scales: Scales, panel: Panel, a: Votes, b: Votes, *, seed: int = 0) -> Contrast:
    """Compare the unweighted share of prompts with no readable vote, of those that both arms were asked."""
    for votes in (a, b):
        check(scales, panel, votes)
    keys_a, keys_b = (item_keys(scales, each.slots, each.questions, each.wordings) for each in (a, b))
    _, in_a, in_b = np.intersect1d(keys_a, keys_b, assume_unique=True, return_indices=True)
    before, after, asked = (
        count(panel.answers.shape, a.slots[in_a], a.questions[in_a], weights=each)
        for each in (a.options[in_a] == NO_ANSWER, b.options[in_b] == NO_ANSWER, None)
    )
    return _contrast(
        "unreadable_share", before, after, asked, np.ones(len(panel)), np.random.default_rng(seed)
    )


def compare_populations(
    scales: Scales, panel_a: Panel, a: Votes, panel_b: Panel, b: Votes, *, seed: int = 0
) -> PopulationGap:
    """Compare two populations (the paper's section 5.1), on the filtered items answered for both twins.

    Both twins take the mean of their two relative weights. With each one's own, the two sides would differ in
    demographics again, which is what twins are there to prevent.
    """
    _require_twins(panel_a, panel_b)
    first, second = _shared(Items.of(scales, panel_a, a), Items.of(scales, panel_b, b))
    kept = first.kept & second.kept
    first, second = first.take(kept), second.take(kept)
    pairs = min(len(panel_a), len(panel_b))
    weights = np.ones(max(len(panel_a), len(panel_b)))
    weights[:pairs] = (panel_a.relative_weights[:pairs] + panel_b.relative_weights[:pairs]) / 2
    credit = _baseline_credit(second, weights) - _baseline_credit(first, weights)
    return PopulationGap(
        _soft_and_hard(first, second, weights[: len(panel_a)], np.random.default_rng(seed)),
        expectations(credit, float(weights[first.slots].sum())),
    )


def _require_twins(a: Panel, b: Panel) -> None:
    slots = min(len(a), len(b))
    for panel, other in ((a, b), (b, a)):
        if panel.twins is not None and panel.answers.shape[1] == other.answers.shape[1]:
            wrong = (panel.twins[:slots] != other.answers[:slots]) & (a.kept[:slots] & b.kept[:slots])
            if wrong.any():
                raise ValueError(
                    f"The twin of slot {np.argwhere(wrong)[0, 0]} is not that slot of the other panel. "
                    "Put twins in the same slot of both."
                )


def _shared(a: Items, b: Items) -> tuple[Items, Items]:
    _, in_a, in_b = np.intersect1d(a.keys, b.keys, assume_unique=True, return_indices=True)
    return a.take(in_a), b.take(in_b)


def _baseline_credit(items: Items, weights: Floats) -> Floats:
    weighted = items.per_cell(weights[items.slots])
    credit: Floats = baseline_credits(items.scales, items.panel, weighted).sum(axis=(2, 3))
    return credit


def _soft_and_hard(a: Items, b: Items, weights: Floats, generator: np.random.Generator) -> list[Contrast]:
    # Both sides hold the same items in the same order, so one panel's cells serve for both.
    counts = a.per_cell()
    return [
        _contrast("soft", a.per_cell(a.soft), a.per_cell(b.soft), counts, weights, generator),
        _contrast("hard", a.per_cell(a.hard), a.per_cell(b.hard), counts, weights, generator),
    ]


def _contrast(
    metric: AlignmentMetric,
    a: Floats,
    b: Floats,
    counts: Floats | Booleans,
    weights: Floats,
    generator: np.random.Generator,
) -> Contrast:
    """Build a contrast from each side's sums per cell, the counts summed, and each persona's weight."""
    total = int(counts.sum())
    if not total:
        return Contrast(metric, None, None, UNDEFINED, None, 0, 0)
    present = counts.any(axis=1)
    changes = (b - a).sum(axis=1)[present]
    sizes, own = counts.sum(axis=1)[present], weights[present]
    difference = mean(changes, sizes, int(np.count_nonzero(counts)), weights=own, floor=-1)
    was, now = (float((weights[:, None] * each).sum() / (own @ sizes)) for each in (a, b))
    return Contrast(metric, was, now, difference, _p_value(own * changes, generator), len(changes), total)


def _p_value(changes: Floats, generator: np.random.Generator) -> float:
    total = float(changes.sum())
    batch = max(_BATCH_NUMBERS // len(changes), 1)
    as_far = 1
    for start in range(0, PERMUTATIONS, batch):
        swaps = generator.integers(2, size=(min(batch, PERMUTATIONS - start), len(changes)), dtype=np.bool_)
        swapped = total - 2 * (swaps.astype(np.float64) @ changes)
        as_far += int(np.count_nonzero(np.abs(swapped) >= abs(total) - _TIE))
    return as_far / (1 + PERMUTATIONS)
