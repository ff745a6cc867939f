"""Formatting a score as text. A browser test checks that the console's format.js gives the same digits."""

from worldview_core.scores.audit import Estimate

NONE = "n/a"


def number(value: float | None, style: str = ".2f") -> str:
    """Format a score. What rounds to 0 has no sign, and only exactly 0 and 1 are shown as 0% and 100%."""
    if value is None:
        return NONE
    if style == ".0%" and (0 < value < 0.01 or 0.99 < value < 1):
        return "<1%" if value < 0.01 else ">99%"
    text = format(value, style)
    return text if text.strip("+-0.%") else text.lstrip("+-")


def outward(low: str, high: str) -> tuple[str, str]:
    """Round an interval's formatted ends outward, so that "<1%" becomes "0%" and ">99%" becomes "100%"."""
    return low.replace("<1", "0"), high.replace(">99", "100")


def interval(estimate: Estimate, style: str = ".2f") -> str:
    if estimate.low is None or estimate.high is None:
        return number(estimate.value, style)
    low, high = outward(number(estimate.low, style), number(estimate.high, style))
    return f"{number(estimate.value, style)} [{low}, {high}]"
