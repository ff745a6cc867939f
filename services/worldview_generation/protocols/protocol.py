"""What a chatbot's protocol must provide. Retries, limits, the ledger and checks are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import EndpointSpec
from worldview_generation.network.transport import Request
from worldview_generation.protocols.sessions import Session
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response

S = TypeVar("S", bound=EndpointSpec)


class ChatProtocol(ABC, Generic[S]):
    """One protocol, as one endpoint speaks it."""

    def __init__(self, spec: S, session: Session | None = None) -> None:
        self.spec = spec
        self.session = session

    def opening(self, call: Call, key: str | None) -> Request | None:
        """Return the request that opens a session, if one must go before this call."""
        return None

    def negotiable(self, call: Call, *, stream: bool) -> dict[str, Any]:
        """Return the request's optional fields, which are renamed or dropped if the server rejects them."""
        return {}

    def unsent(self, call: Call) -> set[str]:
        """Return the names of the call's `parameters` that a model API has no field for."""
        return set()

    @abstractmethod
    def request(self, call: Call, key: str | None, negotiated: Mapping[str, Any], *, stream: bool) -> Request:
        """Turn a call's messages into a request."""

    @abstractmethod
    def read(self, reading: Reading, response: Response) -> None:
        """Add a whole reply, or some events of a stream, to what has been read."""

    @abstractmethod
    def check_whole(self, reading: Reading, response: Response) -> None:
        """Raise a Fault unless what has been read is a whole reply."""
