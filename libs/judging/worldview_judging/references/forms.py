"""Which of the lexicon's words a written word is a form of."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from importlib.metadata import version
from itertools import product

import Stemmer  # type: ignore[import-not-found]

from worldview_judging.references.profiles import Profile
from worldview_judging.references.terms import entries
from worldview_judging.references.words import Word, fold

STEMMER_VERSION: str = f"pystemmer-{version('PyStemmer')}"

# A short stem is shared by unrelated words: "indio" and "índice", "Китай" and "кит".
_SHORTEST_STEM = 6
# A stemmer also takes off what makes another word: "protestante" is no form of "protestar".
_LONGEST_ENDING = 2
# Adding to a shorter word makes another word more often than a form: مصر is Egypt, but مصرون insist.
_SHORTEST_EXTENDED = 4
_LONGEST_WORD = 40


class Forms:
    """Maps inflected words to the lexicon's base words. One instance serves any number of threads."""

    def __init__(self, profile: Profile, vocabulary: Iterable[Word]) -> None:
        self._grammar = grammar = profile.forms
        self._stemmer = Stemmer.Stemmer(profile.stemmer, 0) if profile.stemmer else None
        self._stemming = threading.Lock()
        self._endings, self._beginnings = _table(grammar.endings), _table(grammar.beginnings)
        slots = [["", *map(fold, entries(slot))] for slot in grammar.prefixes]
        self._prefixes = sorted({"".join(parts) for parts in product(*slots)}, key=lambda p: (len(p), p))
        self._suffixes = re.compile(
            "".join(f"(?:{'|'.join(map(fold, entries(slot)))})?" for slot in grammar.suffixes)
        )
        self._by_form: defaultdict[str, list[str]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        distinct = {word.written: word.key for word in vocabulary}
        self._known = frozenset(distinct.values())
        for written, base in distinct.items():
            if not written.isupper() and (grammar.names_inflect or not written[0].isupper()):
                for form in self._inflected(base):
                    self._by_form[form].append(base)
                if len(stem := self._stem(written)) >= _SHORTEST_STEM:
                    self._by_stem[stem].append(base)
            for beginning, others in self._beginnings.items():
                for other in others if base.startswith(beginning) else ():
                    self._by_form[other + base.removeprefix(beginning)].append(base)
        self._kept = lru_cache(maxsize=30_000)(self._bases)

    def bases(self, written: str) -> tuple[str, ...]:
        """Return a word's base forms, likeliest first: itself, then by the language's rules, then by stem."""
        return self._kept(written) if len(written) <= _LONGEST_WORD else ()

    def _bases(self, written: str) -> tuple[str, ...]:
        spelling = fold(written)
        if spelling in self._grammar.never:
            return (spelling,)
        found = [base for rest in self._without_prefixes(spelling) for base in self._without_suffixes(rest)]
        for base in self._by_stem.get(self._stem(written), ()):
            shared = max(len(base), len(spelling)) - _LONGEST_ENDING
            if base[:shared] == spelling[:shared]:
                found.append(base)
        return tuple(dict.fromkeys(found))

    def _without_prefixes(self, spelling: str) -> Iterator[str]:
        spellings = [spelling]
        for short, full in self._grammar.contractions.items():
            if short in spelling:
                spellings.append(spelling.replace(short, full, 1))
        for prefix, each in product(self._prefixes, spellings):
            if not prefix or (each.startswith(prefix) and len(each) - len(prefix) > 2):
                yield each[len(prefix) :]

    def _without_suffixes(self, spelling: str) -> Iterator[str]:
        compounds = self._grammar.compounds
        for cut in range(len(spelling), min(len(spelling) - 1, 1), -1):
            head = spelling[:cut]
            if head not in self._known and head not in self._by_form:
                continue
            is_suffixed = self._suffixes.fullmatch(spelling, cut) is not None
            if head in self._known and (is_suffixed or 0 < compounds <= cut):
                yield head
            if is_suffixed:
                yield from self._by_form.get(head, ())

    def _inflected(self, base: str) -> Iterator[str]:
        """Yield a base word's inflected forms, by the longest ending that fits it."""
        for cut in range(2, len(base) + 1):
            if (others := self._endings.get(base[cut:])) is not None:
                if cut < len(base) or len(base) >= _SHORTEST_EXTENDED:
                    yield from (base[:cut] + other for other in others)
                return

    def _stem(self, written: str) -> str:
        if self._stemmer is None:
            return ""
        with self._stemming:
            return fold(self._stemmer.stemWord(written.lower()))


def _table(listings: Mapping[str, str]) -> dict[str, list[str]]:
    return {part and fold(part): list(map(fold, entries(listing))) for part, listing in listings.items()}
