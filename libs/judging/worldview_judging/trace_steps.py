"""Which of a trace's steps answered the user.

A chatbot may call a model to route a question, rewrite it, answer it, grade the answer and give the chat a
title. A step holds digests and no text, so it can be stored until the rest of its trace has arrived.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

# A step with so many signs of another job is never the answer.
RULED_OUT = 2

_CONFIRMED = -1
_WORD = re.compile(r"\w+")
_QUOTED_WORDS = 5

# `either` is a call unless another lies below it. An `other` span counts only as its trace's sole root.
Role = Literal["call", "agent", "either", "other"]
# `lost` is a reply that was not recorded, and `none` is no reply, as with a call to a tool.
Outcome = Literal["answered", "failed", "lost", "none"]


@dataclass(slots=True)
class Step:
    """A span or an observation. It is stored as JSON, so a new field needs a default."""

    id: str
    span: str
    parent: str | None = None
    role: Role = "other"
    outcome: Outcome = "none"
    ended: float = 0
    # For each choice that it returned: a digest of that with its question, and of that alone.
    keys: list[str] = field(default_factory=list)
    echoes: list[str] = field(default_factory=list)
    question: str = ""
    # A digest that calls with the same job share. `instructed` says that it comes from a system prompt.
    job: str = ""
    instructed: bool = False
    # The echo of the answer that the user had seen before this question.
    follows: str | None = None
    # How many signs of another job its texts show, and how many its name or kind gives it and all below it.
    signs: int = 0
    marks: int = 0
    # A checksum of its reply's first words, the reply's length, and the steps whose replies its prompt holds.
    opening: int | None = None
    length: int = 0
    quotes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Choice:
    answers: list[Step]
    # A span above an answer has yet to arrive, and may show that it is none.
    provisional: bool
    # The answers that show a sign of another job.
    doubtful: list[Step]


def opening_of(text: str) -> int | None:
    return next(_phrases(text[:500]), None)


def note_quotes(steps: Sequence[Step], prompts: Iterable[tuple[Step, str]]) -> None:
    """Record in each step of `prompts` the earlier replies that its prompt holds."""
    replies = {each.opening: each for each in steps if each.opening is not None and each.role != "other"}
    for step, prompt in prompts if len(steps) > 1 and replies else ():
        found = (replies[each] for each in replies.keys() & _phrases(prompt))
        earlier = (each.id for each in found if each.opening != step.opening and each.ended <= step.ended)
        step.quotes = list(islice(earlier, 10))


def choose(steps: Sequence[Step]) -> Choice:
    """Return the steps that answered a user. `steps` are in the order of their arrival."""
    tree = _Tree(steps)
    calls, wrappers = _roles(steps, tree)
    doubts = _doubts(steps, calls, wrappers, tree)
    echoed = {echo for each in calls for echo in each.echoes}
    candidates = _eligible_calls(calls, doubts) + [
        each
        for each in wrappers
        if each.keys and doubts[each.id] < RULED_OUT and echoed.isdisjoint(each.echoes)
    ]
    called = {each.id for each in calls}
    # The sort is stable, so of two that are alike in all of this the later to arrive comes first.
    candidates.reverse()
    ranked = sorted(
        candidates,
        key=lambda each: (doubts[each.id], each.id not in called, -each.ended, each.outcome != "answered"),
    )
    answers = _turns(ranked, steps, doubts, called)
    return Choice(
        answers,
        provisional=any(each.id not in tree.rooted for each in answers),
        doubtful=[each for each in answers if doubts[each.id] > 0],
    )


class _Tree:
    """What each step has above and below it, found in linear time."""

    def __init__(self, steps: Sequence[Step]) -> None:
        spans = {each.span for each in steps}
        children: defaultdict[str | None, list[Step]] = defaultdict(list)
        for each in steps:
            children[each.parent if each.parent in spans else None].append(each)
        self.marks = {each.id: each.marks for each in steps}
        self.rooted = {each.id for each in steps if each.parent is None}
        downward = children.pop(None, [])
        for parent in downward:
            for each in children.pop(parent.span, []):
                self.marks[each.id] = max(each.marks, self.marks[parent.id])
                if parent.id in self.rooted:
                    self.rooted.add(each.id)
                downward.append(each)
        self.calls_below: Counter[str | None] = Counter()
        for each in reversed(downward):
            if each.parent:
                self.calls_below[each.parent] += self.calls_below[each.span] + _is_call(each)


def _is_call(step: Step) -> bool:
    return step.role in ("call", "either") and step.outcome != "none"


def _roles(steps: Sequence[Step], tree: _Tree) -> tuple[list[Step], list[Step]]:
    """Return the model calls, and the steps that only pass a reply on, as an agent or a gateway does."""
    repeats = Counter(echo for each in steps if _is_call(each) for echo in set(each.echoes))
    roots = [each for each in steps if each.role == "other" and each.parent is None and each.echoes]
    calls, wrappers = [], roots[: len(roots) == 1]
    for each in steps:
        passes_on = each.role == "either" or any(repeats[echo] > 1 for echo in each.echoes)
        if _is_call(each) and not (passes_on and tree.calls_below[each.span]):
            calls.append(each)
        elif each.role != "other" and each.outcome != "none":
            wrappers.append(each)
    return calls, wrappers


def _doubts(steps: Sequence[Step], calls: list[Step], wrappers: list[Step], tree: _Tree) -> dict[str, int]:
    by_id = {each.id: each for each in steps}
    own = {each.id: each.signs + tree.marks[each.id] for each in steps}
    doubts = dict(own)
    # What a span above every call gave out is what the user saw.
    outermost = [each for each in wrappers if each.parent is None]
    shown = outermost[: len(outermost) == 1] + [
        each for each in steps if tree.calls_below[each.span] >= len(calls)
    ]
    seen = {
        mark
        for each in shown
        if each.outcome == "answered" and own[each.id] < RULED_OUT
        for mark in (*each.echoes, each.opening)
    } - {None}
    for each in calls:
        quoted = (by_id[other] for other in each.quotes if other in by_id and not own[other])
        if not seen.isdisjoint((*each.echoes, each.opening)):
            doubts[each.id] = _CONFIRMED
        # A short remark on an answer, as a grader or a title writer makes.
        elif any(each.length < other.length and each.follows not in other.echoes for other in quoted):
            doubts[each.id] += 1
    return doubts


def _eligible_calls(calls: list[Step], doubts: dict[str, int]) -> list[Step]:
    """Return the calls with replies, less failures that a retry fixed and doubtful ones before a lost one."""
    calls = sorted((each for each in calls if doubts[each.id] < RULED_OUT), key=lambda each: each.ended)
    answered = {each.question: each.ended for each in calls if each.outcome == "answered"}
    lost = max((each.ended for each in calls if each.outcome == "lost" and not doubts[each.id]), default=0)
    return [
        each
        for each in calls
        if each.keys
        and not (each.outcome == "failed" and answered.get(each.question, -1) >= each.ended)
        and not (doubts[each.id] > 0 and each.ended < lost)
    ]


def _turns(ranked: list[Step], steps: Sequence[Step], doubts: dict[str, int], called: set[str]) -> list[Step]:
    """Return the best step, and similar ones for other questions: a trace may hold a whole chat or batch."""
    if not ranked:
        return []
    best, answers, questions = ranked[0], ranked[:1], {ranked[0].question}
    followed = {each.follows for each in steps}
    quoted = {other for each in steps for other in each.quotes}
    for each in ranked[1:]:
        alike = (each.job, each.id in called) == (best.job, best.id in called) and (
            each.instructed or (doubts[each.id] <= doubts[best.id] and each.id not in quoted)
        )
        seen = not followed.isdisjoint(each.echoes) and (doubts[each.id] <= 0 or each.job == best.job)
        if seen or (alike and each.question not in questions):
            answers.append(each)
            questions.add(each.question)
    return answers


def _phrases(text: str) -> Iterator[int]:
    words = _WORD.findall(text.casefold())
    for start in range(len(words) - _QUOTED_WORDS + 1):
        yield zlib.crc32(" ".join(words[start : start + _QUOTED_WORDS]).encode())
