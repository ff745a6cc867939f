"""A resource's next status, and the Events that tell how it differs from the last."""

from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime

from worldview_operator.resources import Json, Resource

READY = "Ready"


class NotReady(Exception):
    """An error that says why a resource is not ready."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


class Hold(NotReady):
    """A cause that pauses a monitor, since a run would send what it must not, or to the wrong place."""


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    warning: bool = False


class Report:
    def __init__(self, resource: Resource, now: datetime) -> None:
        self._generation = resource.metadata["generation"]
        self._now = now
        self.status: Json = deepcopy(resource.status) | {"observedGeneration": self._generation}
        self.events: list[Event] = []

    def set(self, **fields: object) -> None:
        """Set fields of the status. None removes a field: a score that is unknown is absent, never 0."""
        self.status = present(self.status | fields)

    def condition(self, kind: str) -> Json:
        return next((each for each in self.status.get("conditions", ()) if each["type"] == kind), {})

    def set_condition(self, kind: str, holds: bool | None, reason: str, message: str) -> Json:
        """Set a condition, and return it as it was before, which is empty if there was none."""
        before, status = self.condition(kind), "Unknown" if holds is None else str(holds)
        since = before["lastTransitionTime"] if before.get("status") == status else timestamp(self._now)
        every = {each["type"]: each for each in self.status.get("conditions", ())}
        every[kind] = {
            "type": kind,
            "status": status,
            "reason": reason,
            "message": message,
            "observedGeneration": self._generation,
            "lastTransitionTime": since,
        }
        self.status["conditions"] = list(every.values())
        return before

    def set_ready(self, cause: NotReady | None) -> None:
        event = Event("Synced", "The gateway has it as declared.")
        if cause:
            event = Event(cause.reason, cause.message, warning=True)
        before = self.set_condition(READY, cause is None, event.reason, event.message)
        # An outage words itself in several ways, and is one event. Each edit that is refused is news.
        edited = cause and before.get("observedGeneration") != self._generation
        if before.get("reason") != event.reason or edited:
            self.events.append(event)


def present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def timestamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
