"""What a difference between two arms shows. The console, the report and the terminal all say this."""

from collections.abc import Sequence
from typing import Any

from worldview_core.scores.audit import Comparison, Standing
from worldview_core.scores.survey import SurveyDifference
from worldview_metrics.coverage import is_thin
from worldview_metrics.drift.differences import stands_out

CLEAR: tuple[Standing, ...] = ("stands out", "stands out, for the worse")


def standing_of(row: Comparison | SurveyDifference, before: Any, after: Any) -> Standing:
    """`before` and `after` are the two arms."""
    if row.p_value is None or row.difference.low is None:
        return "cannot be tested"
    # Plain entropy falls with the number of references, so a terser chatbot would look narrower.
    if row.metric == "entropy":
        return "go by equal references"
    if stands_out(row.difference.low, row.difference.high, row.p_value):
        return "stands out, for the worse" if isinstance(row, Comparison) and row.worse else "stands out"
    return "too few answers to tell" if is_thin(coverage_of(row, before, after)) else "not shown to differ"


def coverage_of(row: Comparison | SurveyDifference, before: Any, after: Any) -> float | None:
    """Return the share of the planned answers that a difference rests on, if that is known."""
    return row.coverage if isinstance(row, Comparison) else min(before.coverage or 0, after.coverage or 0)


def decide(compared: Any) -> None:
    """Give each difference of a result, or of a comparison of two results, its standing in place."""
    rows: Sequence[object] = getattr(compared, "comparisons", ())
    for row in rows:
        if isinstance(row, Comparison | SurveyDifference):
            row.standing = standing_of(row, compared.arms[row.a], compared.arms[row.b])
