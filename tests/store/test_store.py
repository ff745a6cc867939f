import asyncio

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from worldview_core.chatbots.budgets import TeamBudget
from worldview_core.chatbots.calls import Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.chatbots.strategies import Strategy
from worldview_core.errors import InvalidInputError, NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Answer, Arm, AuditPlan, InclusivityRequest
from worldview_core.scores.audit import QuestionSet
from worldview_runtime.settings import Settings
from worldview_store import endpoints
from worldview_store.calls import budgets, ledger
from worldview_store.calls.group_commit import GroupCommit
from worldview_store.evidence import answers
from worldview_store.schema import opened
from worldview_store.tables import metadata
from worldview_store.work import jobs, runs

REQUEST = InclusivityRequest(kind="inclusivity", target="bot")
PLAN = AuditPlan(
    arms=[Arm(model="m", strategy=Strategy(name="baseline"))],
    judge=None,
    cultures=[],
    questions=QuestionSet(name="q", fingerprint="f", count=1),
)
ANSWER = Answer(position=0, arm=0, model="m", strategy="baseline", item=0, sample=0, question="Q")


@pytest.fixture
def settings(new_store, tmp_path):
    return Settings(data_dir=tmp_path, **new_store())


@pytest.fixture
async def database(settings):
    async with opened(settings) as store:
        yield store


@pytest.fixture
async def job(database):
    evaluation = await database.write(jobs.create, Evaluation, "blue", None, REQUEST, PLAN, 1)
    made = runs.Job(runs.Run("blue", evaluation.id, 0), REQUEST, PLAN, None, 1, 0)
    await database.write(answers.add, made, [ANSWER])
    return made


async def test_the_migrations_build_the_schema_that_the_code_declares(database):
    assert (
        await database.read(lambda each: compare_metadata(MigrationContext.configure(each), metadata)) == []
    )


def test_every_table_but_that_of_the_workers_has_a_team():
    assert [name for name, table in metadata.tables.items() if "team" not in table.c] == ["workers"]


async def test_a_store_from_a_newer_release_is_left_alone(database, settings):
    await database.write(
        lambda each: each.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    )
    with pytest.raises(InvalidInputError, match="newer release"):
        async with opened(settings):
            pass


async def test_one_team_does_not_see_anothers_rows(database, job):
    spec = {"type": "openai", "base_url": "http://127.0.0.1:1", "model": "m"}
    await database.write(endpoints.put, "blue", Endpoint(name="bot", spec=spec))
    assert await database.read(endpoints.page, "red", None, 10) == []
    assert (
        await database.read(answers.page, Answer, "red", job.run.evaluation_id, PLAN, start=0, stop=1) == []
    )
    with pytest.raises(NotFoundError):
        await database.write(jobs.cancel, Evaluation, "red", job.run.evaluation_id)


async def test_racing_requests_with_one_key_make_one_evaluation(database):
    made = await asyncio.gather(
        *(database.write(jobs.create, Evaluation, "t", "key", REQUEST, PLAN, 1) for _ in range(8))
    )
    assert len({each.id for each in made}) == 1


async def test_an_answer_saved_twice_counts_once(database, job):
    failed = [ANSWER.model_copy(update={"status": "failed"})]
    assert (
        await asyncio.gather(*(database.write(runs.save, job, answers.changes(failed)) for _ in range(4)))
        == [1] * 4
    )
    assert (await database.read(jobs.get, Evaluation, "blue", job.run.evaluation_id)).progress.done == 1


async def test_a_cancelled_run_cannot_touch_the_run_that_resumes_it(database, job):
    await database.write(jobs.cancel, Evaluation, "blue", job.run.evaluation_id)
    await database.write(jobs.resume, Evaluation, "blue", job.run.evaluation_id, PLAN, None)
    assert not await database.write(runs.fail, job.run, "late")
    with pytest.raises(runs.RunOverError):
        await database.write(runs.save, job, answers.changes([ANSWER]))


async def test_a_lease_that_ran_out_passes_on_and_a_recorded_reply_never_does(database):
    entry, reply = ledger.Entry("t", "e", 0, 0, 0, "", 0), Reply(status="answered", text="Hi")

    async def claim(*leases):
        return await database.write(ledger.claim, [ledger.Lease(entry, *each) for each in leases])

    assert await claim(("dead", -1)) == ["claimed"]
    assert await claim(("next", 60), ("next", 60)) == ["claimed", "busy"]
    assert await claim(("other", 60)) == ["busy"]
    await database.write(ledger.renew, [ledger.Lease(entry, "next", -1)])
    await database.write(ledger.record, [(entry, reply)])
    assert await claim(("other", 60)) == [reply]


@pytest.mark.parametrize(("own", "teams"), [(5, None), (None, 5)])
async def test_racing_reservations_never_pass_a_cap(database, own, teams):
    if teams:
        await database.write(budgets.put, "t", TeamBudget(max_calls=teams))
    wanted = [budgets.Reservation(Scope("t", "e", own), None)] * 2
    refusals = await asyncio.gather(*(database.write(budgets.settle, wanted) for _ in range(10)))
    assert (
        sum(each.count(None) for each in refusals) == (await database.read(budgets.get, "t")).spent.calls == 5
    )


async def test_one_bad_write_does_not_take_its_group_with_it(database):
    group, wanted = GroupCommit(database, patience=1), budgets.Reservation(Scope("t", "e", 2), None)
    first, second, third, bad = await asyncio.gather(
        *(group.add(budgets.settle, wanted) for _ in range(3)),
        group.write(endpoints.delete, "t", "nobody"),
        return_exceptions=True,
    )
    assert (first, second, "spent" in third, type(bad)) == (None, None, True, NotFoundError)


async def test_once_a_run_is_taken_over_the_worker_before_can_change_nothing(database, job):
    heir = runs.Run("blue", job.run.evaluation_id, 0, tenure=1)
    await database.write(runs.take_up, heir)
    for write in ((runs.take_up, job.run), (runs.save, job, answers.changes([ANSWER]))):
        with pytest.raises(runs.RunOverError):
            await database.write(*write)
    assert not await database.write(runs.fail, job.run, "Too late.")
    await database.write(runs.start, heir)
    assert await database.read(runs.running) == [heir]
