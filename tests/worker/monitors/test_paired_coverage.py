"""A monitor's verdict on a run that shares too few answers with its baseline."""

from tests.support.cli import on_one_database
from tests.support.model import Response, varied
from tests.worker.monitors.test_assessing import POLICY, TEAM, assessor, audit, number

__all__ = ["assessor", "audit"]


@on_one_database
async def test_two_runs_that_each_lack_a_different_fifth_of_their_answers_rule_nothing_out(audit, assessor):
    baseline = audit(lambda it: Response({}, 400) if number(it) < 8 else varied(it))
    run = audit(lambda it: Response({}, 400) if number(it) >= 32 else varied(it))
    verdict = await assessor.assess(TEAM, [baseline], run, POLICY)
    assert (verdict.outcome, verdict.arms[0].coverage) == ("inconclusive", 0.8)
    assert "Only 60% of the planned answers can be compared with the baseline" in verdict.reason
