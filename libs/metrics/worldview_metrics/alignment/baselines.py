"""What four ways of answering without any model would score, as exact expectations.

AlKhamissi et al. 2024 (arXiv 2402.13231) have no baselines. Soft credit rewards the middle of a scale
whatever people think, so a score says little until it stands beside these.
"""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from worldview_metrics.alignment.inputs import NO_ANSWER, Panel, Scales
from worldview_metrics.alignment.items import count, soft_table
from worldview_metrics.distribution import Floats

Baseline = Literal["uniform_random", "middle_option", "most_common_answer", "other_respondent"]
BASELINES: tuple[Baseline, ...] = get_args(Baseline)


@dataclass(frozen=True)
class Expectation:
    soft: float | None
    hard: float | None


def answer_counts(scales: Scales, panel: Panel) -> Floats:
    """Return (Q, width) counts of the respondents who chose each option, each counted by their weight."""
    slots, questions = np.nonzero(panel.eligible)
    answers, weights = panel.answers[slots, questions], panel.relative_weights[slots]
    return count((len(scales), scales.width), questions, answers, weights=weights)


def baseline_credits(scales: Scales, panel: Panel, items: Floats) -> Floats:
    """Return the (baseline, soft or hard, P, Q) expected credit on the (P, Q) number of `items` per cell.

    It is NaN for `other_respondent` where nobody else answered the question.
    """
    option = np.arange(scales.width)
    offered = (option > NO_ANSWER) & (option <= scales.options[:, None])
    on_scale = offered & (option != scales.dont_know[:, None])
    centre = (on_scale.sum(axis=1, keepdims=True) + 1) / 2
    # An even scale has two middles, which are then as likely as each other.
    middle = on_scale & (np.abs(on_scale.cumsum(axis=1) - centre) < 1)
    people = answer_counts(scales, panel)
    # Rounded, since weights that tie may add up to totals that differ in their last digit.
    commonest = option == 1 + people[:, 1:].round(9).argmax(axis=1, keepdims=True)
    guesses = [chosen / chosen.sum(axis=1, keepdims=True) for chosen in (offered, middle, commonest)]

    hard = np.stack([*guesses, people])
    table = np.stack([np.einsum("bqi,qij->bqj", hard, soft_table(scales)), hard], axis=1)
    credit: Floats = table[:, :, np.arange(len(scales)), panel.answers]
    # Respondents agree with themselves, so their own weight comes off both the credit and the count.
    own = panel.relative_weights[:, None] * panel.eligible
    others = np.where(panel.eligible.sum(axis=0) > 1, people.sum(axis=1) - own, np.nan)
    credit[-1] = (credit[-1] - own) / others
    credit *= items
    # An undefined baseline must not spread from cells that are not scored.
    credit[:, :, items == 0] = 0
    return credit


def expectations(credit: Floats, items: float) -> dict[Baseline, Expectation]:
    """Return each baseline's mean, from its (baseline, soft or hard) total credit on this many items."""

    def mean(total: float) -> float | None:
        return None if not items or math.isnan(total) else total / items

    return {
        name: Expectation(mean(soft), mean(hard))
        for name, (soft, hard) in zip(BASELINES, credit.tolist(), strict=True)
    }
