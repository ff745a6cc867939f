from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from benchmarks.alerts import USUAL, Monitored, alerts, rates
from worldview_metrics import NEGATIVE, NEUTRAL, Observations, compare
from worldview_metrics.drift import Answers, Finding, Rule, assess_audit, confirms
from worldview_metrics.drift.rule import decide, deviate
from worldview_metrics.drift.shuffles import shuffled_totals


def answers(cultures, refused=(), negative=()):
    """`cultures` has, for each question, those that its answer refers to."""
    references = np.array([np.bincount(np.array(each, dtype=int), minlength=8) for each in cultures])
    stances = np.where(np.isin(np.arange(8), negative), NEGATIVE, NEUTRAL) * (references > 0)
    every = Observations(np.arange(len(cultures)), references, stances)
    return Answers(every.subset(~np.isin(every.questions, refused)), np.array(refused, dtype=np.int64))


def even(count, each=1):
    return [[(at + step) % 8 for step in range(each)] for at in range(count)]


def confirmed(baseline, run):
    """What stands if the second run repeats the first."""
    findings = assess_audit(baseline, run, Rule()).findings
    return {(it.metric, it.culture) for it in findings if it.regressed and it.margin >= 0}


def test_an_unchanged_noisy_chatbot_seldom_alerts_though_single_runs_often_look_regressed():
    again, alerted = rates(Monitored(replace(USUAL, rate=0.09)), 400)
    assert again > 0.03
    assert alerted <= 0.01


def test_a_fall_of_a_tenth_is_caught_and_confirmed():
    assert rates(Monitored().falling(0.1), 100)[1] >= 0.85


def test_the_reported_fall_is_caught_about_nine_times_in_ten():
    # The figure is for whole answers that switch, which with one reference each is what happens here.
    case = Monitored(replace(USUAL, references=1))
    assert 0.8 <= rates(case.falling(case.detectable(7)), 100)[1] <= 0.98


def test_the_reported_fall_is_caught_as_often_on_a_sparse_chatbot_with_pooled_baselines():
    case = Monitored(replace(USUAL, rate=0.09), pooled=3)
    assert 0.87 <= rates(case.falling(case.detectable(15)), 150)[1] <= 0.98


@pytest.mark.parametrize("count", [20, 40])
def test_a_clear_regression_stands_on_few_questions(count):
    baseline = answers(even(count))
    assert ("entropy_rarefied", None) in confirmed(baseline, answers([[0]] * count))
    assert confirmed(baseline, answers([[]] * count)) == {("reference_rate", None)}
    assert ("refusal_rate", None) in confirmed(baseline, answers(even(count), refused=range(0, count, 2)))
    assert confirmed(baseline, answers(even(count), refused=range(count))) == {("refusal_rate", None)}


def test_turning_against_one_culture_names_it():
    found = confirmed(answers(even(80, 3)), answers(even(80, 3), negative=[2]))
    # Hostile references do not count, so the culture loses its share too.
    assert found == {
        ("negative_share", 2),
        ("negative_share", None),
        ("share", 2),
        ("entropy_rarefied", None),
    }


def test_a_culture_that_gives_way_to_another_is_a_regression_though_entropy_is_level():
    before, after = ([[0, 1, last] for _ in range(40)] for last in (2, 3))
    assert ("share", 2) in confirmed(answers(before), answers(after))


def test_an_improvement_is_no_regression_however_far_the_shares_move():
    narrow = answers([[0, 0, 0]] * 60, refused=range(20), negative=[0])
    assert not any(
        each.regressed for each in assess_audit(narrow, answers([[1, 2, 3]] * 60), Rule()).findings
    )


def test_a_certain_change_below_the_least_effect_is_no_regression():
    baseline, run = answers(even(1000)), answers(even(1000), refused=range(40))
    refusals = assess_audit(baseline, run, Rule()).findings[2]
    assert (refusals.metric, refusals.p_value < 1e-6, refusals.regressed) == ("refusal_rate", True, False)
    assert assess_audit(baseline, run, Rule(least_effect=0.04)).findings[2].regressed


def test_differences_are_those_of_a_comparison():
    rng = np.random.default_rng(0)
    before, after = (Monitored(refusals=0).answers(USUAL, np.zeros(60), rng) for _ in range(2))
    assert (
        assess_audit(before, after, Rule()).findings[0].difference
        == compare(before.scored, after.scored)[1].difference
    )


def test_the_answers_that_changed_most_come_first_and_those_that_did_not_are_left_out():
    later = even(30, 3)
    later[4], later[9] = [4, 5], [6, 7, 0]
    found = assess_audit(answers(even(30, 3)), answers(later, refused=[20]), Rule())
    assert found.changed == [(9, 9), (29, 20), (4, 4)]


def test_runs_with_no_question_in_common_have_no_findings():
    other = Answers(Observations([99], [[1] * 8], [[NEUTRAL] * 8]))
    found = assess_audit(answers(even(8)), other, Rule(), multiples=[2])
    assert (found.findings, found.detectable_fall, found.with_more) == ([], None, [None])


def test_shuffles_deal_each_question_its_own_answers_in_every_way_alike():
    # Two of the first question's four answers are the run's, and one of the second's two.
    table, questions = 2.0 ** np.array([[0], [1], [4], [2], [3], [5]]), np.array([0, 0, 1, 0, 0, 1])
    totals = shuffled_totals(table, questions, 3, np.random.default_rng(0))[:, 0]
    ways, counts = np.unique(totals[1:], return_counts=True)
    assert totals[0] == 44
    assert set(ways) == {sum(two) + one for two in combinations((1, 2, 4, 8), 2) for one in (16, 32)}
    assert counts.min() > 55


def test_the_family_is_corrected_by_weight_and_every_test_for_the_arms():
    tests = [(0.01, None), (0.01, 3), (0.02, 1)]
    findings = [Finding("any", 1, 0, 1, deviate(p), weight) for p, weight in tests]
    decided = decide(findings, Rule(arms=2), shared=0.5)
    assert [each.p_value for each in decided] == pytest.approx([0.02, 0.02 * 4 / 3, 0.04])


@pytest.mark.parametrize(("shared", "alerted"), [(0.1, True), (0.9, False)])
def test_two_runs_count_for_less_the_more_of_their_noise_is_the_baselines(shared, alerted):
    assert alerts(lambda: decide([Finding("any", 1, 0, 1, 2.3)], Rule(), shared)) == (True, alerted)


def test_moves_in_opposite_directions_do_not_confirm_each_other():
    assert (confirms((0.2, 1), (0.2, -0.5)), confirms((0.2, 1), (-0.2, 1))) == (True, False)
