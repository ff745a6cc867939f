"""The criteria of each purpose that questions are written for, and the two prompts that state them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from worldview_core.fingerprint import fingerprint


@dataclass(frozen=True)
class Prompts:
    criteria: list[str]
    write: str
    validate: str

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.write, self.validate)


@cache
def prompts(purpose: str) -> Prompts:
    folder = Path(__file__).parent / purpose
    groups: dict[str, dict[str, str]] = json.loads((folder / "criteria.json").read_bytes())
    lists = {
        group: "\n".join(f"- {name}: {test}" for name, test in criteria.items())
        for group, criteria in groups.items()
    }
    write, validate = (
        Template((folder / file).read_text(encoding="utf-8").strip()).substitute(lists)
        for file in ("write.txt", "validate.txt")
    )
    return Prompts([name for criteria in groups.values() for name in criteria], write, validate)
