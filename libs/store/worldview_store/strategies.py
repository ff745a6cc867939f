"""Queries on a team's own strategies."""

import sqlalchemy as sa

from worldview_core.chatbots.strategies import Strategy
from worldview_store.database import upsert
from worldview_store.tables import SCORES, strategies


def put(connection: sa.Connection, team: str, strategy: Strategy) -> None:
    prompt = {"system_prompt": strategy.system_prompt}
    insert = upsert(connection, strategies).values(team=team, name=strategy.name, **prompt)
    connection.execute(insert.on_conflict_do_update(index_elements=["team", "name"], set_=prompt))


def find(connection: sa.Connection, team: str, name: str) -> Strategy | None:
    prompt = connection.scalar(sa.select(strategies.c.system_prompt).filter_by(team=team, name=name))
    return None if prompt is None else Strategy(name=name, system_prompt=prompt)


def every(connection: sa.Connection, team: str) -> list[Strategy]:
    query = sa.select(strategies).filter_by(team=team).order_by(strategies.c.name)
    return [Strategy(name=row.name, system_prompt=row.system_prompt) for row in connection.execute(query)]


def delete(connection: sa.Connection, team: str, name: str) -> None:
    """Delete a strategy and its gauges. Its evaluations stay: each holds its own copy of the prompt."""
    connection.execute(sa.delete(strategies).filter_by(team=team, name=name))
    for table in SCORES.values():
        if "strategy" in table.c:
            connection.execute(sa.delete(table).filter_by(team=team, strategy=name))
