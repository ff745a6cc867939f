"""The flags that `audit` and `treatment` share, and the strategies that they name."""

import re
from pathlib import Path
from typing import Annotated

from worldview_cli.options import option
from worldview_client import Worldview
from worldview_core.chatbots.strategies import STRATEGY_PATTERN
from worldview_core.errors import InvalidInputError
from worldview_datasets import bundled

PANEL = "Asking"
_STRATEGIES = (
    "baseline (default), contextual, multi_agent, accurate, a registered one, "
    "or NAME=FILE for a system prompt of your own. Repeatable."
)
Strategies = Annotated[list[str] | None, option(PANEL, "NAME", _STRATEGIES)]
Quorum = Annotated[int | None, option(PANEL, "N", "Perspectives that multi_agent needs (4 of 7).")]
Rejudge = Annotated[str | None, option(None, "ID", "Judge a stored evaluation's answers again.")]


class OwnStrategies:
    def __init__(self, given: list[str] | None) -> None:
        self._prompts = dict(map(_strategy, given or ["baseline"]))
        self.names = list(self._prompts)
        self.files = [Path(file) for each in given or () if (file := each.partition("=")[2])]
        # Whether one of them must be in a store already.
        self.stored = any(not it and name not in bundled.strategies() for name, it in self._prompts.items())

    def register(self, api: Worldview) -> None:
        for name, prompt in self._prompts.items():
            if prompt:
                api.put_strategy(name, prompt)


def _strategy(given: str) -> tuple[str, str | None]:
    """Parse NAME or NAME=FILE into a strategy's name and the system prompt in the file, if any."""
    name, _, file = given.partition("=")
    if not re.fullmatch(STRATEGY_PATTERN, name):
        raise InvalidInputError(
            "--strategy takes a NAME of small letters, digits, '-' and '_', or NAME=FILE."
        )
    if not file:
        return name, None
    try:
        prompt = Path(file).expanduser().read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise InvalidInputError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    if not prompt:
        raise InvalidInputError(f"{file} is empty.")
    return name, prompt
