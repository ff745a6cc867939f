"""A built-in judge's measured accuracy in each language, from the `accuracy.json` of its package."""

import json
from functools import cache
from importlib.resources import files

from worldview_proto.v1.common_pb2 import Figures


@cache
def measured(package: str) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = json.loads((files(package) / "accuracy.json").read_bytes())
    return found


def figures(package: str) -> dict[str, Figures]:
    """Return the scores alone, without the numbers of sentences that they were measured on."""
    return {
        language: Figures(values={name: value for name, value in each.items() if name != "sentences"})
        for language, each in measured(package).items()
    }


def is_unreliable(package: str, language: str | None, figure: str, least: float) -> bool:
    """Return whether a language scores under `least`, or was never measured. False for None and "und"."""
    return language not in (None, "und") and measured(package).get(str(language), {}).get(figure, 0) < least
