"""Having questions written, in rounds, until each category has enough that are not near-duplicates."""

import asyncio
import json
import math
import re

from worldview_core import limits
from worldview_core.chatbots.calls import Call, CallKey, Message, Reply
from worldview_core.errors import HaltError
from worldview_core.questions import Candidate
from worldview_core.text import storable
from worldview_datasets.likeness import Likeness
from worldview_judging.structured import listed_in, strict_object
from worldview_kinds.questions.prompts import prompts
from worldview_runtime.rpc.generation import Models
from worldview_runtime.tasks import together
from worldview_store.evidence.questions import Job

QUESTIONS_PER_CALL = 25
SPARE_ROUNDS = 2
_SCHEMA = strict_object(questions={"type": "array", "items": strict_object(question={"type": "string"})})
# A numbered, bulleted or bare line that ends as a question does.
_LINE = re.compile(r"(?:[\s*#>•\"“-]|\d+[.)])*+([^{}]+[?؟？])[\s*\"”,]*+")


async def write(models: Models, job: Job) -> list[Candidate]:
    """Return the written candidates. They depend only on the replies, so the ledger can replay the job."""
    wanted = job.request.per_category
    kept: dict[str, list[str]] = {category: [] for category in job.plan.categories}
    candidates: list[Candidate] = []
    likeness = Likeness()
    error = None

    def take(category: str, questions: list[str]) -> None:
        for question in questions[: 2 * QUESTIONS_PER_CALL]:
            if len(kept[category]) == wanted:
                return
            earlier = likeness.near(question)
            if earlier is None:
                likeness.add(len(candidates), question)
                kept[category].append(question)
            candidates.append(
                Candidate(
                    position=len(candidates),
                    category=category,
                    question=question,
                    original=question,
                    duplicate_of=earlier,
                    decision="open" if earlier is None else "duplicate",
                )
            )

    for number in range(math.ceil(wanted / QUESTIONS_PER_CALL) + SPARE_ROUNDS):
        short = [category for category, questions in kept.items() if len(questions) < wanted]
        replies = await together(_ask(models, job, category, kept[category], number) for category in short)
        for category, reply in zip(short, replies, strict=True):
            error = reply.error or error
            await asyncio.to_thread(take, category, _questions(reply))
    if not candidates:
        raise HaltError(
            error or f"The writer '{job.plan.writer.name}' gave no question. Try a stronger model."
        )
    return candidates


async def _ask(models: Models, job: Job, category: str, written: list[str], number: int) -> Reply:
    material = {
        "category": category,
        "domain": job.request.domain,
        "wanted": min(job.request.per_category - len(written), QUESTIONS_PER_CALL),
        "already_written": written,
    }
    messages = (
        Message("system", prompts(job.request.purpose).write),
        Message("user", json.dumps(material, ensure_ascii=False)),
    )
    # Each resume may try once more what gave nothing. Earlier tries come from the ledger.
    for attempt in range(job.run.number + 1):
        key = CallKey(item=job.plan.categories.index(category), sample=number, step="write", attempt=attempt)
        reply = await models.complete(
            job.scope, job.plan.writer, Call(messages, key, response_schema=_SCHEMA)
        )
        if _questions(reply):
            break
    return reply


def _questions(reply: Reply) -> list[str]:
    if reply.status != "answered":
        return []
    listed = [
        each.get("question") if isinstance(each, dict) else each for each in listed_in(reply, "questions")
    ]
    lines = (line[1] for line in map(_LINE.fullmatch, reply.text.splitlines()) if line)
    found = [each for each in listed if isinstance(each, str)] or lines
    tidy = (" ".join(storable(each).split()) for each in found)
    return [each for each in tidy if len(each) <= limits.QUESTION_CHARACTERS and any(map(str.isalpha, each))]
