"""One attempt at a call, in whichever protocol the endpoint speaks."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from worldview_core import limits
from worldview_core.chatbots.calls import Call, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint, EndpointSpec, ModelSpec
from worldview_core.text import storable
from worldview_generation.dialects import LIMIT, Lessons, Negotiation
from worldview_generation.faults import ALLOW_LONGER, Fault, Remedy, Symptom
from worldview_generation.network import oauth
from worldview_generation.network.credentials import Credentials
from worldview_generation.network.transport import OnPart, Request, Transport
from worldview_generation.protocols.protocol import ChatProtocol
from worldview_generation.protocols.registry import protocol_of
from worldview_generation.protocols.sessions import Session
from worldview_generation.replies.codes import status_and_codes
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.relay import Relay
from worldview_generation.replies.responses import Response
from worldview_generation.replies.statuses import (
    KeyFault,
    fault_from_event,
    fault_from_status,
    reply_from_error,
)
from worldview_runtime import tracing

AUDIT_HEADER = "X-WorldView-Audit"
_TOOL_CALLS = {"tool_calls", "function_call", "tool_use"}


@dataclass
class Sending:
    """One turn of a call, with the state that its attempts share."""

    scope: Scope
    call: Call
    relay: Relay | None = None
    session: Session | None = None
    headers: dict[str, str] = field(default_factory=dict)
    negotiation: Negotiation | None = None
    # An endpoint check reads these: the secrets that the current attempt sent, and its response.
    secrets: list[str] = field(default_factory=list)
    response: Response | None = None


class Caller:
    def __init__(
        self, transport: Transport, credentials: Credentials, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._transport = transport
        self._credentials = credentials
        self._oauth_client = oauth.clients(transport, clock)
        self._lessons = Lessons(clock)

    async def attempt(self, sending: Sending, endpoint: Endpoint, secret: str | None) -> Reply:
        """Make one attempt and return its reply, or raise a Fault."""
        call = sending.call
        if mark := "check" if call.probe else sending.scope.evaluation_id:
            sending.headers[AUDIT_HEADER] = mark
        sending.response = None
        try:
            reply = await (self._traced if tracing.enabled() else self._complete)(sending, endpoint, secret)
        except Fault as fault:
            # A check reports what an evaluation would wait out.
            if call.probe and fault.remedy in {Remedy.RETRY, Remedy.WAIT}:
                fault.remedy = Remedy.GIVE_UP
            if sending.response:
                fault.problem = _with_error_codes(fault.problem, sending.response, sending.secrets)
            raise
        if sending.response and reply.status == "refused":
            return reply.model_copy(update={"error": status_and_codes(sending.response, sending.secrets)})
        return reply

    async def _traced(self, sending: Sending, endpoint: Endpoint, secret: str | None) -> Reply:
        key = sending.call.key
        with tracing.span(f"chat {endpoint.model}", "CLIENT") as note:
            note({"gen_ai.operation.name": "chat", "gen_ai.request.model": endpoint.model})
            note({"worldview.endpoint": endpoint.name, "worldview.step": key.step if key else None})
            sending.headers |= tracing.headers()
            try:
                reply = await self._complete(sending, endpoint, secret)
            except Fault as fault:
                note({"worldview.problem": fault.problem})
                raise
            note({"worldview.outcome": reply.status, "gen_ai.usage.input_tokens": reply.input_tokens})
            note({"gen_ai.usage.output_tokens": reply.output_tokens})
            return reply

    async def _complete(self, sending: Sending, endpoint: Endpoint, secret: str | None) -> Reply:
        started = time.monotonic()
        reply = await self._send_authorised(sending, endpoint.spec, secret)
        text = storable(reply.text)
        changes = {
            "text": text[: limits.TEXT_CHARACTERS],
            "truncated": reply.truncated or len(text) > limits.TEXT_CHARACTERS,
            "seconds": time.monotonic() - started,
        }
        if reply.status == "answered" and not text.strip():
            cause = "reached its token limit before answering" if reply.truncated else "gave an empty answer"
            changes |= {"status": "failed", "error": f"The endpoint '{endpoint.name}' {cause}."}
        return reply.model_copy(update=changes)

    async def _send_authorised(self, sending: Sending, spec: EndpointSpec, secret: str | None) -> Reply:
        client = self._oauth_client(spec.oauth, secret) if spec.oauth and secret else None
        token = await client.token() if client else None
        key = token.value if token else secret
        if token:
            sending.secrets.append(token.value)
        try:
            reply = await self._send(sending, spec, key)
        except KeyFault:
            if client and token:
                problem = "rejected a new OAuth token. Check the scope and audience, and the client's rights"
                raise Fault(problem, Remedy.ADAPT if client.discard(token) else Remedy.HALT) from None
            if self._credentials.secret(spec) != secret:
                raise Fault("rejected a key that has since been rotated", Remedy.ADAPT) from None
            raise
        if token:
            token.on_trial = False
        return reply

    async def _send(self, sending: Sending, spec: EndpointSpec, key: str | None) -> Reply:
        call, protocol = sending.call, protocol_of(spec, sending.session)
        if opening := protocol.opening(call, key):
            await self._open(sending, spec, opening)
        stream = sending.relay is not None or (isinstance(spec, ModelSpec) and spec.stream)
        wanted = protocol.negotiable(call, stream=stream)
        if isinstance(spec, ModelSpec) and not sending.negotiation:
            sending.negotiation = Negotiation(self._lessons, sending.scope, spec, wanted)
        negotiation = sending.negotiation
        fields, dropped = negotiation.fields() if negotiation else ({}, ())
        request = protocol.request(call, key, fields, stream=stream)
        response = await self._exchange(sending, spec, request, _relaying(sending.relay, protocol))
        if response.succeeded:
            reading = Reading(streamed=response.streamed)
            reply = _reply(call, protocol, response, reading)
            if negotiation:
                negotiation.succeeded(fields, None if reply.truncated else reading.usage.limited)
            dropped = tuple(sorted({*dropped, *protocol.unsent(call)}))
            return reply.model_copy(update={"dropped_fields": dropped}) if dropped else reply
        if stopped := reply_from_error(response.status, response.error_text, call, spec.credential):
            # An error reports no usage, but a model that reached its limit has written that much.
            return stopped.model_copy(
                update={"written_tokens": wanted.get(LIMIT, 0) if stopped.truncated else 0}
            )
        if negotiation and (blamed := negotiation.adapt(call, fields, response)):
            raise Fault(f"does not take the field {', '.join(blamed)}", Remedy.ADAPT)
        raise fault_from_status(response, time.time())

    async def _open(self, sending: Sending, spec: EndpointSpec, request: Request) -> None:
        try:
            response = await self._exchange(sending, spec, request, None)
            if not response.succeeded:
                reply_from_error(response.status, response.error_text, sending.call, spec.credential)
                raise fault_from_status(response, time.time())
            if sending.session and sending.session.problem:
                raise Fault(sending.session.problem, Remedy.GIVE_UP)
        except Fault as fault:
            fault.problem = f"could not open a session: it {fault.problem}"
            raise

    async def _exchange(
        self, sending: Sending, spec: EndpointSpec, request: Request, on_part: OnPart
    ) -> Response:
        request.headers.update(sending.headers)
        if sending.session:
            sending.session.add_cookies(request)
        sending.response = None
        try:
            response = await self._transport.exchange(request, spec.timeout_seconds, on_part)
        except Fault as fault:
            # Only an endpoint's timeout can be set: those of webhooks and token servers are fixed.
            if fault.symptom is Symptom.SILENCE:
                fault.problem += f". {ALLOW_LONGER}"
            raise
        if sending.call.probe:
            sending.response = response
            if sending.session and isinstance(sending.session.id, str):
                sending.secrets.append(sending.session.id)
        if sending.session:
            sending.session.note(request, response)
        return response


def _with_error_codes(problem: str, response: Response, secrets: list[str]) -> str:
    status, codes = f"HTTP {response.status}", status_and_codes(response, secrets)
    return problem.replace(status, codes, 1) if status in problem else f"{problem} ({codes})"


def _relaying(relay: Relay | None, protocol: ChatProtocol[Any]) -> OnPart:
    if relay is None:
        return None
    reading = Reading(streamed=True)

    def pass_on(part: Response) -> None:
        protocol.read(reading, part)
        relay.follow(reading, len(part.body))

    return pass_on


def _reply(call: Call, protocol: ChatProtocol[Any], response: Response, reading: Reading) -> Reply:
    """Read the reply from a response with a success status. Its body may still report an error."""
    try:
        protocol.read(reading, response)
        credential = protocol.spec.credential
        if reading.error and (stopped := reply_from_error(200, reading.error.error_text, call, credential)):
            return reading.reply().model_copy(
                update=stopped.model_dump(include={"status", "text", "truncated"})
            )
        if not reading.refused:
            if reading.error:
                raise fault_from_event(reading.error)
            protocol.check_whole(reading, response)
            if reading.finish_reasons & _TOOL_CALLS and not reading.reply().text.strip():
                raise Fault("called a tool in place of an answer, and no tool is run here", Remedy.GIVE_UP)
    except Fault as fault:
        written = reading.reply()
        fault.partial = written if written.written_tokens or written.output_tokens else None
        raise
    return reading.reply()
