"""Taking a batch of answers into a stream's backlog: all of it, or none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.fingerprint import fingerprint
from worldview_core.monitoring.traffic import Receipt, Totals, TrafficSpec
from worldview_core.references import UserTurns
from worldview_core.text import folded
from worldview_store.database import DAY, new_id
from worldview_store.traffic import attributes, history, streams
from worldview_store.traffic.tables import conversations

_CHUNK = 1000
# Enough to tell a few questions apart, and too few to confirm a guess at one.
_TAG_DIGITS = 2


@dataclass(frozen=True)
class Arrival:
    # An answer that only repeats another, as an agent's span does, has its echo for a key.
    key: str
    echo: str
    # The answers of one conversation share it.
    cluster: str
    # From 0 to 1, and the same whenever it is sent. It is sampled if this is under the rate.
    sample_key: float
    conversation: str | None
    time: float | None
    model: str | None
    question: str
    # The user's own turns, which end with the question.
    said: str
    answer: str
    declined: bool
    truncated: bool = False
    # The seconds for which it is kept from the judge, since the rest of its trace may withdraw it.
    hold: float = 0
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Overflow:
    """A batch that the backlog has no room for. It is returned, not raised, so its count is committed."""

    answers: int
    backlog: int
    limit: int


def accept(
    connection: sa.Connection,
    team: str,
    name: str,
    arrivals: Sequence[Arrival],
    unread: Mapping[str, int],
    user_turns: Mapping[str, UserTurns],
) -> Receipt | Overflow:
    """Add a batch to the backlog under the stream's lock, so gateways neither overfill it nor count twice.

    `user_turns` has what each sampled answer's user brought up, by the text that they wrote.
    """
    stream = streams.find(connection, team, name, lock=True)
    spec, totals = streams.spec_of(stream), Totals.model_validate(stream.totals)
    # The rate may have risen since the turns were read.
    sampled = [each for each in arrivals if each.sample_key < spec.sample_rate and each.said in user_turns]
    earliest = _earliest(stream.now, spec.window_seconds)
    recent = [each for each in sampled if each.time is None or each.time >= earliest]
    fresh = _unseen(connection, stream.id, recent)
    count = (
        sa.select(sa.func.count()).select_from(conversations).filter_by(stream_id=stream.id, status="pending")
    )
    if fresh and (backlog := connection.execute(count).scalar_one()) + len(fresh) > spec.max_backlog:
        totals.rejected += len(fresh)
        streams.update(connection, stream.id, totals=totals.model_dump())
        return Overflow(len(fresh), backlog, spec.max_backlog)
    if fresh:
        rows = [_row(each, stream, spec, user_turns[each.said]) for each in fresh]
        connection.execute(sa.insert(conversations), rows)
    skipped = Counter(unread) + Counter(
        not_sampled=len(arrivals) - len(sampled),
        too_old=len(sampled) - len(recent),
        repeated=len(recent) - len(fresh),
    )
    totals.accepted += len(fresh)
    totals.skipped = dict(skipped + Counter(totals.skipped))
    streams.update(connection, stream.id, totals=totals.model_dump())
    return Receipt(accepted=len(fresh), skipped=skipped)


def withdraw(connection: sa.Connection, team: str, name: str, keys: Sequence[str]) -> None:
    """Remove accepted answers that their trace has since shown to be a step on the way to the answer."""
    stream = streams.find(connection, team, name, lock=True)
    own = sa.delete(conversations).filter_by(stream_id=stream.id)
    delete = own.returning(*conversations.c["time", "judge_fingerprint"])
    chunks = (keys[start : start + _CHUNK] for start in range(0, len(keys), _CHUNK))
    if gone := [
        row for it in chunks for row in connection.execute(delete.where(conversations.c.key.in_(it)))
    ]:
        history.note(connection, stream, ((row.time, row.judge_fingerprint) for row in gone))
        totals = Totals.model_validate(stream.totals)
        totals.skipped = dict(Counter(totals.skipped) + Counter(withdrawn=len(gone)))
        streams.update(connection, stream.id, totals=totals.model_dump(), revision=stream.revision + 1)


def _earliest(now: float, window_seconds: int) -> float:
    """Return the earliest time accepted. A window of a day or more starts at midnight, for nightly logs."""
    return history.day_of(now - window_seconds) if window_seconds >= DAY else now - window_seconds


def _unseen(connection: sa.Connection, stream_id: str, arrivals: Sequence[Arrival]) -> list[Arrival]:
    keys: set[str] = set()
    echoes: set[str] = set()
    wanted = list({each.echo for each in arrivals})
    stored = sa.select(*conversations.c["key", "echo"]).filter_by(stream_id=stream_id)
    for start in range(0, len(wanted), _CHUNK):
        for key, echo in connection.execute(
            stored.where(conversations.c.echo.in_(wanted[start : start + _CHUNK]))
        ):
            keys.add(key)
            echoes.add(echo)
    fresh = []
    for each in arrivals:
        if not (each.key in keys or each.key in echoes or each.echo in keys):
            fresh.append(each)
            keys.add(each.key)
            echoes.add(each.echo)
    return fresh


def _row(
    arrival: Arrival, stream: streams.Row, spec: TrafficSpec, user_turns: UserTurns
) -> dict[str, object]:
    return {
        "id": new_id(),
        "stream_id": stream.id,
        "team": stream.team,
        "key": arrival.key,
        "echo": arrival.echo,
        "cluster": arrival.cluster,
        # A sender's fast clock would keep it in the window for too long.
        "time": min(arrival.time or stream.now, stream.now),
        "accepted_at": stream.now,
        "status": "pending",
        "attempt": 0,
        "due_at": stream.now + arrival.hold,
        "declined": arrival.declined,
        "truncated": arrival.truncated or len(arrival.answer) > limits.TEXT_CHARACTERS,
        "model": arrival.model and arrival.model[: limits.LABEL_CHARACTERS],
        # The slices may have changed since the values were picked.
        "attributes": attributes.only(spec.slices, arrival.attributes),
        "judge_faults": 0,
        "coverage": "full",
        "user_turns": user_turns.model_dump(),
        "question_tag": fingerprint(folded(arrival.question))[:_TAG_DIGITS] if arrival.question else None,
        # The judge reads the answer alone.
        "conversation": arrival.conversation if spec.keep_texts else None,
        "question": arrival.question[: limits.TEXT_CHARACTERS] if spec.keep_texts else None,
        "answer": arrival.answer[: limits.TEXT_CHARACTERS],
    }
