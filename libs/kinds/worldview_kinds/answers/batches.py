"""One batch of an evaluation: ask, judge and store, each answer as soon as it arrives."""

import asyncio
from contextlib import aclosing
from itertools import groupby

from worldview_core.analyses import CountedJudgment
from worldview_core.errors import HaltError
from worldview_core.inclusivity import Answer
from worldview_kinds.answers.asking import ask
from worldview_kinds.answers.reading import Reader
from worldview_kinds.shared.progress import Progress
from worldview_runtime.rpc.answering import Answerer
from worldview_runtime.tasks import together
from worldview_store.database import Database
from worldview_store.evidence import answers
from worldview_store.work.runs import AnyJob


class Batches:
    shape: type[Answer] = Answer

    def __init__(self, database: Database, answerer: Answerer, reader: Reader, progress: Progress) -> None:
        self._database = database
        self._answerer = answerer
        self._reader = reader
        self._progress = progress

    async def run(self, job: AnyJob, start: int, stop: int) -> None:
        """Finish the pending answers in a range of positions. Doing it again costs nothing."""
        team, evaluation_id = job.run.team, job.run.evaluation_id
        while pending := await self._database.read(
            answers.page, self.shape, team, evaluation_id, job.plan, start=start, stop=stop, status="pending"
        ):
            await self._work(job, pending)

    async def _work(self, job: AnyJob, pending: list[Answer]) -> None:
        by_arm = groupby(sorted(pending, key=lambda answer: answer.arm), key=lambda answer: answer.arm)
        arrived: asyncio.Queue[Answer | None] = asyncio.Queue()

        async def ask_all() -> list[HaltError | None]:
            halts = await together(self._ask(job, arm, list(group), arrived) for arm, group in by_arm)
            arrived.put_nowait(None)
            return halts

        async def judge_all() -> list[HaltError | None]:
            while True:
                group = [await arrived.get(), *(arrived.get_nowait() for _ in range(arrived.qsize()))]
                await self._finish(job, [answer for answer in group if answer])
                if group[-1] is None:
                    return []

        # A halt waits until what arrived before it is stored, so that no answer that was paid for is lost.
        halts, _ = await together([ask_all(), judge_all()])
        if halt := next(filter(None, halts), None):
            raise halt

    async def _ask(
        self, job: AnyJob, arm: int, pending: list[Answer], arrived: asyncio.Queue[Answer | None]
    ) -> HaltError | None:
        try:
            async with aclosing(ask(self._answerer, job.scope, job.plan.arms[arm], pending)) as asked:
                async for answer, exchange in asked:
                    if exchange:
                        await self._database.write(answers.save_exchange, job, answer.position, exchange)
                    arrived.put_nowait(answer)
        except HaltError as halt:
            return halt
        return None

    async def _finish(self, job: AnyJob, group: list[Answer]) -> None:
        settled = await self._measured(job, [each for each in group if each.status != "pending"])
        # Answers that a log or another evaluation never got do not count toward this one's failure limit.
        excused = {
            each.position
            for each in settled
            if job.request.rejudge or (job.request.answers and each.answer is None)
        }
        await self._progress.save(job, answers.changes(settled), excused)
        unjudged = [answer for answer in group if answer.status == "pending"]
        if not unjudged:
            return
        judgments = await self._reader.read(job, unjudged)
        finished = await self._measured(job, list(map(_judged, unjudged, judgments)))
        # Such an answer is sound, and another judge can score it later, so the evaluation goes on.
        uncovered = {each.position for each in finished if each.coverage == "none"}
        await self._progress.save(job, answers.changes(finished), uncovered)

    async def _measured(self, job: AnyJob, finished: list[Answer]) -> list[Answer]:
        """Add whatever else a kind stores with a finished answer."""
        return finished


def _judged(answer: Answer, judgment: CountedJudgment) -> Answer:
    return answer.model_copy(update={"status": "failed" if judgment.error else "scored", **dict(judgment)})
