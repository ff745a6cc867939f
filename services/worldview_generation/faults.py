"""What can go wrong in one attempt at a call, and what to do about it."""

from enum import Enum, auto

from worldview_core.chatbots.calls import Reply

SLOW_DOWN = "Check its quota, or allow it fewer calls at once or requests a minute"
CHECK_THE_SERVER = "Check that its server is up and not overloaded, then try again"
ALLOW_LONGER = "Check that it is working, or allow it more seconds for a reply (timeout_seconds)"


class Remedy(Enum):
    RETRY = auto()
    WAIT = auto()  # rate-limited: retry with more patience
    RECONNECT = auto()  # nothing was sent: retry, then halt
    ADAPT = auto()  # the next request differs in what this one was rejected for: a field, a key
    GIVE_UP = auto()  # on this call only
    HALT = auto()  # no other call would fare better


class Symptom(Enum):
    """A kind of fault that may be one question's, or may mean that the endpoint serves no more."""

    SILENCE = auto()
    REJECTION = auto()
    RATE_LIMIT = auto()


class Fault(Exception):
    """A failed attempt. `problem` follows the endpoint's name and quotes no reply, which may echo a key."""

    def __init__(
        self, problem: str, remedy: Remedy, retry_after: float | None = None, symptom: Symptom | None = None
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy
        self.retry_after = retry_after
        self.symptom = symptom
        # What the model had written by then, which is paid for all the same.
        self.partial: Reply | None = None
