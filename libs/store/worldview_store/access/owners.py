"""Which program, if any, made an endpoint or a monitor. A program that names itself changes only its own."""

from typing import Literal

import sqlalchemy as sa

from worldview_core.errors import ConflictError, NotFoundError
from worldview_store.database import P, Query, T, advisory_lock, upsert
from worldview_store.monitoring.monitor_tables import monitors
from worldview_store.tables import endpoints, metadata

Kind = Literal["endpoint", "monitor"]

_THINGS = {"endpoint": endpoints, "monitor": monitors}
# A row goes with its endpoint or monitor, so one that is made later under the same name has no owner.
_OWNERS = {
    kind: sa.Table(
        f"{kind}_owners",
        metadata,
        sa.Column("team", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["team", "name"], [things.c.team, things.c.name], ondelete="CASCADE"),
    )
    for kind, things in _THINGS.items()
}


def get(connection: sa.Connection, kind: Kind, team: str, name: str) -> str | None:
    if not _exists(connection, kind, team, name):
        raise NotFoundError(f"There is no {kind} named '{name}'.")
    owner: str | None = connection.scalar(sa.select(_OWNERS[kind].c.owner).filter_by(team=team, name=name))
    return owner


def set_owner(connection: sa.Connection, kind: Kind, team: str, name: str, owner: str | None) -> None:
    advisory_lock(connection, f"owner/{kind}/{team}/{name}")
    get(connection, kind, team, name)
    if owner is None:
        connection.execute(sa.delete(_OWNERS[kind]).filter_by(team=team, name=name))
    else:
        insert = upsert(connection, _OWNERS[kind]).values(team=team, name=name, owner=owner)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["team", "name"], set_={"owner": owner})
        )


def guarded(kind: Kind, team: str, name: str, owner: str | None, change: Query[P, T]) -> Query[P, T]:
    """Wrap `change` so that, given an owner, it refuses what is not theirs and marks what it creates."""

    def query(connection: sa.Connection, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # Callers with no owner wait too, or what one of them makes just now could pass for the owner's.
        advisory_lock(connection, f"owner/{kind}/{team}/{name}")
        existed = _exists(connection, kind, team, name)
        if owner and existed and get(connection, kind, team, name) != owner:
            raise ConflictError(f"The {kind} '{name}' is not this owner's, and is left as it is.")
        result = change(connection, *args, **kwargs)
        if owner and not existed:
            set_owner(connection, kind, team, name, owner)
        return result

    return query


def _exists(connection: sa.Connection, kind: Kind, team: str, name: str) -> bool:
    return connection.scalar(sa.select(_THINGS[kind].c.name).filter_by(team=team, name=name)) is not None
