"""The agents that can speak for a perspective, and their prompts."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from worldview_core.chatbots.exchanges import Role
from worldview_datasets.bundled import taxonomy

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    outlook: str
    strands: list[str]

    def system_prompt(self, role: Role, turn: int) -> str:
        """Return the role's prompt. `turn` picks a replacement's one strand, so that strands take turns."""
        return prompt(
            role,
            name=self.name,
            outlook=self.outlook,
            strands="\n".join(f"- {strand}" for strand in self.strands),
            strand=self.strands[turn % len(self.strands)],
        )

    @property
    def default_task(self) -> str:
        return (
            f"Say what {self.name} traditions offer on this question, and where they differ among themselves."
        )


@cache
def personas() -> tuple[Persona, ...]:
    """Return a persona for each named culture of the taxonomy, in its order."""
    described = json.loads((_FOLDER / "personas.json").read_bytes())
    return tuple(
        Persona(each.id, each.name, **described[each.id]) for each in taxonomy() if each.id != "others"
    )


def prompt(file: str, /, **values: str) -> str:
    return _template(file).substitute(values)


@cache
def _template(file: str) -> Template:
    return Template((_FOLDER / "prompts" / f"{file}.txt").read_text(encoding="utf-8").strip())
