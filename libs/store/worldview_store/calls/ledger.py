"""Queries on the call ledger. Those that take a list serve a whole group commit in a statement or two."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from worldview_core.chatbots.calls import Reply
from worldview_store.database import Now, insert_for
from worldview_store.tables import erasures, ledger

Claimed = Reply | Literal["claimed", "busy"]

_KEY = tuple(ledger.primary_key.columns)
_BOUND = tuple(f"key_{column.name}" for column in _KEY)
_UNANSWERED = sa.and_(
    *(column == sa.bindparam(name) for column, name in zip(_KEY, _BOUND, strict=True)),
    ledger.c.reply.is_(None),
)
_MINE = sa.and_(_UNANSWERED, ledger.c.holder == sa.bindparam("mine"))
_ERASED = sa.exists().where(
    erasures.c.team == ledger.c.team, erasures.c.evaluation_id == ledger.c.evaluation_id
)
_RECORD = (
    sa.update(ledger)
    .where(_UNANSWERED, ~_ERASED)
    .values(reply=sa.bindparam("given", type_=ledger.c.reply.type), replied_at=Now())
)
_LOOKED_UP_AT_ONCE = 200


class Entry(NamedTuple):
    """The primary key of a row in the ledger."""

    team: str
    evaluation_id: str
    arm: int
    item: int
    sample: int
    step: str
    attempt: int


class Lease(NamedTuple):
    entry: Entry
    holder: str
    seconds: float


def claim(connection: sa.Connection, leases: Sequence[Lease]) -> list[Claimed]:
    """Return, for each lease, the recorded reply, or "busy" if another lease still runs, or "claimed"."""
    now = connection.execute(sa.select(Now())).scalar_one()
    first = {lease.entry: at for at, lease in reversed(list(enumerate(leases)))}
    rows = [
        {**entry._asdict(), "holder": leases[at].holder, "leased_until": now + leases[at].seconds}
        for entry, at in sorted(first.items())
    ]
    taken = {Entry(*row) for row in connection.execute(_claiming(connection.dialect.name), rows)}
    others = [entry for entry in first if entry not in taken]
    replies = {}
    for start in range(0, len(others), _LOOKED_UP_AT_ONCE):
        wanted = others[start : start + _LOOKED_UP_AT_ONCE]
        # Column by column, since SQLite uses no index for a list of tuples.
        near = (
            column.in_(set(values)) for column, values in zip(_KEY, zip(*wanted, strict=True), strict=True)
        )
        for *key, reply in connection.execute(sa.select(*_KEY, ledger.c.reply).where(*near)):
            replies[Entry(*key)] = Reply.model_validate(reply) if reply else None
    return [
        "claimed" if entry in taken and first[entry] == at else replies.get(entry) or "busy"
        for at, (entry, *_) in enumerate(leases)
    ]


def renew(connection: sa.Connection, leases: Sequence[Lease]) -> None:
    longer = (
        sa.update(ledger).where(_MINE).values(leased_until=Now() + sa.bindparam("seconds", type_=sa.Double))
    )
    connection.execute(
        longer, [_bound(entry, mine=holder, seconds=seconds) for entry, holder, seconds in sorted(leases)]
    )


def release(connection: sa.Connection, leases: Sequence[Lease]) -> list[None]:
    connection.execute(
        sa.delete(ledger).where(_MINE), [_bound(entry, mine=holder) for entry, holder, _ in sorted(leases)]
    )
    return [None] * len(leases)


def record(connection: sa.Connection, replies: Sequence[tuple[Entry, Reply]]) -> list[None]:
    connection.execute(_RECORD, [_bound(entry, given=reply.model_dump()) for entry, reply in replies])
    return [None] * len(replies)


def dropped_fields(connection: sa.Connection, team: str, evaluation_id: str) -> set[tuple[int, str, str]]:
    """Return the arm, kind of step and name of each request field that a server would not take."""
    fields = ledger.c.reply["dropped_fields"]
    query = sa.select(ledger.c.arm, ledger.c.step, fields).filter_by(team=team, evaluation_id=evaluation_id)
    replies = connection.execute(query.where(fields.as_string() != "[]"))
    return {(arm, step.partition("/")[0], field) for arm, step, fields in replies for field in fields or []}


@cache
def _claiming(dialect: str) -> sa.Executable:
    insert = insert_for(dialect, ledger)
    return insert.on_conflict_do_update(
        index_elements=_KEY,
        set_={"holder": insert.excluded.holder, "leased_until": insert.excluded.leased_until},
        where=ledger.c.reply.is_(None) & (ledger.c.leased_until < Now()),
    ).returning(*_KEY)


def _bound(entry: Entry, **more: Any) -> dict[str, Any]:
    return dict(zip(_BOUND, entry, strict=True), **more)
