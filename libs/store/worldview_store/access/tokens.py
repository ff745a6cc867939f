"""Queries on API tokens. Only their hashes are here."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from worldview_core.access import Grant
from worldview_core.errors import NotFoundError
from worldview_store.access import activity
from worldview_store.database import Now, new_id
from worldview_store.tables import tokens


class Token(Grant):
    id: str
    created_at: datetime
    revoked_at: datetime | None

    @property
    def state(self) -> str:
        expired = self.expires_at is not None and self.expires_at <= datetime.now(UTC)
        return "revoked" if self.revoked_at else "expired" if expired else "active"


def create(connection: sa.Connection, grant: Grant, digest: str, by: str) -> Token:
    insert = sa.insert(tokens).values(
        **grant.model_dump(mode="json", exclude={"expires_at"}),
        id=new_id(),
        digest=digest,
        created_at=Now(),
        expires_at=grant.expires_at.timestamp() if grant.expires_at else None,
    )
    return _with_activity(connection, connection.execute(insert.returning(tokens)).one(), "tokens create", by)


def revoke(connection: sa.Connection, token_id: str, by: str) -> Token:
    """Mark a token as revoked. Its row stays, since a store that has ever had a token always needs one."""
    update = sa.update(tokens).filter_by(id=token_id)
    update = update.values(revoked_at=sa.func.coalesce(tokens.c.revoked_at, Now()))
    row = connection.execute(update.returning(tokens)).first()
    if row is None:
        raise NotFoundError("There is no token with that id. `worldview tokens list` shows the ids.")
    return _with_activity(connection, row, "tokens revoke", by)


def listed(connection: sa.Connection, team: str | None = None) -> list[Token]:
    query = sa.select(tokens).order_by(tokens.c.id)
    return [_from_row(row) for row in connection.execute(query.filter_by(team=team) if team else query)]


def any_made(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(tokens.c.id).limit(1)) is not None


def unrevoked(connection: sa.Connection) -> dict[str, Token]:
    """Return the tokens that have not been revoked, keyed by digest."""
    return {
        row.digest: _from_row(row) for row in connection.execute(sa.select(tokens).filter_by(revoked_at=None))
    }


def _with_activity(connection: sa.Connection, row: sa.Row[Any], action: str, by: str) -> Token:
    # A scraper's token has no team, but its history is kept with the rest.
    activity.add(connection, row.team or "", by, "store", action, resource=row.id)
    return _from_row(row)


def _from_row(row: sa.Row[Any]) -> Token:
    return Token.model_validate({name: row._mapping[name] for name in Token.model_fields})
