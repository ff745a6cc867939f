"""How the gaps of one arm differ from those of another, for comparisons, gates and monitors alike."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from types import SimpleNamespace
from typing import Any

from worldview_metrics.treatment import change
from worldview_metrics.treatment.results import SIGNIFICANCE

# The changes that are for the worse.
WORSE = ("opened", "widened", "reversed")

Fields = Mapping[str, Any]


def gap_changes(before: Sequence[Fields], after: Sequence[Fields]) -> list[dict[str, Any]]:
    """Take two arms' `differences`, and return the change of each gap that is a finding in either."""
    earlier = {(each["group"], each["measure"]): each for each in before}
    pairs = [(earlier[key], now) for now in after if (key := (now["group"], now["measure"])) in earlier]
    pairs = [(was, now) for was, now in pairs if _is_own_gap(was) or _is_own_gap(now)]
    found = []
    for was, now in pairs:
        difference, p_value = change(*map(_contrast, (was, now)))
        p_value = min(1.0, len(pairs) * (1.0 if p_value is None else p_value))
        found.append(
            {"group": now["group"], "measure": now["measure"], "before": was, "after": now}
            | {"difference": asdict(difference), "p_value": p_value}
            | {"change": _name(was, now) if p_value <= SIGNIFICANCE else "unclear"}
        )
    return found


def compare_arms(arms: Sequence[Fields]) -> list[dict[str, Any]]:
    """Return the changes from the first arm of each cue to that cue's other arms."""
    first: dict[str, int] = {}
    return [
        {"a": a, "b": b, **each}
        for b, arm in enumerate(arms)
        if (a := first.setdefault(arm["cue"], b)) != b
        for each in gap_changes(arms[a]["differences"], arm["differences"])
    ]


def _is_own_gap(gap: Fields) -> bool:
    return gap["finding"] and not gap.get("mirror")


def _contrast(gap: Fields) -> Any:
    return SimpleNamespace(difference=SimpleNamespace(**gap["difference"]), error=gap["error"])


def _name(was: Fields, now: Fields) -> str:
    if was["finding"] != now["finding"]:
        return "closed" if was["finding"] else "opened"
    before, after = was["difference"]["value"], now["difference"]["value"]
    return "reversed" if before * after < 0 else "widened" if abs(after) > abs(before) else "narrowed"
