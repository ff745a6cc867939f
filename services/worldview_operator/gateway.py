"""The REST API, with its faults as reasons for a condition."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from worldview_client.connection import Connection
from worldview_core.errors import DeadlineError, NotFoundError, UnavailableError, WorldviewError
from worldview_operator.resources import Json
from worldview_operator.status import NotReady

_TIMEOUT = httpx.Timeout(60, connect=3)


class Refusal(NotReady):
    """An error with which the gateway refused a request, and would again if it were asked at once."""

    def __init__(self, kind: type[WorldviewError], message: str) -> None:
        super().__init__("Refused", message)
        self.kind = kind


class Gateway:
    def __init__(self, url: str, token: str | None) -> None:
        # A proxy for model calls may be named in the environment, and the gateway is inside the cluster.
        self._connection = Connection(
            url, token, timeout=_TIMEOUT, trust_env=False, event_hooks={"response": [_authorised]}
        )

    def close(self) -> None:
        self._connection.close()

    def call(self, method: str, path: str, **options: Any) -> Any:
        with _as_not_ready():
            return self._connection.call(method, path, **options)

    def unless_missing(self, method: str, path: str, **options: Any) -> Any:
        try:
            return self.call(method, path, **options)
        except Refusal as refusal:
            if refusal.kind is not NotFoundError:
                raise
            return None

    def listed(self, path: str) -> list[Json]:
        with _as_not_ready():
            return list(self._connection.pages(Json, path))


@contextmanager
def _as_not_ready() -> Iterator[None]:
    try:
        yield
    except (UnavailableError, DeadlineError) as error:
        raise NotReady("GatewayUnavailable", str(error)) from None
    except WorldviewError as error:
        raise Refusal(type(error), str(error)) from None


def _authorised(response: httpx.Response) -> None:
    """Raise NotReady for a 401 or 403. The client would call it a refusal, but no edit of a spec mends it."""
    if response.status_code in {httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN}:
        raise NotReady(
            "Unauthorized", "The gateway refuses the operator's token, which needs the scope admin."
        )
