"""What an evaluation is of, which decides whether it can stand as another's baseline."""

from dataclasses import dataclass
from typing import Self

from worldview_core.scores.bases import Basis


@dataclass(frozen=True)
class Subject:
    """What an evaluation measures, without the model, which is watched, or the judge, as one can rejudge."""

    kind: str
    questions: str
    populations: tuple[str, ...]
    arms: frozenset[tuple[str | None, ...]]
    protocol: tuple[float | None, ...]

    @classmethod
    def of(cls, basis: Basis, protocol: tuple[float | None, ...]) -> Self:
        arms = frozenset(
            (
                arm["target"] or arm["model"],
                *(name for key, name in arm.items() if key not in ("target", "model")),
            )
            for arm in basis.arms
        )
        people = tuple(sorted(basis.populations.values()))
        return cls(basis.kind, basis.questions.fingerprint, people, arms or frozenset({()}), protocol)

    def differs(self, other: "Subject") -> str | None:
        """Return a phrase for the first way that two subjects differ, or None. One shared arm is enough."""
        differences = {
            "their kind": self.kind != other.kind,
            "their questions": self.questions != other.questions,
            "their personas or weights": self.populations != other.populations,
            "their wordings, samples or temperature": self.protocol != other.protocol,
            "their targets, or in how these are asked": self.arms.isdisjoint(other.arms),
        }
        return next((what for what, differs in differences.items() if differs), None)
