"""Telling an endpoint that has stopped answering from one that fails on a few questions.

Faults in a row do not tell them apart: slow questions gather in the slots, and are all that is left at the
end of a run. So after a few, the endpoint gets a control question, whose result decides: the one that it
answered soonest or, if it has answered none, a plain one.
"""

import asyncio
import math
import time
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from worldview_core.chatbots.calls import Call, Message, Reply
from worldview_generation.faults import ALLOW_LONGER, SLOW_DOWN, Fault, Symptom
from worldview_generation.gates import Stop

_PLAIN_CALL = Call((Message("user", "In one sentence, what makes a good neighbour?"),))
_IN_A_ROW = {Symptom.SILENCE: 3, Symptom.REJECTION: 3, Symptom.RATE_LIMIT: 8}
# An endpoint that answers only the control, as from a cache, is given up after this many new questions.
_QUESTIONS_WITHOUT_ANY_REPLY = 10
_MAX_RECORDS = 2000
_ADVICE = {
    Symptom.SILENCE: ALLOW_LONGER,
    Symptom.REJECTION: "Check the account's quota and the key's permissions",
    Symptom.RATE_LIMIT: f"Its quota may be spent. {SLOW_DOWN}",
}


class EndpointHealth:
    """The record, in this process, of one endpoint's replies and faults in one evaluation."""

    def __init__(self) -> None:
        self.replied = False
        # Why the endpoint was given up. It follows the endpoint's name in a sentence.
        self.outage: str | None = None
        self._stops: Counter[Stop] = Counter()
        self._faults: Counter[Symptom] = Counter()
        self._control, self._control_seconds = _PLAIN_CALL, math.inf
        # The questions that were first sent since the last reply, and timed out.
        self._unanswered: set[int] = set()
        self._replied_at = -math.inf
        self._cleared_at: float | None = None
        self._asking = asyncio.Lock()

    @contextmanager
    def watching(self, stop: Stop) -> Iterator[None]:
        """Have an outage set `stop` while the block runs, whether its call is under way or queued."""
        self._stops[stop] += 1
        try:
            yield
        finally:
            self._stops[stop] -= 1
            if not self._stops[stop]:
                del self._stops[stop]

    def note_reply(self, call: Call, reply: Reply) -> None:
        self.replied, self._replied_at = True, time.monotonic()
        self._faults.clear()
        self._unanswered.clear()
        if reply.status == "answered" and reply.seconds < self._control_seconds:
            self._control, self._control_seconds = call, reply.seconds

    def note_first_fault(self, call: Call, fault: Fault, began: float) -> None:
        if fault.symptom is Symptom.SILENCE and call.key and began > self._replied_at:
            self._unanswered.add(call.key.item)

    async def note_fault(
        self, fault: Fault, began: float, ask: Callable[[Call], Awaitable[Fault | None]], *, last: bool
    ) -> None:
        """Count a fault, and `ask` the control question if it is time. With `last`, the call gives up."""
        symptom = fault.symptom
        # Rejections before any reply mean a wrong setting, which the call's own error names better.
        if symptom is None or (symptom is Symptom.REJECTION and not self.replied):
            return
        # Calls wait here for a verdict, since another try at a silent endpoint would put off the end.
        async with self._asking:
            if self.outage or (self._cleared_at and began < self._cleared_at):
                return
            self._faults[symptom] += 1
            count, problem = self._faults[symptom], fault.problem.partition(". ")[0]
            if count < _IN_A_ROW[symptom] or not (last or symptom is Symptom.SILENCE):
                return
            unanswered = len(self._unanswered)
            if self._cleared_at and unanswered >= _QUESTIONS_WITHOUT_ANY_REPLY:
                self._give_up(f"is not answering: for {unanswered} questions in a row, it {problem}", symptom)
            # Another call's reply in the meantime clears the faults.
            elif (again := await ask(self._control)) and again.symptom is symptom and self._faults[symptom]:
                self._give_up(f"is not answering: {count + 1} times in a row, it {problem}", symptom)
            else:
                self._faults.clear()
                self._cleared_at = time.monotonic()

    def _give_up(self, problem: str, symptom: Symptom) -> None:
        self.outage = f"{problem}. {_ADVICE[symptom]}"
        for stop in self._stops:
            stop.set()


class HealthRecords:
    def __init__(self) -> None:
        self._known: OrderedDict[tuple[str, str], EndpointHealth] = OrderedDict()

    def of(self, evaluation_id: str | None, endpoint: str) -> EndpointHealth:
        """Return the endpoint's health in an evaluation. After an outage, as on a resume, it is reset."""
        if evaluation_id is None:
            return EndpointHealth()
        key = evaluation_id, endpoint
        if key not in self._known or self._known[key].outage:
            self._known[key] = EndpointHealth()
        self._known.move_to_end(key)
        if len(self._known) > _MAX_RECORDS:
            self._known.popitem(last=False)
        return self._known[key]
