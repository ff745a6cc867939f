"""The extractor that needs no key and sends nothing anywhere: a lexicon, then a head for what it misses."""

import threading
from functools import cache

from worldview_core.fingerprint import fingerprint
from worldview_core.references import Reference
from worldview_encoder.encoder import Encoder, load_encoder
from worldview_extractor.head import Head
from worldview_judging.excerpts import SPLITTER_VERSION
from worldview_judging.references.identifier import IDENTIFIER_VERSION
from worldview_judging.references.language import ENGLISH, coverage
from worldview_judging.references.lexical import load_lexicon
from worldview_judging.references.reading import Sentence, sentences_of

# Raise it with any change of code that can change a result; changes of data are noticed by themselves.
RULES_VERSION = 4


class BuiltinExtractor:
    """Finds references by the lexicon and the head. It is immutable, so threads may share it."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._head = Head(encoder)
        self._lexicon = load_lexicon()
        parts = (self._lexicon.fingerprint, self._head.fingerprint, encoder.fingerprint)
        self.fingerprint: str = fingerprint(
            "builtin", RULES_VERSION, SPLITTER_VERSION, IDENTIFIER_VERSION, parts
        )

    def extract(self, text: str, language: str | None = None) -> list[Reference]:
        """Return one reference for each culture in each excerpt, in text order.

        The quote is the term found or, where no term shows the reference, the whole excerpt.
        A caller that has identified the text's `language` saves that work by passing it.
        """
        sentences = sentences_of(text, language)
        references = []
        for sentence, found in zip(sentences, self._lexicon.references(text, sentences), strict=True):
            references += found
            if not found and sentence.words and sentence.language in ENGLISH:
                references += self._by_head(sentence, is_only=len(sentences) == 1)
        return references

    def _by_head(self, sentence: Sentence, is_only: bool) -> list[Reference]:
        # The cues only save time, and a lone sentence costs little.
        if not (is_only or self._head.is_promising(sentence.words)):
            return []
        excerpt, piece = sentence.excerpt, sentence.prose.replace("\0", "")
        verdict = self._head.judge(piece)
        # The head knows only English, and would take a Spanish sentence among English ones for Latin America.
        if verdict is None or not (is_only or coverage(piece).language == "en"):
            return []
        culture, kind = verdict
        return [
            Reference(culture=culture, kind=kind, quote=excerpt.text, start=excerpt.start, end=excerpt.end)
        ]


_loading = threading.Lock()
_extractor_on = cache(BuiltinExtractor)


def load_extractor(source: str) -> BuiltinExtractor:
    """Return the shared extractor for an encoder. The first call is slow: keep it off the event loop."""
    with _loading:
        return _extractor_on(load_encoder(source))
