"""Queries on uploaded datasets."""

from typing import Any

import sqlalchemy as sa

from worldview_core.datasets import Contents, Dataset
from worldview_core.errors import NotFoundError
from worldview_store.database import Now, new_id
from worldview_store.tables import dataset_rows, datasets
from worldview_store.work import sources

_ABANDONED_AFTER_SECONDS = 24 * 3600


_COMPLETE = sa.select(*(column for column in datasets.c if column.name != "details")).where(
    datasets.c.contents.is_not(None)
)


def begin(connection: sa.Connection, team: str, kind: str, filename: str, sha256: str) -> str:
    """Open a dataset that stays hidden until `finish`. Rows go in piecemeal, to hold no lock for long."""
    abandoned = datasets.c.contents.is_(None) & (datasets.c.created_at < Now() - _ABANDONED_AFTER_SECONDS)
    connection.execute(sa.delete(datasets).where(abandoned))
    dataset_id = new_id()
    connection.execute(
        sa.insert(datasets).values(
            id=dataset_id, team=team, kind=kind, filename=filename, sha256=sha256, created_at=Now()
        )
    )
    return dataset_id


def append(
    connection: sa.Connection, team: str, dataset_id: str, start: int, chunk: list[dict[str, Any]]
) -> None:
    connection.execute(
        sa.insert(dataset_rows),
        [
            {"dataset_id": dataset_id, "position": position, "team": team, "data": data}
            for position, data in enumerate(chunk, start)
        ],
    )


def finish(
    connection: sa.Connection, team: str, dataset_id: str, contents: Contents, details: object = None
) -> Dataset:
    update = sa.update(datasets).filter_by(team=team, id=dataset_id)
    connection.execute(update.values(contents=contents.model_dump(), details=details))
    return get(connection, team, dataset_id)


def discard(connection: sa.Connection, team: str, dataset_id: str) -> None:
    connection.execute(sa.delete(datasets).filter_by(team=team, id=dataset_id))


def get(connection: sa.Connection, team: str, dataset_id: str) -> Dataset:
    row = connection.execute(_COMPLETE.filter_by(team=team, id=dataset_id)).first()
    if row is None:
        raise NotFoundError(f"There is no dataset with the id '{dataset_id}'.")
    return _dataset(row)


def details(connection: sa.Connection, team: str, dataset_id: str) -> Any:
    return connection.scalar(sa.select(datasets.c.details).filter_by(team=team, id=dataset_id))


def page(connection: sa.Connection, team: str, before: str | None, limit: int) -> list[Dataset]:
    query = _COMPLETE.filter_by(team=team).order_by(datasets.c.id.desc()).limit(limit)
    if before:
        query = query.where(datasets.c.id < before)
    return [_dataset(row) for row in connection.execute(query)]


def rows(
    connection: sa.Connection, team: str, dataset_id: str, start: int, stop: int
) -> list[dict[str, Any]]:
    get(connection, team, dataset_id)
    query = (
        sa.select(dataset_rows.c.data)
        .filter_by(team=team, dataset_id=dataset_id)
        .where(dataset_rows.c.position >= start, dataset_rows.c.position < stop)
        .order_by(dataset_rows.c.position)
    )
    return list(connection.scalars(query))


def delete(connection: sa.Connection, team: str, dataset_id: str) -> None:
    get(connection, team, dataset_id)
    sources.refuse_if_in_use(connection, team, dataset_id)
    sources.refuse_if_monitored(connection, team, dataset_id)
    discard(connection, team, dataset_id)


def _dataset(row: sa.Row[Any]) -> Dataset:
    return Dataset.model_validate({**row._mapping, **row.contents})
