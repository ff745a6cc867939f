"""Queries on what evaluations and teams have spent, and on teams' caps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from worldview_core.chatbots.budgets import Budget, Spent, TeamBudget, TeamSpending
from worldview_core.chatbots.calls import Scope, total_tokens
from worldview_store.database import advisory_lock, insert_for, upsert
from worldview_store.tables import budgets, spending, team_spending

_CAPS = sa.select(budgets.c.budget).where(budgets.c.team == sa.bindparam("team"))


class Reservation(NamedTuple):
    """One call's claim on the budgets, before it is made. `unpriced` names an endpoint with no prices."""

    scope: Scope
    unpriced: str | None


class Charge(NamedTuple):
    """One reply's usage. The first two counts are the server's; `tokens` is their sum or our estimate."""

    scope: Scope
    input_tokens: int | None
    output_tokens: int | None
    tokens: int
    cost: float | None


@dataclass
class _Account:
    calls: int = 0
    tokens: int = 0
    cost: float = 0

    def __add__(self, other: "_Account") -> "_Account":
        return _Account(self.calls + other.calls, self.tokens + other.tokens, self.cost + other.cost)

    def refusal(self, budget: Budget | Scope, unpriced: str | None, whose: str) -> str | None:
        if budget.max_cost is not None and unpriced:
            return f"{whose} caps cost, and the endpoint '{unpriced}' has no prices."
        for cap, used, unit in (
            (budget.max_calls, self.calls, "calls"),
            (budget.max_tokens, self.tokens, "tokens"),
            (budget.max_cost, self.cost, "in cost"),
        ):
            if cap is not None and used >= cap:
                return f"{whose} of {cap} {unit} is spent. Raise it, then resume."
        return None


def settle(connection: sa.Connection, items: Sequence[Reservation | Charge]) -> list[str | None]:
    """Add the charges, then grant the reservations that the caps allow. Return each refusal, or None."""
    teams: defaultdict[str, dict[int, Reservation | Charge]] = defaultdict(dict)
    for at, item in enumerate(items):
        teams[item.scope.team][at] = item
    refusals: dict[int, str] = {}
    for team in sorted(teams):
        refusals |= _settle_team(connection, team, teams[team])
    return [refusals.get(at) for at in range(len(items))]


def _settle_team(
    connection: sa.Connection, team: str, items: dict[int, Reservation | Charge]
) -> dict[int, str]:
    caps = _caps(connection, team)
    # With no cap there is nothing to read, and nobody to wait for.
    capped = caps or any(item.scope.capped for item in items.values())
    if capped:
        advisory_lock(connection, f"budget {team}")
    jobs = {item.scope.evaluation_id for item in items.values()}
    before = {job: _used(connection, team, job) if capped and job else _Account() for job in jobs}
    team_before = _Account(**dict(_spent(connection, team, caps))) if caps else _Account()
    added, team_added = {job: _Account() for job in jobs}, _Account()
    charges = [item for item in items.values() if isinstance(item, Charge)]
    for charge in charges:
        for account in (added[charge.scope.evaluation_id], team_added):
            account.tokens += charge.tokens
            account.cost += charge.cost or 0
    refusals = {}
    for at, item in items.items():
        if isinstance(item, Reservation):
            job = item.scope.evaluation_id
            refusal = capped and (before[job] + added[job]).refusal(item.scope, item.unpriced, "The budget")
            if caps and not refusal:
                refusal = (team_before + team_added).refusal(
                    caps, item.unpriced, f"The team's budget for the {caps.period}"
                )
            if refusal:
                refusals[at] = refusal
            else:
                added[job].calls += 1
                team_added.calls += 1
    for job in sorted(filter(None, jobs)):
        _add_to_job(
            connection, team, job, added[job], [each for each in charges if each.scope.evaluation_id == job]
        )
    connection.execute(
        _adding(connection.dialect.name, team_spending), {"team": team, "day": _today(), **vars(team_added)}
    )
    return refusals


def get(connection: sa.Connection, team: str) -> TeamSpending:
    caps = _caps(connection, team)
    return TeamSpending(budget=caps, spent=_spent(connection, team, caps))


def put(connection: sa.Connection, team: str, budget: TeamBudget) -> TeamSpending:
    row = {"budget": budget.model_dump()}
    connection.execute(
        upsert(connection, budgets)
        .values(team=team, **row)
        .on_conflict_do_update(index_elements=["team"], set_=row)
    )
    return get(connection, team)


def delete(connection: sa.Connection, team: str) -> None:
    connection.execute(sa.delete(budgets).filter_by(team=team))


def _caps(connection: sa.Connection, team: str) -> TeamBudget | None:
    stored = connection.scalar(_CAPS, {"team": team})
    return TeamBudget.model_validate(stored) if stored else None


def _spent(connection: sa.Connection, team: str, caps: TeamBudget | None) -> Spent:
    first = _today() if caps and caps.period == "day" else f"{_today()[:8]}01"
    sums = (
        sa.func.coalesce(sa.func.sum(team_spending.c[name]), 0).label(name) for name in Spent.model_fields
    )
    query = sa.select(*sums).where(team_spending.c.team == team, team_spending.c.day >= first)
    return Spent.model_validate(connection.execute(query).one()._mapping)


def _used(connection: sa.Connection, team: str, job: str) -> _Account:
    query = sa.select(*spending.c["calls", "tokens", "cost"]).filter_by(team=team, evaluation_id=job)
    return _Account(*connection.execute(query).first() or ())


def _add_to_job(
    connection: sa.Connection, team: str, job: str, added: _Account, charges: list[Charge]
) -> None:
    row = {
        "input_tokens": total_tokens(each.input_tokens for each in charges),
        "output_tokens": total_tokens(each.output_tokens for each in charges),
        "unpriced": sum(each.cost is None for each in charges),
    }
    connection.execute(
        _adding(connection.dialect.name, spending), {"team": team, "evaluation_id": job, **vars(added), **row}
    )


@cache
def _adding(dialect: str, table: sa.Table) -> sa.Executable:
    """Build an insert that adds to the row's counts if the row exists. Null plus null stays null."""
    insert = insert_for(dialect, table)
    sums: dict[str, Any] = {
        column.name: sa.func.coalesce(
            column + insert.excluded[column.name], column, insert.excluded[column.name]
        )
        for column in table.c
        if not column.primary_key
    }
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
