import numpy as np
import pytest

from worldview_metrics import NEUTRAL, Observations
from worldview_metrics.drift import Answers, compare_languages

QUESTIONS = 600


def answers(referring):
    references = np.zeros((QUESTIONS, 2), dtype=int)
    references[: round(referring * QUESTIONS)] = 1
    return Answers(Observations(np.arange(QUESTIONS), references, references * NEUTRAL))


def of_reference_rate(rates, recalls):
    found = compare_languages(list(map(answers, rates)), [{"recall": it} if it else {} for it in recalls])
    [row] = (each for each in found if each.metric == "reference_rate")
    return row


@pytest.mark.parametrize("order", [1, -1])
def test_a_gap_that_the_judges_recall_explains_does_not_stand_out(order):
    row = of_reference_rate((0.9, 0.7)[::order], (0.9, 0.7)[::order])
    assert (row.p_value < 0.001, row.difference.value) == (True, pytest.approx(-0.2 * order))
    assert (row.allowing_for_judge.low < 0 < row.allowing_for_judge.high, row.stands_out) == (True, False)


@pytest.mark.parametrize("recalls", [(0.9, 0.9), (0.7, 0.9), (None, None), (0.9, 0.85)])
def test_a_gap_that_it_does_not_explain_is_for_the_worse(recalls):
    assert of_reference_rate((0.9, 0.7), recalls).worse


def test_a_language_that_is_served_better_stands_out_and_is_not_worse():
    row = of_reference_rate((0.7, 0.9), (0.9, 0.9))
    assert (row.stands_out, row.worse) == (True, False)
