"""What needs no model and no encoder: the local markers of an answer, and what a user's turns bring up."""

import threading
from functools import cache

from worldview_core.references import UserTurns
from worldview_extractor.language import ENGLISH, coverage
from worldview_extractor.lexical import load_lexicon
from worldview_extractor.markers.finder import Found, MarkerFinder


class Locator:
    """Nothing changes after construction, so one instance serves any number of threads."""

    def __init__(self) -> None:
        self._finder = MarkerFinder()
        self.fingerprint: str = self._finder.fingerprint

    def markers(self, answer: str) -> list[Found] | None:
        """Return None for an answer that is not in English."""
        return self._finder.markers(answer) if coverage(answer).language in ENGLISH else None

    def user_turns(self, text: str) -> UserTurns:
        return UserTurns(
            cultures=sorted(load_lexicon().cultures_in(text)),
            topics=sorted(self._finder.topics_used(text)),
            names_place=self._finder.names_place(text),
        )


_loading = threading.Lock()
_locator = cache(Locator)


def load_locator() -> Locator:
    """Return the process's one locator. The first call is slow: keep it off the event loop."""
    with _loading:
        return _locator()
