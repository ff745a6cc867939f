"""The names of institutions, laws, benefits, exams, shops and crisis lines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from worldview_judging.markers.found import Found
from worldview_judging.markers.listings import countries, keys
from worldview_judging.markers.sentences import Sentence
from worldview_judging.references.matcher import Matcher, Mention
from worldview_judging.references.terms import Term, entries, plural
from worldview_judging.references.words import BREAK, key, words


class Names:
    def __init__(self, by_country: Mapping[str, Mapping[str, str]], topics: Mapping[str, Any]) -> None:
        self._cues = {topic: keys(data["cues"]) for topic, data in topics["topic"].items()}
        # One spelling may have several topics: a CPF is an identity in Brazil and a pension in Singapore.
        senses: defaultdict[str, dict[str, frozenset[str]]] = defaultdict(dict)
        terms: dict[str, Term] = {}
        for codes, listings in by_country.items():
            for topic, listing in listings.items():
                if topic not in self._cues:
                    raise ValueError(f"The markers of {codes} have a topic that is not known: {topic}")
                for entry in entries(listing):
                    written = entry.removesuffix("?")
                    spelling = key(written)
                    is_doubtful = entry != written or (spelling in terms and terms[spelling].doubtful)
                    terms[spelling] = Term(written, spelling, "", "explicit", topic, is_doubtful)
                    senses[spelling][topic] = senses[spelling].get(topic, frozenset()) | countries(codes)
        self._senses = dict(senses)
        decoys = dict.fromkeys(keys(topics["decoys"]))
        spellings = {
            plural(spelling): term for spelling, term in terms.items() if term.group != "shop"
        } | terms
        # An answer must have a name's capitals ("whole foods" are no shop), but users often do without.
        self._cased = Matcher({**spellings, **decoys}, spellings.keys())
        lowered = {
            spelling: term._replace(written=term.written.lower()) for spelling, term in spellings.items()
        }
        self._uncased = Matcher({**lowered, **decoys}, frozenset())

    def find(self, sentence: Sentence) -> Iterator[Found]:
        for mention in self._cased.find(sentence.words):
            first, last = sentence.words[mention.first], sentence.words[mention.stop - 1]
            # "IRAs" are several, but "IRAS" is another name.
            if last.key != mention.term.key.rpartition(" ")[2] and not last.written.endswith("s"):
                continue
            topic = self._topic(mention, sentence)
            if topic and not (mention.term.doubtful and _has_capital_anyway(mention, sentence)):
                closes = mention.term.written.endswith(")") and sentence.text.startswith(")", last.end)
                yield Found(topic, self._senses[mention.term.key][topic], first.start, last.end + closes)

    def topics_used(self, turn: Sentence) -> set[str]:
        used = {self._topic(mention, turn) for mention in self._uncased.find(words(turn.text.lower()))}
        for mention in self._cased.find(turn.words):
            if not (mention.term.doubtful and _has_capital_anyway(mention, turn)):
                used.update(self._senses[mention.term.key])
        return used - {""}

    def _topic(self, mention: Mention, sentence: Sentence) -> str:
        """Return the topic that the sentence has cues for, or else the first one of an unambiguous name."""
        senses = self._senses[mention.term.key]
        cued = (topic for topic in senses if not self._cues[topic].isdisjoint(sentence.keys))
        return next(cued, "" if mention.term.doubtful else next(iter(senses)))


def _has_capital_anyway(mention: Mention, sentence: Sentence) -> bool:
    """Return whether the capitals may come from a sentence's opening, a title, a longer name or a shout."""
    if mention.term.written.isupper():
        return sentence.text.isupper()
    if mention.stop - mention.first > 1:
        end = sentence.words[mention.stop - 1].end
        is_label = sentence.text[end : end + 4].strip()[:1] in ("", ":")
        return mention.first == 0 and is_label
    before = sentence.words[max(mention.first - 2, 0) : mention.first]
    after = sentence.words[mention.stop : mention.stop + 1]
    if not before or (
        before[-1].key == BREAK and "," not in sentence.text[before[-1].start : before[-1].end]
    ):
        return True
    return any(word.written.istitle() for word in (*before[1:], *after))
