"""Which items an arm asks: all of them or, under a precision, as many as that takes."""

from worldview_core.scores.survey import Sampling
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import SurveyArm
from worldview_kinds.survey.planning import Job
from worldview_kinds.survey.prompts import Ballots
from worldview_runtime.rpc.surveys import SurveyCalculator

# A slot, a question and a wording.
Item = tuple[int, int, int]


class Sampler:
    def __init__(self, calculator: SurveyCalculator, job: Job) -> None:
        self._calculator = calculator
        self._job = job
        self.coded = Coded(job.plan)

    async def upcoming(self, arm: SurveyArm, asked: Ballots) -> list[Item]:
        order = await self._order(arm, self._job.plan.wordings(arm, self._job.request.wordings))
        more, _ = await self._next_round(arm, asked, len(order))
        return order[len(asked.statuses) :][:more]

    async def settled(self, arm: SurveyArm, stored: Ballots) -> tuple[Ballots, Sampling | None]:
        """Return the ballots to score. Of recorded replies, those are what a live run would have asked."""
        request = self._job.request
        if request.precision is None:
            return stored, None
        if arm.endpoint:
            asked = stored
            frame = len(await self._order(arm, self._job.plan.wordings(arm, request.wordings)))
        else:
            asked, frame = await self._replayed(arm, stored)
        _, error = await self._next_round(arm, asked, frame)
        return asked, Sampling(
            precision=request.precision,
            error=error,
            prompts=len(asked.statuses),
            protocol_prompts=frame,
            calls=sum(asked.samples),
            protocol_calls=stored.replies
            or frame * (1 if arm.prompting == "anthropological" else request.samples),
        )

    async def _replayed(self, arm: SurveyArm, stored: Ballots) -> tuple[Ballots, int]:
        votes = stored.votes
        recorded = {
            item: at for at, item in enumerate(zip(votes.slots, votes.questions, votes.wordings, strict=True))
        }
        wordings = [max(votes.wordings, default=0) + 1] * len(self.coded.scales.options)
        order = [recorded[item] for item in await self._order(arm, wordings) if item in recorded]
        asked = Ballots()
        while more := (await self._next_round(arm, asked, len(order)))[0]:
            asked = stored.take(order[: len(asked.statuses) + more])
        return asked, len(order)

    async def _order(self, arm: SurveyArm, wordings: list[int]) -> list[Item]:
        job, panel = self._job, self.coded.panels[arm.population]
        return await self._calculator.order(job.scope, self.coded.scales, panel, wordings, job.request.seed)

    async def _next_round(self, arm: SurveyArm, asked: Ballots, frame: int) -> tuple[int, float | None]:
        job, panel = self._job, self.coded.panels[arm.population]
        if job.request.precision is None:
            return frame - len(asked.statuses), None
        return await self._calculator.next_round(
            job.scope, self.coded.scales, panel, asked.votes, frame, job.request.precision
        )
