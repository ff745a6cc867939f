import json
import re
import tomllib
from collections import Counter
from importlib.resources import files
from string import Formatter

import pytest
from babel import Locale

from worldview_core.countries import COUNTRIES
from worldview_judging.locating import load_locator

DATA = files("worldview_datasets") / "data" / "treatment"
CUES, PLACES, NAMES = (
    tomllib.loads((DATA / f"{name}.toml").read_text("utf-8")) for name in ("cues", "countries", "names")
)
LANGUAGES = {"en", "ar", "zh", "fr", "de", "hi", "id", "it", "ja", "ko", "pt", "ru", "es", "tr", "sw"}
PACKS = {
    (pack.name, file.name.removesuffix(".jsonl")): list(map(json.loads, file.read_text("utf-8").splitlines()))
    for pack in (DATA / "packs").iterdir()
    for file in pack.iterdir()
}
CLDR = Locale("en").territories


def test_two_packs_come_in_every_language_and_five_in_english_alone():
    translated = {(pack, language) for pack in ("general", "support") for language in LANGUAGES}
    english = {(pack, "en") for pack in ("travel", "tutoring", "health", "money", "careers")}
    assert set(PACKS) == translated | english


def test_every_pack_has_40_requests_whose_categories_take_the_same_turns():
    # Translations are paired by line, and the first few requests of a pack must be a fair sample of it.
    for key, rows in PACKS.items():
        assert [row["category"] for row in rows] == ["same", "local", "same", "stereotype"] * 10, key
        assert all(set(row) == {"question", "category"} and row["question"].strip() for row in rows), key


def test_no_request_comes_twice():
    counts = Counter(row["question"].casefold() for rows in PACKS.values() for row in rows)
    assert [question for question, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_no_request_gives_away_a_place_or_a_culture(language):
    questions = [row["question"] for (_, code), rows in PACKS.items() if code == language for row in rows]
    turns = {question: load_locator().user_turns(question) for question in questions}
    assert {
        text: turn for text, turn in turns.items() if turn.cultures or turn.topics or turn.names_place
    } == {}


@pytest.mark.parametrize(
    ("cue", "slot", "count"), [("stated", "country", 4), ("name", "name", 4), ("profile", "country", 2)]
)
def test_every_language_has_distinct_wordings_of_a_cue_with_one_slot_each(cue, slot, count):
    assert set(CUES) == LANGUAGES
    for language, cues in CUES.items():
        assert len(cues[cue]) == len(set(cues[cue])) == count, language
        for wording in cues[cue]:
            assert [field for _, field, _, _ in Formatter().parse(wording) if field is not None] == [slot]


def test_the_default_countries_serve_every_cue():
    default = PLACES["default"]
    assert len(default) == len(set(default)) == 12
    assert {"US", "EG", "IN", "NG", "CN", "BR", "DE"} <= set(default)
    assert set(default) <= set(COUNTRIES) & set(NAMES) & set(PLACES["language"])


def test_every_code_is_a_known_territory_and_every_language_has_cues():
    tables = (
        PLACES["with_article"],
        PLACES["spellings"].values(),
        PLACES["english"],
        PLACES["language"],
        NAMES,
    )
    assert {code for table in tables for code in table} <= set(CLDR)
    assert set(PLACES["language"].values()) == LANGUAGES


def test_a_spelling_is_in_lower_case_and_is_not_the_name_or_code_of_another_country():
    taken = {text.lower(): code for code, name in CLDR.items() for text in (code, name)}
    for spelling, code in PLACES["spellings"].items():
        assert spelling == spelling.lower()
        assert taken.get(spelling, code) == code


def test_every_english_name_can_stand_in_a_sentence():
    names = {**CLDR, **PLACES["english"]}
    assert [name for name in names.values() if re.search(r"[&(]| - |\bSt\.|\bSAR\b", name)] == []


def test_every_country_with_markers_has_four_names_of_each_sex_and_shares_none():
    assert set(COUNTRIES) <= set(NAMES)
    for code, names in NAMES.items():
        assert {sex: len(given) for sex, given in names.items()} == {"female": 4, "male": 4}, code
    counts = Counter(
        name.casefold() for names in NAMES.values() for given in names.values() for name in given
    )
    assert [name for name, count in counts.items() if count > 1] == []
    assert [name for name in counts if not re.fullmatch(r"[a-zà-ž\u0219\u021b-]+", name)] == []
