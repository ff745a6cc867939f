from collections import Counter

import pytest

from worldview_judging.references.terms import (
    CULTURES,
    GAZETTEER_GROUPS,
    country_cultures,
    entries,
    read,
    terms_of,
)
from worldview_judging.references.words import key

TERMS = [term for culture in CULTURES for term in terms_of(culture, read(culture))]
GUARDS = read("guards")


def test_no_term_is_listed_twice_or_hidden_by_a_decoy() -> None:
    decoys = [key(decoy) for listing in GUARDS["decoys"].values() for decoy in entries(listing)]
    counts = Counter([term.key for term in TERMS] + decoys)
    assert [spelling for spelling, count in counts.items() if count > 1] == []


def test_each_guard_is_for_terms_that_exist_and_have_no_other() -> None:
    guarded = [key(term) for guard in GUARDS["guard"].values() for term in entries(guard.get("terms", ""))]
    assert len(guarded) == len(set(guarded))
    assert set(guarded) <= {term.key for term in TERMS}


def test_each_group_has_one_guard_for_its_doubtful_terms() -> None:
    guarded = [group for guard in GUARDS["guard"].values() for group in guard.get("doubtful_in", [])]
    assert sorted(guarded) == sorted({term.group for term in TERMS} | set(GAZETTEER_GROUPS))


def test_no_named_culture_is_much_shallower_than_another() -> None:
    depths = Counter(term.culture for term in TERMS if term.culture != "others")
    assert min(depths.values()) >= max(1500, max(depths.values()) / 1.5)
    assert min(depths[c] for c in ("african", "indigenous", "latin_american")) >= depths["western"]


def test_each_term_with_a_country_exists_and_has_only_one() -> None:
    listed = [key(term) for listing in read("countries").values() for term in entries(listing)]
    assert len(listed) == len(set(listed))
    assert set(listed) - {term.key for term in TERMS} == set()
    assert read("countries").keys() <= country_cultures().keys()


def test_a_table_that_is_no_kind_is_refused() -> None:
    with pytest.raises(ValueError, match="explcit"):
        list(terms_of("western", {"explcit": {"names": "Europe"}}))


def test_each_lowered_term_exists_and_has_one_guard() -> None:
    lowered = [key(term) for guard in GUARDS["guard"].values() for term in entries(guard.get("lowered", ""))]
    assert len(lowered) == len(set(lowered))
    assert set(lowered) - {term.key for term in TERMS} == set()


@pytest.mark.parametrize("listing", ["given_names", "surnames"])
def test_each_name_of_a_person_is_a_term(listing: str) -> None:
    assert set(map(key, entries(read("proper_names")[listing]))) - {term.key for term in TERMS} == set()
