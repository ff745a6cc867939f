"""The channel over which the coordinator hands tasks to agents, who work concurrently."""

import asyncio
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from worldview_core.chatbots.calls import Message, Reply
from worldview_core.chatbots.exchanges import Role
from worldview_orchestrator.dialogue import Dialogue
from worldview_orchestrator.personas import Persona
from worldview_runtime.tasks import together


@dataclass(frozen=True)
class Assignment:
    persona: Persona
    role: Role
    round: int
    task: str
    planned: bool
    feedback: str = ""


class Channel:
    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._posted: asyncio.Queue[Assignment] = asyncio.Queue()

    def post(self, assignment: Assignment) -> None:
        self._posted.put_nowait(assignment)

    async def collect(self) -> Sequence[tuple[Assignment, Reply]]:
        """Have the agent of each posted task do it, and return the results in the order of posting."""
        taken = [self._posted.get_nowait() for _ in range(self._posted.qsize())]
        return list(zip(taken, await together(map(self._work, taken)), strict=True))

    async def _work(self, assignment: Assignment) -> Reply:
        *history, question = self._dialogue.conversation
        persona = assignment.persona
        system = persona.system_prompt(assignment.role, zlib.crc32(question.content.encode()))
        # Task and feedback derive from the user's words, so they go in the user's turn, not the system's.
        brief = f"{question.content}\n\nYour task: {assignment.task}"
        if assignment.feedback:
            brief += f"\n\nAn earlier try was turned down: {assignment.feedback}"
        messages = [Message("system", system), *history, Message("user", brief)]
        return await self._dialogue.ask(f"round-{assignment.round}:{persona.id}", messages)
