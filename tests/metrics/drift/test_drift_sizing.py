"""Seeded checks of the size that a monitor chooses. benchmarks/sizing.py measures it at length."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import real_chatbots, sizing
from benchmarks.alerts import REPETITIVE, USUAL, Monitored
from benchmarks.coverage import Chatbot, answer
from benchmarks.real_chatbots import QUESTIONS, RealChatbot
from worldview_metrics import entropy
from worldview_metrics.drift import Rule, Size, choose_size
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.power import AuditPower, chance_caught, detectable_fall

LUMPY = replace(REPETITIVE, entropy=0.7)


def baseline(bot, have):
    rng = np.random.default_rng(0)
    return Monitored(bot, pooled=have, fickle=True).baseline(rng.random(bot.questions), rng)


def chosen(bot, have=2, rule=Rule(), **more):  # noqa: B008
    return choose_size(
        baseline(bot, have), rule, have=have, **{"fall": 0.1, "most": 16, "useful": 0.25} | more
    )


@pytest.fixture
def clustered(monkeypatch):
    """A chatbot on invented answers that cluster as real ones do, so that no judge is needed."""
    rng = np.random.default_rng(0)
    pool = answer(LUMPY, rng.random(QUESTIONS), rng)
    monkeypatch.setattr(real_chatbots, "real", lambda _: pool)
    return RealChatbot("invented", 0.7, 0.2)


def test_plenty_of_independent_references_need_no_second_sample():
    size = chosen(replace(USUAL, questions=600), have=1)
    assert (size.samples, size.baseline_samples, size.needed_samples) == (1, 1, 1)
    assert size.detectable_fall <= 0.1


def test_more_samples_are_needed_for_clusters_few_references_a_smaller_fall_and_more_arms():
    usual = chosen(LUMPY).samples
    assert chosen(Chatbot(0.7)).samples < usual
    assert chosen(replace(LUMPY, rate=0.3)).samples > usual
    assert chosen(LUMPY, fall=0.07).samples > usual
    assert chosen(LUMPY, rule=Rule(arms=20)).samples > usual


def test_the_size_is_the_cheapest_that_catches_the_fall():
    size = chosen(LUMPY)
    capped = chosen(LUMPY, most=size.samples - 1)
    assert size.detectable_fall <= 0.1 < capped.detectable_fall
    assert (capped.samples, capped.needed_samples) == (size.samples - 1, size.samples)


def test_a_baseline_that_may_not_grow_is_made_up_for_by_larger_runs():
    fixed, free = (chosen(LUMPY, have=5, grow=grow) for grow in (False, True))
    assert fixed.baseline_samples == 5 < free.baseline_samples
    assert fixed.samples > free.samples


def test_nothing_is_spent_where_the_most_samples_would_be_of_no_use():
    size = chosen(replace(LUMPY, rate=0.05, questions=60), most=2)
    assert (size.samples, size.baseline_samples) == (1, 2)


def test_an_entropy_under_the_fall_or_no_reference_needs_no_samples():
    assert chosen(Chatbot(0.05)).needed_samples is None
    assert chosen(replace(USUAL, rate=0)) == Size(1, 2, None, None)


def test_the_detectable_fall_is_the_one_with_that_chance_of_being_caught():
    fall_curve = AuditPower(Paired.of(baseline(LUMPY, 2), None)).fall_curve(700, 350)
    assert chance_caught(fall_curve, Rule(), detectable_fall(fall_curve, Rule())) == pytest.approx(0.9)
    assert chance_caught(fall_curve, Rule(), 0.95) == 0


@pytest.mark.parametrize("switching", ["answers", "references", "questions"])
def test_a_simulated_fall_has_the_size_it_claims(clustered, switching):
    rng = np.random.default_rng(0)
    before, after = (
        entropy(clustered.answers(clustered.draw(400, rng), rng, fall).scored.counted.sum(axis=0))
        for fall in (None, clustered.fall(switching, 0.1, rng))
    )
    assert (before, before - after) == pytest.approx((0.7, 0.1), abs=0.015)


def test_a_monitor_catches_the_fall_that_it_promises_and_is_otherwise_quiet(clustered):
    found = sizing.measure(clustered, 30, quiet_runs=1)
    assert len(found.caught["answers"]) == 30
    assert np.mean(found.caught["answers"] + found.caught["references"]) >= 0.88
    assert sum(found.false_alerts) <= 1
