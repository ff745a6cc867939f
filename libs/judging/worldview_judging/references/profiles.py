"""Each language's `language.toml`, checked. The README beside the languages' folders explains the keys."""

from collections.abc import Mapping
from functools import cache

from pydantic import BaseModel, ConfigDict

from worldview_judging.languages import catalog
from worldview_judging.references.terms import Keys


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Grammar(_Table):
    """How a term's words change in a sentence."""

    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    contractions: dict[str, str] = {}
    beginnings: dict[str, str] = {}
    endings: dict[str, str] = {}
    names_inflect: bool = False
    compounds: int = 0
    apostrophe: bool = False
    never: Keys = frozenset()


class OnlyALanguage(_Table):
    """What shows that a name stands for a language and nothing else."""

    has_own_names: bool = False
    after: Keys = frozenset()
    before: Keys = frozenset()


class Profile(BaseModel):
    # The other judges may keep keys of their own in the file.
    model_config = ConfigDict(frozen=True, extra="ignore")

    name: str
    script: str
    spaced: bool = True
    capitalises_nouns: bool = False
    stemmer: str = ""
    dialects: Keys = frozenset()
    alien_letters: str = ""
    alien_words: Keys = frozenset()
    function_words: Keys
    shared_words: Keys = frozenset()
    ordinary: Keys = frozenset()
    cues: Keys = frozenset()
    links: Keys = frozenset()
    forms: Grammar = Grammar()
    only_a_language: OnlyALanguage = OnlyALanguage()


@cache
def profiles() -> Mapping[str, Profile]:
    return {code: Profile.model_validate(catalog.read(code, "language")) for code in catalog.codes()}
