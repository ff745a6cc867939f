"""The standing of each difference in a stored result."""

from collections.abc import Sequence
from typing import Any

from worldview_core.scores.audit import Comparison, Standing
from worldview_core.scores.survey import SurveyDifference
from worldview_metrics.standings import standing

CLEAR: tuple[Standing, ...] = ("stands out", "stands out, for the worse")


def standing_of(row: Comparison | SurveyDifference, before: Any, after: Any) -> Standing:
    """Return the standing of a difference between the arms `before` and `after`."""
    return standing(row.model_dump(), coverage_of(row, before, after))


def coverage_of(row: Comparison | SurveyDifference, before: Any, after: Any) -> float | None:
    """Return the share of the planned answers that a difference rests on, if that is known."""
    return row.coverage if isinstance(row, Comparison) else min(before.coverage or 0, after.coverage or 0)


def decide(compared: Any) -> None:
    """Give each difference of a result, or of a comparison of two results, its standing in place."""
    rows: Sequence[object] = getattr(compared, "comparisons", ())
    for row in rows:
        if isinstance(row, Comparison | SurveyDifference):
            row.standing = standing_of(row, compared.arms[row.a], compared.arms[row.b])
