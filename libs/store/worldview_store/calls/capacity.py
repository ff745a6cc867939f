"""Queries by which replicas share an endpoint's limits. All times are the database's."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from worldview_store.database import Now, advisory_lock, upsert
from worldview_store.tables import paces, shares

# After a 429 the concurrency is halved, at most this often, and then doubles again at this interval.
_HALVING_SECONDS = 1
_DOUBLING_SECONDS = 3
# Slots that do not divide evenly pass from replica to replica at this interval.
_ROTATION_SECONDS = 2
# A call's start is booked no further ahead than this, so that one which is cancelled wastes little.
_HORIZON_SECONDS = 0.25
_SHOWN_SECONDS = 10


class Demand(NamedTuple):
    holder: str
    limit: int
    wanted: int
    # The most calls that the holder may have in flight until it learns the answer.
    held: int
    seconds: float


class Share(NamedTuple):
    slots: int
    paused_seconds: float


def lease(connection: sa.Connection, team: str, name: str, demand: Demand) -> Share:
    """Lease a holder its share of the slots. It grows only into slots that others have reported free."""
    now, pace = _pace(connection, team, name)
    limit = _ceiling(pace, now, demand.limit)
    rows = connection.execute(sa.select(shares).filter_by(team=team, name=name)).all()
    others = [row for row in rows if row.holder != demand.holder and row.leased_until > now]
    wants = {row.holder: row.wanted for row in others} | {demand.holder: demand.wanted}
    slots = max(min(_allot(wants, limit, now)[demand.holder], limit - sum(row.slots for row in others)), 0)
    row = {"slots": max(slots, demand.held), "wanted": demand.wanted, "leased_until": now + demand.seconds}
    insert = upsert(connection, shares).values(team=team, name=name, holder=demand.holder, **row)
    connection.execute(insert.on_conflict_do_update(index_elements=list(shares.primary_key), set_=row))
    return Share(slots, max(pace.paused_until - now, 0) if pace else 0)


def release(connection: sa.Connection, team: str, name: str, holder: str) -> None:
    gone = (shares.c.holder == holder) | (shares.c.leased_until < Now())
    connection.execute(sa.delete(shares).filter_by(team=team, name=name).where(gone))


def throttle(connection: sa.Connection, team: str, name: str, limit: int, pause_seconds: float) -> None:
    """Record a 429 from the endpoint: pause its calls, and halve its concurrency unless just halved."""
    now, pace = _pace(connection, team, name)
    changes = {"paused_until": max(now + pause_seconds, pace.paused_until if pace else 0)}
    if not pace or now > pace.throttled_at + _HALVING_SECONDS:
        changes |= {"ceiling": max(_ceiling(pace, now, limit) // 2, 1), "throttled_at": now}
    _save(connection, team, name, changes)


def take_moment(
    connection: sa.Connection, team: str, name: str, request_seconds: float, token_seconds: float
) -> tuple[bool, float]:
    """Try to book a call's start time. Return whether it is booked, and the wait to start or ask again.

    The two durations are how much of each rate the call takes up.
    """
    now, pace = _pace(connection, team, name)
    moment = max(now, pace.requests_until, pace.tokens_until) if pace else now
    if moment > now + _HORIZON_SECONDS:
        # Wait a second at most: a reply that used fewer tokens than expected brings the start forward.
        return False, min(moment - now - _HORIZON_SECONDS / 2, 1)
    _save(
        connection,
        team,
        name,
        {"requests_until": moment + request_seconds, "tokens_until": moment + token_seconds},
    )
    return True, moment - now


def correct_tokens(connection: sa.Connection, corrections: list[tuple[str, str, float]]) -> list[None]:
    """Correct the token rates. Each item is a team, a name, and the seconds that a call underestimated."""
    for team, name, seconds in sorted(corrections):
        advisory_lock(connection, f"pace {team} {name}")
        connection.execute(
            sa.update(paces)
            .filter_by(team=team, name=name)
            .values(tokens_until=paces.c.tokens_until + seconds)
        )
    return [None] * len(corrections)


def delay(connection: sa.Connection, team: str, names: Collection[str]) -> str | None:
    """Return why calls to these endpoints are held back, if a rate limit is the cause."""
    left = paces.c.paused_until - Now()
    query = (
        sa.select(paces.c.name, left)
        .filter_by(team=team)
        .where(paces.c.name.in_(names), left > -_SHOWN_SECONDS)
    )
    if (row := connection.execute(query.order_by(left.desc())).first()) is None:
        return None
    then = f"Calls go on in {math.ceil(row[1])} s." if row[1] > 0 else "Calls are slowed."
    return f"The endpoint '{row.name}' is limiting our rate (HTTP 429). {then}"


def _pace(connection: sa.Connection, team: str, name: str) -> tuple[float, sa.Row[Any] | None]:
    advisory_lock(connection, f"pace {team} {name}")
    now = connection.execute(sa.select(Now())).scalar_one()
    return now, connection.execute(sa.select(paces).filter_by(team=team, name=name)).first()


def _save(connection: sa.Connection, team: str, name: str, changes: dict[str, float]) -> None:
    blank = {column.name: 0.0 for column in paces.c if not column.primary_key}
    insert = upsert(connection, paces).values(team=team, name=name, **blank | changes)
    connection.execute(insert.on_conflict_do_update(index_elements=["team", "name"], set_=changes))


def _ceiling(pace: sa.Row[Any] | None, now: float, limit: int) -> int:
    if not pace or not pace.ceiling:
        return limit
    doublings = min(max(now - pace.paused_until, 0) / _DOUBLING_SECONDS, 10)
    return min(int(pace.ceiling * 2**doublings), limit)


def _allot(wants: dict[str, int], limit: int, now: float) -> dict[str, int]:
    """Deal out the slots in turn: first to the holders that want one, then the rest to all holders."""
    holders = sorted(wants)
    start = int(now / _ROTATION_SECONDS) % len(holders)
    turns = [holder for _ in range(limit) for holder in holders[start:] + holders[:start]]
    given = dict.fromkeys(holders, 0)
    for spare in (False, True):
        for holder in turns:
            if limit and (spare or given[holder] < wants[holder]):
                given[holder] += 1
                limit -= 1
    return given
