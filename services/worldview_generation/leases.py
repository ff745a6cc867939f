"""This process's hold on the ledger's keys, which keeps a call from being paid for twice."""

import asyncio
import secrets

from worldview_core.chatbots.calls import Reply
from worldview_generation.gates import Stop
from worldview_store.calls import ledger
from worldview_store.calls.group_commit import GroupCommit
from worldview_store.calls.ledger import Entry, Lease

_POLL_SECONDS = 0.25


class Leases:
    def __init__(self, writes: GroupCommit, seconds: float) -> None:
        self._writes = writes
        self._seconds = seconds
        self._holder = secrets.token_hex(8)
        self._held: set[Entry] = set()

    async def take(self, entry: Entry, stop: Stop) -> Reply | None:
        """Return the recorded reply, or claim the call and return None. Wait for a call in flight."""
        while (found := await self._writes.add(ledger.claim, self._lease(entry))) == "busy" or (
            # Our own lease runs out while the database is away, but the call is still ours.
            found == "claimed" and entry in self._held
        ):
            await stop.sleep(_POLL_SECONDS)
        if isinstance(found, Reply):
            return found
        self._held.add(entry)
        return None

    def record(self, entry: Entry, reply: Reply) -> asyncio.Future[None]:
        return self._writes.add(ledger.record, (entry, reply))

    def release(self, entry: Entry, *, recorded: bool) -> None:
        self._held.discard(entry)
        if not recorded:
            self._writes.add(ledger.release, self._lease(entry)).cancel()

    async def renew(self) -> None:
        """Extend the leases that this process holds. If it dies, they run out and its keys come free."""
        if self._held:
            await self._writes.write(ledger.renew, list(map(self._lease, self._held)))

    def _lease(self, entry: Entry) -> Lease:
        return Lease(entry, self._holder, self._seconds)
