"""Sends webhook messages, signed as Standard Webhooks lays down.

It is here because this service alone may reach other hosts: the allow-list, proxy and authorities apply.

By default a message is tried again after 5 seconds, a minute, 5 and 30 minutes, and then 2, 5, 14, 24 and 30
hours, with the same id and a new signature. A `Retry-After` of up to an hour is honoured.
"""

import json
import random
from datetime import UTC, datetime

from standardwebhooks.webhooks import Webhook

from worldview_generation.faults import Fault
from worldview_generation.network.transport import Request, Transport
from worldview_generation.replies.statuses import retry_after
from worldview_runtime.logs import logger
from worldview_runtime.tasks import TaskPool
from worldview_store.database import Database
from worldview_store.monitoring import outbox
from worldview_store.monitoring.outbox import Message

log = logger("webhooks")

_TIMEOUT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 3600
_GONE = 410
# The pauses between attempts, in multiples of the first. At 5 s, ten attempts take 75 hours.
_PAUSES = (1, 12, 60, 360, 1440, 3600, 10_080, 17_280, 21_600)


class WebhookSender:
    """The sender in each replica. A message may arrive twice, under one id, but is never dropped silently."""

    def __init__(
        self,
        database: Database,
        transport: Transport,
        pool: TaskPool,
        first_pause: float,
        jitter: random.Random,
    ) -> None:
        self._database = database
        self._transport = transport
        self._pool = pool
        self._first_pause = first_pause
        self._jitter = jitter
        self._busy: set[tuple[str, str]] = set()

    async def deliver(self) -> None:
        for delivery_id in await self._database.read(outbox.due, set(self._busy), self._pool.room):
            if message := await self._database.write(outbox.claim, delivery_id, 2 * _TIMEOUT_SECONDS):
                self._busy.add((message.team, message.webhook))
                self._pool.start(self._attempt(message))

    async def prune(self) -> None:
        await self._database.write(outbox.prune)

    async def _attempt(self, message: Message) -> None:
        try:
            error, pause = await self._send(message)
            await self._database.write(outbox.settle, message, error, pause)
            if error:
                log.warning("not delivered", team=message.team, webhook=message.webhook, error=error)
        finally:
            self._busy.discard((message.team, message.webhook))

    async def _send(self, message: Message) -> tuple[str | None, float | None]:
        """Send the message. Return the error, if any, and the seconds until it should be tried again."""
        body, now = json.dumps(message.payload).encode(), datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(
                Webhook(secret).sign(message.id, now, body.decode()) for secret in message.secrets
            ),
        }
        try:
            response = await self._transport.exchange(
                Request(message.url, headers, raw=body), _TIMEOUT_SECONDS
            )
        except Fault as fault:
            return f"The receiver {fault.problem}.", self._pause(message)
        if response.succeeded:
            return None, None
        pause = None if response.status == _GONE else self._pause(message)
        if pause is not None:
            pause = max(pause, min(retry_after(response, now.timestamp()) or 0, _LONGEST_WAIT_SECONDS))
        return f"The receiver answered HTTP {response.status}.", pause

    def _pause(self, message: Message) -> float | None:
        if message.attempt > len(_PAUSES):
            return None
        return self._first_pause * _PAUSES[message.attempt - 1] * self._jitter.uniform(1, 1.1)
