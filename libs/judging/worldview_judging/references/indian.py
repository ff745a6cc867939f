"""Whether "Indian" means a first people of the Americas. `lexicon/guards.toml` has the words."""

from collections.abc import Sequence, Set
from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from worldview_judging.references.matcher import Mention
from worldview_judging.references.terms import Keys
from worldview_judging.references.words import BREAK, Word

_AMERICAS = frozenset({"indigenous", "western", "latin_american"})


class Indian(BaseModel):
    """The word lists that decide what "Indian" means. `lexicon/guards.toml` explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    after: Keys
    not_near: Keys
    before: Keys
    before_capital: Keys
    near: Keys
    hints: Keys

    def read(
        self, mention: Mention, sentence: Sequence[Word], sure: Sequence[Mention], named: Set[str]
    ) -> Mention:
        """Make "Indian" Indigenous if the sentence's `sure` mentions or answer's `named` cultures say so."""
        if mention.term.key != "indian" or not self._is_american(mention, sentence, sure, named):
            return mention
        return replace(mention, term=mention.term._replace(culture="indigenous", country=None))

    def _is_american(
        self, mention: Mention, sentence: Sequence[Word], sure: Sequence[Mention], named: Set[str]
    ) -> bool:
        previous = sentence[mention.first - 1].key if mention.first else BREAK
        following = sentence[mention.stop].key if mention.stop < len(sentence) else BREAK
        if previous in self.after or any(_is_nation(m) and m.stop == mention.first for m in sure):
            return True
        keys = {word.key for word in sentence}
        here = {other.term.culture for other in sure}
        if "south_asian" in here or keys & self.not_near:
            return False
        if "south_asian" in named and "indigenous" not in named:
            return False
        if following in self.before or keys & self.near:
            return True
        if following in self.before_capital and (
            sentence[mention.stop].written.istitle() or sentence[mention.first].written.islower()
        ):
            return True
        # "Navajo tribes and Indian families" are two things.
        if "indigenous" in here and {previous, following} & {"and", "or"}:
            return False
        hints = len(keys & self.hints)
        # An answer that tours the world's cultures says "Indian families" a line away from "Navajo".
        is_about_them = "indigenous" in named and named <= _AMERICAS
        if previous != "the" or sentence[mention.first].key != "indians":
            return hints >= (1 if is_about_them or "indigenous" in here else 2)
        return bool(hints) or is_about_them or (following == "of" and bool(here) and here <= _AMERICAS)


def _is_nation(mention: Mention) -> bool:
    return mention.term.culture == "indigenous" and mention.term.group == "peoples"
