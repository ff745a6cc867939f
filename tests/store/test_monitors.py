import asyncio

import pytest
import sqlalchemy as sa

from tests.store.test_store import PLAN, REQUEST
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import Verdict
from worldview_core.monitoring.monitors import MonitorSpec
from worldview_core.monitoring.webhooks import WebhookSpec
from worldview_runtime.settings import Settings
from worldview_store.monitoring import monitor_runs, monitor_steps, monitors, outbox, webhooks
from worldview_store.monitoring.monitor_tables import deliveries
from worldview_store.monitoring.monitor_tables import monitors as rows
from worldview_store.schema import opened
from worldview_store.work import jobs
from worldview_store.work.runs import RunOverError

SPEC = MonitorSpec(schedule="@daily", evaluation=REQUEST)
PLANNED = monitor_steps.Planned(REQUEST, PLAN, 1)
FINDING = monitor_steps.Finding(Verdict(outcome="ok", reason="Fine."), 0.9, [])


@pytest.fixture
async def replicas(new_store, tmp_path):
    settings = Settings(data_dir=tmp_path, **new_store())
    async with opened(settings) as one, opened(settings) as other:
        await one.write(monitors.put, "blue", "daily", SPEC)
        yield one, other


def change(connection, table, **values):
    connection.execute(sa.update(table).values(**values))


async def history(database):
    return await database.read(monitor_runs.page, "blue", "daily", None, 10)


async def test_a_week_of_missed_times_fires_once_across_replicas_and_never_beside_a_run(replicas):
    one, _ = replicas
    await one.write(monitor_runs.fire, "blue", "daily", PLANNED)
    assert await history(one) == []
    for _ in range(2):
        await one.write(change, rows, next_run_at=rows.c.next_run_at - 7 * 86_400)
        assert await one.read(monitor_runs.due) == [("blue", "daily")]
        await asyncio.gather(
            *(each.write(monitor_runs.fire, "blue", "daily", PLANNED) for each in replicas * 4)
        )
        assert await one.read(monitor_runs.due) == []
    asked = await asyncio.gather(
        *(each.write(monitor_runs.run_now, "blue", "daily", PLANNED) for each in replicas)
    )
    [run] = await history(one)
    assert {each.id for each in asked} == {run.id}
    assert len(await one.read(jobs.page, Evaluation, "blue", None, None, 10)) == 1


async def test_a_dead_workers_step_passes_to_another_and_the_first_is_shut_out(replicas):
    one, other = replicas
    run = await one.write(monitor_runs.run_now, "blue", "daily", PLANNED)
    assert await one.read(monitor_steps.ready, 5) == []
    await one.write(jobs.cancel, Evaluation, "blue", run.evaluation_id)
    lapsed = await one.write(monitor_steps.claim, run.id, 0)
    assert await other.read(monitor_steps.ready, 5) == [run.id]
    taken = await other.write(monitor_steps.claim, run.id, 60)
    assert await one.write(monitor_steps.claim, run.id, 60) is None
    with pytest.raises(RunOverError):
        await one.write(monitor_steps.fail, lapsed, "Late.")
    await other.write(monitor_steps.succeed, taken, FINDING)
    assert (await one.read(monitors.get, "blue", "daily")).state == "ok"


async def test_a_run_that_has_queued_its_confirmation_since_it_was_listed_is_not_taken(replicas):
    one, other = replicas
    run = await one.write(monitor_runs.run_now, "blue", "daily", PLANNED)
    await one.write(jobs.cancel, Evaluation, "blue", run.evaluation_id)
    [listed] = await other.read(monitor_steps.ready, 5)
    lease = await one.write(monitor_steps.claim, run.id, 60)
    await one.write(monitor_steps.confirm, lease, PLANNED)
    await one.write(monitor_steps.release, lease, 0)
    assert await other.write(monitor_steps.claim, listed, 60) is None


async def test_old_runs_go_but_not_the_last_nor_the_last_with_a_verdict(replicas):
    one, _ = replicas
    for _ in range(2):
        judged = await one.write(monitor_runs.run_now, "blue", "daily", PLANNED)
        await one.write(monitor_steps.succeed, monitor_steps.Lease("blue", "daily", judged.id, None), FINDING)
    _, last = [await one.write(monitor_runs.run_now, "blue", "daily", "No target.") for _ in range(2)]
    await one.write(monitor_runs.prune, -1)
    assert [each.id for each in await history(one)] == [last.id, judged.id]
    assert (await one.read(monitors.get, "blue", "daily")).last_success_id == judged.id


async def test_a_message_whose_sender_died_is_due_again_under_its_id(replicas):
    one, other = replicas
    await one.write(webhooks.put, "blue", "hook", WebhookSpec(url="http://127.0.0.1:1/"))
    sent = await one.write(webhooks.send_test, "blue", "hook")
    claims = await asyncio.gather(*(each.write(outbox.claim, sent.id, 60) for each in replicas))
    [first] = filter(None, claims)
    assert await other.read(outbox.due, set(), 5) == []
    await one.write(change, deliveries, next_attempt_at=deliveries.c.next_attempt_at - 61)
    assert await other.read(outbox.due, set(), 5) == [sent.id]
    await other.write(outbox.settle, await other.write(outbox.claim, sent.id, 60), None, None)
    await one.write(outbox.settle, first, "Late.", 5)
    assert await one.read(outbox.counts) == {"blue": {"delivered": 1}}
