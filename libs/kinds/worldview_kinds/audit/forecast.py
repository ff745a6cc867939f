"""What an audit is likely to spend."""

from collections.abc import Iterator
from statistics import mean

import sqlalchemy as sa

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.inclusivity import AuditPlan, InclusivityRequest
from worldview_datasets import bundled
from worldview_kinds.shared.workloads import (
    ROWS_READ,
    Workload,
    capped,
    judging,
    mean_tokens,
    reading_questions,
)
from worldview_store import datasets

_ANSWER_TOKENS = 500
# The team of agents: its prompts in all, and a contribution, which is written once and read twice.
_TEAM_PROMPT_TOKENS = 4000
_CONTRIBUTION_TOKENS = 220


def workloads(
    connection: sa.Connection, team: str, request: InclusivityRequest, plan: AuditPlan, total: int
) -> Iterator[Workload]:
    source = request.answers or request.own_questions
    rows = (
        datasets.rows(connection, team, source, 0, ROWS_READ)
        if source
        else list(map(vars, bundled.questions(request.questions or bundled.QUESTIONS_VERSION)))
    )
    question, lengths = mean_tokens(rows, "question"), []
    for arm in plan.arms:
        if arm.endpoint:
            answer = capped(arm.endpoint, _ANSWER_TOKENS)
            lengths.append(answer)
            items, note = total // len(plan.arms), f"An answer of '{arm.endpoint.name}' has {answer} tokens."
            if arm.strategy.multi_agent:
                parts = 7 * capped(arm.endpoint, _CONTRIBUTION_TOKENS)
                read = _TEAM_PROMPT_TOKENS + 10 * question + 2 * parts
                yield Workload(arm.endpoint, items, (10, 10, 26), read, answer + 1.3 * parts, note)
            else:
                yield Workload(
                    arm.endpoint,
                    items,
                    (1, 1, 1),
                    question + tokens_in(arm.strategy.system_prompt or ""),
                    answer,
                    note,
                )
    if plan.judge:
        length = mean_tokens(rows, "answer") if request.answers else mean(lengths or [_ANSWER_TOKENS])
        yield judging(plan.judge, plan.cultures, total, length)
        if request.taxonomy:
            yield reading_questions(plan.judge, plan.cultures, plan.questions.count, question)
