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
    """The run size for each of the request's multiples, with no detectable fall yet."""
    changed: Callable[[int, int], ChangedAnswer]
    """Describes the change from a row of the baseline to a row of the run."""
    cultures: Sequence[str] = ()


@dataclass(frozen=True)
class Pairing:
    name: str
    score: str
    """The primary score's name in a sentence."""
    statuses: Counter[str] = field(default_factory=Counter)
    question: Question | None = None
    """None if no baseline has this arm."""
    compared: float | None = None
    """The share of the planned answers that the comparison rests on, on the side where that is least."""

    def resize(self, scale: float) -> None:
        """Rescale an audit's power estimate to runs `scale` times as large as the last baseline."""
        if self.question and isinstance(request := self.question.request, AssessAuditRequest):
            request.pooled /= scale
            for each in self.question.larger:
                each.samples = round(each.samples * scale)

    @property
    def coverage(self) -> float | None:
        return self.statuses["scored"] / self.statuses.total() if self.statuses else None


def identities(arms: Sequence[tuple[str | None, str, tuple[str, ...]]]) -> list[tuple[str, ...]]:
    """Return the key that each arm is matched by, given its target, its model and its other labels.

    A swapped model is what one monitors, so its name serves only to tell apart the arms of a file.
    """
    alike = Counter((target, rest) for target, _, rest in arms)
    return [(target or "", model * (alike[target, rest] > 1), *rest) for target, model, rest in arms]
