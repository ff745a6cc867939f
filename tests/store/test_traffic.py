"""What takes days, or needs a moment that no request can choose."""

import asyncio
import time

import pytest
import sqlalchemy as sa

from tests.support.traffic import pairs
from worldview_core.analyses import Judgment
from worldview_core.monitoring.traffic import TrafficSpec, Window
from worldview_core.references import Reference, UserTurns
from worldview_core.scores.audit import AnswerCounts, Estimate, JudgeIdentity, Scores
from worldview_gateway.traffic.batches import Batch, of_batch
from worldview_runtime.settings import Settings
from worldview_store.schema import opened
from worldview_store.traffic import backlog, history, intake, streams, tables, windows
from worldview_worker.retention import Retention

DAY = 86_400
KANT = Judgment(
    references=[Reference(culture="western", kind="implicit", quote="Kant", start=0, end=4)], sentiment={}
)


@pytest.fixture
async def database(new_store, tmp_path):
    async with opened(Settings(data_dir=tmp_path, **new_store())) as store:
        yield store


async def filled(database, spec, count, prefix="c", **fields):
    await database.write(streams.put, "team", "bot", spec)
    arrivals, skipped = of_batch(
        Batch(conversations=[it | fields for it in pairs(*["Kant"] * count, prefix=prefix)])
    )
    await database.write(
        intake.accept, "team", "bot", arrivals, skipped, {it.said: UserTurns() for it in arrivals}
    )
    return (await database.read(streams.find, "team", "bot")).id


async def judged(database, stream_id, spec, claimed):
    verdicts = [backlog.Verdict(each.id, "scored", KANT) for each in claimed]
    await database.write(backlog.settle, stream_id, spec, "judge", verdicts)
    return await database.read(streams.get, "team", "bot")


async def execute(database, statement):
    return await database.write(lambda each: (it := each.execute(statement)).returns_rows and it.all())


def scores_of(counts):
    estimates = {
        name: Estimate(value=0, low=0, high=0)
        for name, it in Scores.model_fields.items()
        if it.annotation is Estimate
    }
    nothing = {"references": {}, "pds": None, "pds_intervals": None, "sentiment": {}, "sentiment_counts": {}}
    return Scores(answers=counts, few_references=True, **nothing, **estimates)


async def score_days(database, stream_id):
    for day in await database.read(history.changed, stream_id):
        group, newest = await database.read(windows.tally_day, day, ["western"])
        await database.write(history.publish, day, scores_of(group.counts), newest)


async def test_workers_share_a_backlog_and_an_answer_counts_once_when_a_lease_lapses(database):
    spec = TrafficSpec()
    stream_id = await filled(database, spec, 30)
    lapsed = await database.write(backlog.claim, stream_id, 10, -1)
    claims = await asyncio.gather(*(database.write(backlog.claim, stream_id, 10, 60) for _ in range(4)))
    ids = [each.id for claim in claims for each in claim]
    assert len(ids) == len(set(ids)) == 30
    assert (await judged(database, stream_id, TrafficSpec(judge="replaced"), lapsed)).backlog == 30
    await asyncio.gather(*(judged(database, stream_id, spec, each) for each in (lapsed, *claims)))
    assert (await database.read(streams.get, "team", "bot")).totals.judged == {"scored": 30}


async def test_scores_end_with_their_window_though_no_worker_runs(database):
    spec = TrafficSpec(min_answers=2)
    stream_id = await filled(database, spec, 2)
    await judged(database, stream_id, spec, await database.write(backlog.claim, stream_id, 2, 60))
    claimed = await database.write(windows.claim, 60)
    tally = await database.read(windows.tally, claimed, ["western"])
    assert tally.shown_until == pytest.approx(claimed.now + DAY, abs=60)
    counts = AnswerCounts(scored=2, refused=0, failed=0)
    scores = scores_of(counts)
    judge = JudgeIdentity(name="builtin", fingerprint="judge")
    window = Window(since=0, until=claimed.now, judge=judge, answers=counts, scores=scores, warnings=[])
    await database.write(windows.publish, claimed, tally, window)
    assert len(await database.read(streams.latest, "team")) == 1
    await execute(database, sa.update(tables.streams).values(shown_until=claimed.now - 1))
    assert await database.read(streams.latest, "team") == []


async def test_retention_takes_texts_and_then_rows_but_never_the_backlog(database):
    spec, rows = TrafficSpec(keep_texts=True, window_seconds=10 * DAY), tables.conversations
    stream_id = await filled(database, spec, 2)
    await judged(database, stream_id, spec, await database.write(backlog.claim, stream_id, 1, 60))

    async def after(days):
        older = {name: rows.c[name] - days * DAY for name in ("time", "accepted_at")}
        await execute(database, sa.update(rows).values(older))
        await execute(database, sa.update(tables.days).values(since=tables.days.c.since - days * DAY))
        await Retention(database, Settings(answers_days=5)).expire()
        left = await execute(database, sa.select(rows).order_by(rows.c.status))
        return [(row.status, "Kant" in str(row) or "Question" in str(row)) for row in left]

    assert await after(4) == [("pending", True), ("scored", True)]
    assert await after(2) == [("pending", True), ("scored", False)]
    # The history of their day still needs both.
    assert await after(6) == [("pending", True), ("scored", False)]
    await judged(database, stream_id, spec, await database.write(backlog.claim, stream_id, 1, 60))
    assert await after(0) == [("scored", False)] * 2
    await score_days(database, stream_id)
    assert await after(0) == []


async def test_a_day_outlives_its_answers_and_ends_with_the_retention_of_scores(database):
    async def send(count, prefix):
        spec = TrafficSpec(window_seconds=30 * DAY)
        stream_id = await filled(database, spec, count, prefix, time=then)
        await judged(database, stream_id, spec, await database.write(backlog.claim, stream_id, count, 60))
        return stream_id

    async def points():
        return [each.answers.scored for each in await database.read(history.page, "team", "bot", None, 10)]

    then, rows = time.time() - 5 * DAY, tables.conversations
    stream_id = await send(2, "first")
    [overtaken] = await database.read(history.changed, stream_id)
    await send(1, "meanwhile")
    await database.write(history.publish, overtaken, None, then)
    await score_days(database, stream_id)
    await database.write(history.publish, overtaken, None, then)
    assert await points() == [3]

    await database.write(streams.put, "team", "bot", TrafficSpec())
    await execute(database, sa.update(rows).values(accepted_at=then))
    await Retention(database, Settings()).expire()
    assert await execute(database, sa.select(rows)) == []
    await score_days(database, await send(1, "late"))
    for days, left in [(0, [3]), (6, [3]), (4, [])]:
        await Retention(database, Settings(scores_days=days)).expire()
        assert await points() == left
