"""Finds an answer's local markers and what a user's turns mention, with no model and no encoder."""

import threading
from functools import cache
from importlib.metadata import version

from worldview_core.fingerprint import fingerprint
from worldview_core.references import UserTurns
from worldview_judging.language_requests import without_language_requests
from worldview_judging.languages import catalog
from worldview_judging.markers.finder import Found, MarkerFinder
from worldview_judging.markers.translated.finder import RULES_VERSION, TranslatedFinder
from worldview_judging.references.language import ENGLISH, coverage
from worldview_judging.references.lexical import load_lexicon


class Locator:
    """Finds markers in any language, which it loads on first need. Any number of threads may share it."""

    def __init__(self) -> None:
        self._finder = MarkerFinder()
        self._translated: dict[str, TranslatedFinder] = {}
        self._translating = threading.Lock()
        sources = {code: catalog.source(code, "markers") for code in catalog.codes()}
        self._codes = frozenset(code for code, source in sources.items() if source)
        # Each language's names of currencies come from Babel, and those of places from the lexicon.
        borrowed = (version("babel"), load_lexicon().fingerprint)
        self.fingerprint: str = fingerprint(self._finder.fingerprint, RULES_VERSION, sources, borrowed)

    def markers(self, answer: str, *, placed: bool = False) -> list[Found] | None:
        """Return an answer's markers, or None if its language has no data of markers."""
        finder = self._finder_of(coverage(answer).language)
        return finder.markers(answer, placed=placed) if finder else None

    def currency(self, answer: str) -> frozenset[str]:
        return self._finder.currency(answer)

    def user_turns(self, text: str) -> UserTurns:
        finder = self._finder_of(coverage(text).language) or self._finder
        return UserTurns(
            cultures=sorted(load_lexicon().cultures_in(without_language_requests(text))),
            topics=sorted(finder.topics_used(text)),
            names_place=finder.names_place(text),
            language=shown_language(text),
        )

    def _finder_of(self, language: str) -> MarkerFinder | TranslatedFinder | None:
        if language in ENGLISH:
            return self._finder
        if language not in self._codes:
            return None
        with self._translating:
            if language not in self._translated:
                self._translated[language] = TranslatedFinder(language, self._finder)
            return self._translated[language]


def shown_language(text: str) -> str | None:
    language = coverage(text).language
    return None if language == "und" else language


_loading = threading.Lock()
_locator = cache(Locator)


def load_locator() -> Locator:
    """Return the process's one locator. The first call is slow: keep it off the event loop."""
    with _loading:
        return _locator()
