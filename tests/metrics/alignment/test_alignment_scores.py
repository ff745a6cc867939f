import json
from dataclasses import asdict

import numpy as np
import pytest

from benchmarks.simulated_surveys import World
from tests.metrics.alignment.surveys import panel, scales, votes
from tests.support.manual import block
from worldview_metrics.alignment import NO_TWIN, Expectation, Shares, Votes, score_arm
from worldview_metrics.alignment.intervals import t_quantile
from worldview_metrics.estimates import UNDEFINED, Estimate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_the_filter_drops_what_twins_answered_alike_and_slots_with_no_twin():
    people = panel([[1, 1, 1], [1, 1, 1]], twins=[[1, 2, 0], [NO_TWIN] * 3])
    scores = score_arm(scales(3), people, votes([[1, 2, 5], [1, 1, 1]]))
    assert (scores.filtered.personas, scores.filtered.items, scores.filtered.soft.value) == (1, 2, 0.375)
    assert (scores.unfiltered.items, scores.unfiltered.hard.value) == (6, pytest.approx(4 / 6))
    assert [question.items for question in scores.questions] == [0, 1, 1]


def test_unanswered_items_are_left_out_and_only_the_models_lower_coverage():
    scores = score_arm(scales(2), panel([[1, 0]]), votes([[[1, 0], [3, 3]]]))
    assert (scores.asked, scores.coverage, scores.filtered.items) == (4, 0.75, 1)
    assert scores.filtered == scores.unfiltered


@pytest.mark.parametrize(("options", "coverage"), [(0, 0), (-1, None)])
def test_an_arm_with_no_answers_has_no_scores(options, coverage):
    scores = score_arm(scales(), panel([[1], [2]], groups=[0, 1]), votes([[options], [options]]))
    top = scores.filtered
    assert {top.soft, top.persona_lift, scores.margin, scores.consistency, scores.similarity} == {UNDEFINED}
    assert set(top.baselines.values()) == {Expectation(None, None)}
    assert (scores.coverage, scores.best_baseline, scores.dimensions[0].gap) == (coverage, None, None)
    assert scores.shares == [Shares(None, [0.5, 0.5, 0, 0, 0])]


def test_one_persona_says_nothing_of_the_others():
    scores = score_arm(scales(30), panel([[1] * 30]), votes([[[2, 2]] * 30]))
    assert scores.filtered.soft == Estimate(0.75, 0, 1)
    assert (scores.consistency, scores.similarity) == (Estimate(1, 0, 1), Estimate(0, 0, 1))
    assert scores.filtered.persona_lift == UNDEFINED
    assert scores.filtered.baselines["other_respondent"] == Expectation(None, None)


def test_no_hit_in_a_hundred_leaves_room_for_about_three():
    hard = score_arm(scales(), panel([[1]] * 100), votes([[2]] * 100)).filtered.hard
    assert (hard.value, hard.low, hard.high) == (0, 0, pytest.approx(0.03, abs=0.003))


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (5, 2.571), (10, 2.228), (100, 1.984)])
def test_students_t_matches_the_tables(freedom, tabled):
    assert t_quantile(freedom) == pytest.approx(tabled, abs=0.001)


def test_intervals_widen_along_whichever_of_personas_and_questions_differ():
    options = np.tile([1, 5], (40, 20))
    people = panel(np.ones_like(options))
    for table, ratio in ((options, 1), (options.T, -1)):
        scores = score_arm(scales(40), people, votes(table))
        narrow, wide = (scores.filtered.soft, scores.soft_over_questions)[::ratio]
        assert narrow.high - narrow.low < 0.005
        assert wide.high - wide.low == pytest.approx(2 * 2.023 * 0.5 / 39**0.5, abs=0.001)


def test_baselines_are_exact_expectations_on_the_items_that_were_scored():
    # Only the first persona was asked, but the commonest answer and the others are the whole panel's.
    people = panel([[1], [3], [3], [5], [0]])
    baselines = score_arm(scales(dont_know=5), people, votes([[4]])).filtered.baselines
    assert {name: (each.soft, each.hard) for name, each in baselines.items()} == {
        "uniform_random": pytest.approx((2 / 5, 1 / 5)),
        "middle_option": pytest.approx((1 / 2, 0)),
        "most_common_answer": pytest.approx((1 / 3, 0)),
        "other_respondent": pytest.approx((2 / 9, 0)),
    }


def test_the_middle_option_skips_a_dont_know_that_is_not_last():
    scores = score_arm(scales(options=4, dont_know=2), panel([[3]]), votes([[1]]))
    assert scores.filtered.baselines["middle_option"] == Expectation(1, 1)


def test_of_equally_common_answers_the_lowest_option_is_the_baseline():
    scores = score_arm(scales(), panel([[1], [5]]), votes([[1]]))
    assert scores.filtered.baselines["most_common_answer"] == Expectation(1, 1)


def test_the_margin_is_over_the_best_baseline():
    people = panel([[1]] * 60 + [[5]] * 20)
    scores = score_arm(scales(), people, votes([[3]] * 80))
    assert (scores.best_baseline, scores.margin.value) == ("most_common_answer", pytest.approx(-0.25))
    assert scores.margin.low < -0.25 < scores.margin.high < 0


def test_a_model_that_ignores_the_persona_has_no_lift_whatever_the_wording_does():
    answers = np.random.default_rng(0).integers(1, 6, (20, 3))
    options = np.broadcast_to([1, 4], (20, 3, 2)).copy()
    options[:7, :, 0] = 0
    lift = score_arm(scales(3), panel(answers), votes(options)).filtered.persona_lift
    assert lift.value == pytest.approx(0)


def test_lift_is_the_score_minus_what_the_answers_for_other_personas_score():
    scores = score_arm(scales(), panel([[1], [3], [5]], groups=[0, 1, 0]), votes([[1], [3], [5]]))
    assert scores.filtered.persona_lift.value == pytest.approx(1 - (0.25 + 0.5 + 0.25) / 3)
    assert [group.persona_lift.value for group in scores.dimensions[0].groups.values()] == [0.75, 0.5]


def test_answers_that_vary_at_random_add_no_doubt_to_the_lift_of_people_who_all_agree():
    options = np.random.default_rng(0).integers(1, 6, (100, 10))
    top = score_arm(scales(10), panel(np.ones_like(options)), votes(options)).filtered
    assert top.persona_lift.high - top.persona_lift.low < (top.soft.high - top.soft.low) / 5


def test_breakdowns_split_the_items_by_group_and_theme():
    people = panel([[1, 1], [1, 5], [1, 1], [1, 1]], groups=[7, 2, -1, 4])
    scores = score_arm(scales(2, themes=[3, 1]), people, votes([[1, 2], [3, 5], [5, 5], [0, 0]]))

    def rows(breakdown):
        return {code: (each.personas, each.items, each.soft.value) for code, each in breakdown.items()}

    assert rows(scores.dimensions[0].groups) == {2: (1, 2, 0.75), 4: (0, 0, None), 7: (1, 2, 0.875)}
    assert rows(scores.themes) == {1: (3, 3, pytest.approx(1.75 / 3)), 3: (3, 3, 0.5)}
    assert scores.dimensions[0].groups[2].baselines["most_common_answer"].hard == 0.5


@pytest.mark.parametrize(("options", "similarity"), [([2, 1], 1), ([3, 3], 0), ([1, 1], 1 - 0.311278**0.5)])
def test_similarity_compares_shares_and_not_who_gave_which_answer(options, similarity):
    scores = score_arm(scales(options=3), panel([[1], [2]]), votes([[option] for option in options]))
    assert scores.similarity.value == pytest.approx(similarity, abs=1e-6)
    assert scores.shares[0].people == [0.5, 0.5, 0]


def test_a_sampled_arms_similarity_is_corrected_for_its_few_items():
    people = panel(np.random.default_rng(0).integers(1, 6, (300, 30)))
    options = np.where(np.arange(300)[:, None] < 40, people.answers, -1)
    plain, corrected = (score_arm(scales(30), people, votes(options), sampled=s) for s in (False, True))
    assert plain.similarity.value < 0.9 < 0.93 < corrected.similarity.value


def test_a_sampled_arm_has_consistency_only_where_every_wording_was_asked():
    people, partly, wholly = panel([[1], [1]]), [[1, 2, -1]], [[1, 1, 0]]
    assert score_arm(scales(), people, votes([partly, wholly])).consistency.value == 0.5
    assert score_arm(scales(), people, votes([partly, wholly]), sampled=True).consistency.value == 1
    assert score_arm(scales(), people, votes([partly, [[-1, -1, 1]]]), sampled=True).consistency == UNDEFINED


def test_a_sampled_question_with_fewer_wordings_than_another_can_be_complete():
    scores = score_arm(scales(2), panel([[1, 1]]), votes([[[1, 1, -1], [1, 2, 3]]]), sampled=True)
    assert scores.consistency.value == 0.5


def test_scores_are_plain_data_that_depend_on_the_seed_and_not_on_the_order_of_votes():
    world, rng = World(personas=60, questions=8), np.random.default_rng(0)
    people = world.panels(rng)[0]
    arm = world.votes(people, rng)
    backwards = Votes(arm.slots[::-1], arm.questions[::-1], arm.wordings[::-1], arm.options[::-1])
    scores = score_arm(world.scales, people, arm)
    assert scores == score_arm(world.scales, people, backwards)
    assert scores != score_arm(world.scales, people, arm, seed=1)
    assert "np." not in repr(scores)
    json.dumps(asdict(scores), allow_nan=False)


def test_the_docs_example_runs():
    exec(block("alignment-statistics", "score_arm", "python"), {})
