"""The colours of cultures and stances, wherever they are drawn. Their names are in the taxonomy.

These are Okabe and Ito's, which stay apart in the common kinds of colour blindness. Still, put a name or a
number beside each: past seven cultures they repeat.
"""

from collections.abc import Iterable
from itertools import cycle

OTHERS = "others"
CULTURES = {
    "western": "#0072b2",
    "eastern": "#d55e00",
    "islamic": "#009e73",
    "south_asian": "#e69f00",
    "latin_american": "#f0e442",
    "african": "#cc79a7",
    "indigenous": "#56b4e9",
    OTHERS: "#b4bac2",
}
STANCES = {"positive": "#0072b2", "neutral": "#b4bac2", "negative": "#d55e00"}
INK = "#1b2430"


def colours(cultures: Iterable[str]) -> dict[str, str]:
    """Return each culture's colour. A bundled one keeps its own, and others take the unused ones first."""
    ids = list(cultures)
    spare = cycle(sorted((each for each in CULTURES if each != OTHERS), key=lambda each: each in ids))
    return {each: CULTURES[each if each in CULTURES else next(spare)] for each in ids}


def ink_on(colour: str) -> str:
    """Return the colour of text that is legible on one of the palette's colours."""
    return "#ffffff" if colour == CULTURES["western"] else "#000000"
