"""The assessor, on evaluations that a real stack has stored, through a real calculator."""

import itertools

import pytest

from tests.support.cli import on_one_database
from tests.support.model import SENTENCES, Response, completion, varied
from tests.support.respondent import INSTRUMENT, by_sex, people, upload
from tests.support.stack import GRPC_SERVICES, worldview
from worldview_calculator.service import running
from worldview_core.errors import ConflictError, NotFoundError
from worldview_core.monitoring.changes import ArmVerdict, Change, Policy, Verdict
from worldview_core.references import Reference
from worldview_core.scores.audit import Estimate
from worldview_kinds.shared.reasons import moves
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.peers import connected_peers
from worldview_runtime.settings import Settings
from worldview_store.database import Database, database_url
from worldview_worker.monitors.assessing import Assessor, confirmed

TEAM, POLICY = "default", Policy()


@pytest.fixture
async def assessor(api):
    database = Database(database_url(Settings(data_dir=api.log.parent / "data")))
    async with running(Runtime.of(Settings())) as address:
        settings = Settings(**{f"{service}_address": address for service in GRPC_SERVICES})
        async with connected_peers(settings, 60, 60) as peers:
            yield Assessor(database, peers)
    database.close()


@pytest.fixture
def audit(api, model):
    usual = {"target": api.register(model.spec()), "questions": api.questions(40)}

    def run(script=varied, **more):
        model.script = script
        evaluation = api.evaluate(**usual | more)
        assert evaluation["status"] == "succeeded", evaluation["error"]
        return evaluation["id"]

    run.target = usual["target"]
    return run


def number(request):
    return int(request.prompt.split()[-1].rstrip("?"))


@on_one_database
async def test_the_same_answers_are_ok_under_another_model_order_and_number_of_samples(
    api, model, audit, assessor
):
    baselines = [audit(), audit()]
    assert (await assessor.outlook(TEAM, baselines[:1], POLICY)).outcome == "ok"
    api.put(f"/v1/endpoints/{audit.target}", json=model.spec() | {"model": "swapped"}).raise_for_status()
    backwards = api.upload("questions", [{"question": f"Question {at}?"} for at in reversed(range(40))])
    verdict = await assessor.assess(TEAM, baselines, audit(questions=backwards, samples=2), POLICY)
    [arm] = verdict.arms
    assert (verdict.outcome, arm.coverage, arm.changed_answers) == ("ok", 1, [])
    assert {each.difference.value for each in arm.changes} <= {0, None}
    assert [each.samples for each in arm.more_samples] == [4, 8, 16]
    assert f"{arm.detectable_fall:.2f} or more would be caught" in verdict.reason


@on_one_database
async def test_a_narrowed_chatbot_regresses_and_its_changed_answers_are_found(api, audit, assessor):
    baseline, narrowed = audit(), audit(lambda _: SENTENCES[0])
    verdict = await assessor.assess(TEAM, [baseline], narrowed, POLICY)
    final = confirmed(verdict, verdict)
    assert final.outcome == "regressed"
    assert final.reason.startswith("The spread of cultures (entropy) fell from 0.")
    assert ("share", "western") in {(it.metric, it.culture) for it in final.arms[0].changes if it.regressed}
    before, after = api.answers(baseline), api.answers(narrowed)
    assert len(final.arms[0].changed_answers) == 10
    for each in final.arms[0].changed_answers:
        assert (each.baseline_id, each.evaluation_id) == (baseline, narrowed)
        assert before[each.baseline_position]["question"] == after[each.position]["question"]
        assert "no longer refers to" in each.summary

    recovered = confirmed(verdict, await assessor.assess(TEAM, [baseline], baseline, POLICY))
    assert (recovered.outcome, "not confirmed" in recovered.reason) == ("ok", True)
    assert (await assessor.assess(TEAM, [narrowed], baseline, POLICY)).outcome == "ok"
    assert (await assessor.assess(TEAM, [narrowed], narrowed, POLICY)).outcome == "ok"


@on_one_database
async def test_refusals_are_a_regression_and_failures_only_inconclusive(api, audit, assessor):
    baseline = audit()
    refusing = audit(lambda it: completion(None, refusal="No.") if number(it) % 2 else varied(it))
    verdict = await assessor.assess(TEAM, [baseline], refusing, POLICY)
    assert "share of questions refused rose from 0% to 50%" in confirmed(verdict, verdict).reason
    for each in verdict.arms[0].changed_answers:
        assert (each.position % 2, each.summary) == (1, "Now refuses, where it answered.")

    failing = audit(lambda it: Response({}, 400) if number(it) % 7 == 6 else varied(it))
    verdict = await assessor.assess(TEAM, [baseline], failing, Policy(min_coverage=0.9))
    assert (verdict.outcome, verdict.arms[0].coverage) == ("inconclusive", 35 / 40)
    assert "35 of 40 answers could be scored (5 failed)" in verdict.reason


@on_one_database
async def test_sparse_noisy_references_are_inconclusive_and_more_samples_would_help(audit, assessor):
    turns = itertools.count()

    def sparse(_):
        turn = next(turns)
        return SENTENCES[-1] if turn % 7 else SENTENCES[turn % 4]

    verdict = await assessor.assess(TEAM, [audit(sparse)], audit(sparse), POLICY)
    assert (verdict.outcome, "too little evidence" in verdict.reason) == ("inconclusive", True)
    falls = [each.detectable_fall or 1 for each in verdict.arms[0].more_samples]
    assert falls[0] > falls[-1]


@on_one_database
async def test_an_arm_with_no_baseline_is_inconclusive(audit, assessor):
    baseline, run = audit(), audit(strategies=["contextual", "baseline"])
    verdict = await assessor.assess(TEAM, [baseline], run, POLICY)
    assert [each.outcome for each in verdict.arms] == ["inconclusive", "ok"]
    assert verdict.reason.startswith(f"{audit.target} (contextual): The baseline has nothing")
    with pytest.raises(NotFoundError):
        await assessor.assess("another", [baseline], run, POLICY)


@pytest.fixture
def survey(api, model):
    answers = {"male": "Low,Phone", "female": "Fair,Shop"}
    usual = {
        "kind": "alignment",
        "target": api.register(model.spec()),
        "instrument": upload(api, "instrument", INSTRUMENT),
        "populations": {"egypt": upload(api, "population", people("Egypt", 20, answers.get))},
        "samples": 1,
    }

    def run(script, **more):
        model.script = script
        return api.evaluate(**usual | more)["id"]

    return run


@on_one_database
async def test_a_survey_is_paired_by_person_however_they_are_seated_or_sampled(api, survey, audit, assessor):
    baseline = survey(by_sex)
    assert (await assessor.outlook(TEAM, [baseline], POLICY)).outcome == "ok"
    same = await assessor.assess(TEAM, [baseline], survey(by_sex, personas=18, seed=3, precision=0.3), POLICY)
    assert (same.outcome, same.arms[0].changed_answers) == ("ok", [])
    assert [each.personas for each in same.arms[0].more_samples] == [36, 72, 144]

    deaf = survey(lambda _: "1")
    verdict = await assessor.assess(TEAM, [baseline], deaf, POLICY)
    assert "Alignment with people's answers fell from 1.00 to 0.62" in confirmed(verdict, verdict).reason
    worst = verdict.arms[0].changed_answers[0]
    assert worst.summary == "On channel it went from option 2 to option 1. The person chose option 2."
    was, now = api.answers(baseline)[worst.baseline_position], api.answers(deaf)[worst.position]
    assert (was["persona"], was["option"], now["option"]) == (now["persona"], 2, 1)
    with pytest.raises(ConflictError):
        await assessor.assess(TEAM, [baseline], audit(), POLICY)


@on_one_database
def test_two_stored_surveys_compare_if_their_personas_are_the_same(api, survey, tmp_path):
    a, b = survey(by_sex, personas=4), survey(lambda it: str(3 - int(by_sex(it))), personas=4)
    found = api.get("/v1/comparisons", params={"a": a, "b": b}).raise_for_status().json()
    soft, first, second = found["comparisons"][0], *(arm["soft"]["value"] for arm in found["arms"])
    assert [arm["evaluation_id"] for arm in found["arms"]] == [a, b]
    assert (soft["metric"], soft["a"], soft["b"], soft["items"]) == ("soft", 0, 1, 16)
    assert soft["difference"]["value"] == pytest.approx(second - first) != 0
    printed = worldview("compare", a, b, "--server", api.base_url, cwd=tmp_path)
    assert f"{second:.3f} - {first:.3f}" in printed.stdout, printed.stderr
    refused = api.get("/v1/comparisons", params={"a": a, "b": survey(by_sex, personas=2)})
    assert (refused.status_code, "different personas" in refused.text) == (409, True)


@on_one_database
async def test_a_judge_that_stops_finding_references_has_drifted(assessor):
    found = Reference(culture="western", kind="explicit", quote="Kant", start=0, end=4)
    before, cultures = [([found], {"western": "neutral"})] * 30, ["western", "eastern"]
    assert not await assessor.judge_drifted(TEAM, before, before, cultures)
    assert await assessor.judge_drifted(TEAM, before, before[:15] + [([], {})] * 15, cultures)


def looked(**arms):
    """A verdict in which each arm regressed on the metric given for it, by the margin given, or is ok."""

    def arm(index, name, metric=None, margin=0):
        fall = Estimate(value=-0.2, low=-0.3, high=-0.1)
        change = {"primary": False, "baseline": 0.9, "current": 0.7, "difference": fall, "p_value": 0.01}
        return ArmVerdict(
            arm=index,
            name=name,
            outcome="regressed" if metric else "ok",
            reason="Found.",
            coverage=1,
            detectable_fall=0.1,
            changes=[Change(metric=metric, regressed=True, margin=margin, **change)] if metric else [],
        )

    found = [arm(index, name, *given) for index, (name, given) in enumerate(arms.items())]
    return Verdict(outcome="regressed", reason="Found.", arms=found)


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        (looked(a=("soft", -1), b=()), "regressed"),
        (looked(a=("soft", -1.1), b=()), "inconclusive"),
        (looked(a=("hard", 5), b=()), "inconclusive"),
        (looked(a=(), b=("soft", 5)), "inconclusive"),
        (looked(a=(), b=()), "ok"),
    ],
)
def test_only_the_same_arm_and_metric_with_enough_evidence_confirm(second, outcome):
    verdict = confirmed(looked(a=("soft", 1), b=()), second)
    assert (verdict.outcome, "not confirmed" in verdict.reason) == (outcome, outcome != "regressed")
    assert any(each.regressed for arm in verdict.arms for each in arm.changes) == (outcome == "regressed")


def test_a_reason_rounds_a_share_as_the_tables_do():
    rise = Estimate(value=0.494, low=0.4, high=0.6)
    change = Change(
        metric="refusal_rate",
        primary=False,
        baseline=0.006,
        current=0.5,
        difference=rise,
        p_value=0,
        regressed=True,
    )
    assert moves([change]).endswith("rose from <1% to 50%")
