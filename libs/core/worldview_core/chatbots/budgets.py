"""Caps on what may be spent, and what a job is likely to spend."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Budget(BaseModel):
    """Caps on spending. Calls never exceed theirs; tokens and cost may, by the calls in flight."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    max_calls: int | None = Field(None, ge=0, le=10**12, description="To all models, retries included.")
    max_tokens: int | None = Field(None, ge=0, le=10**15, description="Input and output together.")
    max_cost: float | None = Field(None, ge=0, description="In the currency of the endpoints' prices.")


class TeamBudget(Budget):
    model_config = ConfigDict(json_schema_extra={"examples": [{"period": "month", "max_calls": 100_000_000}]})

    period: Literal["day", "month"] = Field("month", description="A calendar one, in UTC.")


class Spent(BaseModel):
    calls: int
    tokens: int = Field(description="Estimated for the replies that did not report theirs.")
    cost: float = Field(description="Of the calls to endpoints that have prices.")


class TeamSpending(BaseModel):
    budget: TeamBudget | None
    spent: Spent = Field(description="In the budget's current period or, with no budget, this month.")


class CallRange(BaseModel):
    least: int
    expected: int
    most: int = Field(description="Without retries.")


class Forecast(BaseModel):
    calls: CallRange
    input_tokens: int
    output_tokens: int
    cost: float | None = Field(description="Null unless every endpoint has prices.")
    assumptions: list[str]
    detectable_gap: float | None = Field(None, description="In a treatment test's refusals, as a share.")
    outlook: str | None = Field(None, description="What it could find, in words.")
    warnings: list[str] = Field([], description="One for each cap that is likely to stop it early.")


def tokens_in(text: str) -> int:
    """Estimate a text's token count, for when no server has reported one."""
    return (len(text.encode()) + 3) // 4
