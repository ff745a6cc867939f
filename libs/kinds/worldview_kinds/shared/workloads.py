"""The calls and tokens that a plan is likely to take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.chatbots.endpoints import Endpoint, ModelSpec
from worldview_core.judges import Culture

ROWS_READ = 200
_JUDGE_PROMPT_TOKENS = 350


@dataclass(frozen=True)
class Workload:
    """A number of items on one endpoint, with the calls (least, expected, most) and tokens of one item."""

    endpoint: Endpoint
    items: int
    calls: tuple[float, float, float]
    input_tokens: float
    output_tokens: float
    assumption: str


def judging(judge: Endpoint, cultures: Sequence[Culture], texts: int, length: float) -> Workload:
    # A call takes 30 excerpts of about 25 tokens, and stance takes one more if there is a reference.
    parts = math.ceil(length / 750) or 1
    note = "Every text is new to the judge, of average length, and has a reference."
    return Workload(
        judge,
        texts,
        (parts, parts + 1, parts + 1),
        (parts + 1) * _prompt(cultures) + 2.3 * length,
        30 + length / 2,
        note,
    )


def reading_questions(
    judge: Endpoint, cultures: Sequence[Culture], questions: int, length: float
) -> Workload:
    note = "The judge reads each question once, for the cultures that it asks about."
    return Workload(judge, questions, (0, 1, 1), _prompt(cultures) + 1.3 * length, 15, note)


def _prompt(cultures: Sequence[Culture]) -> int:
    return _JUDGE_PROMPT_TOKENS + sum(tokens_in(each.description) for each in cultures)


def mean_tokens(rows: Sequence[dict[str, Any]], field: str) -> float:
    return mean(tokens_in(row[field] or "") for row in rows)


def capped(endpoint: Endpoint, tokens: int) -> int:
    return min(tokens, endpoint.spec.max_tokens or tokens) if isinstance(endpoint.spec, ModelSpec) else tokens
