"""Access tokens by OAuth 2.0's client credentials grant (RFC 6749, section 4.4)."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from worldview_core.chatbots.endpoints import OAuth
from worldview_generation.faults import Fault, Remedy
from worldview_generation.network.transport import Request, Transport
from worldview_generation.replies.statuses import retry_after

_FETCH_SECONDS = 30
_EARLY_SECONDS = 60
# The lifetime of a token that states none. If it expires sooner, the 401 makes us fetch another.
_ASSUMED_SECONDS = 3600
_ERRORS = (
    "invalid_client",
    "invalid_scope",
    "invalid_grant",
    "unauthorized_client",
    "unsupported_grant_type",
)


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[\x21-\x7e]+$", max_length=16_384)
    expires_in: float | None = Field(None, ge=0, allow_inf_nan=False)


@dataclass
class Token:
    value: str = field(repr=False)
    renew_at: float
    expires_at: float
    # It replaces one that was rejected, and has not been accepted yet.
    on_trial: bool


class Client:
    """An OAuth client, which holds one token for all the calls that share a secret."""

    def __init__(self, transport: Transport, clock: Callable[[], float], oauth: OAuth, secret: str) -> None:
        self._transport = transport
        self._clock = clock
        self._request = _request(oauth, secret)
        self._token: Token | None = None
        self._fetching: asyncio.Task[Token] | None = None
        self._after_rejection = False

    async def token(self) -> Token:
        if self._token and self._clock() < self._token.renew_at:
            return self._token
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
            # Whoever waited may have been cancelled, leaving nobody to take the error.
            self._fetching.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            return await asyncio.shield(self._fetching)
        except Fault:
            if self._token and self._clock() < self._token.expires_at:
                return self._token
            raise

    def discard(self, rejected: Token) -> bool:
        """Discard a token that the endpoint rejected, and return whether a new one is worth trying."""
        if self._token is rejected:
            self._token, self._after_rejection = None, not rejected.on_trial
        return not rejected.on_trial

    async def _fetch(self) -> Token:
        asked_at = self._clock()
        try:
            grant = await self._grant()
        except Fault as fault:
            remedy = Remedy.HALT if fault.remedy is Remedy.GIVE_UP else fault.remedy
            raise Fault(f"has a token server that {fault.problem}", remedy, fault.retry_after) from None
        seconds = grant.expires_in or _ASSUMED_SECONDS
        expires_at = asked_at + seconds
        renew_at = expires_at - min(_EARLY_SECONDS, seconds / 2)
        self._token = Token(grant.access_token, renew_at, expires_at, self._after_rejection)
        self._after_rejection = False
        return self._token

    async def _grant(self) -> _Grant:
        response = await self._transport.exchange(self._request, _FETCH_SECONDS)
        status = response.status
        if status >= 500 or status in {408, 429}:
            raise Fault(f"answered HTTP {status}", Remedy.RETRY, retry_after(response, time.time()))
        if not response.succeeded:
            code = next((f", {each}" for each in _ERRORS if each in response.error_text), "")
            raise Fault(
                f"gave no token (HTTP {status}{code}). Check token_url, client_id, scope, "
                "client_authentication and the secret",
                Remedy.HALT,
            )
        try:
            return _Grant.model_validate_json(response.body)
        except ValidationError:
            raise Fault("sent no usable access_token. Check token_url", Remedy.HALT) from None


def clients(transport: Transport, clock: Callable[[], float]) -> Callable[[OAuth, str], Client]:
    """Return a cached factory of clients. A rotated secret gets a new client, and so a new token."""
    return lru_cache(maxsize=1024)(lambda oauth, secret: Client(transport, clock, oauth, secret))


def _request(oauth: OAuth, secret: str) -> Request:
    form = {"grant_type": "client_credentials"} | oauth.model_dump(
        include={"scope", "audience"}, exclude_none=True
    )
    headers = {"Accept": "application/json"}
    if oauth.client_authentication == "post":
        form |= {"client_id": oauth.client_id, "client_secret": secret}
    else:
        pair = f"{quote(oauth.client_id, safe='')}:{quote(secret, safe='')}"
        headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    return Request(oauth.token_url, headers, form=form)
