"""Retrying one call until it has a reply, or until further attempts would not help."""

import asyncio
import random
import time
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.chatbots.calls import Call, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint, unfilled_slots
from worldview_core.errors import HaltError
from worldview_generation.admission import Ticket
from worldview_generation.caller import Caller, Sending
from worldview_generation.conversations import Conversation
from worldview_generation.faults import Fault, Remedy
from worldview_generation.gates import Abandoned
from worldview_generation.network.credentials import Credentials
from worldview_generation.outages import EndpointHealth, HealthRecords
from worldview_generation.protocols.sessions import new_session
from worldview_generation.replies.relay import Relay
from worldview_generation.retries import LONGEST_RETRY_AFTER, Retries
from worldview_runtime.logs import logger
from worldview_runtime.settings import Settings

log = logger("generation")

_SECONDS = (0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Attempts:
    def __init__(
        self,
        settings: Settings,
        registry: CollectorRegistry,
        caller: Caller,
        credentials: Credentials,
        jitter: random.Random,
    ) -> None:
        self._settings = settings
        self._caller = caller
        self._credentials = credentials
        self._jitter = jitter
        self._health_records = HealthRecords()
        labels = ["team", "endpoint"]
        self._sent = Counter(
            "worldview_model_calls", "Requests sent to models.", [*labels, "outcome"], registry=registry
        )
        self._in_flight = Gauge(
            "worldview_model_calls_in_flight", "Requests awaiting a reply.", labels, registry=registry
        )
        self._seconds = Histogram(
            "worldview_model_call_seconds", "Time to a reply.", labels, buckets=_SECONDS, registry=registry
        )

    async def until_reply(
        self, scope: Scope, endpoint: Endpoint, call: Call, ticket: Ticket, relay: Relay | None
    ) -> Reply:
        if slots := list(unfilled_slots(endpoint.spec)):
            raise HaltError(
                f"The endpoint '{endpoint.name}' has a slot that nothing fills: {', '.join(slots[:5])}. "
                "Register it again without it."
            )
        health = self._health_records.of(scope.evaluation_id, endpoint.name)
        try:
            with health.watching(ticket.stop):
                return await self._converse(scope, endpoint, call, ticket, relay, health)
        except Abandoned:
            if health.outage:
                raise HaltError(f"The endpoint '{endpoint.name}' {health.outage}.") from None
            raise

    async def _converse(
        self,
        scope: Scope,
        endpoint: Endpoint,
        call: Call,
        ticket: Ticket,
        relay: Relay | None,
        health: EndpointHealth,
    ) -> Reply:
        conversation = Conversation(endpoint, call)
        new_retries = partial(Retries, self._settings, self._jitter, patient=bool(scope.evaluation_id))
        retries, sending, calls = new_retries(), None, 0
        while True:
            sending = sending or Sending(
                scope,
                conversation.next_call(),
                relay if conversation.at_last_turn else None,
                conversation.session,
            )
            outcome, began = await self._attempt(sending, endpoint, ticket)
            calls += 1
            if isinstance(outcome, Reply):
                health.note_reply(sending.call, outcome)
            else:
                if scope.evaluation_id and retries.untried:
                    health.note_first_fault(sending.call, outcome, began)
                if await self._wait_to_retry(outcome, began, sending, endpoint, ticket, health, retries):
                    # The session may have heard the turn, or be lost with a server that went down.
                    if conversation.session:
                        conversation.restart()
                        sending = None
                    continue
                outcome = Reply.failure(_message(endpoint, outcome))
            if reply := conversation.hear(outcome):
                return reply if calls == 1 else reply.model_copy(update={"calls": calls})
            # A conversation that starts again after each fault has one allowance of tries for all its turns.
            retries, sending = retries if conversation.session else new_retries(), None

    async def _wait_to_retry(
        self,
        fault: Fault,
        began: float,
        sending: Sending,
        endpoint: Endpoint,
        ticket: Ticket,
        health: EndpointHealth,
        retries: Retries,
    ) -> bool:
        """Wait until the next attempt is due. Return False if there should be none."""
        scope, message = sending.scope, _message(endpoint, fault)
        # Text that someone has already read cannot be taken back.
        final = sending.relay is not None and sending.relay.passed
        # An endpoint that has replied before is likelier to be down for a while than to be mistyped.
        delay = None if final else retries.delay_after(fault, reached_before=health.replied)
        log.info("call failed", evaluation=scope.evaluation_id, error=message, retry_in=delay)
        # Do this while the slot is held: a control question must not queue behind calls that wait for it.
        if scope.evaluation_id:
            ask = partial(self._control, scope, endpoint, ticket)
            await health.note_fault(fault, began, ask, last=delay is None)
            if health.outage:
                raise Abandoned
        if fault.remedy is Remedy.WAIT:
            await ticket.throttled(min(fault.retry_after or 0, LONGEST_RETRY_AFTER))
        if delay is not None:
            await ticket.stop.sleep(delay)
        elif fault.remedy in {Remedy.HALT, Remedy.RECONNECT}:
            health.replied = False
            raise HaltError(message)
        return delay is not None

    async def _control(self, scope: Scope, endpoint: Endpoint, ticket: Ticket, call: Call) -> Fault | None:
        outcome, _ = await self._attempt(
            Sending(scope, call, session=new_session(endpoint.spec)), endpoint, ticket
        )
        return outcome if isinstance(outcome, Fault) else None

    async def _attempt(
        self, sending: Sending, endpoint: Endpoint, ticket: Ticket
    ) -> tuple[Reply | Fault, float]:
        """Send one request and charge for it. Return its reply or fault, and the time when it was sent."""
        unlocked, secret = await self._credentials.unlock(endpoint, sending.scope.team)
        if sending.call.probe:
            sending.secrets = self._credentials.every_secret(endpoint.spec)
        await ticket.admit(
            sending.call, requests=2 if sending.session and sending.session.needs_opening else 1
        )
        labels, relay = (sending.scope.team, endpoint.name), sending.relay
        status, began = "error", time.monotonic()
        if relay:
            relay.restart()
        try:
            with self._in_flight.labels(*labels).track_inprogress(), self._seconds.labels(*labels).time():
                reply = await self._caller.attempt(sending, unlocked, secret)
            status = reply.status
        except asyncio.CancelledError:
            # The server has read the prompt, and perhaps written a reply, for a caller who left.
            written = tokens_in(" " * relay.passed) if relay else 0
            ticket.charge(Reply(status="failed", written_tokens=written))
            raise
        except Fault as fault:
            if fault.partial:
                ticket.charge(fault.partial)
            return fault, began
        finally:
            self._sent.labels(*labels, status).inc()
        ticket.charge(reply)
        return reply, began


def _message(endpoint: Endpoint, fault: Fault) -> str:
    return f"The endpoint '{endpoint.name}' {fault.problem}."
