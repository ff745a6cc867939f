"""Waiting for a slot: in turns among evaluations, and within this replica's share of the limit."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress

from worldview_core.errors import WorldviewError
from worldview_store.calls import capacity
from worldview_store.calls.group_commit import GroupCommit

_TICK_SECONDS = 0.25


class Abandoned(Exception):
    """Raised in a call that has not started and is no longer wanted."""


class Stop(asyncio.Event):
    """An event that stops a batch from starting further calls. Unlike a cancel, it spares those in flight."""

    def __init__(self) -> None:
        super().__init__()
        self.turns: set[asyncio.Future[None]] = set()

    def set(self) -> None:
        super().set()
        for turn in self.turns:
            if not turn.done():
                turn.set_exception(Abandoned())

    def check(self) -> None:
        if self.is_set():
            raise Abandoned

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wait(), seconds)
        self.check()


class Gate:
    """A semaphore at which parties take turns, so that a small evaluation is not starved by a huge one."""

    def __init__(self, slots: int = 0) -> None:
        self.slots = slots
        self.inside = 0
        self._queues: dict[str | None, deque[asyncio.Future[None]]] = {}

    async def enter(self, party: str | None, stop: Stop) -> None:
        stop.check()
        turn = asyncio.get_running_loop().create_future()
        self._queues.setdefault(party, deque()).append(turn)
        stop.turns.add(turn)
        self.admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled() and not turn.exception():
                self.leave()
            raise
        finally:
            stop.turns.discard(turn)

    def leave(self) -> None:
        self.inside -= 1
        self.admit()

    def admit(self) -> None:
        while self._queues and self.inside < self.slots:
            party = next(iter(self._queues))
            queue = self._queues.pop(party)
            turn = queue.popleft()
            if queue:
                self._queues[party] = queue
            if not turn.done():
                self.inside += 1
                turn.set_result(None)

    def fail(self, error: Exception) -> None:
        for queue in self._queues.values():
            for turn in queue:
                if not turn.done():
                    turn.set_exception(error)
        self._queues.clear()


class SharedGate(Gate):
    """A gate that leases its slots from the store, as a block, for as long as any call wants one."""

    def __init__(self, writes: GroupCommit, key: tuple[str, str], holder: str, lease_seconds: float) -> None:
        super().__init__()
        self._writes = writes
        self._key = key
        self._holder = holder
        self._lease_seconds = lease_seconds
        # Calls carry their endpoint as it was when their job began. The strictest of those present holds.
        self.limits: Counter[int] = Counter()
        self.resumes_at = 0.0

    def pause(self, seconds: float) -> None:
        """Admit no call for this long. The next lease restores as many slots as the store then allows."""
        self.slots = 0
        self.resumes_at = max(self.resumes_at, time.monotonic() + seconds)

    async def keep_leased(self, forget: Callable[[], object]) -> None:
        try:
            while wanted := +self.limits:
                demand = capacity.Demand(
                    self._holder,
                    min(wanted),
                    wanted.total(),
                    max(self.inside, self.slots),
                    self._lease_seconds,
                )
                share = await self._writes.write(capacity.lease, *self._key, demand)
                if share.paused_seconds:
                    self.pause(share.paused_seconds)
                elif self.resumes_at <= time.monotonic():
                    self.slots = share.slots
                    self.admit()
                await asyncio.sleep(min(_TICK_SECONDS, self._lease_seconds / 4))
        except WorldviewError as error:
            self.fail(error)
        finally:
            forget()
        with suppress(WorldviewError):
            await self._writes.write(capacity.release, *self._key, self._holder)
