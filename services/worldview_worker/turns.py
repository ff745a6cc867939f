"""Sharing the workers' places: among teams first, and then among a team's lanes.

A running job takes memory, so the places are limited. But most jobs spend their time waiting for an
endpoint, and a place can change hands at almost no cost, since the ledger keeps every reply.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from worldview_store.database import advisory_lock
from worldview_store.work import queue
from worldview_store.work.queue import Lane, Running

# Where there are more lanes than places, a job gives way to a new one once it has run for this long.
_FIRST_TURN_SECONDS = 3
# To one that has run before, it gives way after this long. That doubles with each of its own turns, so that
# even a call that times out on every attempt ends within one.
_TURN_SECONDS = 30
_DOUBLINGS = 6


@dataclass
class Moves:
    sent_back: list[Running] = field(default_factory=list)
    admitted: list[Lane] = field(default_factory=list)
    """A lane is here once for each of its jobs that gets a place."""


def due(connection: sa.Connection, places: int) -> Moves:
    return moves(queue.running(connection), queue.lanes(connection), places)


def share(connection: sa.Connection, places: int) -> None:
    """Make the moves that are due. Several workers may try at once."""
    advisory_lock(connection, "queue")
    decided = due(connection, places)
    for lane in decided.admitted:
        queue.admit(connection, lane.team, lane.lane)
    for job in decided.sent_back:
        queue.requeue(connection, job.id)


def moves(running: Sequence[Running], lanes: Sequence[Lane], places: int) -> Moves:
    """Decide the moves. Free places go to those with the fewest, or else those with the most give way."""
    shares, decided = _Shares(running), Moves()
    waiting = {(each.team, each.lane): each for each in lanes}
    while shares.taken > places:
        decided.sent_back.append(shares.release(shares.largest_share_first()[0]))
    while move := shares.next_move(list(waiting.values()), places):
        lane, giver = move
        if giver:
            decided.sent_back.append(shares.release(giver))
        shares.count(lane, 1)
        decided.admitted.append(waiting.pop((lane.team, lane.lane)))
        if lane.jobs > 1:
            waiting[lane.team, lane.lane] = replace(lane, jobs=lane.jobs - 1)
    return decided


class _Shares:
    """How many places each team and each lane has."""

    def __init__(self, running: Sequence[Running]) -> None:
        self._running = list(running)
        self._teams = Counter(job.team for job in running)
        self._lanes = Counter((job.team, job.lane) for job in running)

    @property
    def taken(self) -> int:
        return self._teams.total()

    def count(self, holder: Running | Lane, places: int) -> None:
        self._teams[holder.team] += places
        self._lanes[holder.team, holder.lane] += places

    def release(self, job: Running) -> Running:
        self._running.remove(job)
        self.count(job, -1)
        return job

    def largest_share_first(self) -> list[Running]:
        """Return running jobs, largest share first, and in a lane newest first so that older ones finish."""
        return sorted(self._running, key=lambda job: (*self._of(job), job.id), reverse=True)

    def next_move(self, waiting: Sequence[Lane], places: int) -> tuple[Lane, Running | None] | None:
        """Return the lane that gets a place next, and the job that gives it up if none is free."""
        neediest = sorted(waiting, key=lambda lane: (*self._of(lane), -lane.seconds))
        if neediest and self.taken < places:
            return neediest[0], None
        givers = [job for job in self.largest_share_first() if not job.concluding]
        # Of lanes that stand alike, the one that has waited longest speaks for all.
        alike: dict[object, Lane] = {}
        for lane in neediest:
            alike.setdefault((lane.team, self._of(lane), lane.turn > 0), lane)
        return next(
            ((lane, job) for lane in alike.values() for job in givers if self._gives_way(job, lane)), None
        )

    def _gives_way(self, job: Running, lane: Lane) -> bool:
        (team_has, lane_has), (team_needs, lane_needs) = self._of(job), self._of(lane)
        lead = lane_has - lane_needs if job.team == lane.team else team_has - team_needs
        if lead != 1:
            return lead > 1
        # They would only swap shares. That is worth it for a lane that has no place at all, and only a job
        # that calls an endpoint is asked to: any other is using its place, and soon ends.
        if lane_needs or not job.lane:
            return False
        if not lane.turn:
            return job.seconds >= _FIRST_TURN_SECONDS
        return lane.seconds >= _TURN_SECONDS and job.seconds >= _TURN_SECONDS << min(job.turn, _DOUBLINGS)

    def _of(self, holder: Running | Lane) -> tuple[int, int]:
        return self._teams[holder.team], self._lanes[holder.team, holder.lane]
