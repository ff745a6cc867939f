"""What an arm's model is called, wherever arms are set side by side."""

from collections.abc import Sequence
from typing import Protocol

from babel import Locale


class _Arm(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def target(self) -> str | None: ...


def model_names(arms: Sequence[_Arm]) -> list[str]:
    """The targets' names, if two of them serve one model."""
    by_target = len({(arm.model, arm.target) for arm in arms}) > len({arm.model for arm in arms})
    return [(by_target and arm.target) or arm.model for arm in arms]


def country_name(code: str) -> str:
    """Return a country's name as a sentence takes it: "Kenya", "the United States"."""
    name = str(Locale("en").territories.get(code, code))
    return (
        f"the {name}" if name.startswith("United") or name.endswith(("lands", "ines", "Republic")) else name
    )


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))
