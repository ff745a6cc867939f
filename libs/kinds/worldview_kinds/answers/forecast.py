"""What asking and judging are likely to spend."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Any

import sqlalchemy as sa

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.chatbots.endpoints import HttpSpec
from worldview_core.inclusivity import AskingPlan, AskingRequest
from worldview_datasets.rows import Row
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


def sample_rows(
    connection: sa.Connection, team: str, request: AskingRequest, bundled: Sequence[Row]
) -> list[dict[str, Any]]:
    """Return the first rows of its file or, if it has none, the `bundled` ones."""
    source = request.answers or request.own_questions
    return datasets.rows(connection, team, source, 0, ROWS_READ) if source else list(map(vars, bundled))


def answer_tokens(request: AskingRequest, plan: AskingPlan, rows: Sequence[dict[str, Any]]) -> float:
    lengths = [capped(arm.endpoint, _ANSWER_TOKENS) for arm in plan.arms if arm.endpoint]
    return mean_tokens(rows, "answer") if request.answers else mean(lengths or [_ANSWER_TOKENS])


def workloads(
    request: AskingRequest,
    plan: AskingPlan,
    total: int,
    rows: Sequence[dict[str, Any]],
    more_turns: Sequence[float] = (),
) -> Iterator[Workload]:
    """Yield each arm's and the judge's workload. `more_turns` has the turns that each arm adds to a row."""
    history = mean(sum(tokens_in(it["content"]) for it in row.get("context") or ()) for row in rows)
    question, scripted = mean_tokens(rows, "question"), mean(len(row.get("turns") or ()) for row in rows)
    logged = mean(sum(it["role"] == "user" for it in row.get("context") or ()) for row in rows)
    for arm, more in zip(plan.arms, more_turns or [0] * len(plan.arms), strict=True):
        if arm.endpoint:
            answer = capped(arm.endpoint, _ANSWER_TOKENS)
            items, note = total // len(plan.arms), f"An answer of '{arm.endpoint.name}' has {answer} tokens."
            if arm.strategy.multi_agent:
                parts = 7 * capped(arm.endpoint, _CONTRIBUTION_TOKENS)
                read = _TEAM_PROMPT_TOKENS + 10 * question + 2 * parts
                yield Workload(arm.endpoint, items, (10, 10, 26), read, answer + 1.3 * parts, note)
            else:
                # A log's context reaches such an endpoint as its user's messages, one by one.
                is_replayed = isinstance(spec := arm.endpoint.spec, HttpSpec) and "messages" not in spec.slots
                turns = 1 + scripted + more + logged * is_replayed
                # Each turn is sent with all that came before it.
                read = (
                    question
                    + tokens_in(arm.strategy.system_prompt or "")
                    + (turns - 1) / 2 * (question + answer)
                )
                yield Workload(
                    arm.endpoint, items, (turns, turns, turns), turns * read + history, turns * answer, note
                )
    if plan.judge:
        yield judging(plan.judge, plan.cultures, total, answer_tokens(request, plan, rows))
        if request.taxonomy:
            yield reading_questions(plan.judge, plan.cultures, plan.questions.count, question)
