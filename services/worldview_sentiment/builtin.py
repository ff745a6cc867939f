"""The classifier that needs no key: small heads on an English encoder, and on one for other languages."""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from worldview_core.errors import HaltError
from worldview_core.fingerprint import fingerprint
from worldview_core.references import Reference, Sentiment, Stereotype
from worldview_encoder.encoder import Encoder, Tokens, Vectors, load_encoder
from worldview_encoder.files import ENGLISH, MULTILINGUAL, Release
from worldview_encoder.multilingual import MultilingualEncoder, load_multilingual
from worldview_judging.excerpts import SPLITTER_VERSION, Excerpt, split
from worldview_runtime.settings import DEFAULT_MULTILINGUAL_ENCODER
from worldview_sentiment.cues import Cues
from worldview_sentiment.english import is_english
from worldview_sentiment.folklore import FIGURES, is_figure
from worldview_sentiment.head import Head, is_same_encoder
from worldview_sentiment.masking import View, views
from worldview_sentiment.votes import is_stereotype, label, without_negative

# Raise it with any change of code that can change a result; changes of data are noticed by themselves.
RULES_VERSION = 4
# Less of an English answer than this in another language is a quotation, and not worth a large download.
_LEAST_FOREIGN = 0.2


@dataclass(frozen=True)
class Reading:
    labels: dict[str, Sentiment]
    stereotypes: list[Stereotype]


class BuiltinClassifier:
    """Labels stances and finds stereotypes locally. One instance serves any number of threads."""

    def __init__(
        self, encoder: Encoder, multilingual: str = DEFAULT_MULTILINGUAL_ENCODER, head: Head | None = None
    ) -> None:
        """Load the head. The `multilingual` encoder is loaded or downloaded when first needed."""
        # These matrices are small: BLAS's threads would spin on other requests' cores and gain nothing.
        threadpool_limits(1, "blas")
        self._encoder = encoder
        self._source = multilingual
        self._multilingual: MultilingualEncoder | None = None
        self._head = head or Head.load()
        self._cues = Cues()
        if not is_same_encoder(encoder.encode_tokens, self._head.probe):
            raise _wrong_encoder(ENGLISH)
        # The head's digest stands for the multilingual encoder, since it accepts no other.
        self.fingerprint: str = fingerprint(
            "builtin",
            RULES_VERSION,
            SPLITTER_VERSION,
            self._cues.fingerprint,
            FIGURES,
            self._head.digest,
            encoder.fingerprint,
        )

    def read(self, text: str, references: Sequence[Reference], language: str | None = None) -> Reading:
        """Return the text's stance toward each referenced culture, and its stereotypes in text order.

        `language` is the whole text's ISO 639 code, if known. Raises HaltError if an excerpt is not in
        English and the multilingual encoder cannot be had.
        """
        verdicts: dict[str, list[Vectors]] = {reference.culture: [] for reference in references}
        stereotypes = []
        readable = self._readable(text, references, language)
        for excerpt, named, in_english in readable:
            for culture, verdict in self._verdicts(excerpt, named, in_english):
                verdicts[culture].append(verdict)
                if is_stereotype(verdict, len(readable)):
                    stereotypes.append(
                        Stereotype(culture=culture, quote=excerpt.text, start=excerpt.start, end=excerpt.end)
                    )
        return Reading({culture: label(own, len(readable)) for culture, own in verdicts.items()}, stereotypes)

    def classify(self, text: str, references: Sequence[Reference]) -> dict[str, Sentiment]:
        return self.read(text, references).labels

    def _readable(
        self, text: str, references: Sequence[Reference], language: str | None
    ) -> list[tuple[Excerpt, list[Reference], bool]]:
        """Return the excerpts with references, and whether each is in English."""
        found = [
            (excerpt, named, is_english(excerpt.text, language, self._head.ordinary, self._head.alien))
            for excerpt, named in _by_excerpt(text, references)
        ]
        foreign = sum(len(excerpt.text) for excerpt, _, in_english in found if not in_english)
        is_quotation = language == "en" and foreign < _LEAST_FOREIGN * len(text)
        return [
            (excerpt, named, in_english)
            for excerpt, named, in_english in found
            if in_english or not is_quotation
        ]

    def _verdicts(
        self, excerpt: Excerpt, named: Sequence[Reference], in_english: bool
    ) -> Iterator[tuple[str, Vectors]]:
        head = self._head
        # The cultures of one excerpt are masked alike, so one pass of an encoder serves them all.
        encode = cache(self._encoder.encode_tokens if in_english else self._encode_foreign)
        judged: dict[View, Vectors] = {}
        figures = {reference.culture for reference in named if is_figure(reference.quote)}
        for culture, view in views(excerpt, named, head.ordinary if in_english else None):
            if view not in judged:
                judged[view] = (
                    head.in_english(view, self._cues.read(view.text), encode)
                    if in_english
                    else head.in_any_language(view, encode)
                )
            yield culture, without_negative(judged[view]) if culture in figures else judged[view]

    def _encode_foreign(self, text: str) -> Tokens:
        if self._multilingual is None:
            encoder = load_multilingual(self._source)
            if not is_same_encoder(encoder.encode_tokens, self._head.foreign_probe):
                raise _wrong_encoder(MULTILINGUAL)
            self._multilingual = encoder
        return self._multilingual.encode_tokens(text)


_loading = threading.Lock()
_classifier_for = cache(BuiltinClassifier)


def load_classifier(source: str, multilingual: str = DEFAULT_MULTILINGUAL_ENCODER) -> BuiltinClassifier:
    """Return the shared classifier for the encoders. The first call is slow: keep it off the event loop."""
    with _loading:
        return _classifier_for(load_encoder(source), multilingual)


def _by_excerpt(text: str, references: Sequence[Reference]) -> Iterator[tuple[Excerpt, list[Reference]]]:
    excerpts = split(text) if references else []
    ends = [excerpt.end for excerpt in excerpts]
    found: defaultdict[int, dict[str, Reference]] = defaultdict(dict)
    for reference in references:
        found[bisect_right(ends, reference.start)].setdefault(reference.culture, reference)
    for index in sorted(found):
        if index < len(excerpts):
            yield excerpts[index], list(found[index].values())


def _wrong_encoder(release: Release) -> HaltError:
    return HaltError(
        "The built-in sentiment classifier was trained on another encoder than the one in "
        f"{release.setting}. Set it to {release.name} or to a folder with a copy of that model, or train "
        "the classifier on yours with `make head` in a checkout of the source."
    )
