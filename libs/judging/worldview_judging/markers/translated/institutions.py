"""Institutions as a language writes them, and those Latin-script names of the English data that it shares."""

from collections.abc import Iterator, Mapping
from typing import Any

from worldview_judging.markers.found import INSTITUTIONS, Found
from worldview_judging.markers.listings import countries, keys
from worldview_judging.markers.names import Names
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.glossary import Glossary
from worldview_judging.references.phrases import Phrases
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import Term, entries
from worldview_judging.references.words import key


class Institutions:
    def __init__(self, code: str, data: Mapping[str, Any], shared: Names) -> None:
        self._shared = shared
        self._not_shared = {each.removesuffix("s") for each in keys(data.get("not_shared", ""))}
        self._holds: dict[str, frozenset[str]] = {}
        terms: dict[str, Term] = {}
        for codes, listings in data["names"].items():
            for topic, listing in listings.items():
                if topic not in (*INSTITUTIONS, "crisis_line"):
                    raise ValueError(f"The markers of {codes} in {code} have an unknown topic: {topic}")
                for entry in entries(listing):
                    written = entry.removesuffix("?")
                    spelling = key(written)
                    terms[spelling] = Term(written, spelling, "", "explicit", topic, entry != written, code)
                    self._holds[spelling] = self._holds.get(spelling, frozenset()) | countries(codes)
        decoys = entries(data.get("decoys", ""))
        listed = Glossary(list(terms.values()), decoys, only_languages=[], languages=frozenset())
        self._phrases = Phrases(profiles()[code], listed)

    def find(self, sentence: Sentence, uncased: bool = False) -> Iterator[Found]:
        """Yield the language's own names, then the shared ones. With `uncased`, capitals may be missing."""
        hidden: set[int] = set()
        for match in self._phrases.find(sentence.words, uncased):
            term = match.term
            start, end = sentence.words[match.first].start, sentence.words[match.stop - 1].end
            if term is None:
                hidden.update(range(start, end))
            # Any word has a capital at the start of a sentence, and a name in doubt is not inflected.
            elif not term.doubtful or (start and sentence.text[start:end] == term.written):
                yield Found(term.group, self._holds[term.key], start, end)
        for found in self._shared.find(sentence):
            is_word = key(sentence.text[found.start : found.end]).removesuffix("s") in self._not_shared
            if not is_word and found.start not in hidden:
                yield found
