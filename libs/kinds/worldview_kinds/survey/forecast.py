"""What a survey is likely to spend."""

import math
from collections.abc import Iterator
from statistics import mean

import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest
from worldview_core.chatbots.budgets import tokens_in
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.prompts import messages
from worldview_kinds.shared.workloads import Workload, capped

_CHOICE_TOKENS = 5
_REASONING_TOKENS = 200
# Both figures are those of the paper's recorded replies.
_SAMPLES_USED = 0.7
_SOFT_DEVIATION = 0.36


def workloads(
    connection: sa.Connection, team: str, request: AlignmentRequest, plan: SurveyPlan, total: int
) -> Iterator[Workload]:
    for arm in plan.arms:
        if arm.endpoint is None:
            continue
        people, wordings = plan.populations[arm.population], plan.wordings(arm, request.wordings)
        frame = sum(
            count
            for each in people.personas
            for count, answer in zip(wordings, each.answers, strict=True)
            if answer
        )
        prompt = mean(
            tokens_in(message.content)
            for question in plan.instrument.questions
            for message in messages(
                plan.instrument, arm.language, arm.prompting, people.personas[0], people.country, question, 0
            )
        )
        reasoned = arm.prompting == "anthropological"
        samples = 1 if reasoned else request.samples
        least, asked = math.ceil(samples / 2), frame
        note = f"A vote of {request.samples} is decided as early as on the paper's recorded replies."
        if request.precision and frame:
            # The twin filter drops about a third of what is asked.
            per_item = (request.precision / (1.96 * _SOFT_DEVIATION)) ** 2 / (1.5 if plan.twins else 1)
            asked = min(frame, math.ceil(1 / (per_item + 1 / frame)))
            note += " The precision needs as many items as it does there."
        used = max(least, samples * _SAMPLES_USED)
        calls = (
            least * min(asked, 100) / asked if asked < frame else least,
            used,
            samples * frame / max(asked, 1),
        )
        reply = capped(arm.endpoint, _REASONING_TOKENS if reasoned else _CHOICE_TOKENS)
        yield Workload(arm.endpoint, asked, calls, used * prompt, used * reply, note)
