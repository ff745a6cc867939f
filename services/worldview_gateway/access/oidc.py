"""Callers who bring an access token from an OpenID Connect provider."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException as BrokenReply
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

import jwt
from cachetools import TTLCache
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from worldview_core.access import Caller, Permission, digest_of, is_loopback, with_implied
from worldview_core.errors import InvalidInputError, UnavailableError
from worldview_runtime.logs import logger
from worldview_runtime.settings import Settings

log = logger("gateway")

# No HMAC: with it, whoever has the provider's public key could sign.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
_CLOCK_SKEW_SECONDS = 30
_FETCH_SECONDS = 5
_VERIFIED_SECONDS = 60


class Provider:
    def __init__(self, settings: Settings) -> None:
        # With no audience, a token meant for any other application would be taken.
        if not (settings.oidc_issuer and settings.oidc_audience):
            raise InvalidInputError("OIDC needs both WORLDVIEW_OIDC_ISSUER and WORLDVIEW_OIDC_AUDIENCE.")
        if not all(map(_is_safe, filter(None, [settings.oidc_issuer, settings.oidc_jwks_url]))):
            raise InvalidInputError(
                "WORLDVIEW_OIDC_ISSUER and WORLDVIEW_OIDC_JWKS_URL must be https:// URLs."
            )
        self._settings = settings
        self._keys = _Keys(settings)
        self._verified: TTLCache[str, tuple[Caller, float]] = TTLCache(10_000, _VERIFIED_SECONDS)
        # It has its own thread, so that a slow provider holds up no other work.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="oidc")

    async def caller(self, token: str) -> Caller:
        digest = digest_of(token)
        caller, expiry = self._verified.get(digest, (None, 0))
        if caller is None or time.time() >= expiry:
            claims = await asyncio.wrap_future(self._thread.submit(self._claims, token))
            caller = self._caller_of(claims)
            self._verified[digest] = caller, int(claims["exp"]) + _CLOCK_SKEW_SECONDS
        return caller

    def _claims(self, token: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                _ALGORITHMS,
                audience=self._settings.oidc_audience,
                issuer=self._settings.oidc_issuer,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp"]},
            )
        except (jwt.PyJWTError, RecursionError) as error:
            # The library's own message can quote the token.
            raise HTTPException(401, f"The OIDC token is not valid ({type(error).__name__}).") from None

    def _caller_of(self, claims: dict[str, Any]) -> Caller:
        settings = self._settings
        given = _claim(claims, settings.oidc_scopes_claim)
        words = given.split() if isinstance(given, str) else given if isinstance(given, list) else []
        # Never scrape: every team's scores are not for whoever manages roles at the provider to give away.
        scopes = [
            each for each in Permission if settings.oidc_scope_prefix + each in words and each != "scrape"
        ]
        team = _claim(claims, settings.oidc_team_claim)
        try:
            return Caller(
                name=_claim(claims, settings.oidc_name_claim),
                team=(team[0] if isinstance(team, list) and len(team) == 1 else team) or "",
                scopes=with_implied(scopes),
                via="oidc",
            )
        except ValidationError:
            raise HTTPException(
                403,
                f"The OIDC token must name one team, as a DNS label, in '{settings.oidc_team_claim}', "
                f"and its holder in '{settings.oidc_name_claim}'.",
            ) from None


class _Keys(jwt.PyJWKClient):
    """The provider's signing keys. It adds discovery and a pause after failure to the library's rotation."""

    def __init__(self, settings: Settings) -> None:
        self._issuer = settings.oidc_issuer or ""
        self._discovered = settings.oidc_jwks_url is not None
        self._paused_until = 0.0
        super().__init__(
            settings.oidc_jwks_url or self._issuer,
            timeout=_FETCH_SECONDS,
            cooldown_duration=settings.oidc_refetch_seconds,
        )

    def fetch_data(self) -> Any:
        if time.monotonic() >= self._paused_until:
            try:
                if not self._discovered:
                    self.uri, self._discovered = self._discover(), True
                return super().fetch_data()
            except (jwt.PyJWTError, OSError, BrokenReply, ValueError, LookupError, TypeError) as error:
                log.error("the OIDC provider's keys cannot be fetched", cause=str(error)[:200])
                self._paused_until = time.monotonic() + self.cooldown_duration
        raise UnavailableError("The OIDC provider's keys cannot be fetched; see the gateway's log.")

    def _discover(self) -> str:
        url = f"{self._issuer.rstrip('/')}/.well-known/openid-configuration"
        with urlopen(url, timeout=_FETCH_SECONDS) as reply:
            document = json.load(reply)
        if document["issuer"] != self._issuer or not all(map(_is_safe, [reply.url, document["jwks_uri"]])):
            raise ValueError("its configuration names another issuer, or keys that are not behind https")
        return str(document["jwks_uri"])


def _is_safe(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))


def _claim(claims: Any, name: str) -> Any:
    """Return the claim of this exact name, which may be a URL, or else follow its dots into nested claims."""
    if name in claims:
        return claims[name]
    for part in name.split("."):
        claims = claims.get(part) if isinstance(claims, dict) else None
    return claims
