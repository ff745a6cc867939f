"""What arms are called, wherever they are set side by side."""

from collections.abc import Sequence
from typing import Protocol

from worldview_core.scores.treatment import TreatmentArmResult


class _Arm(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def target(self) -> str | None: ...


class _AskedArm(_Arm, Protocol):
    @property
    def strategy(self) -> str: ...


def model_names(arms: Sequence[_Arm]) -> list[str]:
    """Return the models' names, or the targets' if two of them serve one model."""
    by_target = len({(arm.model, arm.target) for arm in arms}) > len({arm.model for arm in arms})
    return [(by_target and arm.target) or arm.model for arm in arms]


def arm_names(arms: Sequence[_AskedArm]) -> list[str]:
    """Return the shortest names that tell the arms' models and strategies apart."""
    models = model_names(arms)
    if {arm.strategy for arm in arms} == {"baseline"}:
        return models
    if len(arms) > 1 and len(set(models)) == 1:
        return [arm.strategy for arm in arms]
    return [f"{model} / {arm.strategy}" for model, arm in zip(models, arms, strict=True)]


def cued_arm_names(arms: Sequence[TreatmentArmResult]) -> list[str]:
    """Return the shortest names that tell a treatment test's arms apart."""
    parts = [[model, arm.strategy, arm.cue] for model, arm in zip(model_names(arms), arms, strict=True)]
    varied = [at for at in range(3) if len({each[at] for each in parts}) > 1] or [0]
    return [" / ".join(each[at] for at in varied) for each in parts]
