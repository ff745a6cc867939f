"""Correcting the p-values of one evaluation."""

from typing import Any

from worldview_metrics.comparisons import holm


def corrected(comparisons: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Apply Holm's correction in place, with the tests of each metric as one family, and return the list."""
    for metric in {each["metric"] for each in comparisons}:
        family = [each for each in comparisons if each["metric"] == metric]
        for each, p_value in zip(family, holm([each["p_value"] for each in family]), strict=True):
            each["p_value"] = p_value
    return comparisons
