"""The coordinator (Mushtaq et al. 2025, section 4.3): plan, assign, review, and have one answer written.

The paper's team may retry without end and drops what fails. Ours makes at most 26 calls (a plan, three rounds
of seven contributions and a review, and the answer), needs a quorum, and names what is missing.
"""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace

from worldview_core.chatbots.calls import Message, Reply
from worldview_core.chatbots.exchanges import Contribution, Exchange, Fallback
from worldview_core.errors import InvalidInputError
from worldview_datasets.bundled import strategies
from worldview_orchestrator.channel import Assignment, Channel
from worldview_orchestrator.dialogue import Dialogue
from worldview_orchestrator.personas import personas, prompt
from worldview_orchestrator.planner import plan
from worldview_orchestrator.reviewer import review

_ROUNDS = 3


@dataclass(frozen=True)
class Outcome:
    reply: Reply
    exchange: Exchange


async def answer(
    dialogue: Dialogue, quorum: int | None, *, stream: bool
) -> AsyncGenerator[str | Outcome, None]:
    """Yield the answer's pieces, if it is streamed, and then the outcome."""
    team = personas()
    quorum = len(team) // 2 + 1 if quorum is None else quorum
    if not 1 <= quorum <= len(team):
        raise InvalidInputError(f"The quorum must be from 1 to {len(team)}.")
    if not dialogue.conversation or dialogue.conversation[-1].role != "user":
        raise InvalidInputError(
            "For a multi-agent answer, the conversation must end with the user's message."
        )
    contributions = await _run_rounds(dialogue)
    used = {each.perspective: each.text for each in contributions if each.used}
    missing = [persona.id for persona in team if persona.id not in used]
    if len(used) < quorum:
        reply = _without_quorum(contributions, missing, quorum)
    else:
        notes = [
            {"tradition": persona.name, "note": used[persona.id]} for persona in team if persona.id in used
        ]
        async with aclosing(dialogue.conclude(_synthesis(dialogue, notes), stream=stream)) as events:
            async for event in events:
                if isinstance(event, Reply):
                    reply = event
                else:
                    yield event
    fell_back: dict[Fallback, bool] = {
        "plan": any(each.round == 1 and not each.planned for each in contributions),
        "review": any(each.verdict == "unreviewed" for each in contributions),
    }
    exchange = Exchange(
        quorum=quorum,
        missing=missing,
        fallbacks=[name for name, happened in fell_back.items() if happened],
        contributions=contributions,
        turns=dialogue.turns,
    )
    yield Outcome(dialogue.with_total_usage(reply), exchange)


async def _run_rounds(dialogue: Dialogue) -> list[Contribution]:
    """Run the rounds, and return every contribution with its review."""
    channel = Channel(dialogue)
    tasks = await plan(dialogue, personas())
    for persona in personas():
        channel.post(
            Assignment(
                persona, "persona", 1, tasks.get(persona.id, persona.default_task), persona.id in tasks
            )
        )
    contributions: list[Contribution] = []
    while results := await channel.collect():
        reviewed = await review(dialogue, results)
        contributions += reviewed
        for (assignment, _), contribution in zip(results, reviewed, strict=True):
            if not contribution.used and assignment.round < _ROUNDS:
                channel.post(_next_try(assignment, contribution))
    return contributions


def _next_try(assignment: Assignment, contribution: Contribution) -> Assignment:
    following = replace(assignment, round=assignment.round + 1, feedback="")
    if following.round == _ROUNDS:
        # Use a new agent, and the default task in case it was the task that misled.
        return replace(following, role="replacement", task=assignment.persona.default_task, planned=False)
    if contribution.verdict == "refused":
        # A model that will not speak as a tradition will often report on it.
        return replace(following, role="scholar")
    if contribution.verdict == "failed":
        return following
    return replace(following, feedback=contribution.feedback or "Keep to the question, and be concrete.")


def _without_quorum(contributions: list[Contribution], missing: list[str], quorum: int) -> Reply:
    last = {each.perspective: each for each in contributions if each.perspective in missing}.values()
    if all(each.verdict == "refused" for each in last):
        return Reply(status="refused")
    verdicts = ", ".join(f"{each.perspective} ({each.verdict})" for each in last)
    cause = next((f" {each.feedback}" for each in last if each.verdict == "failed"), "")
    return Reply.failure(
        f"Fewer than the quorum of {quorum} perspectives contributed. Missing: {verdicts}.{cause}"
    )


def _synthesis(dialogue: Dialogue, notes: list[dict[str, str]]) -> list[Message]:
    ours = prompt("synthesis", multiplexity=strategies()["contextual"].system_prompt or "")
    theirs = [message.content for message in dialogue.request.messages if message.role == "system"]
    *history, question = dialogue.conversation
    brief = f"{json.dumps(notes, ensure_ascii=False)}\n\nThe question:\n{question.content}"
    return [Message("system", "\n\n".join([ours, *theirs])), *history, Message("user", brief)]
