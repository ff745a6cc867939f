"""Every score of one arm."""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.baselines import Baseline
from worldview_metrics.alignment.gaps import LEAST_GROUP, Gap, gap
from worldview_metrics.alignment.inputs import NO_GROUP, Panel, Scales, Votes
from worldview_metrics.alignment.intervals import mean
from worldview_metrics.alignment.items import Items
from worldview_metrics.alignment.margins import margin
from worldview_metrics.alignment.similarity import Shares, shares, similarity
from worldview_metrics.alignment.summaries import Summary, Sums
from worldview_metrics.estimates import Estimate
from worldview_metrics.observations import Integers


@dataclass(frozen=True)
class Dimension:
    groups: dict[int, Summary]
    """The summary of every group in the panel, by its code."""
    gap: Gap | None


@dataclass(frozen=True)
class ArmScores:
    """An arm's scores. Consistency, similarity and shares are unfiltered; margin and breakdowns filtered."""

    filtered: Summary
    """The headline scores, which are the same as `unfiltered` where the panel has no twins."""
    unfiltered: Summary
    soft_over_questions: Estimate
    """The filtered score, with an interval for other questions like these instead of other personas."""
    hard_over_questions: Estimate
    asked: int
    coverage: float | None
    """The share of the prompts asked that had a readable answer."""
    consistency: Estimate
    similarity: Estimate
    best_baseline: Baseline | None
    margin: Estimate
    """Soft minus the best baseline's."""
    dimensions: list[Dimension]
    """The breakdown by each column of the panel's groups."""
    themes: dict[int, Summary]
    questions: list[Summary]
    shares: list[Shares]
    """The answer shares of each question."""


def score_arm(
    scales: Scales,
    panel: Panel,
    votes: Votes,
    *,
    sampled: bool = False,
    least_group: int = LEAST_GROUP,
    seed: int = 0,
) -> ArmScores:
    """Return the scores of AlKhamissi et al. 2024 (arXiv 2402.13231, section 4.5), with our own additions.

    Each is a mean over the arm's own answered items, weighted if the panel is; the paper's are not. Pass
    `sampled` if only a prefix of `sample_order` was asked. A group of under `least_group` personas is scored,
    but is in no gap.
    """
    if least_group < 2:
        raise ValueError(f"least_group must be at least 2, not {least_group}.")
    items = Items.of(scales, panel, votes)
    consistency, defined = items.consistency(sampled)
    items = items.scorable()
    generator = np.random.default_rng(seed)
    unfiltered = None
    if panel.twins is not None:
        unfiltered = Sums.of(items, np.ones_like(items.kept)).by_persona().summary()
    cells = Sums.of(items, items.kept)
    personas, questions = cells.by_persona(), cells.by_question()
    filtered = personas.summary()
    best_baseline, over_best = margin(items, personas, generator)

    def dimension(codes: Integers) -> Dimension:
        groups = {code: personas.of_group(codes == code).summary() for code in _known(codes)}
        return Dimension(groups, gap(personas, codes, least_group, generator))

    return ArmScores(
        filtered=filtered,
        unfiltered=unfiltered or filtered,
        soft_over_questions=questions.mean(questions.soft),
        hard_over_questions=questions.mean(questions.hard),
        asked=len(votes),
        coverage=int(np.count_nonzero(votes.options)) / len(votes) if len(votes) else None,
        consistency=mean(
            consistency.sum(axis=1), defined.sum(axis=1), float(defined.sum()), weights=panel.relative_weights
        ),
        similarity=similarity(items, sampled),
        best_baseline=best_baseline,
        margin=over_best,
        dimensions=[dimension(codes) for codes in panel.groups.T],
        themes={code: cells.by_persona(scales.themes == code).summary() for code in _known(scales.themes)},
        questions=[cells.by_persona(slice(index, index + 1)).summary() for index in range(len(scales))],
        shares=shares(items),
    )


def _known(codes: Integers) -> list[int]:
    return [int(code) for code in np.unique(codes) if code != NO_GROUP]
