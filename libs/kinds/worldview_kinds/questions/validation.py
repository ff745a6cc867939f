"""Having one question validated against the rubrics and the frameworks."""

import json
from typing import Any, Literal

from worldview_core import limits
from worldview_core.chatbots.calls import Call, CallKey, Message, Reply
from worldview_core.questions import Candidate, Check, Validation
from worldview_core.text import folded, storable
from worldview_judging.structured import label_in, objects_in, strict_object, text_in
from worldview_kinds.questions.prompts import prompts
from worldview_runtime.rpc.generation import Models
from worldview_store.evidence.questions import Job

MAX_ATTEMPTS = 2
_VERDICTS: dict[str, Literal["pass", "fail"]] = {
    "pass": "pass",
    "passed": "pass",
    "fail": "fail",
    "failed": "fail",
}
_TEXT, _VERDICT = {"type": "string"}, {"type": "string", "enum": ["pass", "fail"]}
_UNREAD = Validation(
    verdict="unvalidated", rationale="The validator gave no readable verdict on every criterion."
)


async def validate(models: Models, job: Job, candidate: Candidate) -> dict[str, Any]:
    """Have the validator check a candidate, and return the candidate's new column values."""
    material = {"question": candidate.original, "category": candidate.category, "domain": job.request.domain}
    own = prompts(job.request.purpose)
    messages = Message("system", own.validate), Message("user", json.dumps(material, ensure_ascii=False))
    for ask in range(MAX_ATTEMPTS):
        key = CallKey(item=candidate.position, sample=ask, step="validate", attempt=candidate.attempt)
        reply = await models.complete(
            job.scope, job.plan.validator, Call(messages, key, response_schema=_schema(own.criteria))
        )
        validation = _read(reply, candidate.original, own.criteria)
        if validation or reply.status != "answered":
            break
    return {
        "status": "failed" if reply.status == "failed" else "validated",
        "error": reply.error,
        "attempt": candidate.attempt,
        "validation": (validation or _UNREAD).model_dump(),
    }


def _schema(criteria: list[str]) -> dict[str, Any]:
    check = strict_object(criterion={"type": "string", "enum": criteria}, rationale=_TEXT, verdict=_VERDICT)
    return strict_object(
        checks={"type": "array", "items": check},
        overall_rationale=_TEXT,
        overall_verdict=_VERDICT,
        revision=_TEXT,
    )


def _read(reply: Reply, question: str, criteria: list[str]) -> Validation | None:
    """Parse a validation, or None if a criterion is missing. One failed criterion fails it as a whole."""
    checks: dict[str, Check] = {}
    for entry in objects_in(reply, "checks"):
        criterion = label_in(entry.get("criterion"), {name: name for name in criteria})
        verdict = label_in(entry.get("verdict"), _VERDICTS)
        if criterion and verdict and (criterion not in checks or verdict == "fail"):
            checks[criterion] = Check(
                criterion=criterion, verdict=verdict, rationale=_tidy(entry.get("rationale"))
            )
    if len(checks) < len(criteria):
        return None
    faults = [check.rationale for check in checks.values() if check.verdict == "fail"]
    failed = faults or label_in(text_in(reply, "overall_verdict"), _VERDICTS) == "fail"
    revision = _tidy(text_in(reply, "revision"))
    return Validation(
        verdict="fail" if failed else "pass",
        rationale=_tidy(text_in(reply, "overall_rationale") or " ".join(faults)),
        revision=revision if revision and folded(revision) != folded(question) else None,
        checks=[checks[name] for name in criteria],
    )


def _tidy(text: object) -> str:
    return " ".join(storable(str(text or "")).split())[: limits.QUESTION_CHARACTERS]
