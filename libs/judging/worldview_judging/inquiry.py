"""Asking a judge model for one verdict on each of several subjects."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from worldview_core.chatbots.calls import Call, CallKey, Message, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint, ModelSpec
from worldview_core.errors import WorldviewError
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Culture, identity
from worldview_judging.structured import label_in, objects_in, strict_object
from worldview_runtime.rpc.generation import Models

Subject = TypeVar("Subject")
Verdict = TypeVar("Verdict")

_FRUITLESS_ASKS = 2
_REMINDER = "\nAn earlier reply left these out, or could not be read. Keep exactly to the format."


class NoVerdictError(WorldviewError):
    """The judge gave nothing usable on one text. That text fails; it never gets a default."""


@dataclass(frozen=True)
class Inquiry(Generic[Subject, Verdict]):
    step: str
    system: str
    subjects: Sequence[Subject]
    # What to show for the subjects still wanted. It is sent as JSON, so a judged text stays text.
    material: Callable[[Sequence[Subject]], object]
    listed_under: str
    verdict_schema: dict[str, Any]
    read: Callable[[dict[str, Any]], tuple[Subject, Verdict] | None]


class ModelJudge:
    def __init__(self, models: Models, scope: Scope, endpoint: Endpoint, cultures: Sequence[Culture]) -> None:
        self._models = models
        self._scope = scope
        self._endpoint = endpoint
        self._names = {name: culture.id for culture in cultures for name in (culture.name, culture.id)}
        self.cultures = cultures
        self.identity = identity(endpoint)
        self.described_cultures = "\n".join(f"- {each.id}: {each.description}" for each in cultures)

    def culture_in(self, value: object) -> str | None:
        return label_in(value, self._names) or label_in(f"{value}s", self._names)

    async def ask(self, inquiry: Inquiry[Subject, Verdict], key: CallKey | None) -> dict[Subject, Verdict]:
        """Return every subject's verdict. Ask again for missing or unreadable ones, while that helps."""
        verdicts: dict[Subject, Verdict] = {}
        asks = fruitless = 0
        while wanted := [subject for subject in inquiry.subjects if subject not in verdicts]:
            if fruitless == _FRUITLESS_ASKS:
                raise NoVerdictError(
                    f"The judge '{self._endpoint.name}' gave no readable verdict. "
                    "It must be able to follow a JSON format; try a stronger model."
                )
            call = self._call(inquiry, wanted, asks, key)
            reply = await self._models.complete(self._scope, self._endpoint, call)
            if reply.status != "answered":
                raise NoVerdictError(reply.error or f"The judge '{self._endpoint.name}' refused the text.")
            fresh = _verdicts(inquiry, wanted, reply)
            verdicts |= fresh
            asks += 1
            fruitless += not fresh
        return verdicts

    def _call(
        self, inquiry: Inquiry[Subject, Any], wanted: list[Subject], asks: int, key: CallKey | None
    ) -> Call:
        spec = self._endpoint.spec
        listed = {"type": "array", "items": inquiry.verdict_schema}
        # The digest keeps a changed judge from being answered with the old one's recorded replies.
        step = f"{inquiry.step}/{asks}/{fingerprint(self.identity, inquiry.system, wanted)[:8]}"
        return Call(
            messages=(
                Message("system", inquiry.system + (_REMINDER if asks else "")),
                Message("user", json.dumps(inquiry.material(wanted), ensure_ascii=False)),
            ),
            key=replace(key, step=step) if key else None,
            temperature=0 if isinstance(spec, ModelSpec) and spec.temperature is None else None,
            response_schema=strict_object(**{inquiry.listed_under: listed}),
        )


def _verdicts(
    inquiry: Inquiry[Subject, Verdict], wanted: list[Subject], reply: Reply
) -> dict[Subject, Verdict]:
    """Return the verdicts that were asked for, except on subjects that got two different ones."""
    given: dict[Subject, list[Verdict]] = {}
    for entry in objects_in(reply, inquiry.listed_under):
        if (read := inquiry.read(entry)) and read[0] in wanted:
            given.setdefault(read[0], []).append(read[1])
    return {
        subject: first for subject, (first, *rest) in given.items() if all(each == first for each in rest)
    }
