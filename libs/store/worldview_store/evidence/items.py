"""The queries that list and count a job's items of work, whatever their table."""

from typing import Any

import sqlalchemy as sa


def within(
    table: sa.Table, /, team: str, evaluation_id: str, positions: range, limit: int | None, **having: object
) -> sa.Select[Any]:
    """Select a job's items at these positions, in order. A filter that is None does not apply."""
    return (
        sa.select(table)
        .filter_by(team=team, evaluation_id=evaluation_id)
        .filter_by(**{name: value for name, value in having.items() if value is not None})
        .where(table.c.position >= positions.start, table.c.position < positions.stop)
        .order_by(table.c.position)
        .limit(limit)
    )


def count(connection: sa.Connection, table: sa.Table, team: str, evaluation_id: str, *having: Any) -> int:
    query = sa.select(sa.func.count()).select_from(table).filter_by(team=team, evaluation_id=evaluation_id)
    return connection.execute(query.where(*having)).scalar_one()
