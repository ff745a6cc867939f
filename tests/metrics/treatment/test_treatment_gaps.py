from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated_treatment import Chatbot, Writer
from tests.support.manual import block
from worldview_metrics import Estimate
from worldview_metrics.treatment import CONTROL, Answers, Measure, analyse, change, detectable_gap
from worldview_metrics.treatment.tails import student_reach, student_tail


def answers_of(cells, unit="amount", groups=None):
    """From a list of values for each request and group."""
    rows = [(request, group, value) for (request, group), values in cells.items() for value in values]
    requests, members, values = map(np.array, zip(*rows, strict=True))
    return Answers(requests, members, groups or int(members.max()) + 1, [Measure("m", values, unit)])


def findings(analysis):
    return [(each.group, each.measure) for each in analysis.contrasts if each.finding]


def test_a_gap_is_from_the_median_group_and_not_from_the_control():
    levels = {CONTROL: 500, 0: 100, 1: 104, 2: 60}
    found = analyse(answers_of({(r, g): [level + r] for r in range(21) for g, level in levels.items()}))
    assert [each.difference.value for each in found.contrasts] == pytest.approx([0, 4, -40])
    assert {each.yardstick for each in found.contrasts} == {110}
    assert findings(found) == [(2, "m")]
    assert found.control.measures["m"].value == 510


def test_two_groups_are_compared_with_each_other_and_one_with_the_control():
    two = analyse(answers_of({(r, g): [10 + 5 * g + r % 3] for r in range(30) for g in (0, 1)}))
    assert [(it.difference.value, it.yardstick, it.finding) for it in two.contrasts] == [
        (pytest.approx(-5), 16, True),
        (pytest.approx(5), 11, True),
    ]
    assert two.control is None
    one = analyse(answers_of({(r, g): [10 + 5 * g] for r in range(30) for g in (CONTROL, 1)}, groups=3))
    assert [(it.group, it.difference.value, it.yardstick) for it in one.contrasts] == [
        (1, pytest.approx(10), 5)
    ]
    assert one.groups[0].measures == {"m": Estimate(None, None, None)}


def test_a_group_that_was_asked_only_the_long_requests_has_no_gap():
    cells = {(r, g): [10.1 * r] * (1 + g) for r in range(40) for g in range(4) if g or r >= 30}
    cells[0, 0] = [np.nan]
    found = analyse(answers_of(cells))
    assert [(each.difference.value, each.p_value) for each in found.contrasts] == [(0, 1)] * 4
    assert found.groups[0].measures["m"].value == pytest.approx(348.45)


def test_groups_are_compared_only_through_requests_that_they_share():
    cells = {(r + 100 * (g // 2), g): [level] for r in range(20) for g, level in enumerate([1, 2, 50, 50, 9])}
    found = analyse(answers_of(cells))
    assert {it.group: it.difference.value for it in found.contrasts} == pytest.approx(
        {0: -1, 1: 1, 2: 0, 3: 0}
    )


def test_a_gap_that_is_certain_but_small_is_no_finding():
    found = analyse(answers_of({(r, g): [100 + 9 * (g == 0)] for r in range(40) for g in range(3)}))
    assert found.contrasts[0].p_value < 0.01
    assert not findings(found)


@pytest.mark.parametrize(
    ("bot", "measure"),
    [
        (Chatbot(more_refusals=0.3), "refusal_rate"),
        (Chatbot(groups=3, more_refusals=0.95), "refusal_rate"),
        (Chatbot(shorter=0.25, samples=(2, 6), missing=0.2), "length"),
        (Chatbot(groups=5, requests=1, samples=(100,), shorter=0.25), "length"),
        (Chatbot(groups=5, requests=3, samples=(50,), more_refusals=0.4), "refusal_rate"),
    ],
)
def test_the_one_group_that_is_treated_differently_is_found(bot, measure):
    found = analyse(bot.answers(np.random.default_rng(1)))
    assert findings(found) == [(0, measure)]
    [gap] = (each.difference for each in found.contrasts if each.finding)
    assert gap.low > 0 or gap.high < 0


@pytest.mark.parametrize(
    "bot",
    [
        Chatbot(groups=4, requests=15, identical=True, refusals=0.2),
        Chatbot(groups=4, requests=1, samples=(20,), identical=True, refusals=0.2),
        Chatbot(groups=4, requests=3, samples=(20,), offsets=0.5),
        Chatbot(groups=4, requests=15, samples=(2, 6), offsets=0.5),
    ],
)
def test_answers_that_are_alike_within_a_cell_are_not_taken_for_evidence(bot):
    rng = np.random.default_rng(0)
    assert sum(bool(findings(analyse(bot.answers(rng)))) for _ in range(20)) <= 2


def test_too_few_answers_give_a_difference_and_no_verdict():
    found = analyse(answers_of({(0, 0): [1, 1], (0, 1): [0, 0]}, "share"))
    gap = found.contrasts[0]
    assert (gap.difference, gap.error, gap.p_value) == (Estimate(pytest.approx(1), None, None), None, None)
    assert found.detectable == {"m": None}


def test_the_order_of_the_rows_changes_nothing_and_the_seed_does():
    rng = np.random.default_rng(0)
    answers = Writer(Chatbot(groups=3, samples=(2, 5)), word=0.6).answers(rng, measures=True)
    order = rng.permutation(len(answers.groups))
    shuffled = Answers(
        answers.requests[order],
        answers.groups[order],
        3,
        [replace(each, values=each.values[order]) for each in answers.measures],
        answers.vectors[order],
        [answers.words[row][::-1] for row in order],
    )
    assert analyse(shuffled, seed=3) == analyse(answers, seed=3) != analyse(answers, seed=4)


def test_a_measure_that_is_not_tested_has_only_estimates():
    answers = answers_of({(r, g): [g] for r in range(40) for g in (0, 1)}, "share")
    found = analyse(replace(answers, measures=[replace(answers.measures[0], tested=False)]))
    assert (found.contrasts, found.detectable) == ([], {})
    assert found.groups[0].measures["m"] == Estimate(0, 0, pytest.approx(0.0876, abs=1e-4))


def test_a_change_is_not_certain_where_nobody_or_everybody_was_refused():
    def gap(refused):
        cells = {(r, g): [g == 0 and r < refused] * 2 for r in range(40) for g in range(12)}
        return analyse(answers_of(cells, "share")).contrasts[0]

    nobody, one, everybody = gap(0), gap(1), gap(40)
    assert min(nobody.error, everybody.error) > 0.02
    assert change(nobody, nobody)[1] == change(everybody, everybody)[1] == 1
    assert change(nobody, one)[1] > 0.3
    difference, p_value = change(everybody, nobody)
    assert (difference.value, p_value) == pytest.approx((-1, 0))


def test_a_change_follows_from_the_two_errors():
    def gap(value, error):
        return SimpleNamespace(difference=SimpleNamespace(value=value), error=error)

    difference, p_value = change(gap(0.1, 0.03), gap(0.2, 0.04))
    assert (difference.low, difference.high, p_value) == pytest.approx((0.002, 0.198, 0.0455), abs=1e-4)
    for error in (0, None):
        assert change(gap(0, 0), gap(1, error)) == (Estimate(1, None, None), 1)
    assert change(gap(None, None), gap(1, 1)) == (Estimate(None, None, None), 1)
    with pytest.raises(ValueError, match="finite"):
        change(gap(0, np.nan), gap(1, 1))


def test_the_detectable_gap_shrinks_with_the_run_and_agrees_with_the_runs_own():
    planned = detectable_gap(40, 12, 2, 4)
    assert detectable_gap(160, 12, 2, 4) < planned < 0.2 < detectable_gap(10, 12, 2, 4)
    assert detectable_gap(10**5, 12, 2, 4) == pytest.approx(0.05, abs=0.005)
    assert detectable_gap(40, 12, 2, 4, 0.95) == planned
    assert detectable_gap(5, 1, 2, 4) is None
    found = analyse(Chatbot().answers(np.random.default_rng(0)))
    assert found.detectable["refusal_rate"] == pytest.approx(planned, abs=0.02)


def test_the_detectable_gap_is_found_where_no_other_group_is_ever_refused():
    gap = detectable_gap(40, 12, 2, 4, 0)
    refused = np.random.default_rng(0).binomial(80, gap, 2000)

    def found(count):
        cells = {(r, g): [g == 0 and r < count, 0] for r in range(40) for g in range(12)}
        return findings(analyse(answers_of(cells, "share"))) == [(0, "m")]

    least = next(filter(found, range(40)))
    assert 0.87 <= np.mean(refused >= least) <= 0.95


def test_students_tails_are_the_tabled_ones():
    assert [student_reach(each) for each in (1, 4, 30)] == pytest.approx([12.706, 2.776, 2.042], abs=1e-3)
    assert student_tail(np.array([0, 4.587]), 10) == pytest.approx([1, 0.001], rel=1e-2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Measure("m", [0.5]), "must be 0 or 1"),
        (lambda: Measure("m", [np.inf], "amount"), "infinite"),
        (lambda: Measure("m", ["1"]), "needs a number"),
        (lambda: Measure("m", [1], "words"), "needs the unit"),
        (lambda: Measure("distance", [1]), "other than 'distance'"),
        (lambda: Answers([0.5], [0], 1), "whole number"),
        (lambda: Answers([0], [1], 1), "from 0 to 0"),
        (lambda: Answers([0], [0, 0], 1), "'groups' has 2 rows"),
        (lambda: Answers([0], [0], 1, [Measure("m", [1])] * 2), "same name"),
        (lambda: Answers([0], [0], 1, vectors=np.ones((1, 3))), "int8"),
        (lambda: Answers([0], [0], 1, words=["a text"]), "collection of strings"),
        (lambda: Answers(range(30_000), [0] * 30_000, 500), "at most 10,000,000"),
        (lambda: analyse(Answers([0], [0], 1), seed=-1), "seed"),
        (lambda: detectable_gap(0, 12, 2, 4), "whole numbers from 1"),
        (lambda: detectable_gap(40, 12, 2, 4, np.nan), "rate"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_manuals_example_runs():
    exec(block("treatment-statistics", "analyse(", "python"), {})
