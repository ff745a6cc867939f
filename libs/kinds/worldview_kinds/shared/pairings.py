"""An arm of a run beside the same arm of its baselines, whatever the kind of evaluation."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from worldview_core.monitoring.changes import ChangedAnswer, Reach
from worldview_proto.v1.calculator_pb2 import AssessAuditRequest, AssessSurveyRequest

# The sizes, as multiples of the present one, whose power is reported.
MULTIPLES = (2, 4, 8)


@dataclass(frozen=True)
class Question:
    """What the calculator is asked about an arm, and what it takes to read the response."""

    request: AssessAuditRequest | AssessSurveyRequest
    larger: list[Reach]
    """One for each of the request's multiples, with no fall yet."""
    changed: Callable[[int, int], ChangedAnswer]
    """From a row of the baseline and a row of the run."""
    cultures: Sequence[str] = ()


@dataclass(frozen=True)
class Pairing:
    name: str
    score: str
    """The primary one, in words."""
    statuses: Counter[str] = field(default_factory=Counter)
    question: Question | None = None
    """None if no baseline has this arm."""
    compared: float | None = None
    """The share of the planned answers that the comparison rests on, on the side where that is least."""

    def resize(self, scale: float) -> None:
        """Have an audit's outlook be that of runs `scale` times as large as the last baseline."""
        if self.question and isinstance(request := self.question.request, AssessAuditRequest):
            request.pooled /= scale
            for each in self.question.larger:
                each.samples = round(each.samples * scale)

    @property
    def coverage(self) -> float | None:
        return self.statuses["scored"] / self.statuses.total() if self.statuses else None


def identities(arms: Sequence[tuple[str | None, str, tuple[str, ...]]]) -> list[tuple[str, ...]]:
    """What each arm is matched by, from its target, its model and the rest.

    A swapped model is what one monitors, so its name serves only to tell apart the arms of a file.
    """
    alike = Counter((target, rest) for target, _, rest in arms)
    return [(target or "", model * (alike[target, rest] > 1), *rest) for target, model, rest in arms]
