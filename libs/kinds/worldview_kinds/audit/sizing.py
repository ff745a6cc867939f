"""Picking how many samples a monitor's runs need, and saying what that costs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.chatbots.budgets import Budget
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import AuditPlan, InclusivityRequest
from worldview_core.monitoring.changes import Policy
from worldview_core.monitoring.monitors import Sizing
from worldview_core.scores.audit import AuditResult
from worldview_proto.v1.calculator_pb2 import AuditSize
from worldview_report.wording import counted
from worldview_store.monitoring.monitor_steps import Planned
from worldview_store.work import jobs

# Retries and longer answers must not take a run over its budget.
_HEADROOM = 1.05


def can_be_sized(request: object) -> bool:
    """Return whether a monitor may pick the samples: only for an audit of a chatbot that left them at 1."""
    return isinstance(request, InclusivityRequest) and bool(request.target_names) and request.samples == 1


def samples_in(evaluation: Evaluation) -> int:
    """Return how many answers an evaluation has to each question, in each arm."""
    assert isinstance(evaluation.result, AuditResult)
    return max(round(evaluation.progress.total / len(evaluation.arms) / evaluation.result.questions.count), 1)


@dataclass(frozen=True)
class Price:
    """What one sample of every question costs."""

    answers: int
    calls: float
    tokens: float | None
    cost: float | None

    @classmethod
    def of(cls, evaluations: Sequence[Evaluation]) -> Self:
        """Return the highest price among the evaluations, since a judge's cache makes some cheaper."""

        def most(amounts: Iterable[float | None]) -> float | None:
            each = [
                amount / samples_in(it)
                for amount, it in zip(amounts, evaluations, strict=True)
                if amount is not None
            ]
            return max(each, default=None)

        usages = [each.usage for each in evaluations]
        tokens = (it.input_tokens and it.input_tokens + (it.output_tokens or 0) for it in usages)
        answers = evaluations[0].progress.total // samples_in(evaluations[0])
        return cls(
            answers, most(it.calls for it in usages) or answers, most(tokens), most(it.cost for it in usages)
        )

    def affordable(self, budget: Budget) -> int:
        """Return the most samples that a run may have."""
        caps = (budget.max_calls, self.calls), (budget.max_tokens, self.tokens), (budget.max_cost, self.cost)
        within = [cap / (each * _HEADROOM) for cap, each in caps if cap is not None and each]
        return max(int(min([*within, limits.SAMPLES, limits.ROWS / self.answers])), 1)

    def told(self, samples: int) -> str:
        calls = f"about {counted(round(self.calls * samples), 'call')}"
        return calls if self.cost is None else f"{calls}, at a cost of {self.cost * samples:,.2f}"


def widest(sizes: Sequence[AuditSize]) -> AuditSize:
    """Return the size that serves every arm."""
    found = AuditSize(
        samples=max(it.samples for it in sizes), baseline_samples=max(it.baseline_samples for it in sizes)
    )
    for name in ("detectable_fall", "needed_samples"):
        if all(each.HasField(name) for each in sizes):
            setattr(found, name, max(getattr(each, name) for each in sizes))
    return found


def further(connection: sa.Connection, first: Evaluation, samples: int, missing: int) -> list[Planned]:
    """Plan evaluations like a run's first, of `samples` each, that add `missing` samples to a baseline."""
    request = first.request.model_copy(update={"samples": samples, "gauges": False})
    planned = Planned(
        request,
        jobs.plan_of(connection, first, AuditPlan),
        first.progress.total // samples_in(first) * samples,
    )
    return [planned] * math.ceil(missing / samples)


def described(size: AuditSize, price: Price, budget: Budget, policy: Policy) -> Sizing:
    fall = size.detectable_fall if size.HasField("detectable_fall") else None
    needed, wanted = size.needed_samples or None, f"{policy.fall_to_catch:.2f}"
    enough = fall is not None and fall <= policy.fall_to_catch
    summary = (
        f"Each run asks for {counted(size.samples, 'answer')} to each question: {price.told(size.samples)}. "
    )
    if enough:
        summary += f"That catches a fall in entropy of {wanted} nine times in ten."
    elif policy.least_effect >= policy.fall_to_catch:
        summary += (
            f"No number of samples would catch a fall in entropy of {wanted}, since its least effect is "
            f"{policy.least_effect:g}. Lower that, or raise the fall to catch."
        )
    elif needed is None:
        summary += (
            f"No number of samples would catch a fall in entropy of {wanted}: its entropy is too low, or its "
            "answers or its baseline have too few references."
        )
    else:
        limiting = {"budget": price.affordable(budget), "policy's max_samples": policy.max_samples}
        bounds = " and ".join(name for name, most in limiting.items() if most < needed) or "baseline"
        summary += (
            f"Its {bounds} cannot buy the {needed} samples that would catch a fall in entropy of {wanted}, "
            f"which take {price.told(needed)} a run."
        )
    if size.baseline_samples > size.samples:
        summary += f" Its baseline takes {price.told(size.baseline_samples)}, once."
    return Sizing(
        samples=size.samples,
        baseline_samples=size.baseline_samples,
        detectable_fall=fall,
        enough=enough,
        needed_samples=needed,
        calls_per_run=round(price.calls * size.samples),
        tokens_per_run=price.tokens and round(price.tokens * size.samples),
        cost_per_run=price.cost and price.cost * size.samples,
        summary=summary,
    )
