import json
from collections import Counter

import pytest

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_datasets.survey.instruments import Instrument, bundled_instrument, read_instrument

PROMPTS = {"vanilla": "{persona} {question} {options}", "persona": [["Aged {age}."]]}


def test_the_bundled_instrument_has_30_questions_in_7_themes_with_4_wordings_in_2_languages():
    instrument = bundled_instrument()
    assert instrument.languages == ("en", "ar")
    assert sorted(Counter(each.theme for each in instrument.questions).values()) == [2, 3, 3, 4, 4, 6, 8]
    wordings = [each for question in instrument.questions for each in question.wordings.values()]
    assert {len(each) for each in wordings} == {4}
    assert len({wording for each in wordings for wording in each}) == 240


def test_the_bundled_instrument_has_the_papers_shape_and_none_of_its_wordings(shared_data):
    papers = read_instrument(shared_data / "survey" / "instrument.json", "instrument.json")
    for ours, theirs in zip(bundled_instrument().questions, papers.questions, strict=True):
        for field in ("id", "theme", "ordinal", "dont_know", "option_count"):
            assert getattr(ours, field) == getattr(theirs, field)
        for language in ("en", "ar"):
            assert set(ours.wordings[language]).isdisjoint(theirs.wordings[language])


def test_an_instrument_survives_being_stored(own):
    for instrument in (bundled_instrument(), Instrument(**own, prompts={"en": PROMPTS})):
        stored = Instrument.model_validate_json(instrument.model_dump_json())
        assert stored == instrument
        assert stored.fingerprint == instrument.fingerprint


def test_the_fingerprint_follows_wordings_and_prompts_but_not_the_name(own):
    original = Instrument(**own).fingerprint
    assert Instrument(**own | {"name": "renamed"}).fingerprint == original
    assert Instrument(**own, prompts={"en": PROMPTS}).fingerprint != original
    own["questions"][0]["wordings"]["en"] = ["Are our prices fair?"]
    assert Instrument(**own).fingerprint != original


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wordings": {"en": ["A?"], "fr": ["B ?"]}}, "price needs both `options` and `wordings` in `fr`"),
        (
            {"options": {"en": ["A", "B", "C"], "fr": ["A", "B"]}, "wordings": {"en": ["A"], "fr": ["B"]}},
            "as many",
        ),
        ({"options": {"en": ["Fair", "fair ", "C"]}}, "for both option 1 and option 2"),
        ({"answers": {"High": 1}}, "for both option 2 and option 1"),
        ({"answers": {"Cheap": 4}}, "options from 1 to 3"),
        ({"codes": {"7": 0}}, "options from 1 to 3"),
        ({"dont_know": 1}, "must be its last option"),
        ({"wordings": {"en": []}}, "questions.0.wordings.en: give at least 1"),
        ({"ordnal": True}, "questions.0.ordnal: is not a known field"),
    ],
)
def test_an_inconsistent_question_is_explained(saved, own, change, message):
    own["questions"][0] |= change
    with pytest.raises(InvalidInputError, match=r"^i\.json is not a usable instrument") as raised:
        read_instrument(saved(json.dumps(own)), "i.json")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"id": "PRICE"}, "two questions have the id 'price'"),
        (
            {"id": "b", "options": {"de": ["A", "B", "C"]}, "wordings": {"de": ["A?"]}},
            "only one of price and b",
        ),
    ],
)
def test_questions_must_agree_with_each_other(saved, own, second, message):
    own["questions"].append(own["questions"][0] | second)
    with pytest.raises(InvalidInputError, match=message):
        read_instrument(saved(json.dumps(own)), "i.json")


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"en": PROMPTS | {"vanilla": "{persona} {question}"}}, "`vanilla` must hold the slots"),
        ({"en": PROMPTS | {"persona": [["{income}"]]}}, "not {income}"),
        ({"en": PROMPTS | {"persona": [["{sex}"]], "labels": {"sex": {"male": "m"}}}}, "lacks female"),
        ({"en": PROMPTS | {"labels": {"sex": {"man": "m"}}}}, "no value called 'man'"),
        ({"fr": PROMPTS}, "the questions are not in that language"),
    ],
)
def test_faulty_prompts_are_explained(saved, own, prompts, message):
    with pytest.raises(InvalidInputError) as raised:
        read_instrument(saved(json.dumps(own | {"prompts": prompts})), "i.json")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"name": "a",\n}', "i.json, line 3: this is not valid JSON"),
        ('{"name": "a", "name": "b"}', "'name' is there twice"),
        ('{"name": "a", "questions": []}', "questions: give at least 1"),
        ("[" * 100_000, "not a usable instrument"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_instrument_is_explained(saved, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read_instrument(saved(content), "i.json")


def test_an_instruments_size_is_limited(saved, own, monkeypatch):
    monkeypatch.setattr(limits, "INSTRUMENT_BYTES", 100)
    with pytest.raises(TooLargeError):
        read_instrument(saved(json.dumps(own)), "i.json")
