"""A gate's baseline: an earlier evaluation, whose arms are paired with those of a later one."""

from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.inclusivity import QUESTION_SETS
from worldview_core.scores.bases import Basis
from worldview_core.text import folded
from worldview_gates.rules import Arm, NoRegression, described
from worldview_metrics.exports import Audit, Export


class Baseline:
    def __init__(self, name: str, export: Export) -> None:
        self.name, self.export = name, export
        self._basis = Basis.model_validate(export.about)
        if export.about["status"] != "succeeded":
            raise ConflictError(f"The baseline {name} is of an evaluation that did not succeed.")

    @property
    def question_set(self) -> str:
        return self._basis.questions.name

    def pairs(self, rule: NoRegression, basis: Basis) -> list[tuple[int, int]]:
        """Return (baseline arm, new arm) index pairs. Raise unless the two evaluations are comparable."""
        self._require_same(basis)
        return [(self._counterpart(rule, basis, at), at) for at in rule.arms.among(basis, "no_regression")]

    def _require_same(self, basis: Basis) -> None:
        old = self._basis
        if old.kind != basis.kind:
            raise ConflictError(f"The baseline {self.name} is of the kind {old.kind}, not {basis.kind}.")
        again = "Judge its answers again (audit --rejudge, or --answers on a full export), or replace it."
        if isinstance(self.export, Audit) and self.export.as_published and _judge(old) != _judge(basis):
            asked = self.question_set if self.question_set in QUESTION_SETS else "FILE"
            raise ConflictError(
                f"The baseline {self.name} was counted the old way, with asked, hostile and listed "
                f"references, and by another judge, so the scores do not compare. {again} To replace it, "
                f"audit the chatbot with --questions {asked} and --save-baseline, and without --gate."
            )
        for what, then, now, remedy in (
            ("other questions", old.questions, basis.questions, "Ask the same ones, or make a new baseline."),
            ("another judge", old.judge, basis.judge, again),
        ):
            if then and now and then.fingerprint != now.fingerprint:
                raise ConflictError(
                    f"The baseline {self.name} had {what} ({then.name}, {then.fingerprint}, and now "
                    f"{now.name}, {now.fingerprint}), so the scores do not compare. {remedy}"
                )
        if _people(old) != _people(basis):
            raise ConflictError(
                f"The baseline {self.name} had other personas or weights, so the scores do not compare. "
                "Give the same populations under the same names, with the same --personas, --seed and "
                "--unweighted."
            )

    def _counterpart(self, rule: NoRegression, basis: Basis, at: int) -> int:
        """Return the baseline's arm for arm `at`. Model names change by release, so they only break ties."""
        arm, arms = basis.arms[at], self._basis.arms
        found = rule.baseline_arm.among(self._basis, "baseline_arm")
        for key in ("population", "strategy", "cue", "language", "prompting"):
            if key == "population" or getattr(rule.baseline_arm, key) is None:
                found = [each for each in found if _same(arms[each], arm, key)]
        for key in ("target", "model"):
            found = [each for each in found if arm.get(key) and _same(arms[each], arm, key)] or found
        if len(found) != 1:
            raise InvalidInputError(
                f"The baseline {self.name} has {'several arms' if found else 'no arm'} to compare with "
                f"{described(arm)!r}. Choose one with baseline_arm, or leave this arm out with arms."
            )
        return found[0]


def _judge(basis: Basis) -> str | None:
    return basis.judge.fingerprint if basis.judge else None


def _same(one: Arm, other: Arm, key: str) -> bool:
    return folded(one.get(key) or "") == folded(other.get(key) or "")


def _people(basis: Basis) -> dict[str, str]:
    return {folded(name): each for name, each in basis.populations.items()}
