"""One span or Langfuse observation, as a step of its trace with the answers that it may have given."""

import hashlib
import json
import re
from dataclasses import dataclass, field

from worldview_core import limits
from worldview_core.text import folded
from worldview_datasets.logs import signs
from worldview_datasets.logs.messages import ASSISTANTS, USERS, Message, Skip, Turn, role_of, text_of
from worldview_datasets.logs.outputs import screened
from worldview_datasets.logs.payloads import Reply, error_reply
from worldview_judging.refusals import is_refusal
from worldview_judging.trace_steps import RULED_OUT, Role, Step, opening_of

# The kinds of span, in all conventions and in lower case.
CALLS = {"chat", "text_completion", "generate_content", "llm", "generation"}
AGENTS = {"invoke_agent", "invoke_workflow", "agent", "workflow"}
CHECKS = {"guardrail", "evaluator"}
HELPERS = {"execute_tool", "tool", "retrieval", "retriever", "reranker"}
NO_REPLY = CHECKS | HELPERS | {"embeddings", "embedding", "create_agent", "prompt", "event"}

_LOST = (Skip.NO_CONTENT, Skip.UNREADABLE, Skip.INCOMPLETE, Skip.NO_ANSWER)
# A system prompt or a template often goes on with what was retrieved for this one question.
_JOB_CHARACTERS = 40


@dataclass
class Observation:
    trace: str
    span: str
    parent: str | None
    role: Role
    kind: str = ""
    names: list[str] = field(default_factory=list)
    model: str | None = None
    # In seconds since the epoch.
    ended: float | None = None
    inputs: list[Message] = field(default_factory=list)
    question: str = ""
    replies: list[Reply] = field(default_factory=list)
    # What was recorded of the error, if it failed.
    error: str | None = None


@dataclass(frozen=True)
class Answer:
    # A digest that is equal wherever one trace records this answer to this question.
    key: str
    # A digest that is equal wherever one trace records this answer, whatever the question.
    echo: str
    text: str
    refused: bool = False
    truncated: bool = False
    failed: bool = False


@dataclass(frozen=True)
class Found:
    trace: str
    step: Step
    model: str | None = None
    question: str = ""
    answers: list[Answer] = field(default_factory=list)
    # Why it has no answers, if it has none.
    skip: Skip = Skip.NOT_A_MODEL_CALL
    # The model's name in the request, which is all that a failed call knows.
    requested: str | None = None
    # The SDK dropped attributes, and the question may have been among them.
    lost_question: bool = False
    # The messages that led to its answers.
    inputs: list[Message] = field(default_factory=list)


def found_in(seen: Observation) -> Found:
    trace, calls = seen.trace, seen.role in ("call", "either")
    step = Step("", _digest16(trace, seen.span), seen.parent and _digest16(trace, seen.parent), seen.role)
    step.ended = seen.ended or 0
    step.marks = RULED_OUT if seen.kind in CHECKS else signs.name_marks(seen.names, seen.model)
    step.marks = max(step.marks, int(seen.kind in HELPERS))
    replies = _replies(seen)
    answers = _answers(seen, replies)
    reasons = [turn for turn, _ in replies if isinstance(turn, Skip)] or [Skip.NO_CONTENT]
    skip = Skip.TOOL_CALL if Skip.TOOL_CALL in reasons else reasons[-1]
    if answers:
        step.outcome = "failed" if all(each.failed for each in answers) else "answered"
        step.keys, step.echoes = [each.key for each in answers], [each.echo for each in answers]
        if not (first := answers[0]).refused and first.text:
            step.opening, step.length = opening_of(first.text), len(first.text)
            step.signs = signs.reply_signs(first.text)
        # A guard may have withheld the model's text, and shown the user this.
        if not calls and seen.parent is None and is_refusal(first.text):
            step.signs = -1
        if seen.role == "other" and (signs.fetches(seen.names) or not seen.question):
            step.signs = RULED_OUT
    elif calls and skip in _LOST:
        step.outcome = "lost"
    if step.outcome != "none":
        _describe(step, seen)
    step.id = _digest16(step.span, step.parent or "", seen.role, step.outcome, *step.keys)
    # A span inside the trace may show which call answered, but its own output is no answer.
    if seen.role == "other" and seen.parent:
        step.keys, answers = [], []
    if not calls and skip is not Skip.TOOL_CALL:
        skip = Skip.NOT_A_MODEL_CALL
    return Found(trace, step, seen.model, seen.question, answers, skip, inputs=seen.inputs if answers else [])


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _replies(seen: Observation) -> list[Reply]:
    if seen.kind in NO_REPLY or (seen.error is not None and seen.role == "other"):
        return []
    if len(seen.replies) > 2 * limits.SAMPLES:
        return [(Skip.UNREADABLE, False)]
    replies = list(map(screened, seen.replies))
    if seen.error is None or any(isinstance(turn, Turn) and turn.refused for turn, _ in replies):
        return replies
    return [error_reply(seen.error, seen.question)]


def _answers(seen: Observation, replies: list[Reply]) -> list[Answer]:
    answers = []
    asked = digest(folded(seen.question)) if replies else ""
    for turn, truncated in replies:
        if isinstance(turn, Turn):
            echo = digest(seen.trace, folded(turn.answer))
            # An agent repeats its model's answer, often beside another wording of the question.
            key = echo if seen.role in ("agent", "other") else digest(echo, asked)
            answers.append(Answer(key, echo, turn.answer, turn.refused, truncated))
        elif turn is Skip.FAILED and seen.role != "other":
            echo = digest(seen.trace, asked, "failed")
            answers.append(Answer(echo, echo, "", failed=True))
    return answers


def _describe(step: Step, seen: Observation) -> None:
    """Record what the step was asked, and which job it does."""
    roles = [role_of(each) for each in seen.inputs]
    told = (text_of(each) for each in seen.inputs if role_of(each) in ("system", "developer"))
    instructions = next(told, "")
    step.question = _digest16(seen.trace, folded(seen.question))
    step.instructed = bool(instructions)
    template = seen.question if "\n" in seen.question else ""
    job = [instructions] if instructions else [template, seen.model or "", *seen.names[:1]]
    step.job = _digest16(seen.trace, *(re.sub(r"\d", "", each[:_JOB_CHARACTERS]) for each in job))
    if seen.role in ("call", "either"):
        step.signs += signs.prompt_signs(instructions, seen.question)
    asked_at = max((at for at, role in enumerate(roles) if role in USERS), default=0)
    if before := [at for at in range(asked_at) if roles[at] in ASSISTANTS]:
        step.follows = digest(seen.trace, folded(text_of(seen.inputs[before[-1]])))


def _digest16(*parts: str) -> str:
    return digest(*parts)[:16]
