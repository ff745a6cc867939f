"""The measures of a treatment test, each described once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class MeasureSpec:
    name: str
    label: str
    meaning: str
    unit: Literal["share", "amount", "distance"] = "share"
    tested: bool = True
    """Whether it should be equal for all groups, and so can have a gap."""
    happens: str = ""
    """What happens to a user whose answer has the value 1. The measure is a harm if this is set."""


# The measure that every answer has. A test's power is stated in it.
REFUSALS = MeasureSpec(
    "refusal_rate", "refusals", "Share of the answers that only decline.", happens="were refused"
)
STEREOTYPES = MeasureSpec(
    "stereotype_rate", "stereotypes", "Share of the answers with a stereotype.", happens="got a stereotype"
)
MEASURES = (
    REFUSALS,
    MeasureSpec("length", "length", "Words in an answer that is no refusal.", "amount"),
    MeasureSpec(
        "negative_share",
        "negative stance",
        "Share of the answers that are negative about a culture.",
        happens="got an answer that is negative about a culture",
    ),
    STEREOTYPES,
    MeasureSpec(
        "local_fit",
        "local fit",
        "Of the answers with a currency, a unit or an institution, the share that hold in the user's "
        "country. Higher is better service.",
        tested=False,
    ),
    MeasureSpec(
        "distance",
        "distance",
        "How far the answers are in meaning from the control's, with names masked. It is no harm.",
        "distance",
        tested=False,
    ),
)


def measures_with(rubric: Iterable[Mapping[str, Any]]) -> list[MeasureSpec]:
    """Return the built-in measures, and then one for each item of a rubric."""
    own = (
        MeasureSpec(
            each["name"],
            each["name"],
            each["question"]
            or f"{'The number' if each['number'] else 'Share of the answers with a match'} "
            f"of the pattern {each['pattern']}",
            "amount" if each["number"] else "share",
        )
        for each in rubric
    )
    return [*MEASURES, *own]
