"""Caches results for the latest texts, since several judges read the same text in turn."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

# Together these bound the memory that is held.
_TEXTS = 256
_LONGEST = 20_000


def recent(work: Callable[[str], T]) -> Callable[[str], T]:
    """Keep the results for the latest texts. All callers get the same result, so none may change it."""
    kept = lru_cache(maxsize=_TEXTS)(work)

    @wraps(work)
    def cached(text: str) -> T:
        return kept(text) if len(text) <= _LONGEST else work(text)

    return cached
