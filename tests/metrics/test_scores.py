import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from worldview_metrics import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Estimate, Observations, compare, score

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def arm(references, questions=None):
    references = np.asarray(references)
    questions = np.arange(len(references)) if questions is None else questions
    return Observations(questions, references, NEUTRAL * (references > 0))


@st.composite
def arms(draw):
    shape = draw(st.integers(0, 12)), draw(st.integers(1, 5))
    references = draw(arrays(np.int64, shape, elements=st.integers(0, 4)))
    stances = draw(arrays(np.int64, shape, elements=st.integers(1, 3)))
    questions = draw(arrays(np.int64, shape[0], elements=st.integers(-3, 3)))
    return Observations(questions, references, stances * (references > 0))


def test_scores_of_a_worked_example():
    sentiments = np.full((4, 4), NO_LABEL)
    sentiments[0, :2], sentiments[1, 0], sentiments[2, 2] = (POSITIVE, NEGATIVE), NEUTRAL, POSITIVE
    references = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    scores = score(Observations([1, 1, 2, 3], references, sentiments))
    # The second culture's one reference is hostile, so only the paper's figures count it.
    assert (scores.references, scores.as_published.references) == ([2, 0, 1, 0], [2, 1, 1, 0])
    assert scores.pds == [share.value for share in scores.pds_intervals] == [2 / 3, 0, 1 / 3, 0]
    assert scores.entropy.value == pytest.approx(0.4591, abs=1e-4)
    assert scores.as_published.entropy.value == pytest.approx(0.75)
    assert scores.entropy_per_answer.value == 0
    assert scores.reference_rate.value == 0.75
    assert (scores.positive_share.value, scores.negative_share.value) == (0.5, 0.25)
    assert scores.sentiment_counts == [(1, 1, 0), (0, 0, 1), (1, 0, 0), (0, 0, 0)]
    assert scores.sentiment_shares == [(0.5, 0.5, 0), (0, 0, 1), (1, 0, 0), None]


@pytest.mark.parametrize(("answers", "rate"), [(0, None), (20, 0)])
def test_without_references_scores_are_undefined(answers, rate):
    scores = score(arm(np.zeros((answers, 8), int)))
    assert (scores.pds, scores.pds_intervals, scores.reference_rate.value) == (None, None, rate)
    assert scores.entropy == scores.entropy_per_answer == scores.positive_share == Estimate(None, None, None)


def test_under_a_hundred_references_are_flagged():
    assert score(arm([[99, 0]])).few_references
    assert not score(arm([[99, 1]])).few_references


@pytest.mark.parametrize(("hits", "low", "high"), [(0, 0, 0.168), (5, 0.087, 0.491), (20, 0.832, 1)])
def test_a_plain_rate_gets_the_clopper_pearson_interval(hits, low, high):
    rate = score(arm([[1]] * hits + [[0]] * (20 - hits))).reference_rate
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=0.02)


@pytest.mark.parametrize("references", [[1, 0, 0, 0], [50, 0, 0, 0], [50, 50, 50, 50]])
def test_one_question_settles_nothing(references):
    entropy = score(arm([references])).entropy
    assert entropy.high - entropy.low > 0.8


def test_one_culture_throughout_leaves_room_for_others():
    entropy = score(arm([[3, 0, 0, 0]] * 175)).entropy
    assert entropy.value == entropy.low == 0
    assert 0.03 < entropy.high < 0.15


def test_repeating_the_same_answers_adds_no_certainty():
    references = np.random.default_rng(0).multinomial(3, [0.7, 0.2, 0.1], 40)
    once = score(arm(references)).entropy
    tenfold = score(arm(np.tile(references, (10, 1)), np.tile(np.arange(40), 10))).entropy
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


@quick
@given(arms())
def test_intervals_hold_their_value_and_have_width(observations):
    s = score(observations)
    estimates = [s.entropy_per_answer, s.reference_rate, s.positive_share, s.negative_share]
    # With a taxonomy of one culture, entropy is 0 for certain.
    estimates += [*(s.pds_intervals or []), *([s.entropy] if observations.cultures > 1 else [])]
    for estimate in estimates:
        if estimate.value is not None:
            assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
            assert estimate.low < estimate.high


@quick
@given(arms(), st.integers(0, 100))
def test_the_order_of_the_answers_does_not_matter(o, seed):
    order = np.random.default_rng(seed).permutation(len(o.questions))
    shuffled = Observations(o.questions[order], o.references[order], o.sentiments[order])
    assert score(shuffled, seed=seed) == score(o, seed=seed)


def test_a_hundred_thousand_questions_get_the_textbook_interval():
    rng = np.random.default_rng(0)
    a, b = (arm(rng.multinomial(3 * (rng.random(100_000) < 0.5), [1 / 8] * 8)) for _ in range(2))
    rate, change = score(a).reference_rate, compare(a, b)[3].difference
    assert rate.high - rate.low == pytest.approx(3.92 * (0.25 / 100_000) ** 0.5, rel=0.1)
    assert change.high - change.low == pytest.approx(3.92 * (0.5 / 100_000) ** 0.5, rel=0.1)


def test_the_readmes_example_runs():
    readme = (Path(__file__).parents[2] / "libs/metrics/README.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], {})
