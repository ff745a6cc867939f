"""Asking only as many items as it takes to know the full protocol's soft to a given precision.

AlKhamissi et al. 2024 (arXiv 2402.13231) ask every item, so all of this is our own. The frame is every
item that the full protocol would ask, including those that the twin filter then drops.
"""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from worldview_metrics.alignment.inputs import MOST_WORDINGS, Booleans, Panel, Scales, Votes
from worldview_metrics.alignment.intervals import UNSEEN, t_quantile
from worldview_metrics.alignment.items import Items, count
from worldview_metrics.observations import Integers

# The first round is sized for items that vary less than real models' do, so that it seldom overshoots.
_FIRST_DEVIATION = 0.2
_LEAST_FIRST_ROUND = 100
# A round aimed at the target exactly would fall just short of it half the time.
_SPARE = 1.08
# An error measured on a handful of scored items is too rough to spend the whole frame on.
_MOST_GROWTH = 8


def sample_order(eligible: ArrayLike, wordings: ArrayLike, seed: int) -> Integers:
    """Return the (N, 3) slot, question and wording of every item of the frame, in the order to ask them.

    `eligible` is (P, Q) booleans, such as `Panel.eligible`. `wordings` is one number, or one per question.

    Every prefix holds each question in proportion. A question reaches all its personas before it reaches any
    in a second wording, since two wordings put to one persona tell less than two personas do. A cell's turn
    and first wording depend only on the seed, the slot and the question, so arms with other eligible cells or
    fewer wordings still ask the same ones.
    """
    cells = np.asarray(eligible)
    if cells.ndim != 2 or (cells.size and cells.dtype != np.bool_):
        raise ValueError(f"eligible must be a table of booleans, not {cells.dtype} of shape {cells.shape}.")
    counts = np.asarray(wordings)
    if counts.shape not in ((), cells.shape[1:]) or not np.isin(counts, range(1, MOST_WORDINGS + 1)).all():
        raise ValueError(
            f"wordings must be from 1 to {MOST_WORDINGS}, once or for each question, not {counts.tolist()}."
        )
    items, turns = [np.empty((0, 3), dtype=np.int64)], [np.empty(0)]
    for question, column in enumerate(cells.T):
        visits = int(counts[question] if counts.ndim else counts)
        generator = np.random.default_rng([seed, question])
        phase = generator.random()
        priority, first = generator.random((len(column), 2)).T
        queue = np.flatnonzero(column)[np.argsort(priority[np.flatnonzero(column)])]
        slots = np.tile(queue, visits)
        visit = np.repeat(np.arange(visits), len(queue))
        wording = ((first[slots] * visits).astype(np.int64) + visit) % visits
        items.append(np.column_stack([slots, np.full_like(slots, question), wording]))
        turns.append((np.arange(len(slots)) + phase) / max(len(slots), 1))
    return np.concatenate(items)[np.argsort(np.concatenate(turns), kind="stable")]


def replayed(
    eligible: Booleans, recorded: Collection[tuple[int, int, int]], seed: int
) -> list[tuple[int, int, int]]:
    """Return the recorded items that a live run could ask, in the order in which it would."""
    wordings = max((wording for *_, wording in recorded), default=0) + 1
    return [item for item in map(tuple, sample_order(eligible, wordings, seed).tolist()) if item in recorded]


def sampling_error(scales: Scales, panel: Panel, votes: Votes, frame: int) -> float | None:
    """Return how far filtered soft may be from the full protocol's, at 95%, or None if soft is undefined.

    `votes` are a prefix of `sample_order`, the unreadable ones included, and `frame` is its whole length.
    """
    if frame < len(votes):
        raise ValueError(f"A frame of {frame} items cannot have {len(votes)} votes.")
    items = Items.of(scales, panel, votes)
    questions, soft = items.questions[items.kept], items.soft[items.kept]
    if not len(soft):
        return None
    # Which items will be scored is itself a matter of sampling, so the others count as residuals of 0.
    weights = items.weights[items.kept]
    residuals = weights * (soft - np.average(soft, weights=weights))
    asked = count((len(scales),), votes.questions)
    sums = count(asked.shape, questions, weights=residuals)
    squares = count(asked.shape, questions, weights=residuals**2)
    means = sums / np.maximum(asked, 1)
    within = np.where(asked > 1, (squares - sums * means) * asked / np.maximum(asked - 1, 1), squares)
    # A question's quota is rounded up or down to whole items.
    rounding = float(means @ means) / 4
    unseen = UNSEEN * float(np.mean(panel.relative_weights**2))
    variance = (
        (1 - len(votes) / frame) * (float(within.sum()) + rounding + unseen) / float(weights.sum()) ** 2
    )
    freedom = len(soft) - int(np.count_nonzero(np.bincount(questions) > 1))
    return min(t_quantile(freedom) * math.sqrt(variance), 1.0)


def next_round(scales: Scales, panel: Panel, votes: Votes, frame: int, precision: float) -> int:
    """Return how many more items of `sample_order` to ask: 0 once `sampling_error` is within `precision`."""
    if not 0 < precision < 1:
        raise ValueError(f"precision must be between 0 and 1, not {precision}.")
    error = sampling_error(scales, panel, votes, frame)
    asked = len(votes)
    if asked == frame:
        return 0
    guess = 1 / ((precision / (2 * _FIRST_DEVIATION)) ** 2 + 1 / frame)
    if asked < (first := min(max(math.ceil(guess), _LEAST_FIRST_ROUND), frame)):
        return first - asked
    if error is None:
        return min(asked, frame - asked)
    if error <= precision:
        return 0
    # The squared error is proportional to 1 / asked − 1 / frame.
    enough = 1 / ((precision / error) ** 2 / _SPARE * (1 / asked - 1 / frame) + 1 / frame)
    return min(max(math.ceil(enough), asked + 1), _MOST_GROWTH * asked, frame) - asked
