"""Where terms stand in a sentence."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

from worldview_judging.references.terms import Term, plural
from worldview_judging.references.words import Word, key, words

# A word this short is an abbreviation or a variable as often as it is a name.
_SHORT = 4
_NAMES = frozenset({"names", "countries", "religions"})


@dataclass(frozen=True)
class Mention:
    """A term at `sentence[first:stop]`."""

    term: Term
    first: int
    stop: int


class Matcher:
    """Finds whole terms, the longest first. A spelling with no term is a decoy, and hides any inside it."""

    def __init__(self, spellings: Mapping[str, Term | None], ordinary: Set[str]) -> None:
        self._spellings = spellings
        self._ordinary = ordinary
        # The first word of each spelling, its first two words, and so on.
        self._beginnings = set(spellings)
        for spelling in spellings:
            while " " in spelling:
                spelling = spelling.rpartition(" ")[0]
                self._beginnings.add(spelling)

    def opens_a_term(self, spelling: str) -> bool:
        return spelling in self._beginnings

    def find(self, sentence: Sequence[Word], uncased: bool = False) -> list[Mention]:
        """Return the terms in a sentence. With `uncased`, a missing capital means little."""
        beginnings, spellings = self._beginnings, self._spellings
        mentions = []
        taken = 0
        for first in [at for at, word in enumerate(sentence) if word.key in beginnings]:
            if first < taken:
                continue
            spelling, stop = sentence[first].key, first + 1
            whole = [(spelling, stop)] if spelling in spellings else []
            while stop < len(sentence) and (spelling := f"{spelling} {sentence[stop].key}") in beginnings:
                stop += 1
                if spelling in spellings:
                    whole.append((spelling, stop))
            for spelling, stop in reversed(whole):
                if term := spellings[spelling]:
                    # A long term in the wrong case leaves room for a short one inside it.
                    if not (term := self._in_its_case(term, spelling, sentence[first:stop], uncased)):
                        continue
                    mentions.append(Mention(term, first, stop))
                taken = stop
                break
        return mentions

    def _in_its_case(self, term: Term, spelling: str, found: Sequence[Word], uncased: bool) -> Term | None:
        """Return the term if its case fits: "nigeria" is a country, "china" crockery, "us" a pronoun."""
        if len(found) == 1 and found[0].written == term.written:
            return term
        pairs = [(own.written, word.written) for own, word in zip(words(term.written), found, strict=True)]
        is_short = len(spelling) <= _SHORT and term.group not in _NAMES
        if any(own.isupper() and len(own) > 1 and not written.isupper() for own, written in pairs):
            if term.group != "countries":
                return None
            return term if spelling not in self._ordinary else _lowered(term) if uncased else None
        if is_short and found[0].written.isupper() and not term.written.isupper():
            return None
        if all(written[0].isupper() or not own[0].isupper() for own, written in pairs):
            return term
        if not (is_short or term.doubtful or spelling in self._ordinary):
            return term
        if not uncased or len(spelling) <= 2:
            return None
        # Four letters that are no English word are a name: "thai", "inca".
        is_sure = len(spelling) == _SHORT and not term.doubtful and spelling not in self._ordinary
        return term if is_sure else _lowered(term)


def _lowered(term: Term) -> Term:
    return term._replace(doubtful=True, lowered=True)


def english(terms: Sequence[Term], decoys: Iterable[str], ordinary: Set[str]) -> Matcher:
    """Build the matcher of English terms. Of two terms with one spelling, the later wins."""
    spellings: dict[str, Term | None] = {}
    for term in terms:
        for spelling, variant in term.variants():
            # The Mixe are a people, but "Mixes" are not.
            if spelling not in ordinary or term.key in ordinary:
                spellings[spelling] = variant
    spellings |= {term.key: term for term in terms}
    for decoy in map(key, decoys):
        spellings |= dict.fromkeys((decoy, plural(decoy)))
    return Matcher(spellings, ordinary)


def without_overlaps(mentions: Sequence[Mention]) -> list[Mention]:
    """Drop overlapping mentions, keeping the earliest, then the longest, then the first listed."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
        if not kept or mention.first >= kept[-1].stop:
            kept.append(mention)
    return kept
