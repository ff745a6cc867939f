"""Queries on a team's webhooks, and on the messages that wait for them."""

import base64
import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.errors import ConflictError, NotFoundError
from worldview_core.monitoring.webhooks import SECRET_PREFIX, Delivery, Event, Webhook, WebhookSpec
from worldview_store.database import Now, advisory_lock, new_id
from worldview_store.monitoring.monitor_tables import deliveries, webhooks

_SHOWN = sa.select(*webhooks.c["name", "url", "events"])


def put(connection: sa.Connection, team: str, name: str, spec: WebhookSpec) -> Webhook:
    advisory_lock(connection, f"webhooks/{team}")
    own = {"team": team, "name": name}
    values: dict[str, Any] = {"url": spec.url, "events": list(dict.fromkeys(spec.events))}
    made = None
    if old := connection.scalar(sa.select(webhooks.c.secret).filter_by(**own)):
        if spec.secret not in {None, old}:
            values |= {"secret": spec.secret, "old_secret": old, "rotated_at": Now()}
        connection.execute(sa.update(webhooks).filter_by(**own).values(values))
    elif len(every(connection, team)) >= limits.WEBHOOKS:
        raise ConflictError(f"A team may have {limits.WEBHOOKS} webhooks. Delete one first.")
    else:
        made = None if spec.secret else SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        connection.execute(sa.insert(webhooks).values(**own, **values, secret=spec.secret or made))
    return get(connection, team, name).model_copy(update={"secret": made})


def get(connection: sa.Connection, team: str, name: str) -> Webhook:
    row = connection.execute(_SHOWN.filter_by(team=team, name=name)).first()
    if row is None:
        raise NotFoundError(f"There is no webhook named '{name}'.")
    return Webhook(**row._asdict())


def every(connection: sa.Connection, team: str) -> list[Webhook]:
    query = _SHOWN.filter_by(team=team).order_by(webhooks.c.name)
    return [Webhook(**row._asdict()) for row in connection.execute(query)]


def delete(connection: sa.Connection, team: str, name: str) -> None:
    get(connection, team, name)
    connection.execute(sa.delete(webhooks).filter_by(team=team, name=name))


def subscribers(connection: sa.Connection, team: str, event: Event) -> list[str]:
    """Return the names of the event's webhooks, locked so that none is deleted before it has its message."""
    query = _SHOWN.filter_by(team=team).with_for_update(read=True, key_share=True)
    return [row.name for row in connection.execute(query) if event in row.events]


def emit(connection: sa.Connection, team: str, event: Event, data: dict[str, Any]) -> None:
    """Queue an event's messages. Call it in the change's transaction, so that both or neither are stored."""
    for name in subscribers(connection, team, event):
        _queue(connection, team, name, event, data)


def send_test(connection: sa.Connection, team: str, name: str) -> Delivery:
    get(connection, team, name)
    return _queue(connection, team, name, "webhook.test", {})


def history(
    connection: sa.Connection, team: str, name: str, before: str | None, limit: int
) -> list[Delivery]:
    get(connection, team, name)
    query = sa.select(deliveries).filter_by(team=team, webhook=name).order_by(deliveries.c.id.desc())
    if before:
        query = query.where(deliveries.c.id < before)
    return [Delivery(**row._asdict()) for row in connection.execute(query.limit(limit))]


def retry(connection: sa.Connection, team: str, name: str, delivery_id: str) -> Delivery:
    again = sa.update(deliveries).filter_by(team=team, webhook=name, id=delivery_id)
    again = again.values(status="pending", attempts=0, next_attempt_at=Now())
    row = connection.execute(again.returning(deliveries)).first()
    if row is None:
        raise NotFoundError(f"The webhook '{name}' has no delivery with the id '{delivery_id}'.")
    return Delivery(**row._asdict())


def _queue(connection: sa.Connection, team: str, name: str, event: str, data: dict[str, Any]) -> Delivery:
    now = connection.execute(sa.select(Now())).scalar_one()
    when = datetime.fromtimestamp(now, UTC).isoformat()
    insert = sa.insert(deliveries).values(
        id=new_id(),
        team=team,
        webhook=name,
        status="pending",
        payload={"type": event, "timestamp": when, "data": {"team": team, **data}},
        attempts=0,
        next_attempt_at=now,
        created_at=now,
    )
    return Delivery(**connection.execute(insert.returning(deliveries)).one()._asdict())
