"""Queries on registered endpoints."""

import sqlalchemy as sa

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import NotFoundError
from worldview_store.database import upsert
from worldview_store.tables import endpoints


def put(connection: sa.Connection, team: str, endpoint: Endpoint) -> None:
    spec = endpoint.spec.model_dump(mode="json")
    insert = upsert(connection, endpoints).values(team=team, name=endpoint.name, spec=spec)
    connection.execute(insert.on_conflict_do_update(index_elements=["team", "name"], set_={"spec": spec}))


def get(connection: sa.Connection, team: str, name: str) -> Endpoint:
    spec = connection.scalar(sa.select(endpoints.c.spec).filter_by(team=team, name=name))
    if spec is None:
        raise NotFoundError(
            f"There is no endpoint named '{name}'. Register it with PUT /v1/endpoints/{name}."
        )
    return Endpoint(name=name, spec=spec)


def page(connection: sa.Connection, team: str, after: str | None, limit: int | None) -> list[Endpoint]:
    query = sa.select(endpoints).filter_by(team=team).order_by(endpoints.c.name).limit(limit)
    if after:
        query = query.where(endpoints.c.name > after)
    return [Endpoint(name=row.name, spec=row.spec) for row in connection.execute(query)]


def delete(connection: sa.Connection, team: str, name: str) -> None:
    """Delete an endpoint and its gauges. Its evaluations stay: each holds its own copy of the endpoint."""
    get(connection, team, name)
    connection.execute(sa.delete(endpoints).filter_by(team=team, name=name))
