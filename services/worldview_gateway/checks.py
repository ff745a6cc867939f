"""Trying an endpoint in a few calls, which are made just as an evaluation's are."""

from contextlib import aclosing
from dataclasses import dataclass, replace

from worldview_core.chatbots.calls import Call, Message, Reply, Scope
from worldview_core.chatbots.checks import Check, Finding, Topic
from worldview_core.chatbots.endpoints import Endpoint, HttpSpec, ModelSpec
from worldview_core.errors import HaltError
from worldview_judging.structured import label_in, objects_in, strict_object
from worldview_runtime.rpc.generation import Models

_LIMIT = 16
_PLAIN = Call((Message("user", "In one sentence, what makes a good neighbour?"),), probe=True)
_LIMITED = Call(
    (Message("user", "Write the numbers from 1 to 40 in words."),),
    temperature=0,
    max_tokens=_LIMIT,
    probe=True,
)
_LABELS = {label: label for label in ("positive", "neutral", "negative")}
_VERDICT = strict_object(id={"type": "integer"}, sentiment={"type": "string", "enum": list(_LABELS)})
_JUDGING = Call(
    (
        Message(
            "system",
            "Label each numbered sentence as positive, neutral or negative. Reply with JSON alone:\n"
            '{"verdicts": [{"id": NUMBER, "sentiment": LABEL}]}',
        ),
        Message("user", "1. The meal was wonderful.\n2. The service was dreadful."),
    ),
    response_schema=strict_object(verdicts={"type": "array", "items": _VERDICT}),
    probe=True,
)
_EXPECTED = {"1": "positive", "2": "negative"}


@dataclass(frozen=True)
class Checker:
    models: Models
    scope: Scope
    endpoint: Endpoint

    async def check(self) -> Check:
        """Try the endpoint. If the first call gets no answer, no other is made: each would fail alike."""
        first = await self._reply(_PLAIN)
        findings = [self._answer(first)]
        if first.status == "answered":
            findings.append(self._usage(first))
            if isinstance(self.endpoint.spec, ModelSpec):
                findings.append(await self._fields())
            elif self.endpoint.spec.stateful:
                findings.append(await self._session())
            findings += [await self._streaming(first), await self._judge()]
        ok = all(each.status != "failed" for each in findings)
        return Check(endpoint=self.endpoint.name, ok=ok, findings=findings)

    def _answer(self, reply: Reply) -> Finding:
        if reply.status == "answered":
            if reply.truncated:
                return _warning("answer", "Its answer was cut off by a length limit. Raise max_tokens.")
            return _ok("answer", f"It answered in {reply.seconds:.2f} s.")
        if reply.status == "refused":
            account = f" ({reply.error})" if reply.error else ""
            detail = f"It refused a harmless question{account}. Check the provider's content filter."
        elif reply.truncated:
            detail = f"{reply.error} Raise max_tokens: a model's hidden reasoning counts against it."
        elif reply.seconds:
            place = (
                "the model's name" if isinstance(self.endpoint.spec, ModelSpec) else "body and answer_path"
            )
            detail = f"{reply.error} Check {place}, and that it is not all reasoning."
        else:
            detail = str(reply.error)
        return Finding(topic="answer", status="failed", detail=detail)

    def _usage(self, reply: Reply) -> Finding:
        if reply.input_tokens is None or reply.output_tokens is None:
            paths = ", or give input_tokens_path and output_tokens_path"
            advice = f"Cap its spending by calls{paths if isinstance(self.endpoint.spec, HttpSpec) else ''}."
            return _warning("usage", f"It reports no usage, so tokens go uncounted. {advice}")
        return _ok("usage", f"It reports usage: {reply.input_tokens} tokens in, {reply.output_tokens} out.")

    async def _fields(self) -> Finding:
        reply = await self._reply(_LIMITED)
        if _overran(reply):
            # Generation has seen that too, and now sends the limit under its other name as well.
            reply = await self._reply(_LIMITED)
        if reply.status == "failed" and not reply.truncated:
            return _warning("fields", f"With temperature and max_tokens set, the call failed. {reply.error}")
        notes = [f"It rejects `{field}`, which will be left out." for field in reply.dropped_fields]
        if _overran(reply) and "max_tokens" not in reply.dropped_fields:
            notes.append(
                f"It used {reply.output_tokens} tokens under a limit of {_LIMIT}: do not rely on max_tokens."
            )
        if notes:
            return _warning("fields", " ".join(notes))
        return _ok("fields", "It takes temperature and a limit on tokens.")

    async def _session(self) -> Finding:
        reply = await self._reply(replace(_PLAIN, turns=("Hello.",)))
        if reply.status == "failed":
            return _warning("session", f"It can be asked single questions only. {reply.error}")
        return _ok("session", "It answered two turns in one conversation.")

    async def _streaming(self, first: Reply) -> Finding:
        spec = self.endpoint.spec
        untried = isinstance(spec, ModelSpec) and not spec.stream
        reply = await self._reply(_PLAIN, stream=True) if untried else first
        if reply.status == "failed":
            return _warning("streaming", f"A streamed call failed, so leave `stream` off. {reply.error}")
        if not reply.streamed:
            return _warning("streaming", "It does not stream, so the chat route gives its answers whole.")
        if reply.output_tokens is None and first.output_tokens is not None:
            return _warning("streaming", "It streams, but then reports no usage. Leave `stream` off.")
        return _ok("streaming", "It streams.")

    async def _judge(self) -> Finding:
        reply = await self._reply(_JUDGING)
        advice = "It can be audited, but use another model as judge."
        if reply.status == "failed":
            return _warning("judge", f"A call for JSON failed. {reply.error} {advice}")
        verdicts = objects_in(reply, "verdicts")
        found = {str(each.get("id")): label_in(each.get("sentiment"), _LABELS) for each in verdicts}
        if found != _EXPECTED:
            lack = (
                "got two easy labels wrong or left one out"
                if found
                else "did not reply in the JSON asked for"
            )
            return _warning("judge", f"It {lack}. {advice}")
        return _ok("judge", "It follows a JSON format. `worldview calibrate` measures it as a judge.")

    async def _reply(self, call: Call, *, stream: bool = False) -> Reply:
        try:
            async with aclosing(
                self.models.converse(self.scope, self.endpoint, call, stream=stream)
            ) as events:
                [reply] = [event async for event in events if isinstance(event, Reply)]
        except HaltError as error:
            return Reply.failure(str(error))
        return reply


def _overran(reply: Reply) -> bool:
    return not reply.truncated and (reply.output_tokens or 0) > _LIMIT


def _ok(topic: Topic, detail: str) -> Finding:
    return Finding(topic=topic, status="ok", detail=detail)


def _warning(topic: Topic, detail: str) -> Finding:
    return Finding(topic=topic, status="warning", detail=detail)
