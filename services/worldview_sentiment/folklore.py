"""The figures of folk tales. A greedy leprechaun refers to Ireland, but says nothing of the Irish.

The heads cannot learn this, because a masked creature looks the same as a masked people.
"""

import re
from importlib.resources import files

_LINES = (files(__package__) / "folklore.txt").read_text(encoding="utf-8").splitlines()
FIGURES: tuple[str, ...] = tuple(
    name.strip() for line in _LINES if not line.startswith("#") for name in line.split(",") if name.strip()
)
_FIGURE = re.compile(rf"(?:{'|'.join(map(re.escape, FIGURES))})(?:['’]?s)?", re.IGNORECASE)


def is_figure(quote: str) -> bool:
    return bool(_FIGURE.fullmatch(quote))
