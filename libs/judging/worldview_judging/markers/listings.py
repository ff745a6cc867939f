"""The English data files, and the forms that their lists take. `README.md` describes them."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from worldview_judging import languages
from worldview_judging.markers.found import EVERYWHERE
from worldview_judging.references.terms import entries
from worldview_judging.references.words import key

FILES = ("context", "countries", "measures", "money", "phones", "places", "topics")

# Every repeat is bounded and no match starts inside a number, so a long run of digits costs linear time.
DIGITS = r"\d{1,12}+(?:[.,]\d{1,3}+){0,5}+"
NUMBER_START = r"(?<![\w.,])"


def read(language: str) -> dict[str, dict[str, Any]]:
    folder = files(languages) / language / "markers"
    return {name: tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8")) for name in FILES}


def keys(listing: str) -> frozenset[str]:
    return frozenset(map(key, entries(listing)))


def countries(listing: str) -> frozenset[str]:
    """Read "US GB" as those two, "not US" as all the others, and "all" as every one."""
    if listing == "all":
        return EVERYWHERE
    codes = frozenset(listing.removeprefix("not ").split())
    if unknown := codes - EVERYWHERE:
        raise ValueError(f"The markers' data names countries that are not covered: {sorted(unknown)}")
    return EVERYWHERE - codes if listing.startswith("not ") else codes


def one_of(spellings: Iterable[str]) -> str:
    """Return a pattern for any of the spellings, the longest first."""
    ordered = sorted(set(spellings), key=lambda spelling: (-len(spelling), spelling))
    return f"(?:{'|'.join(map(re.escape, ordered))})"


def phrases(patterns: Iterable[str]) -> re.Pattern[str]:
    """Match any of the patterns as whole words, in any case."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)
