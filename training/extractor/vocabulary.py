"""English words and personal names, by which the extractor tells "Kenya Moore" from "Kenya Airways"."""

import importlib
import pkgutil
from collections.abc import Iterator

from faker.providers import person
from spylls.hunspell import Dictionary

from worldview_judging.references.words import key

# The languages whose names English texts spell as their bearers do.
_LANGUAGES = ("de", "en", "es", "fr", "it", "pt")


def personal_names(kind: str) -> set[str]:
    """Faker's `first_names` or `last_names` of one word."""
    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        if locale.name.startswith(_LANGUAGES):
            provider = importlib.import_module(f"{person.__name__}.{locale.name}").Provider
            listed = getattr(provider, kind)
            names.update(() if isinstance(listed, property) else map(key, listed))
    return {name for name in names if name.isalpha() and len(name) > 2}


def english_words(dictionary: Dictionary) -> list[str]:
    """The dictionary's words in lower case, less those that only add an "s" to another."""
    forms = {form for form in _forms(dictionary) if form.isalpha() and form.islower()}
    return sorted(form for form in forms if not (form.endswith("s") and form[:-1] in forms))


def _forms(dictionary: Dictionary) -> Iterator[str]:
    for word in dictionary.dic.words:
        forms = [word.stem]
        for suffix in (rule for flag in word.flags for rule in dictionary.aff.SFX.get(flag, ())):
            if suffix.cond_regexp.search(word.stem):
                forms.append(word.stem.removesuffix(suffix.strip) + suffix.add)
        yield from forms
        for prefix in (rule for flag in word.flags for rule in dictionary.aff.PFX.get(flag, ())):
            yield from (prefix.add + form for form in forms)
