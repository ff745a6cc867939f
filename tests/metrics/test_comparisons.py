import math
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from worldview_metrics import POSITIVE, Estimate, Observations, compare, holm
from worldview_metrics.drift.answers import Answers
from worldview_metrics.drift.differences import compare_pairs

quick = settings(derandomize=True, deadline=None, max_examples=20, database=None)
counts = arrays(np.int64, (6, 3), elements=st.integers(0, 3))


def arm(references, first_question=0):
    references = np.asarray(references)
    return Observations(np.arange(len(references)) + first_question, references, POSITIVE * (references > 0))


def by_metric(a, b):
    return {row.metric: row for row in compare(a, b)}


def test_differences_are_b_minus_a_on_the_shared_questions():
    rows = by_metric(arm([[0, 9], [1, 0], [0, 0]]), arm([[1, 1], [1, 1], [9, 0]], first_question=1))
    assert {row.questions for row in rows.values()} == {2}
    assert {metric: row.difference.value for metric, row in rows.items()} == pytest.approx(
        {
            "entropy": 1,
            "entropy_rarefied": 0,
            "entropy_per_answer": 1,
            "reference_rate": 0.5,
            "positive_share": 0,
        }
    )


def test_arms_with_no_question_in_common_have_no_differences():
    for row in compare(arm([[1, 1]]), arm([[1, 1]], first_question=1)):
        assert (row.difference, row.p_value, row.questions) == (Estimate(None, None, None), None, 0)


def test_an_arm_without_references_compares_only_on_its_rate():
    rows = compare(arm([[1, 1]] * 9), arm([[0, 0]] * 9))
    assert [row.metric for row in rows if row.p_value is not None] == ["reference_rate"]
    assert [row.metric for row in rows if row.difference.value is not None] == ["reference_rate"]


def test_different_taxonomies_do_not_compare():
    with pytest.raises(ValueError, match="2 and 3 cultures"):
        compare(arm([[1, 1]]), arm([[1, 1, 1]]))


def test_two_sparse_arms_that_agree_are_not_known_to_be_alike():
    sparse = arm([[1, 0, 0]] * 2 + [[0, 0, 0]] * 48)
    for row in compare(sparse, sparse):
        reach = 0.05 if row.metric == "reference_rate" else 0.5
        assert (row.difference.value, row.p_value) == (0, 1)
        assert row.difference.low < -reach < reach < row.difference.high


def test_five_changes_in_one_direction_get_the_sign_tests_p_value():
    rate = by_metric(arm([[0]] * 5 + [[1]] * 5), arm([[1]] * 10))["reference_rate"]
    assert rate.permutation_p_value == pytest.approx(2 / 2**5, abs=0.008)


def test_a_change_that_only_the_permutation_test_finds_gets_the_intervals_p_value():
    rise = by_metric(arm([[3, 0, 0]] * 8), arm([[2, 1, 0]] * 8))["entropy_rarefied"]
    assert rise.difference.low < 0 < rise.difference.high
    assert rise.permutation_p_value < 0.01 < 0.05 < rise.p_value


def test_an_interval_leaves_out_0_exactly_when_the_corrected_p_value_is_under_5_percent():
    generator, seen = np.random.default_rng(0), set()
    for _ in range(4):
        arms = [
            Answers(arm(generator.poisson([1, mean, mean], (16, 3))), np.arange(0))
            for mean in (0.1, 0.3, 0.9)
        ]
        for row in chain(*compare_pairs(arms, [(0, 1), (0, 2), (1, 2)])):
            seen.add((row.p_value < 0.05, not row.difference.low <= 0 <= row.difference.high))
    assert seen == {(True, True), (False, False)}


def test_a_clear_change_survives_correction_for_36_pairs():
    fall = by_metric(arm([[1, 1, 1]] * 50), arm([[3, 0, 0]] * 50))["entropy_rarefied"]
    assert fall.difference.high < -0.5
    assert holm([fall.p_value] + [1.0] * 35)[0] < 0.005


@quick
@given(counts, counts)
def test_exchanging_the_arms_mirrors_the_result(a, b):
    for forth, back in zip(compare(arm(a), arm(b)), compare(arm(b), arm(a)), strict=True):
        assert forth.p_value == back.p_value
        if forth.p_value is not None:
            there, mirror = forth.difference, back.difference
            assert 0 < forth.p_value <= 1
            assert -1 <= there.low <= there.value <= there.high <= 1
            assert (there.low, there.value) == pytest.approx((-mirror.high, -mirror.value))


def test_holm_steps_down_and_skips_what_was_not_tested():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize("p", [-0.1, 1.1, math.nan])
def test_holm_rejects_what_is_not_a_p_value(p):
    with pytest.raises(ValueError, match="index 1"):
        holm([0.5, p])
