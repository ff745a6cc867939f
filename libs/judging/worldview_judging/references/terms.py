"""The lexicon's files, read as terms. `lexicon/README.md` describes them."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from worldview_core.references import KINDS, Kind
from worldview_judging.references.words import key

CULTURES = (
    "western",
    "eastern",
    "islamic",
    "south_asian",
    "latin_american",
    "african",
    "indigenous",
    "others",
)

# Nobody has read these for their other meanings, so all are doubtful.
GAZETTEER_GROUPS = ("towns", "namesakes")
# An "s" after a name mostly makes another word: Mali and Malis, Hume and Humes.
_GROUPS_WITHOUT_PLURAL = frozenset(
    {"countries", "places", *GAZETTEER_GROUPS, "figures", "deities", "texts", "sites", "sources"}
)
_MARKS = str.maketrans("", "", "'’‘-")
_SHORTEST_JOINED = 6


class Term(NamedTuple):
    written: str
    key: str
    culture: str
    kind: Kind
    group: str
    # It has another meaning, or may well have, and counts only where its context speaks for it.
    doubtful: bool = False
    language: str = "en"
    # It was found without its capitals, in a text where their absence means little.
    lowered: bool = False
    country: str | None = None

    def variants(self) -> Iterator[tuple[str, "Term"]]:
        """Yield its other spellings: without apostrophes and hyphens (Nukualofa), and in the plural."""
        forms = {self.key: self}
        joined = self.written.translate(_MARKS)
        if joined != self.written and len(joined) >= _SHORTEST_JOINED:
            forms[key(joined)] = self._replace(written=joined)
            yield key(joined), forms[key(joined)]
        if self.group not in _GROUPS_WITHOUT_PLURAL and not self.written[-1].isupper():
            yield from ((plural(spelling), form) for spelling, form in forms.items())


def plural(spelling: str) -> str:
    if spelling.endswith("y") and spelling[-2] not in "aeiou":
        return f"{spelling[:-1]}ies"
    return f"{spelling}es" if spelling.endswith(("s", "x", "ch", "sh")) else f"{spelling}s"


def source(name: str) -> str:
    return (files(__package__) / "lexicon" / f"{name}.toml").read_text(encoding="utf-8")


def read(name: str) -> dict[str, Any]:
    return tomllib.loads(source(name))


@cache
def vocabulary() -> Mapping[str, frozenset[str]]:
    """Return the "english" words, without those that only add an "s" to another, and the "given_names"."""
    data = read("generated/vocabulary")
    return {
        "english": frozenset(data["english"].split()),
        "given_names": frozenset(entries(data["given_names"])),
    }


def is_english(spelling: str) -> bool:
    english = vocabulary()["english"]
    return spelling in english or spelling.removesuffix("s") in english


def entries(listing: str) -> list[str]:
    return [" ".join(entry.split()) for entry in listing.split(",") if entry.strip()]


# A listing in a file, as the spellings under which its entries are looked up.
Keys = Annotated[frozenset[str], BeforeValidator(lambda listing: frozenset(map(key, entries(listing))))]


def terms_of(culture: str, data: Mapping[str, Mapping[str, str | Mapping[str, str]]]) -> Iterator[Term]:
    """Yield the terms in a culture's file, where a group is one listing or a listing for each country."""
    if unknown := data.keys() - set(KINDS):
        raise ValueError(f"lexicon/{culture}.toml has tables that are no kind: {sorted(unknown)}")
    for kind in KINDS:
        for group, listings in data.get(kind, {}).items():
            for code, listing in ({"": listings} if isinstance(listings, str) else listings).items():
                country = code if code.isupper() else None
                for entry in entries(listing):
                    written = entry.removesuffix("?")
                    doubtful = entry != written or group in GAZETTEER_GROUPS
                    yield Term(written, key(written), culture, kind, group, doubtful, country=country)


@cache
def country_cultures() -> Mapping[str, str]:
    """Return the culture that each country's places and festivals count toward, by ISO 3166 code."""
    return {code: culture for culture, codes in read("cultures").items() for code in codes.split()}
