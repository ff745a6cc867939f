"""The one retry layer: whether to try a call again, and when."""

import random
from collections import Counter

from worldview_generation.faults import Fault, Remedy
from worldview_runtime.settings import Settings

_LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 600
# A rate limit, or a server that was up a moment ago, is likely to pass: it gets this many times the tries.
_PATIENCE = 2
_FIRST_CONTACT_ATTEMPTS = 2
# This allows for each name of each negotiable field, a new key or token, and a new certificate authority.
_ADAPTATIONS = 8
_MOST_WAITED_SECONDS = 3600.0


class Retries:
    """One call's retries. A `patient` call, for which no person waits, waits as long as a server asks."""

    def __init__(self, settings: Settings, jitter: random.Random, *, patient: bool) -> None:
        self._seconds_left = _MOST_WAITED_SECONDS if patient else 0.0
        self._attempts = settings.call_attempts
        self._base_seconds = settings.retry_seconds
        self._jitter = jitter
        self._faults: Counter[Remedy] = Counter()
        self.untried = True

    def delay_after(self, fault: Fault, *, reached_before: bool) -> float | None:
        """Return the seconds until the next attempt, or None if there should be none."""
        self.untried = False
        if fault.remedy is Remedy.WAIT and fault.retry_after and self._seconds_left > 0:
            wait = min(max(fault.retry_after, self._base_seconds), LONGEST_RETRY_AFTER)
            self._seconds_left -= wait
            return wait
        self._faults[fault.remedy] += 1
        made = self._faults[fault.remedy]
        allowed = {
            Remedy.RETRY: self._attempts,
            Remedy.WAIT: self._attempts * _PATIENCE,
            Remedy.RECONNECT: self._attempts * _PATIENCE if reached_before else _FIRST_CONTACT_ATTEMPTS,
            Remedy.ADAPT: _ADAPTATIONS + 1,
        }
        if made >= allowed.get(fault.remedy, 1):
            return None
        if fault.remedy is Remedy.ADAPT:
            return 0
        backoff = min(self._base_seconds * 2.0 ** (made - 1), _LONGEST_BACKOFF) * self._jitter.uniform(0.5, 1)
        return max(backoff, min(fault.retry_after or 0, LONGEST_RETRY_AFTER))
