import pytest

from worldview_core.monitoring.changes import ArmVerdict, Change, Policy, Verdict
from worldview_core.scores.audit import Estimate
from worldview_kinds.shared import reasons
from worldview_worker.monitors.assessing import following

FALL = Change(
    metric="entropy_rarefied",
    primary=True,
    baseline=0.8,
    current=0.2,
    difference=Estimate(value=-0.6, low=-0.7, high=-0.5),
    p_value=0,
    regressed=True,
)
ENDED = (
    "Two runs no longer show the regression in which the spread of cultures (entropy) fell from 0.80 to 0.20."
)


@pytest.mark.parametrize(
    ("outcome", "opening"),
    [("ok", f"It has recovered. {ENDED} "), ("inconclusive", f"{ENDED} "), ("regressed", "")],
)
def test_only_an_ok_run_after_a_regression_is_a_recovery(outcome, opening):
    arm = ArmVerdict(
        arm=0, name="bot", outcome="regressed", reason="", coverage=1, detectable_fall=0.1, changes=[FALL]
    )
    now = Verdict(outcome=outcome, reason="Found.")
    told = following(Verdict(outcome="regressed", reason="", arms=[arm]), now)
    assert (told.reason, told.recovered) == (f"{opening}Found.", outcome == "ok")
    assert following(None, now) == now


@pytest.mark.parametrize(
    ("least_effect", "questions", "policy"), [(0.05, True, False), (0.2, True, True), (0.25, False, True)]
)
def test_more_questions_are_advised_only_where_they_could_meet_the_policy(least_effect, questions, policy):
    advice = reasons.weak("entropy", 0.6, [], Policy(least_effect=least_effect))
    assert ("More questions" in advice, "least effect" in advice) == (questions, policy)
