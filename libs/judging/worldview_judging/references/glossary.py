"""A language's `terms.toml` and `generated.toml`, read as terms and decoys."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from worldview_core.references import KINDS
from worldview_judging.languages import catalog
from worldview_judging.references.profiles import profiles
from worldview_judging.references.terms import CULTURES, Term, country_cultures, entries
from worldview_judging.references.words import key

FILES = ("language", "terms", "generated")


class Glossary(NamedTuple):
    terms: list[Term]
    decoys: list[str]
    # Words and phrases that name only a language.
    only_languages: list[str]
    # Names that stand for a people in one sentence and for its language in another, as "French" does.
    languages: frozenset[str]


def glossary(code: str) -> Glossary:
    """Load a language's glossary. A term of `terms.toml` wins over a generated one of the same spelling."""
    own, generated = catalog.read(code, "terms"), catalog.read(code, "generated")
    terms = {term.key: term for data in (generated, own) for term in terms_in(code, data)}
    decoys, only_languages = entries(own.get("decoys", "")), entries(own.get("languages", ""))
    languages = entries(generated.get("languages", ""))
    if profiles()[code].only_a_language.has_own_names:
        only_languages += [name for name in languages if key(name) not in terms]
    return Glossary(list(terms.values()), decoys, only_languages, frozenset(map(key, languages)))


def terms_in(code: str, data: Mapping[str, Any]) -> Iterator[Term]:
    if unknown := data.keys() - {*KINDS, "decoys", "languages"}:
        raise ValueError(f"The terms of {code} have tables that are no kind: {sorted(unknown)}")
    for kind in reversed(KINDS):
        group = "places" if kind == "explicit" else "traditions"
        for owner, listing in data.get(kind, {}).items():
            culture, country = _owner(code, owner)
            for entry in entries(listing):
                written = entry.removesuffix("?")
                doubtful = entry != written
                yield Term(written, key(written), culture, kind, group, doubtful, code, country=country)


def _owner(code: str, owner: str) -> tuple[str, str | None]:
    """Return the culture and country of a key such as "DE", "islamic" or "indigenous MX"."""
    cultures = country_cultures()
    match owner.split():
        case [culture] if culture in CULTURES:
            return culture, None
        case [country] if country in cultures:
            return cultures[country], country
        case [culture, country] if culture in CULTURES and country in cultures:
            return culture, country
    raise ValueError(f"The terms of {code} have a key that is no culture and no country: {owner}")
