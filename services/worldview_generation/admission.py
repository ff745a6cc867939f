"""Admission of every call, under the limits on concurrency, request and token rates, and budgets."""

import asyncio
import math
import secrets
import time
from functools import partial
from weakref import WeakValueDictionary

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.chatbots.calls import Call, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import BudgetError
from worldview_generation.gates import Gate, SharedGate, Stop
from worldview_store.calls import budgets, capacity
from worldview_store.calls.group_commit import GroupCommit

# What a reply with no cap is expected to take of the token rate, until it is known.
_USUAL_REPLY_TOKENS = 256
# One call at a time may ask the store when to go out, for each this many requests a minute.
_REQUESTS_PER_PACER_SLOT = 3000


class Admission:
    def __init__(self, writes: GroupCommit, lease_seconds: float) -> None:
        self.writes = writes
        self._lease_seconds = lease_seconds
        self._gates: dict[tuple[str, str], SharedGate] = {}
        self._pacers: WeakValueDictionary[tuple[str, str], Gate] = WeakValueDictionary()
        self._leasing: set[asyncio.Task[None]] = set()

    def ticket(self, scope: Scope, endpoint: Endpoint, stop: Stop) -> "Ticket":
        return Ticket(self, scope, endpoint, stop)

    def gate(self, team: str, name: str) -> SharedGate:
        key = team, name
        if key not in self._gates:
            self._gates[key] = SharedGate(self.writes, key, secrets.token_hex(8), self._lease_seconds)
            task = asyncio.create_task(self._gates[key].keep_leased(partial(self._gates.pop, key)))
            self._leasing.add(task)
            task.add_done_callback(self._leasing.discard)
        return self._gates[key]

    def pacer(self, team: str, endpoint: Endpoint) -> Gate:
        width = math.ceil((endpoint.spec.requests_per_minute or 1) / _REQUESTS_PER_PACER_SLOT)
        return self._pacers.setdefault((team, endpoint.name), Gate(width))

    async def close(self, seconds: float) -> None:
        """Give the slots back once the calls have ended, so that no other replica waits out their lease."""
        await asyncio.wait([asyncio.ensure_future(self.writes.flush()), *self._leasing], timeout=seconds)


class Ticket:
    """One call's admission. It keeps its slots between turns and retries, to spare a struggling server."""

    def __init__(self, admission: Admission, scope: Scope, endpoint: Endpoint, stop: Stop) -> None:
        self._admission = admission
        self._scope = scope
        self._endpoint = endpoint
        self.stop = stop
        self._held: list[tuple[SharedGate, int]] = []
        self._input_tokens = 0
        self._expected_tokens = 0

    async def admit(self, call: Call, requests: int) -> None:
        """Wait until one attempt, of this many requests, may go out. It then counts as one call."""
        scope, spec = self._scope, self._endpoint.spec
        self._input_tokens = sum(tokens_in(message.content) for message in call.messages)
        if not self._held:
            if scope.max_concurrency:
                await self._enter(f"evaluation {scope.evaluation_id}", scope.max_concurrency)
            await self._enter(self._endpoint.name, spec.max_concurrency)
        while (paused := self._held[-1][0].resumes_at - time.monotonic()) > 0:
            await self.stop.sleep(paused)
        if spec.requests_per_minute or spec.tokens_per_minute:
            await self._pace(call, requests)
        self.stop.check()
        reservation = budgets.Reservation(scope, None if spec.priced else self._endpoint.name)
        if refusal := await self._admission.writes.add(budgets.settle, reservation):
            raise BudgetError(refusal)

    def charge(self, reply: Reply) -> None:
        """Charge the reply's tokens. This commits before any later reservation, and the reply's record."""
        spec, writes = self._endpoint.spec, self._admission.writes
        used_in = self._input_tokens if reply.input_tokens is None else reply.input_tokens
        used_out = reply.written_tokens if reply.output_tokens is None else reply.output_tokens
        tokens = used_in + used_out
        charge = budgets.Charge(
            self._scope, reply.input_tokens, reply.output_tokens, tokens, spec.cost(used_in, used_out)
        )
        writes.add(budgets.settle, charge).cancel()
        if spec.tokens_per_minute:
            seconds = (tokens - self._expected_tokens) * 60 / spec.tokens_per_minute
            writes.add(capacity.correct_tokens, (self._scope.team, self._endpoint.name, seconds)).cancel()

    async def throttled(self, retry_after: float) -> None:
        """Slow down all calls to the endpoint after a 429, and put this call back in the queue."""
        gate, limit = self._held[-1]
        gate.pause(retry_after)
        self.leave()
        await self._admission.writes.write(
            capacity.throttle, self._scope.team, self._endpoint.name, limit, retry_after
        )

    def leave(self) -> None:
        while self._held:
            gate, limit = self._held.pop()
            gate.limits[limit] -= 1
            gate.leave()

    async def _enter(self, name: str, limit: int) -> None:
        gate = self._admission.gate(self._scope.team, name)
        gate.limits[limit] += 1
        gate.slots = min(gate.slots, limit)
        try:
            await gate.enter(self._scope.evaluation_id, self.stop)
        except BaseException:
            gate.limits[limit] -= 1
            raise
        self._held.append((gate, limit))

    async def _pace(self, call: Call, requests: int) -> None:
        team, spec = self._scope.team, self._endpoint.spec
        self._expected_tokens = self._input_tokens + (call.max_tokens or _USUAL_REPLY_TOKENS)
        taken = (
            requests * 60 / (spec.requests_per_minute or math.inf),
            self._expected_tokens * 60 / (spec.tokens_per_minute or math.inf),
        )
        pacer = self._admission.pacer(team, self._endpoint)
        await pacer.enter(self._scope.evaluation_id, self.stop)
        try:
            while True:
                granted, seconds = await self._admission.writes.write(
                    capacity.take_moment, team, self._endpoint.name, *taken
                )
                if granted:
                    break
                await self.stop.sleep(seconds)
        finally:
            pacer.leave()
        await self.stop.sleep(seconds)
