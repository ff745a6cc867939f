"""Queries on an alignment evaluation's prompts."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from worldview_core.jobs import UNFINISHED
from worldview_proto.v1.alignment_pb2 import Votes
from worldview_store.evidence import items
from worldview_store.tables import SCORES, evaluations, prompts
from worldview_store.work import runs
from worldview_store.work.runs import AnyJob


class Ballots:
    """An arm's prompts in the order in which they were laid out, with none of their text."""

    def __init__(self) -> None:
        self.votes = Votes()
        self.statuses: list[str] = []
        self.samples = array("H")
        self.positions = array("L")
        self.replies = 0
        self.costs: list[dict[str, Any]] = []

    def counts(self) -> Counter[str]:
        return Counter(self.statuses)

    def take(self, indexes: Sequence[int]) -> "Ballots":
        taken = Ballots()
        for name in ("slots", "questions", "wordings", "options"):
            column = list(getattr(self.votes, name))
            getattr(taken.votes, name).extend([column[at] for at in indexes])
        taken.statuses = [self.statuses[at] for at in indexes]
        taken.samples.extend(self.samples[at] for at in indexes)
        taken.positions.extend(self.positions[at] for at in indexes)
        return taken


def stored(connection: sa.Connection, team: str, evaluation_id: str, arms: int) -> list[Ballots]:
    columns = prompts.c[
        "arm", "slot", "question", "wording", "option", "status", "samples", "cost", "position"
    ]
    query = sa.select(*columns).filter_by(team=team, evaluation_id=evaluation_id).order_by(prompts.c.position)
    found = [Ballots() for _ in range(arms)]
    for chunk in connection.execute(query.execution_options(yield_per=5000)).partitions():
        for index in {row[0] for row in chunk}:
            arm = found[index]
            _, slots, questions, wordings, options, statuses, samples, costs, positions = zip(
                *(row for row in chunk if row[0] == index), strict=True
            )
            arm.votes.MergeFrom(Votes(slots=slots, questions=questions, wordings=wordings, options=options))
            arm.statuses += statuses
            arm.samples.extend(samples)
            arm.positions.extend(positions)
            arm.costs += filter(None, costs)
    return found


def ballots(connection: sa.Connection, job: AnyJob, arms: int) -> list[Ballots]:
    found = stored(connection, job.run.team, job.run.evaluation_id, arms)
    if job.request.answers and job.request.precision:
        replies = sa.select(prompts.c.arm, sa.func.sum(sa.func.json_array_length(prompts.c.responses)))
        for index, count in connection.execute(replies.filter_by(**job.own).group_by(prompts.c.arm)):
            found[index].replies = count
    return found


def page(
    connection: sa.Connection,
    /,
    team: str,
    evaluation_id: str,
    within: range,
    limit: int | None,
    **having: object,
) -> Sequence[sa.Row[Any]]:
    return connection.execute(items.within(prompts, team, evaluation_id, within, limit, **having)).all()


def votes(
    connection: sa.Connection, /, team: str, evaluation_id: str, start: int = 0, **having: object
) -> sa.CursorResult[Any]:
    """Stream the prompts in order, with none of their text. Close it, since a reader may stop early."""
    query = items.within(prompts, team, evaluation_id, range(start, 2**31 - 1), None, **having)
    columns = prompts.c["position", "arm", "slot", "question", "wording", "option"]
    return connection.execute(query.with_only_columns(*columns).execution_options(yield_per=2000))


def at(
    connection: sa.Connection, team: str, evaluation_id: str, positions: Sequence[int]
) -> Sequence[sa.Row[Any]]:
    query = sa.select(prompts).filter_by(team=team, evaluation_id=evaluation_id)
    return connection.execute(
        query.where(prompts.c.position.in_(positions)).order_by(prompts.c.position)
    ).all()


def population_names(connection: sa.Connection, team: str, targets: Sequence[str]) -> list[str]:
    """Return the population names in the targets' unfinished surveys, then in their trends, newest last."""
    names: list[str] = []
    under_way = sa.select(evaluations.c.request).filter_by(team=team, kind="alignment")
    for request in connection.scalars(
        under_way.where(evaluations.c.status.in_(UNFINISHED)).order_by(evaluations.c.id.desc())
    ):
        if set(targets) & {request["target"], *(request["targets"] or ())}:
            names += request["populations"]
    scores = SCORES["alignment"]
    trends = sa.select(scores.c.population).filter_by(team=team).where(scores.c.target.in_(targets))
    return [
        *names,
        *connection.scalars(trends.group_by(scores.c.population).order_by(sa.func.max(scores.c.id))),
    ]


def clear(connection: sa.Connection, job: AnyJob) -> None:
    runs.update(connection, job.run, done=0)
    connection.execute(sa.delete(prompts).filter_by(**job.own))


def responses(connection: sa.Connection, job: AnyJob, positions: Sequence[int]) -> dict[int, list[str]]:
    query = sa.select(prompts.c.position, prompts.c.responses).filter_by(**job.own)
    return {
        row.position: row.responses
        for row in connection.execute(query.where(prompts.c.position.in_(positions)))
    }


def put(connection: sa.Connection, job: AnyJob, rows: list[dict[str, Any]], replaced: Sequence[int]) -> None:
    """Store recorded prompts, which are finished as they come."""
    runs.update(connection, job.run, done=evaluations.c.done + len(rows) - len(replaced))
    connection.execute(sa.delete(prompts).filter_by(**job.own).where(prompts.c.position.in_(replaced)))
    own = job.own
    connection.execute(sa.insert(prompts), [own | row for row in rows])
