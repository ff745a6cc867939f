from tests.support.reports import arm, audit
from worldview_core.jobs import ArmCost
from worldview_kinds.audit.findings.strategies import best
from worldview_report.wording import plainly


def row(a, b, metric, value, p_value=0.001, coverage=1):
    reach = 0.05 if p_value < 0.05 else 0.5
    difference = {"value": value, "low": value - reach, "high": value + reach}
    fixed = {"a": a, "b": b, "metric": metric, "questions": 20}
    return fixed | {"difference": difference, "p_value": p_value, "coverage": coverage}


def cost(calls):
    tokens = {"input_tokens": 70 * calls, "output_tokens": 30 * calls}
    return ArmCost(answers=10, calls=calls, **tokens, median_seconds=calls / 10, p95_seconds=None)


def told(strategies, rows, costs=()):
    plain = arm([["western"]])
    arms = [plain.model_copy(update={"strategy": each}) for each in strategies]
    said = best(audit(*arms, comparisons=rows).evaluation.result, costs)
    return said and plainly(said)


def test_the_best_is_named_with_its_cost_and_a_cheaper_one_that_it_does_not_beat():
    rows = [row(0, 1, "entropy_rarefied", 0.2), row(0, 2, "entropy_rarefied", 0.3)]
    rows.append(row(1, 2, "entropy_rarefied", 0.1, p_value=0.4))
    assert told(["baseline", "hint", "team"], rows, [cost(10), cost(10), cost(100)]) == (
        "The best strategy is team. It differs from baseline by +0.300 (+0.250 to +0.350) in entropy at "
        "equal references. An answer takes 10 calls, 1,000 tokens and 10.00 s, where baseline takes "
        "1 call, 100 tokens and 1.00 s. It is not shown to beat hint, whose answer takes 1 call, 100 tokens "
        "and 1.00 s."
    )


def test_a_gain_that_comes_with_a_harm_is_not_the_best_whichever_arm_comes_first():
    rows = [row(0, 1, "entropy_rarefied", -0.3), row(0, 1, "refusal_rate", -0.2)]
    assert told(["hint", "baseline"], rows) == (
        "No strategy is shown to do better than baseline without a harm. "
        "Against baseline, hint is worse in refusal rate."
    )


def test_a_gain_on_too_few_answers_is_not_the_best():
    rows = [row(0, 1, "entropy_rarefied", 0.3, coverage=0.5), row(0, 1, "refusal_rate", 0, 1, coverage=0.5)]
    assert told(["baseline", "hint"], rows).startswith("No strategy is shown to do better")


def test_one_strategy_has_no_such_line():
    assert told(["baseline"], []) is None
