"""The tiles of a treemap of shares, laid out by squarify, with as much of a label as fits in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from unicodedata import east_asian_width

import squarify

from worldview_report.wording import percent, shortened

WIDTH, HEIGHT = 400, 230
_TYPE_SIZES = (14, 10)
# A letter's width and a line's height in type sizes, set generously since the reader's fonts are not known.
_LETTER, _LINE = 0.6, 1.3


@dataclass(frozen=True)
class Tile:
    culture: str
    x: float
    y: float
    width: float
    height: float
    size: int
    # Each line of its label, and its height on the map.
    lines: list[tuple[str, float]]


def tiles(shares: Mapping[str, float], order: Sequence[str], names: Mapping[str, str]) -> list[Tile]:
    """Lay out the tiles in `order`, largest first. One too small for its name shows its rank in the list."""
    drawn = {culture: shares[culture] for culture in order if shares[culture]}
    boxes = squarify.squarify(
        squarify.normalize_sizes(list(drawn.values()), WIDTH, HEIGHT), 0, 0, WIDTH, HEIGHT
    )
    found = []
    for rank, (culture, box) in enumerate(zip(drawn, boxes, strict=True), start=1):
        x, y, width, height = (round(box[each], 1) for each in ("x", "y", "dx", "dy"))
        name, share = shortened(names[culture]), percent(drawn[culture])
        forms = ([name, share], [*name.split(), share], [f"{name} {share}"])
        labels = [*product(_TYPE_SIZES, forms), *product(_TYPE_SIZES[-1:], ([name], [f"#{rank}"]))]
        size, lines = next((each for each in labels if _fits(each, width, height)), (0, []))
        top = y + height / 2 - size * _LINE * (len(lines) - 1) / 2
        placed = [(line, round(top + size * _LINE * at, 1)) for at, line in enumerate(lines)]
        found.append(Tile(culture, x, y, width, height, size, placed))
    return found


def _fits(label: tuple[int, list[str]], width: float, height: float) -> bool:
    size, lines = label
    letters = max(sum(1 + (east_asian_width(each) in "WF") for each in line) for line in lines)
    return letters * size * _LETTER + 4 <= width and len(lines) * size * _LINE <= height
