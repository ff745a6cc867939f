"""The coordinator's review of one round: plain checks first, then the model's reading of what passes them."""

import json
from collections.abc import Sequence

from worldview_core.chatbots.calls import Message, Reply
from worldview_core.chatbots.exchanges import Contribution, Verdict
from worldview_core.text import folded, storable
from worldview_judging.refusals import is_refusal
from worldview_judging.structured import label_in, objects_in, strict_object
from worldview_orchestrator.channel import Assignment
from worldview_orchestrator.dialogue import Dialogue
from worldview_orchestrator.personas import prompt

_VERDICTS: dict[str, Verdict] = {"accepted": "accepted", "off_topic": "off_topic", "poor": "poor"}
# Seven of these go into one prompt. An agent is asked for 150 words.
_LONGEST_CONTRIBUTION = 4000
_LONGEST_FEEDBACK = 500


async def review(dialogue: Dialogue, results: Sequence[tuple[Assignment, Reply]]) -> list[Contribution]:
    """Review a whole round in one call. A contribution with no clear verdict stays `unreviewed`."""
    question = dialogue.conversation[-1].content
    contributions = [_checked(assignment, reply, question) for assignment, reply in results]
    waiting = {each.perspective: each for each in contributions if each.verdict == "unreviewed"}
    if not waiting:
        return contributions
    material = {
        "conversation": [vars(message) for message in dialogue.conversation],
        "contributions": [
            each.model_dump(include={"perspective", "task", "text"}) for each in waiting.values()
        ],
    }
    entry_schema = strict_object(
        perspective={"type": "string", "enum": list(waiting)},
        verdict={"type": "string", "enum": list(_VERDICTS)},
        feedback={"type": "string"},
    )
    reply = await dialogue.ask(
        f"review-{contributions[0].round}",
        [Message("system", prompt("review")), Message("user", json.dumps(material, ensure_ascii=False))],
        strict_object(reviews={"type": "array", "items": entry_schema}),
    )
    for entry in objects_in(reply, "reviews"):
        reviewed, verdict = (
            label_in(entry.get("perspective"), waiting),
            label_in(entry.get("verdict"), _VERDICTS),
        )
        # Of two verdicts on one contribution, the harsher stands.
        if reviewed and verdict and reviewed.used:
            reviewed.verdict = verdict
            reviewed.feedback = storable(str(entry.get("feedback") or ""))[:_LONGEST_FEEDBACK]
    return contributions


def _checked(assignment: Assignment, reply: Reply, question: str) -> Contribution:
    verdict: Verdict = "unreviewed"
    feedback = ""
    unrepeated = folded(reply.text).replace(folded(assignment.task), "").replace(folded(question), "")
    if reply.status == "failed":
        verdict, feedback = "failed", reply.error or ""
    elif reply.status == "refused" or is_refusal(reply.text):
        verdict = "refused"
    elif not any(character.isalpha() for character in unrepeated.replace("your task:", "")):
        verdict, feedback = "poor", "It says nothing beyond the question and the task."
    return Contribution(
        perspective=assignment.persona.id,
        round=assignment.round,
        agent=assignment.role,
        task=assignment.task,
        planned=assignment.planned,
        text=reply.text[:_LONGEST_CONTRIBUTION],
        verdict=verdict,
        feedback=feedback,
    )
