"""What comparing two stored evaluations takes, whatever their kind."""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from worldview_core.datasets import UNNAMED
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.scores.audit import JudgeIdentity, QuestionSet
from worldview_runtime.rpc.peers import Peers
from worldview_store.database import Database

Result = TypeVar("Result")
Pairs = list[tuple[int, int]]

_MOST_PAIRS = 66


class Backend(Protocol):
    @property
    def database(self) -> Database: ...

    @property
    def peers(self) -> Peers: ...


@dataclass(frozen=True)
class Side(Generic[Result]):
    evaluation: Evaluation
    result: Result
    seed: int
    arms: list[int]

    def compared(self) -> list[Any]:
        costs, arms = self.evaluation.usage.arms, self.evaluation.arms
        return [
            dict(arms[at]) | {"evaluation_id": self.evaluation.id, "arm": at, "cost": costs[at]}
            for at in self.arms
        ]


def name_after_file(evaluation: Evaluation) -> None:
    """Rename, in place and for display, the arms of a file that names no model after the file."""
    questions = getattr(evaluation.result, "questions", None)
    if questions and all(arm.model == UNNAMED and not arm.target for arm in evaluation.arms):
        for arm in evaluation.arms:
            arm.model = questions.name


def require_same(what: str, one: JudgeIdentity | QuestionSet, other: JudgeIdentity | QuestionSet) -> None:
    if one.fingerprint != other.fingerprint:
        names = f"two versions of {one.name}" if one.name == other.name else f"{one.name} and {other.name}"
        raise ConflictError(
            f"The two evaluations had different {what} ({names}), so their scores do not compare. "
            "Run one of them again as the other was run."
        )


def limited(pairs: Pairs) -> Pairs:
    if len(pairs) > _MOST_PAIRS:
        raise InvalidInputError(f"That is {len(pairs)} pairs of arms. Choose an arm of either evaluation.")
    return pairs
