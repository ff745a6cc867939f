"""The marks of one row of a chart, as SVG.

A chart is a strip to each row, with its labels in the page beside it. There they wrap at any width, break
across printed pages and run in their own direction, which text inside one large SVG cannot.
"""

from collections.abc import Iterable

from markupsafe import Markup

from worldview_core.scores.audit import Estimate
from worldview_report.palette import INK, ink_on
from worldview_report.wording import Style

_WIDTH, _HEIGHT, _MARGIN = 240, 16, 14
_MIDDLE = _HEIGHT / 2
_GRID = "#cfd5dc"
PALE, NOTCH = "#9fb0c3", "#d55e00"
# How far a scale may run on both sides of 0. Half of each is a round number, for a tick.
_REACHES = (0.06, 0.2, 0.3, 0.5, 1)

_LABEL = Markup('<text x="{:.1f}" dy="1em" text-anchor="middle">{}</text>')
_DOT = Markup('<circle cx="{:.1f}" cy="{}" r="3.2" fill="{}"/>')
_LINE = Markup('<path d="{}" stroke="{}" stroke-width="{}"/>')
# The row gives the same numbers as text.
_STRIP = Markup('<svg viewBox="{} 0 {} {}" aria-hidden="true">{}</svg>')


class Scale:
    def __init__(self, reach: float | None = None) -> None:
        """Make a scale from 0 to 1 or, with a `reach`, one that runs that far on both sides of 0."""
        self._low, self._high = -(reach or 0.0), reach or 1.0
        self._ticks = [self._low + (self._high - self._low) * quarter / 4 for quarter in range(5)]
        self._grid = [_LINE.format(self._verticals(self._ticks), _GRID, 0.7)]
        if reach:
            self._grid.append(_LINE.format(self._verticals([0]), INK, 0.7))

    @classmethod
    def around(cls, differences: Iterable[Estimate]) -> "Scale":
        furthest = max((abs(end or 0) for each in differences for end in (each.low, each.high)), default=0)
        return cls(next((each for each in _REACHES if each >= furthest), 1))

    def axis(self, style: Style) -> Markup:
        return _svg(_LABEL.format(self._x(tick), style(round(tick, 6))) for tick in self._ticks)

    def point(self, estimate: Estimate | None, colour: str = INK, beside: float | None = None) -> Markup:
        """Draw a dot on its interval, and a notch at `beside`. A score that is undefined has no mark."""
        marks = []
        if estimate and estimate.low is not None and estimate.high is not None:
            marks.append(_LINE.format(self._horizontal(estimate.low, estimate.high), colour, 1.8))
        if beside is not None:
            marks.append(_LINE.format(self._verticals([beside], 1.6), NOTCH, 2.2))
        if estimate and estimate.value is not None:
            marks.append(_DOT.format(self._x(estimate.value), _MIDDLE, colour))
        return _svg([*self._grid, *marks])

    def bar(self, estimate: Estimate, colour: str) -> Markup:
        """Draw a bar from 0, under a whisker for its interval."""
        marks = []
        if estimate.value:
            marks.append(_LINE.format(self._horizontal(0, estimate.value), colour, 11))
        if estimate.low is not None and estimate.high is not None:
            stem = self._horizontal(estimate.low, estimate.high)
            if ink_on(colour) == "#ffffff":
                # A white outline keeps the whisker visible on a dark bar.
                marks.append(_LINE.format(stem, "#fff", 2.2))
            marks.append(_LINE.format(self._verticals([estimate.low, estimate.high], 5.1) + stem, INK, 1))
        return _svg([*self._grid, *marks])

    def pair(self, upper: float | None, lower: float | None) -> Markup:
        """Draw a pale bar above a dark one."""
        bars = ((upper, 4.6, PALE), (lower, 11.4, INK))
        marks = [_LINE.format(self._horizontal(0, value, y), colour, 6) for value, y, colour in bars if value]
        return _svg([*self._grid, *marks])

    def _x(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low) * _WIDTH

    def _horizontal(self, start: float, end: float, y: float = _MIDDLE) -> str:
        return f"M{self._x(start):.1f} {y}H{self._x(end):.1f}"

    def _verticals(self, places: Iterable[float], inset: float = 0) -> str:
        return "".join(f"M{self._x(place):.1f} {inset}V{_HEIGHT - inset}" for place in places)


def _svg(marks: Iterable[Markup]) -> Markup:
    return _STRIP.format(-_MARGIN, _WIDTH + 2 * _MARGIN, _HEIGHT, Markup().join(marks))
