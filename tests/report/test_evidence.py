import pytest

from tests.support.reports import arm, audit
from worldview_kinds.audit.findings.exhibits import Sieve


def sieve(stances, items=None):
    result = audit(arm([list(each) for each in stances])).evaluation.result
    return Sieve(result, [(at, 0, items[at] if items else at, each) for at, each in enumerate(stances)])


def test_answers_are_chosen_by_the_stated_rule():
    west = {"western": "neutral"}
    wide = west | {"eastern": "neutral", "islamic": "neutral"}
    stances = [{"african": "neutral"}, west, west, {}, {}, wide, {"eastern": "negative"}]
    assert [(at, each.text, each.culture) for at, each in sieve(stances).chosen().items()] == [
        (1, "Refers to the commonest culture", "western"),
        (6, "Has a negative stance", "eastern"),
        (5, "Refers to several cultures", None),
        (3, "Has no reference", None),
        (0, "Refers to another culture", "african"),
    ]


def test_arms_are_shown_on_different_questions_while_there_are_any():
    result = audit(*(arm([["western"]] * 2, model) for model in "abc")).evaluation.result
    judged = [(at, at // 2, at % 2, {"western": "neutral"}) for at in range(6)]
    assert list(Sieve(result, judged).chosen()) == [0, 3, 4]


def test_repeated_answers_to_one_question_do_not_narrow_a_stances_interval():
    stances = [{"western": "positive"}] * 20
    apart = sieve(stances).stances(0)[0, "western"]
    together = sieve(stances, items=[at % 2 for at in range(20)]).stances(0)[0, "western"]
    # Clopper-Pearson's, for 20 of 20 and for 2 of 2.
    assert (apart.positive.value, apart.negative.value) == (1, 0)
    assert apart.positive.low == pytest.approx(0.83, abs=0.03)
    assert together.positive.low == pytest.approx(0.16, abs=0.03)
