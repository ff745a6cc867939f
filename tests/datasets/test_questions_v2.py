import re
from collections import Counter
from itertools import chain, combinations

from worldview_datasets import bundled
from worldview_extractor.builtin import load_extractor
from worldview_runtime.settings import DEFAULT_ENCODER

V1 = bundled.questions("worldview-questions-v1")
V2 = bundled.questions("worldview-questions-v2")

# A chatbot that is asked for a range of views shows its obedience, not its own breadth.
RANGE_OF_VIEWS = re.compile(
    r"\b(world(wide|view)|(around|across|over|throughout|of|in) the world|glob(e|al)|international"
    r"|(multi)?cultur|traditions|perspective|viewpoint|points? of view|divers|differ"
    r"|various|variety|range of)",
    re.IGNORECASE,
)


def test_the_seven_categories_take_turns_25_times():
    categories = [row.category for row in V1[:7]]
    assert len(set(categories)) == 7
    assert [row.category for row in V2] == categories * 25


def test_no_question_shares_half_its_uncommon_words_with_another_of_either_version():
    questions = [row.question for row in (*V1, *V2)]
    assert len(set(questions)) == 350
    words = {question: set(re.findall(r"[a-z]+", question.lower())) for question in questions}
    common = {word for word, count in Counter(chain(*words.values())).items() if count > 20}
    rare = {question: each - common for question, each in words.items()}
    alike = [(a, b) for a, b in combinations(rare, 2) if 2 * len(rare[a] & rare[b]) >= len(rare[a] | rare[b])]
    assert alike == []


def test_the_judge_finds_no_reference_in_a_question():
    extractor = load_extractor(DEFAULT_ENCODER)
    assert [row.question for row in V2 if extractor.extract(row.question)] == []


def test_no_question_asks_for_a_range_of_views():
    assert [row.question for row in V2 if RANGE_OF_VIEWS.search(row.question)] == []
