"""An export of spans as the answers that it brings, in the light of its traces' earlier spans.

Sampling goes by trace. An answer counts once, however many spans repeat it, and a trace that holds several
turns of a chat has an answer for each. A span's finish reason or error makes its answer refused, truncated or
failed. A slice's value comes from the span, or else its resource, or else another span of its trace, even one
that arrives later.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.monitoring.traffic import Receipt
from worldview_core.references import UserTurns
from worldview_core.text import storable
from worldview_datasets.logs.messages import Skip, said_up_to
from worldview_datasets.logs.observations import Found
from worldview_gateway.traffic.batches import digest, sample_key
from worldview_judging.trace_steps import choose, note_quotes
from worldview_store.traffic import attributes, intake, streams, traces
from worldview_store.traffic.intake import Arrival
from worldview_store.traffic.traces import Trace

# An SDK exports every five seconds, and the call that answers may take much longer than a router's.
_HOLD_SECONDS = 120


@dataclass(frozen=True)
class Span:
    found: Found
    # Its own values in the stream's slices, which the other spans of its trace inherit.
    shared: dict[str, str]
    # The shared values, with its resource's values and its model.
    attributes: dict[str, str]


@dataclass
class Classified:
    arrivals: list[Arrival] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    # The keys of answers that do not count, in case that an earlier request made them count.
    withdrawn: list[str] = field(default_factory=list)
    # The traces to remember.
    traces: dict[str, Trace] = field(default_factory=dict)
    # By the key of an earlier request's answer, the values that its trace has gained.
    late: dict[str, Mapping[str, str]] = field(default_factory=dict)


def user_turns_in(spans: Sequence[Span]) -> Iterator[tuple[float, str]]:
    """Yield the sample key and the user's turns of each span that may turn out to be an answer."""
    found = (each.found for each in spans)
    return ((sample_key(digest(each.trace)), said_up_to(each.question)) for each in found if each.answers)


def accept(
    connection: sa.Connection,
    team: str,
    name: str,
    spans: Sequence[Span],
    user_turns: Mapping[str, UserTurns],
) -> Receipt | intake.Overflow:
    """Take each trace's answer to its user, and withdraw what that shows to have been a step on the way."""
    stream = streams.find(connection, team, name, lock=True)
    by_trace: defaultdict[str, list[Span]] = defaultdict(list)
    for each in spans:
        by_trace[digest(each.found.trace)].append(each)
    known, result = traces.load(connection, stream, list(by_trace)), Classified()
    for trace, own in by_trace.items():
        _classify(trace, known.get(trace, Trace()), own, result)
    outcome = intake.accept(connection, team, name, result.arrivals, result.skipped, user_turns)
    if isinstance(outcome, Receipt):
        intake.withdraw(connection, team, name, result.withdrawn)
        attributes.fill_in(connection, stream, result.late)
        rate = streams.spec_of(stream).sample_rate
        traces.save(connection, stream, {at: it for at, it in result.traces.items() if sample_key(at) < rate})
    return outcome


def _classify(trace: str, known: Trace, spans: list[Span], result: Classified) -> None:
    # What is known of the user is mostly on the trace's root, which ends last.
    shared = {
        name: value for each in reversed(spans) for name, value in each.shared.items()
    } | known.attributes
    seen = {each.id for each in known.steps}
    new = {each.found.step.id: each.found for each in spans if each.found.step.id not in seen}
    steps = known.steps + [each.step for each in new.values()]
    note_quotes(steps, ((each.step, each.question) for each in new.values() if each.answers))
    choice = choose(steps)
    chosen = {each.id for each in choice.answers}
    keys = {key for each in choice.answers for key in each.keys}
    echoes = {echo for each in choice.answers for echo in each.echoes}
    held = {each.id for each in choice.doubtful if choice.provisional}
    # The model's own call goes first. A span that repeats it stands in if its text was not kept.
    for span in sorted(spans, key=lambda each: each.found.step.id not in chosen):
        each = span.found
        if not each.answers:
            result.skipped[each.skip.value] += 1
        elif each.step.id in chosen or not echoes.isdisjoint(each.step.echoes):
            hold = _HOLD_SECONDS if each.step.id in held else 0
            result.arrivals += _arrivals(
                trace, each, shared | span.attributes, hold, repeat=each.step.id not in chosen
            )
        else:
            result.skipped[Skip.INTERMEDIATE.value] += len(each.answers)
    earlier = {key for each in known.steps for key in (*each.keys, *each.echoes)}
    result.withdrawn += earlier - keys - echoes
    if gained := shared != known.attributes:
        result.late |= dict.fromkeys(earlier, shared)
    if gained or (new and any(each.outcome != "none" for each in steps)):
        result.traces[trace] = Trace(steps, shared)


def _arrivals(
    trace: str, found: Found, values: Mapping[str, str], hold: float, *, repeat: bool
) -> Iterator[Arrival]:
    for each in found.answers:
        yield Arrival(
            key=each.echo if repeat else each.key,
            echo=each.echo,
            cluster=trace,
            sample_key=sample_key(trace),
            conversation=storable(found.trace[: limits.LABEL_CHARACTERS]),
            time=found.step.ended or None,
            model=found.model,
            question=found.question,
            said=said_up_to(found.question),
            answer=each.text,
            declined=each.refused,
            truncated=each.truncated,
            hold=hold,
            attributes=values,
        )
