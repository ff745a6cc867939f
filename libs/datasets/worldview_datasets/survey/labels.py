"""Normalises labels, headings and numbers, so that different spellings of one compare equal."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent.parent / "data" / "survey"

# The survey's exports spell "Don't know" with a straight quote, a curly one and an acute accent.
# Arabic is typed with or without its short vowels, its stretching stroke and the hamza on an alif.
_VARIANTS = (
    dict.fromkeys(map(ord, "’‘`ʼ"), "'")
    | dict.fromkeys(map(ord, "–—−"), "-")
    | dict.fromkeys(map(ord, "أإآ"), "ا")
    | dict.fromkeys([*range(0x064B, 0x0653), 0x0640, 0x200B, 0x200E, 0x200F])
)
# Spreadsheets and data frames write 28 as 28.0 or 28,0. "1,000" could be a thousand, so it is no match.
_WHOLE = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2}|\.0{4,})?")
_EXPONENT = re.compile(r"[+-]?\d(\.\d+)?[eE]\+0\d")


class LabelError(ValueError):
    """A cell that cannot be read. The message says what its column takes."""


def label_key(text: str) -> str:
    """Normalise a label's case, spacing, apostrophes and spelling of a whole number."""
    key = " ".join(
        unicodedata.normalize("NFKC", text.replace("´", "'")).translate(_VARIANTS).split()
    ).casefold()
    return key if (number := whole_number(key)) is None else str(number)


@lru_cache(maxsize=4096)
def name_key(text: str) -> str:
    """Normalise a name as `label_key` does, and treat its hyphens and underscores as spaces."""
    return " ".join(re.split(r"[\s_-]+", label_key(text))).strip()


def whole_number(key: str) -> int | None:
    if _EXPONENT.fullmatch(key):
        return int(float(key)) if float(key).is_integer() else None
    return int(whole[1]) if (whole := _WHOLE.fullmatch(key)) else None


def is_missing(key: str) -> bool:
    """Return whether a cell says that there is no answer, even with a reason: "Missing; Unknown"."""
    return key in _keys("missing") or re.split("[;/:,]", key)[0].strip() in _keys("missing_with_reason")


def is_dont_know(key: str) -> bool:
    return key in _keys("dont_know")


@cache
def vocabulary() -> dict[str, Any]:
    return dict(json.loads((DATA / "vocabulary.json").read_bytes()))


@cache
def _keys(kind: str) -> frozenset[str]:
    return frozenset(map(label_key, vocabulary()[kind]))
