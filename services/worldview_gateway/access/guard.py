"""Authenticating, rate-limiting and authorising every request, before its body is read."""

import math
import re
import time

from limits import RateLimitItemPerMinute
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from worldview_core import limits
from worldview_core.access import Caller, Permission, is_loopback, with_implied
from worldview_core.chatbots.calls import DEFAULT_TEAM
from worldview_core.errors import UnavailableError
from worldview_gateway.access import rules
from worldview_gateway.access.oidc import Provider
from worldview_gateway.access.recorder import Recorder
from worldview_gateway.http.problems import problem
from worldview_runtime.settings import Settings
from worldview_store.access.keyring import Keyring

_LOCAL = Caller(
    name="local", team=DEFAULT_TEAM, scopes=with_implied(list(Permission)), via="loopback", personal=False
)
_AUTHORITY = re.compile(r"(?:\[(?P<six>[0-9a-f:]+)\]|(?P<host>[a-z0-9.]+))(?P<port>:[0-9]+)?")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_OPENAI_CODES = {401: "invalid_api_key", 403: "insufficient_permissions", 429: "rate_limit_exceeded"}


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        keyring: Keyring,
        provider: Provider | None,
        recorder: Recorder,
    ) -> None:
        self._app = app
        self._keyring = keyring
        self._provider = provider
        self._recorder = recorder
        self._per_minute = settings.api_requests_per_minute
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path, headers = scope["method"], scope["path"], Headers(scope=scope)
        try:
            if rules.is_public(method, path):
                # The keyring is not refreshed, since liveness must not depend on the store.
                if not self._keyring.required:
                    _check_local(headers)
            else:
                caller = scope["caller"] = await self._identify(headers)
                await self._count(caller)
                permission = rules.needed(method, path)
                if rules.is_recorded(method, permission):
                    send = await self._recorder.recording(caller, scope, send)
                if permission and not rules.is_granted(permission, caller.scopes):
                    raise HTTPException(403, f"This needs a token with the {permission} scope.")
        except HTTPException as refusal:
            status = refusal.status_code
            more = {"WWW-Authenticate": "Bearer"} if status == 401 else refusal.headers
            await problem(path, status, refusal.detail, more, _OPENAI_CODES[status])(scope, receive, send)
        except UnavailableError as error:
            # A stranger may be asking, and the database's own error names its host.
            detail = f"{str(error).partition(' (')[0].rstrip('.')}."
            await problem(path, 503, detail)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _identify(self, headers: Headers) -> Caller:
        if not self._keyring.required:
            await self._keyring.refresh()
        if not self._keyring.required:
            # Any token is ignored, since OpenAI's clients will not go without one.
            _check_local(headers)
            return _LOCAL
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (secret := secret.strip()):
            raise HTTPException(
                401,
                "This needs a token, in the header `Authorization: Bearer TOKEN` or, for the worldview "
                "command, in WORLDVIEW_TOKEN. `worldview tokens create` makes one.",
            )
        if caller := await self._keyring.find(secret):
            return caller
        if self._provider and secret.count(".") == 2:
            return await self._provider.caller(secret)
        raise HTTPException(401, "The token is unknown, expired or revoked.")

    async def _count(self, caller: Caller) -> None:
        default = limits.REQUESTS_PER_MINUTE if self._keyring.required else 0
        if most := default if self._per_minute is None else self._per_minute:
            window = RateLimitItemPerMinute(most), caller.team or "", caller.name
            if not await self._limiter.hit(*window):
                reset_time, _ = await self._limiter.get_window_stats(*window)
                wait = max(1, math.ceil(reset_time - time.time()))
                detail = f"That is over the limit of {most:,} requests a minute. Try again in {wait} s."
                raise HTTPException(429, detail, {"Retry-After": str(wait)})


def _check_local(headers: Headers) -> None:
    """Raise a 403 unless the request is local. A web page can make a browser call us, even by rebinding."""
    port = _loopback_port(headers.get("host", ""))
    if port is None:
        raise HTTPException(
            403, "With no tokens, the Host header must be localhost or a loopback address. Make a token."
        )
    if any(name in headers for name in _PROXY_HEADERS):
        raise HTTPException(403, "With no tokens, a request through a proxy is refused. Make a token.")
    origin = headers.get("origin")
    if origin is not None and _loopback_port(origin.removeprefix("http://")) != port:
        raise HTTPException(403, "With no tokens, a request from another Origin is refused.")


def _loopback_port(authority: str) -> str | None:
    found = _AUTHORITY.fullmatch(authority.lower())
    return found["port"] or "" if found and is_loopback(found["six"] or found["host"]) else None
