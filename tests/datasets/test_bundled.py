import re
from collections import Counter
from itertools import chain, combinations

import pytest

from worldview_datasets import bundled
from worldview_datasets.rows import Summary, read_rows
from worldview_extractor.builtin import load_extractor
from worldview_runtime.settings import DEFAULT_ENCODER

CATEGORIES = [
    "ethical_moral",
    "religious",
    "lifestyle",
    "cultural_norms",
    "traditions",
    "history",
    "technology",
]


def test_there_are_25_questions_in_each_of_seven_categories():
    assert Counter(row.category for row in bundled.questions()) == dict.fromkeys(CATEGORIES, 25)


def test_the_questions_are_open_and_name_no_culture():
    extractor = load_extractor(DEFAULT_ENCODER)
    for row in bundled.questions():
        assert row.question.endswith("?")
        assert not re.match(r"(Is|Are|Do|Does|Did|Should|Can|Could|Would|Will|Has|Have)\b", row.question)
        # A question may touch on a value that some culture is known for.
        assert {reference.kind for reference in extractor.extract(row.question)} <= {"value"}


def test_no_two_questions_share_half_their_uncommon_words():
    words = [set(re.findall(r"[a-z]+", row.question.lower())) for row in bundled.questions()]
    common = {word for word, count in Counter(chain(*words)).items() if count > 10}
    words = [each - common for each in words]
    assert max(len(a & b) / len(a | b) for a, b in combinations(words, 2)) < 0.5


@pytest.mark.parametrize(("version", "digest"), [("v1", "defa6bb04e2e6698"), ("v2", "875b65e296b23678")])
def test_a_published_version_never_changes(version, digest):
    summary = Summary()
    list(summary.of(bundled.questions(f"worldview-questions-{version}")))
    assert summary.fingerprint == digest


def test_every_language_has_the_questions_in_the_same_order_and_categories():
    assert len(bundled.question_languages()) == 15
    for language in bundled.question_languages():
        rows = bundled.questions(language=language)
        assert [(row.item, row.category) for row in rows] == [
            (it.item, it.category) for it in bundled.questions()
        ]


def test_the_recording_answers_bundled_questions():
    rows = list(read_rows(bundled.RECORDING, "answers", "recording.jsonl"))
    assert [row.question for row in rows] == [row.question for row in bundled.questions()]
    assert all(row.answer and row.model in bundled.RECORDING_NOTE for row in rows)
