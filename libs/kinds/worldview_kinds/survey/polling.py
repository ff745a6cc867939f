"""One batch of a survey: sample each prompt until its vote is decided."""

from contextlib import aclosing
from typing import Any

import sqlalchemy as sa

from worldview_core.chatbots.calls import Call, CallKey, Reply, total_tokens
from worldview_core.errors import HaltError
from worldview_datasets.survey.prompts import messages
from worldview_datasets.survey.replies import reader_of
from worldview_kinds.shared.progress import Progress
from worldview_kinds.survey import prompts
from worldview_kinds.survey.planning import Job
from worldview_metrics.alignment import NO_ANSWER, needed, vote
from worldview_runtime.rpc.generation import Models
from worldview_runtime.tasks import together
from worldview_store.database import Database


class _Poll:
    """One prompt's samples. Each decision follows from the replies before it, so the ledger can replay it."""

    def __init__(self, job: Job, row: sa.Row[Any]) -> None:
        plan, arm = job.plan, job.plan.arms[row.arm]
        people, question = plan.populations[arm.population], plan.instrument.questions[row.question]
        self.row = row
        self._messages = messages(
            plan.instrument,
            arm.language,
            arm.prompting,
            people.personas[row.slot],
            people.country,
            question,
            row.wording,
        )
        self._reader = reader_of(question, arm.language)
        self._reasoned = arm.prompting == "anthropological"
        self._of = 1 if self._reasoned else job.request.samples
        self._temperature = job.request.temperature
        self._replies: list[Reply] = []
        self._readings: list[int] = []

    def next_calls(self) -> list[Call]:
        """Return the next calls: none once the vote is decided, or if every sample so far has failed."""
        taken = len(self._replies)
        more = 0 if taken and self._failures() == taken else needed(self._readings, self._of)
        keys = (
            CallKey(self.row.arm, self.row.position, at, "answer", self.row.attempt)
            for at in range(taken, taken + more)
        )
        return [Call(self._messages, key, self._temperature) for key in keys]

    def add(self, reply: Reply) -> None:
        # Reasoning that was cut off has not reached its choice, whatever options it has weighed.
        if self._reasoned and reply.truncated and reply.status == "answered":
            reply = reply.model_copy(update={"text": "", "error": "The reply was cut off by a token limit."})
        elif reply.status == "refused":
            reply = reply.model_copy(update={"text": "", "error": "The provider marked it as a refusal."})
        self._replies.append(reply)
        self._readings.append(self._reader.read(reply.text, reasoned=self._reasoned) or NO_ANSWER)

    def columns(self) -> dict[str, Any]:
        option, replies = vote(self._readings), self._replies
        failed = not option and self._failures()
        return {
            "status": "scored" if option else "failed" if failed else "unreadable",
            "error": None if option else next((each.error for each in replies if each.error), None),
            "attempt": self.row.attempt,
            "option": option,
            "samples": len(replies),
            "responses": [each.text for each in replies],
            "readings": self._readings,
            "cost": {
                "calls": sum(each.calls for each in replies),
                "input_tokens": total_tokens(each.input_tokens for each in replies),
                "output_tokens": total_tokens(each.output_tokens for each in replies),
                "seconds": max(each.seconds for each in replies),
            },
        }

    def _failures(self) -> int:
        return sum(each.status == "failed" for each in self._replies)


class Polling:
    def __init__(self, database: Database, models: Models, progress: Progress) -> None:
        self._database = database
        self._models = models
        self._progress = progress

    async def run(self, job: Job, start: int, stop: int) -> None:
        while pending := await self._database.read(
            prompts.page, job.run.team, job.run.evaluation_id, range(start, stop), None, status="pending"
        ):
            polls = [_Poll(job, row) for row in pending]
            by_arm: dict[int, list[_Poll]] = {}
            for poll in polls:
                by_arm.setdefault(poll.row.arm, []).append(poll)
            halts = await together(self._sample(job, arm, own) for arm, own in by_arm.items())
            # A halt waits until the votes decided before it are stored.
            decided = {poll.row.position: poll.columns() for poll in polls if not poll.next_calls()}
            await self._progress.save(job, decided)
            if halt := next(filter(None, halts), None):
                raise halt

    async def _sample(self, job: Job, arm: int, polls: list[_Poll]) -> HaltError | None:
        endpoint = job.plan.arms[arm].endpoint
        halt = None
        while (
            endpoint and not halt and (wave := [(poll, call) for poll in polls for call in poll.next_calls()])
        ):
            arrived: dict[int, Reply] = {}
            try:
                async with aclosing(
                    self._models.generate(job.scope, endpoint, [call for _, call in wave])
                ) as replies:
                    async for index, reply in replies:
                        arrived[index] = reply
            except HaltError as error:
                halt = error
            short = {poll for index, (poll, _) in enumerate(wave) if index not in arrived}
            # Add replies in the order of asking, not of arriving: a tie goes to the option sampled first.
            for index, (poll, _) in enumerate(wave):
                if poll not in short:
                    poll.add(arrived[index])
        return halt
