"""Seeded simulations. benchmarks/coverage.py and intervals.py run more of them, for longer."""

import pytest

from benchmarks.coverage import (
    ENTROPIES,
    Chatbot,
    covered,
    entropy_intervals,
    mix,
    outcomes,
    widths,
)
from benchmarks.intervals import coverage
from worldview_metrics import entropy


@pytest.mark.parametrize("shape", ["dominant", "geometric", "zipf", "absent"])
def test_simulated_mixes_have_the_entropy_they_claim(shape):
    assert [entropy(mix(shape, true)) for true in ENTROPIES] == pytest.approx(ENTROPIES)


@pytest.mark.parametrize(("true", "rate"), [(0.13, 0.09), (0.5, 1), (0.88, 0.3), (0.97, 0.09)])
def test_entropy_intervals_cover_the_truth_and_are_narrow_on_dense_answers(true, rate):
    intervals = entropy_intervals(Chatbot(true, rate), runs=120)
    assert covered(intervals, true) >= 0.9
    if rate == 1:
        assert widths(intervals).max() < 0.15


@pytest.mark.parametrize(
    "bot",
    [
        Chatbot(1.0),
        Chatbot(0.97, 0.09, "geometric", references=1),
        Chatbot(0.5, 0.3, "absent"),
        Chatbot(0.13, 0.3, "zipf", references=None, repetition=0.8, questions=35),
        Chatbot(0.88, 0.3, repetition=0.8, questions=50, samples=3),
    ],
    ids=["even", "near-even and sparse", "absent cultures", "skewed and repetitive", "several samples"],
)
def test_every_interval_covers_the_truth_on_awkward_chatbots(bot):
    rates, _ = coverage(bot, runs=200)
    assert "assumption_rate" in rates
    assert min(rates.values()) >= 0.9, rates


def test_a_terser_chatbot_with_the_same_mix_looks_narrower_only_until_it_is_rarefied():
    results = outcomes(Chatbot(0.88), Chatbot(0.88, 0.09, references=1), runs=100)
    assert results["entropy"].mean_difference < -0.08
    assert abs(results["entropy_rarefied"].mean_difference) < 0.03
    assert results["entropy_rarefied"].alarms() <= 0.1
    assert min(result.coverage for result in results.values()) >= 0.9


def test_a_real_fall_is_caught():
    assert outcomes(Chatbot(0.88), Chatbot(0.78), runs=30)["entropy_rarefied"].alarms() >= 0.8
