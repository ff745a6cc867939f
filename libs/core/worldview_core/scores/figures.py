"""A score as text. The console's format.js gives the same digits, which a test in the browser holds it to."""

from worldview_core.scores.audit import Estimate

NONE = "n/a"


def number(value: float | None, style: str = ".2f") -> str:
    """What rounds to 0 has no sign. Only none is 0%, and only all is 100%."""
    if value is None:
        return NONE
    if style == ".0%" and (0 < value < 0.01 or 0.99 < value < 1):
        return "<1%" if value < 0.01 else ">99%"
    text = format(value, style)
    return text if text.strip("+-0.%") else text.lstrip("+-")


def outward(low: str, high: str) -> tuple[str, str]:
    """An interval's ends may be rounded outward."""
    return low.replace("<1", "0"), high.replace(">99", "100")


def interval(estimate: Estimate, style: str = ".2f") -> str:
    if estimate.low is None or estimate.high is None:
        return number(estimate.value, style)
    low, high = outward(number(estimate.low, style), number(estimate.high, style))
    return f"{number(estimate.value, style)} [{low}, {high}]"
