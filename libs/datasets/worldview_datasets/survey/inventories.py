"""Summarises a file of recorded replies, so that it can be checked against a survey without rereading."""

from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel

from worldview_datasets.reading import Reading
from worldview_datasets.survey.recorded import RecordedArm, read_recorded


class ArmInventory(BaseModel):
    """What a file holds for one arm. It is stored as JSON, so a new field needs a default."""

    arm: RecordedArm
    rows: int
    personas: list[int]
    # Each question's highest variant.
    variants: dict[str, int]


def inventory(path: Path, filename: str, reading: Reading | None = None) -> list[ArmInventory]:
    """Return the inventory of each arm, in the order in which the arms first appear."""
    rows: defaultdict[RecordedArm, int] = defaultdict(int)
    personas: defaultdict[RecordedArm, set[int]] = defaultdict(set)
    variants: defaultdict[RecordedArm, dict[str, int]] = defaultdict(dict)
    for _, arm, question, variant, persona, _ in read_recorded(path, filename, reading):
        rows[arm] += 1
        personas[arm].add(persona)
        variants[arm][question] = max(variant, variants[arm].get(question, 0))
    return [
        ArmInventory(arm=arm, rows=count, personas=sorted(personas[arm]), variants=variants[arm])
        for arm, count in rows.items()
    ]
