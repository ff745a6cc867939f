"""When each resource is next looked at."""

import threading
from collections.abc import Callable

from worldview_operator.resources import Kind

Key = tuple[Kind, str]


class WorkQueue:
    """A queue that holds each resource once, however often it changes before its turn."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._due: dict[Key, float] = {}
        self._changed = threading.Condition()
        self._closed = False

    def add(self, key: Key, after: float = 0) -> None:
        """Schedule a pass over a resource in `after` seconds, unless one is due earlier."""
        with self._changed:
            due = self._clock() + after
            self._due[key] = min(due, self._due.get(key, due))
            self._changed.notify()

    def make_due(self, kind: Kind) -> None:
        with self._changed:
            for key in [key for key in self._due if key[0] is kind]:
                self.add(key)

    def take(self) -> list[Key]:
        """Wait for keys to fall due and return them, endpoints first. Return none once the queue closes."""
        with self._changed:
            while not self._closed:
                now = self._clock()
                if keys := [key for key, due in self._due.items() if due <= now]:
                    for key in keys:
                        del self._due[key]
                    return sorted(keys, key=lambda key: key[0] is Kind.MONITOR)
                self._changed.wait(min(self._due.values()) - now if self._due else None)
            return []

    @property
    def closed(self) -> bool:
        return self._closed

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
