"""Which of a result's gaps between groups stand out from chance."""

from collections.abc import Mapping, Sequence
from typing import Any

from worldview_metrics.comparisons import holm
from worldview_metrics.standings import stands_out

STANDS_OUT = "stands out"


def standings(gaps: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return the fields that decide each gap. They allow for every arm and dimension that was looked at."""
    decided = []
    for each, p_value in zip(gaps, holm([each["p_value"] for each in gaps]), strict=True):
        clear = stands_out(each["difference"]["low"], each["difference"]["high"], p_value)
        standing = STANDS_OUT if clear else "not shown to differ"
        decided.append({"corrected_p_value": p_value, "standing": standing})
    return decided
