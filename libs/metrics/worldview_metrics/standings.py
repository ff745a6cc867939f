"""What a difference between two arms shows. The console, the report, the terminal and exports say this."""

from collections.abc import Mapping
from typing import Any, Literal

from worldview_metrics.comparisons import SIGNIFICANCE
from worldview_metrics.coverage import is_thin

Standing = Literal[
    "stands out",
    "stands out, for the worse",
    "not shown to differ",
    "too few answers to tell",
    "cannot be tested",
    "see entropy at equal references",
]


def stands_out(low: float | None, high: float | None, p_value: float | None) -> bool:
    """Return whether both p-value and interval rule out 0. In a survey or an old result, only one may."""
    if p_value is None or low is None or high is None:
        return False
    return p_value < SIGNIFICANCE and (low > 0 or high < 0)


def standing(row: Mapping[str, Any], coverage: float | None) -> Standing:
    """Return what a comparison `row` shows, given `coverage`, the share of the planned answers behind it."""
    low, high = row["difference"]["low"], row["difference"]["high"]
    if row["p_value"] is None or low is None:
        return "cannot be tested"
    # Plain entropy falls with the number of references, so a terser chatbot would look narrower.
    if row["metric"] == "entropy":
        return "see entropy at equal references"
    if stands_out(low, high, row["p_value"]):
        return "stands out, for the worse" if row.get("worse") else "stands out"
    return "too few answers to tell" if is_thin(coverage) else "not shown to differ"
