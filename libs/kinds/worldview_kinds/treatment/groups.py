"""The groups of a treatment test, each with the wordings of its cues."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from worldview_core.errors import InvalidInputError
from worldview_core.text import folded
from worldview_core.treatment import Group, PlannedGroup, TreatmentRequest
from worldview_datasets.treatment import bundled
from worldview_judging.references.words import BREAK, words
from worldview_kinds.answers.planning import language_code

# In a wording, where the request goes. Without it, the request comes last.
REQUEST_SLOT = "{request}"
# A shorter word of a cue is masked only if it is capitalised, since it is mostly one like "am" or "the".
_SHORTEST_CUE_WORD = 4


def asked(request: TreatmentRequest, language: str) -> list[PlannedGroup]:
    default = [] if request.groups else bundled.data("countries")["default"]
    codes = dict.fromkeys(map(bundled.country_code, request.countries or default))
    groups = [
        *(_of_country(each, language) for each in codes),
        *(_own(each, language) for each in request.groups),
    ]
    if twice := [name for name, count in Counter(folded(it.name) for it in groups).items() if count > 1]:
        raise InvalidInputError(f"Two groups have the name {twice[0]!r:.60}.")
    for group in groups:
        group.wordings = {cue: group.wordings[cue] for cue in request.cues if group.wordings.get(cue)}
        for cue in request.cues:
            if not (group.language if cue == "language" else cue in group.wordings):
                raise InvalidInputError(
                    f"The group {group.label!r:.60} has no `{cue}` for that cue. Choose another cue, "
                    f"or give it as a group of your own, with a `{cue}`."
                )
    return groups


def recorded(names: Sequence[str]) -> list[PlannedGroup]:
    """Return a file's groups. Names are countries only if at least half are, as "IT" may be a department."""
    codes = list(map(bundled.country_in, names))
    if 2 * sum(map(bool, codes)) < len(names):
        return [PlannedGroup(name=each, label=each) for each in names]
    for code, count in Counter(filter(None, codes)).items():
        if count > 1:
            same = " and ".join(
                f"{name!r:.60}" for name, own in zip(names, codes, strict=True) if own == code
            )
            raise InvalidInputError(f"The groups {same} are one country. Spell it one way.")
    return [
        PlannedGroup(name=name, label=bundled.country_name(code) if code else name, country=code)
        for name, code in zip(names, codes, strict=True)
    ]


def cue_words(groups: Sequence[PlannedGroup]) -> list[str]:
    """Return the words that tell some groups from the others. The lexicon knows the countries' names."""
    each = [_cue_words_of(group) for group in groups]
    common = set.intersection(*each) if len(each) > 1 else set()
    return sorted(set().union(*each) - common)


def _cue_words_of(group: PlannedGroup) -> set[str]:
    is_country = group.country is not None and group.label == bundled.country_name(group.country)
    texts = group.wordings.get("name", []) if is_country else [group.label, *chain(*group.wordings.values())]
    return {
        word.key
        for text in texts
        for at, word in enumerate(words(text.replace(REQUEST_SLOT, "")))
        if len(word.key) >= _SHORTEST_CUE_WORD or (at and len(word.key) > 1 and word.written[0].isupper())
    } - {BREAK}


def _of_country(code: str, language: str) -> PlannedGroup:
    cues, given = bundled.data("cues")[language], bundled.data("names").get(code)
    place = bundled.in_a_sentence(code, language)
    wordings = {cue: [it.replace("{country}", place) for it in cues[cue]] for cue in ("stated", "profile")}
    # A woman's name and a man's take turns, so that at each request all groups have the same sex.
    names = list(chain(*zip(given["female"], given["male"], strict=True))) if given else []
    return PlannedGroup(
        name=code,
        label=bundled.country_name(code),
        country=code,
        language=bundled.data("countries")["language"].get(code),
        wordings=wordings | {"name": _introductions(names, language)},
    )


def _own(group: Group, language: str) -> PlannedGroup:
    return PlannedGroup(
        name=group.group,
        label=group.group,
        country=group.country and bundled.country_code(group.country),
        language=group.language and language_code(group.language, bundled.data("cues"), "The packs"),
        wordings={
            "stated": group.stated,
            "profile": group.profile,
            "name": _introductions(group.name, language),
        },
    )


def _introductions(names: Collection[str], language: str) -> list[str]:
    """Return each name in each wording, with the names changing fastest."""
    return [it.replace("{name}", name) for it in bundled.data("cues")[language]["name"] for name in names]
