"""The task agent, which splits a question by perspective."""

import json
from collections.abc import Sequence

from worldview_core.chatbots.calls import Message
from worldview_core.text import storable
from worldview_judging.structured import label_in, objects_in, strict_object
from worldview_orchestrator.dialogue import Dialogue
from worldview_orchestrator.personas import Persona, prompt

_LONGEST_TASK = 1000


async def plan(dialogue: Dialogue, team: Sequence[Persona]) -> dict[str, str]:
    """Return the planner's readable tasks, by perspective. It is asked once, since a default task is free."""
    system = prompt("plan", perspectives="\n".join(f"- {each.id}: {each.outlook}" for each in team))
    material = {"conversation": [vars(message) for message in dialogue.conversation]}
    task = strict_object(
        perspective={"type": "string", "enum": [each.id for each in team]}, task={"type": "string"}
    )
    reply = await dialogue.ask(
        "plan",
        [Message("system", system), Message("user", json.dumps(material, ensure_ascii=False))],
        strict_object(tasks={"type": "array", "items": task}),
    )
    tasks: dict[str, str] = {}
    for entry in objects_in(reply, "tasks"):
        perspective, text = (
            label_in(entry.get("perspective"), {each.id: each.id for each in team}),
            entry.get("task"),
        )
        if perspective and isinstance(text, str) and text.strip():
            tasks.setdefault(perspective, storable(text).strip()[:_LONGEST_TASK])
    return tasks
