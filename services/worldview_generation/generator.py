"""Running each call through the ledger, admission and its attempts, from request to recorded reply."""

import asyncio
from collections.abc import AsyncGenerator, Sequence

from prometheus_client import CollectorRegistry, Counter

from worldview_core.chatbots.calls import Call, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import HaltError, InvalidInputError, UnavailableError
from worldview_generation.admission import Admission
from worldview_generation.attempts import Attempts
from worldview_generation.gates import Abandoned, Stop
from worldview_generation.leases import Leases
from worldview_generation.replies.relay import Relay
from worldview_runtime.tasks import cancel
from worldview_store.calls.ledger import Entry

_STOPPING = "The generation service is shutting down."
_CLOSING_SECONDS = 2


class Generator:
    def __init__(
        self,
        attempts: Attempts,
        admission: Admission,
        leases: Leases,
        registry: CollectorRegistry,
        shutdown_seconds: float,
    ) -> None:
        self._attempts = attempts
        self._admission = admission
        self._leases = leases
        self._shutdown_seconds = shutdown_seconds
        self._running: dict[asyncio.Task[Reply], Stop] = {}
        self._draining = False
        self._replays = Counter(
            "worldview_ledger_replays",
            "Calls answered from the ledger.",
            ["team", "endpoint"],
            registry=registry,
        )

    async def generate(
        self, scope: Scope, endpoint: Endpoint, calls: Sequence[Call]
    ) -> AsyncGenerator[tuple[int, Reply], None]:
        """Yield each call's index and reply. Raise an error only after the calls in flight are yielded."""
        if scope.evaluation_id and not all(call.key for call in calls):
            raise InvalidInputError("Every call of an evaluation needs a key.")
        stop = Stop()
        tasks = {self._start(scope, endpoint, call, stop): index for index, call in enumerate(calls)}
        finished: asyncio.Queue[asyncio.Task[Reply]] = asyncio.Queue()
        for task in tasks:
            task.add_done_callback(finished.put_nowait)
        errors: list[BaseException] = []
        try:
            for _ in tasks:
                task = await finished.get()
                if error := task.exception():
                    errors.append(error)
                else:
                    yield tasks[task], task.result()
        finally:
            stop.set()
            if not scope.evaluation_id:
                # With no ledger to keep their replies, the calls in flight are of use to nobody.
                await cancel(tasks)
        if errors:
            stopping = UnavailableError(_STOPPING)
            raise next((error for error in errors if not isinstance(error, Abandoned)), stopping)

    async def chat(self, scope: Scope, endpoint: Endpoint, call: Call) -> AsyncGenerator[str | Reply, None]:
        """Yield an answer's pieces and then the reply. A server that does not stream gives one piece."""
        if scope.evaluation_id:
            raise InvalidInputError("A streamed call cannot be part of an evaluation.")
        relay = Relay()
        task = self._start(scope, endpoint, call, Stop(), relay)

        def finish(task: asyncio.Task[Reply]) -> None:
            if not (task.cancelled() or task.exception()) and task.result().status == "answered":
                relay.show(task.result().text)
            relay.pieces.put_nowait(None)

        task.add_done_callback(finish)
        try:
            while piece := await relay.pieces.get():
                yield piece
            reply = task.result()
        except Abandoned:
            raise UnavailableError(_STOPPING) from None
        finally:
            await cancel([task])
        yield reply

    async def drain(self) -> None:
        """Start no new call, and let those in flight finish into the ledger."""
        self._draining = True
        for stop in self._running.values():
            stop.set()
        if self._running:
            _, late = await asyncio.wait(self._running, timeout=self._shutdown_seconds)
            await cancel(late)
        await self._admission.close(_CLOSING_SECONDS)

    def _start(
        self, scope: Scope, endpoint: Endpoint, call: Call, stop: Stop, relay: Relay | None = None
    ) -> asyncio.Task[Reply]:
        if self._draining:
            stop.set()

        def forget(task: asyncio.Task[Reply]) -> None:
            del self._running[task]
            if (task.cancelled() or task.exception()) and not stop.is_set():
                stop.set()

        task = asyncio.create_task(self._complete(scope, endpoint, call, stop, relay))
        self._running[task] = stop
        task.add_done_callback(forget)
        return task

    async def _complete(
        self, scope: Scope, endpoint: Endpoint, call: Call, stop: Stop, relay: Relay | None
    ) -> Reply:
        key = call.key
        entry = Entry(scope.team, scope.evaluation_id, **vars(key)) if scope.evaluation_id and key else None
        if entry and (recorded := await self._leases.take(entry, stop)):
            self._replays.labels(scope.team, endpoint.name).inc()
            return recorded
        ticket = self._admission.ticket(scope, endpoint, stop)
        recording = None
        try:
            reply = await self._attempts.until_reply(scope, endpoint, call, ticket, relay)
            if entry:
                recording = self._leases.record(entry, reply)
                # The slot can pass on already: the next call's reservation commits no sooner than this reply
                # does, so a crash still repeats at most max_concurrency calls.
                ticket.leave()
                await recording
            return reply
        except HaltError:
            stop.set()
            raise
        finally:
            ticket.leave()
            if entry:
                self._leases.release(entry, recorded=recording is not None)
