"""The sender's queries on webhook messages, of every team."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from worldview_store.database import DAY, Now
from worldview_store.monitoring.monitor_tables import deliveries, webhooks

_KEPT_DAYS = 30


@dataclass(frozen=True)
class Message:
    id: str
    team: str
    webhook: str
    attempt: int
    payload: dict[str, Any]
    url: str = field(repr=False)
    secrets: list[str] = field(repr=False)


def due(connection: sa.Connection, busy: Collection[tuple[str, str]], limit: int) -> list[str]:
    """Return the oldest due message's id for each webhook not `busy`: a slow one holds up no other."""
    webhook = deliveries.c["team", "webhook"]
    oldest = sa.select(*webhook, sa.func.min(deliveries.c.id).label("id")).group_by(*webhook)
    rows = connection.execute(oldest.where(deliveries.c.next_attempt_at <= Now()).order_by("id"))
    return [row.id for row in rows if (row.team, row.webhook) not in busy][:limit]


def claim(connection: sa.Connection, delivery_id: str, seconds: float) -> Message | None:
    """Take a message, or return None if another sender has. Unless settled, it is due after `seconds`."""
    taking = (
        sa.update(deliveries)
        .where(deliveries.c.id == delivery_id, deliveries.c.next_attempt_at <= Now())
        .values(attempts=deliveries.c.attempts + 1, next_attempt_at=Now() + seconds)
    )
    if not (row := connection.execute(taking.returning(deliveries)).first()):
        return None
    overlapping = (webhooks.c.rotated_at > Now() - DAY).label("overlapping")
    hook = connection.execute(
        sa.select(webhooks, overlapping).filter_by(team=row.team, name=row.webhook)
    ).one()
    secrets = [hook.secret, hook.old_secret] if hook.overlapping else [hook.secret]
    return Message(row.id, row.team, row.webhook, row.attempts, row.payload, hook.url, secrets)


def settle(connection: sa.Connection, message: Message, error: str | None, retry_in: float | None) -> None:
    status = "delivered" if error is None else "failed" if retry_in is None else "pending"
    again = None if retry_in is None else Now() + retry_in
    update = sa.update(deliveries).filter_by(id=message.id, attempts=message.attempt)
    connection.execute(update.values(status=status, error=error, next_attempt_at=again))


def counts(connection: sa.Connection) -> dict[str, dict[str, int]]:
    """Count the deliveries by status, for each team that has a webhook."""
    found: dict[str, dict[str, int]] = {team: {} for team in connection.scalars(sa.select(webhooks.c.team))}
    groups = deliveries.c.team, deliveries.c.status
    for team, status, count in connection.execute(sa.select(*groups, sa.func.count()).group_by(*groups)):
        found.setdefault(team, {})[status] = count
    return found


def prune(connection: sa.Connection) -> None:
    old = deliveries.c.created_at < Now() - _KEPT_DAYS * DAY
    connection.execute(sa.delete(deliveries).where(old, deliveries.c.status != "pending"))
