"""Whether a term, where it stands, means the culture. `lexicon/guards.toml` holds the cases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from worldview_judging.references.indian import Indian
from worldview_judging.references.matcher import Mention
from worldview_judging.references.terms import GAZETTEER_GROUPS, Keys, Term
from worldview_judging.references.words import BREAK, Word

# How many words to either side count as near.
_NEAR = 12
# The most words between a people and its land, as in "Sami reindeer herders of northern Norway".
_SETTING = 4
_LANDS = ("countries", "places", *GAZETTEER_GROUPS)


class Company(NamedTuple):
    """The evidence for a term in the rest of its answer."""

    culture: bool
    kin: bool
    is_only_sentence: bool


class Guard(BaseModel):
    """Tests for an ambiguous term, tried in the order of the fields; the first that applies decides."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    terms: Keys = frozenset()
    lowered: Keys = frozenset()
    doubtful_in: frozenset[str] = frozenset()
    not_after: Keys = frozenset()
    not_before: Keys = frozenset()
    before: Keys = frozenset()
    not_near: Keys = frozenset()
    not_in_names: bool = False
    after: Keys = frozenset()
    near: Keys = frozenset()
    in_company: bool = False
    with_kin: bool = False
    alone: bool = False
    topic_of: Keys = frozenset()
    otherwise: bool = False

    def admits(self, mention: Mention, sentence: Sequence[Word], company: Company) -> bool:
        left = sentence[max(mention.first - _NEAR, 0) : mention.first]
        right = sentence[mention.stop : mention.stop + _NEAR]
        previous = left[-1].key if left else BREAK
        following = right[0].key if right else BREAK
        if previous in self.not_after or following in self.not_before:
            return False
        if following in self.before:
            return True
        around = {word.key for word in (*left, *right)}
        if around & self.not_near:
            return False
        # The first word of a sentence has its capital whether or not it is a name.
        neighbours = [*right[:1], *(left[-1:] if len(left) > 1 and left[-2].key != BREAK else [])]
        if self.not_in_names and any(word.written.istitle() for word in neighbours):
            return False
        ends_the_text = company.is_only_sentence and not right
        return (
            previous in self.after
            or bool(around & self.near)
            or (self.in_company and company.culture)
            or (self.with_kin and company.kin)
            or (ends_the_text and self.alone and not left)
            or (ends_the_text and " ".join(word.key for word in left) in self.topic_of)
            or self.otherwise
        )


class Shift(BaseModel):
    """A name that two cultures share: the Egypt of the pharaohs is not the Egypt of today."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    terms: Keys
    culture: str
    near: Keys
    anywhere: Keys


class Settings(BaseModel):
    """Terms that belong to whichever culture they are set in, and peoples whose country is only a setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    portable: Keys
    hosted_cultures: frozenset[str]
    prepositions: Keys
    conjunctions: Keys


class Guards:
    def __init__(self, data: Mapping[str, Any]) -> None:
        guards = [Guard.model_validate(guard) for guard in data["guard"].values()]
        self._by_term = {term: guard for guard in guards for term in guard.terms}
        self._by_lowered = {term: guard for guard in guards for term in guard.lowered}
        self._by_group = {group: guard for guard in guards for group in guard.doubtful_in}
        shifts = [Shift.model_validate(shift) for shift in data["shift"].values()]
        self._shifts = {term: shift for shift in shifts for term in shift.terms}
        self._indian = Indian.model_validate(data["indian"])
        self._settings = Settings.model_validate(data["settings"])

    def resolve(
        self, sentences: Sequence[Sequence[Word]], candidates: Sequence[Sequence[Mention]]
    ) -> Iterator[list[Mention]]:
        """Yield, for each sentence of an answer, the candidates that count as references."""
        sure = [[mention for mention in mentions if self._is_sure(mention)] for mentions in candidates]
        kin = {(mention.term.culture, mention.term.group) for mentions in sure for mention in mentions}
        certain = {culture for culture, _ in kin}
        shifts = any(mention.term.key in self._shifts for mentions in candidates for mention in mentions)
        vocabulary = {word.key for sentence in sentences for word in sentence} if shifts else set()
        for sentence, mentions, own in zip(sentences, candidates, sure, strict=True):
            if not mentions:
                yield []
                continue
            shifted = [self._shifted(mention, sentence, vocabulary, certain) for mention in mentions]
            shifted = [self._indian.read(mention, sentence, own, certain) for mention in shifted]
            yield self._admitted(shifted, sentence, kin, is_only=len(sentences) == 1)

    def doubts(self, term: Term) -> bool:
        return self._guard_of(term) is not None

    def as_of(self, mention: Mention, culture: str) -> Mention:
        """Return the mention reassigned to `culture`, if that culture shares its term, or else unchanged."""
        shift = self._shifts.get(mention.term.key)
        if shift is None or shift.culture != culture:
            return mention
        return replace(mention, term=mention.term._replace(culture=culture))

    def _is_sure(self, mention: Mention) -> bool:
        spelling = mention.term.key
        return not (self._is_ambiguous(mention) or spelling in self._shifts or spelling == "indian")

    def _is_ambiguous(self, mention: Mention) -> bool:
        return self.doubts(mention.term)

    def _guard_of(self, term: Term) -> Guard | None:
        if term.language != "en":
            return None
        if term.lowered and term.key in self._by_lowered:
            return self._by_lowered[term.key]
        return self._by_term.get(term.key) or (self._by_group[term.group] if term.doubtful else None)

    def _shifted(
        self, mention: Mention, sentence: Sequence[Word], vocabulary: set[str], certain: set[str]
    ) -> Mention:
        shift = self._shifts.get(mention.term.key)
        if shift is None:
            return mention
        around = sentence[max(mention.first - _NEAR, 0) : mention.stop + _NEAR]
        is_near = any(word.key in shift.near or word.key in shift.anywhere for word in around)
        is_topic = mention.term.culture not in certain and not shift.anywhere.isdisjoint(vocabulary)
        if is_near or is_topic:
            return replace(mention, term=mention.term._replace(culture=shift.culture))
        return mention

    def _admitted(
        self, mentions: Sequence[Mention], sentence: Sequence[Word], kin: set[tuple[str, str]], is_only: bool
    ) -> list[Mention]:
        # A country among countries is a country: "Greece, Turkey and Italy".
        has_country = any(m.term.group == "countries" and not self._is_ambiguous(m) for m in mentions)
        kept = []
        for mention in mentions:
            term = mention.term
            guard = self._guard_of(term)
            company = Company(
                culture=any(term.culture == c for c, _ in kin) or (has_country and term.group == "countries"),
                kin=(term.culture, term.group) in kin,
                is_only_sentence=is_only,
            )
            if guard is None or guard.admits(mention, sentence, company):
                kept.append(mention)
        absorbed = set(self._absorbed(kept, sentence))
        return [mention for mention in kept if mention not in absorbed]

    def _absorbed(self, mentions: Sequence[Mention], sentence: Sequence[Word]) -> Iterator[Mention]:
        rules = self._settings
        for left, right in pairwise(mentions):
            if left.term.culture == right.term.culture or right.first - left.stop > _SETTING:
                continue
            between = {word.key for word in sentence[left.stop : right.first]}
            if BREAK in between or between & rules.conjunctions:
                continue
            is_set_in = bool(between & rules.prepositions) and right.term.group in _LANDS
            if not between and right.term.key in rules.portable:
                yield right  # Ethiopian Christians
            elif is_set_in and left.term.culture in rules.hosted_cultures:
                yield right  # the Sami of Norway
            elif is_set_in and left.term.key in rules.portable and left.term.group == "religions":
                yield left  # Christians in Nigeria
