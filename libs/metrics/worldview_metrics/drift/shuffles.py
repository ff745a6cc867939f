"""A permutation test for any numbers of samples: each question's answers are dealt anew to the two sides."""

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.drift.rule import ROUNDING
from worldview_metrics.observations import Integers

SHUFFLES = 1000
_QUESTIONS_AT_ONCE = 1000


def shuffled_totals(table: Floats, questions: Integers, first: int, generator: np.random.Generator) -> Floats:
    """Return the run's column totals as observed, and then under each shuffle.

    `table` has a row per answer, the run's from `first` on. `questions` count from 0, with no gaps.
    """
    sizes = np.bincount(questions)
    owed = np.bincount(questions[first:], minlength=len(sizes))
    order = np.argsort(questions, kind="stable")
    starts = sizes.cumsum() - sizes
    # With the largest first, the questions that still have an answer to deal are always the leading ones.
    by_size = np.argsort(-sizes, kind="stable")
    totals = np.zeros((SHUFFLES, table.shape[1]))
    for at in range(0, len(sizes), _QUESTIONS_AT_ONCE):
        some = by_size[at : at + _QUESTIONS_AT_ONCE]
        wanted = np.tile(owed[some].astype(np.float32), (SHUFFLES, 1))
        for turn in range(sizes[some[0]]):
            some = some[sizes[some] > turn]
            wanted = wanted[:, : len(some)]
            left = (sizes[some] - turn).astype(np.float32)
            # The last answer of a question goes to the side that still lacks one.
            draws = generator.random(wanted.shape, dtype=np.float32) * left if left[0] > 1 else 0
            taken = draws < wanted
            wanted -= taken
            totals += taken.astype(np.float64) @ table[order[starts[some] + turn]]
    return np.vstack([table[first:].sum(axis=0), totals])


def z_scores(statistics: Floats, symmetric: bool) -> Floats:
    """Return how far each column's first row is above its other rows, as a normal deviate.

    Counting shuffles cannot give the small p-values that a family of tests needs. So a gamma curve is fitted
    to them (Pearson's type III), and read by Wilson and Hilferty's cube root. A tail that looks lighter than
    the normal one is taken as normal. Shuffles that are `symmetric` about 0 have no mean or skew to estimate.
    """
    if len(statistics) < 2:
        return np.full(statistics.shape[1], -np.inf)
    centred = statistics if symmetric else statistics - statistics[1:].mean(axis=0)
    squares = centred[1:] * centred[1:]
    spread = np.sqrt(squares.mean(axis=0))
    varies = spread > ROUNDING
    spread = np.where(varies, spread, 1)
    if symmetric:
        return np.where(varies, centred[0] / spread, -np.inf)
    skew = (squares * centred[1:]).mean(axis=0) / spread**3
    return np.where(varies, unskewed(centred[0] / spread, skew), -np.inf)


def unskewed(deviations: Floats, skew: Floats | float) -> Floats:
    """Return the normal deviates that are as rare as these standard deviations are under a gamma curve."""
    skew = np.maximum(skew, 1e-6)
    z: Floats = 6 / skew * (np.cbrt(1 + skew * deviations / 2) - 1) + skew / 6
    return z
