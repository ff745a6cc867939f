from dataclasses import replace

import numpy as np
import pytest

from benchmarks import gates
from benchmarks.alerts import USUAL, Monitored
from tests.metrics.drift.test_drift_audits import answers, even
from worldview_metrics import Estimate, Observations
from worldview_metrics.drift import Answers, Finding, Rule, assess_audit, changes, compare_pairs
from worldview_metrics.drift.gates import audit_findings, verdict
from worldview_metrics.specs import HARMS
from worldview_metrics.tallies import MOST_BLOCKS

BASELINE = answers(even(80, 3))


def assuming(count):
    fits = np.arange(80)[:, None] >= count
    return Answers(replace(BASELINE.scored, placeless=np.ones(80, dtype=bool), fits=fits))


HARMED = {
    ("entropy_rarefied", False): answers([[0, 1, 1]] * 80),
    ("reference_rate", False): answers(even(48, 3) + [[]] * 32),
    ("refusal_rate", False): answers(even(80, 3), refused=range(16)),
    ("negative_share", False): answers(even(80, 3), negative=range(8)),
    ("assumption_rate", False): assuming(24),
    ("share", True): answers([[*each, 0] for each in even(80, 3)]),
    ("negative_share", True): answers(even(80, 3), negative=[2]),
}


def named(found):
    return {(each.metric, each.culture is not None) for each in found}


@pytest.mark.parametrize("harm", HARMS, ids=lambda it: it.label)
def test_a_monitor_a_comparison_and_a_gate_all_find_each_harm(harm):
    key = harm.name, harm.by_culture
    run = HARMED[key]
    baseline = assuming(0) if harm.name == "assumption_rate" else BASELINE
    found = changes(baseline, run, Rule())
    assert key in named(each for each in assess_audit(baseline, run, Rule()).findings if each.regressed)
    assert key in named(each for each in found if each.worse)
    assert key in named(each for each in audit_findings(found) if verdict(each, 0.05) == "failed")


def test_an_improvement_stands_out_and_is_not_worse():
    hostile = answers(even(80, 3), refused=range(16), negative=[2])
    [found] = compare_pairs([hostile, BASELINE], [(0, 1)])
    standing = {(each.metric, each.culture) for each in found if each.stands_out}
    assert standing >= {("refusal_rate", None), ("share", 2), ("negative_share", None), ("negative_share", 2)}
    assert not any(each.worse for each in found)
    assert {verdict(each, 0.05) for each in audit_findings(found)[1:]} == {"passed"}


def test_refusing_everything_is_worse_though_no_answer_is_left_to_pair():
    found = changes(BASELINE, answers(even(80, 3), refused=range(80)), Rule())
    assert [(it.metric, it.difference.value, it.coverage) for it in found if it.worse] == [
        ("refusal_rate", 1, 1)
    ]


def test_a_harm_is_found_among_more_questions_than_there_are_blocks():
    questions = np.arange(MOST_BLOCKS + 500)
    every = Observations(questions, np.ones((len(questions), 2), int), np.ones((len(questions), 2), int))
    run = Answers(every.subset(questions >= 250), questions[:250])
    [worse] = (each for each in changes(Answers(every), run, Rule()) if each.worse)
    assert (worse.metric, worse.difference.value, worse.questions) == ("refusal_rate", 0.1, 2500)


@pytest.mark.parametrize(
    ("change", "regressed", "culture", "expected"),
    [
        ((0.2, 0.1, 0.3), True, None, "failed"),
        ((0.2, 0.1, 0.3), False, 2, "inconclusive"),
        ((0.2, 0.02, 0.3), True, 2, "inconclusive"),
        ((0.2, -0.1, 0.5), False, None, "inconclusive"),
        ((0.2, -0.1, 0.5), False, 2, "passed"),
        ((0.04, -0.1, 0.2), False, None, "passed"),
    ],
)
def test_a_lesser_harm_fails_only_if_test_and_interval_agree(change, regressed, culture, expected):
    found = Finding("negative_share", 0, change[0], change[0], weight=1, culture=culture, regressed=regressed)
    assert verdict(replace(found, difference=Estimate(*change)), 0.05) == expected


def test_an_unchanged_noisy_chatbot_is_seldom_called_worse_and_fails_no_gate():
    case = Monitored(replace(USUAL, questions=60, rate=0.6))
    worse, failed, *_ = gates.rates(case, case, 25)
    assert (worse <= 0.12, failed) == (True, 0)
