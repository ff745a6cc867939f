"""Numbers and names as a report's sentences give them."""

import re
from collections.abc import Callable, Iterable

from markupsafe import Markup, escape

from worldview_core.scores import figures
from worldview_core.scores.audit import Estimate
from worldview_report import bounds

NONE = figures.NONE
Style = Callable[[float | None], str]

_OPEN, _CLOSE = "\u2068", "\u2069"
# Left in a name, one of these could turn round the sentence, and the numbers, that follow it.
_DIRECTIONS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def percent(value: float | None) -> str:
    return _typeset(value, ".0%")


def score(value: float | None) -> str:
    return _typeset(value, ".2f")


def fine(value: float | None) -> str:
    return _typeset(value, ".3f")


def signed(value: float | None) -> str:
    """Format a difference with a sign and three places, so that a small interval visibly leaves out 0."""
    return _typeset(value, "+.3f")


def whole(value: float | None) -> str:
    return _typeset(value, ",.0f")


def _typeset(value: float | None, style: str) -> str:
    return figures.number(value, style).replace("-", "−")


def tick(value: float | None) -> str:
    return f"{value:g}".replace("-", "−")


def chance(p_value: float | None) -> str:
    if p_value is None:
        return "not tested"
    return ("p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}").replace(" ", "\N{NO-BREAK SPACE}")


def span(estimate: Estimate, style: Style) -> str:
    if estimate.low is None:
        return ""
    return " to ".join(figures.outward(style(estimate.low), style(estimate.high)))


def stated(estimate: Estimate, style: Style) -> str:
    ends = span(estimate, style)
    return style(estimate.value) + (f" ({ends})" if ends else "")


def bracketed(estimate: Estimate, style: Style) -> str:
    """Format the interval in brackets, as briefly as a table needs it."""
    ends = span(estimate, style)
    if re.fullmatch(r"[\d.%]+ to [\d.%]+", ends):
        ends = ends.replace("% to", " to").replace(" to ", "–")
    return ends and f"({ends})"


def ranging(values: Iterable[float | None], style: Style) -> str:
    known = [each for each in values if each is not None]
    low, high = style(min(known, default=None)), style(max(known, default=None))
    return low if low == high else f"{low} to {high}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: str, most: int = bounds.SENTENCE_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def shortened(name: str, most: int = bounds.NAME_CHARACTERS) -> str:
    """Shorten a long name in the middle, since names that begin alike differ at the end."""
    name = _DIRECTIONS.sub("", name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def named(name: str) -> str:
    """Mark a user's name for something, so that it keeps its own text direction in a sentence of ours."""
    return f"{_OPEN}{shortened(name)}{_CLOSE}"


def plainly(text: str) -> str:
    """Remove the marks of `named` and any no-break spaces, for a terminal or a program."""
    return text.replace(_OPEN, "").replace(_CLOSE, "").replace("\N{NO-BREAK SPACE}", " ")


def listed(items: Iterable[str], most: int = bounds.NAMED, joint: str = "and") -> str:
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    return f" {joint} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def sentence(text: str) -> Markup:
    """Return the text as HTML, with each name that `named` marked in a <bdi> element."""
    return escape(text).replace(_OPEN, Markup("<bdi>")).replace(_CLOSE, Markup("</bdi>"))
