"""What a question job is likely to spend."""

import math
from collections.abc import Iterator

import sqlalchemy as sa

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.questions import QuestionPlan, QuestionRequest
from worldview_kinds.questions.prompts import prompts
from worldview_kinds.questions.validation import MAX_ATTEMPTS
from worldview_kinds.questions.writing import QUESTIONS_PER_CALL, SPARE_ROUNDS
from worldview_kinds.shared.workloads import Workload, capped

_QUESTION_TOKENS = 30
_CHECK_TOKENS = 45


def workloads(
    connection: sa.Connection, team: str, request: QuestionRequest, plan: QuestionPlan, total: int
) -> Iterator[Workload]:
    own, wanted = prompts(request.purpose), request.per_category
    domain, rounds = tokens_in(request.domain or ""), math.ceil(wanted / QUESTIONS_PER_CALL)
    # Each round is shown the questions written so far, and the last is shown nearly all.
    shown = sum(range(0, wanted, QUESTIONS_PER_CALL)) + wanted
    yield Workload(
        plan.writer,
        len(plan.categories),
        (rounds, rounds + 1, rounds + SPARE_ROUNDS),
        (rounds + 1) * (tokens_in(own.write) + domain) + shown * _QUESTION_TOKENS,
        wanted * _QUESTION_TOKENS,
        "The writer gives all that is asked for, and needs one more round to replace near-duplicates.",
    )
    yield Workload(
        plan.validator,
        total,
        (1, 1, MAX_ATTEMPTS),
        tokens_in(own.validate) + domain + _QUESTION_TOKENS,
        capped(plan.validator, (len(own.criteria) + 2) * _CHECK_TOKENS),
        "The validator reads each question once, and gives a sentence for each criterion.",
    )
