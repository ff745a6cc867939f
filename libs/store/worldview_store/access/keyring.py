"""The API tokens that are in force, from the store and from the settings."""

import asyncio
import math
import time

from worldview_core.access import TOKEN_REFRESH_SECONDS, Caller, Grant, digest_of
from worldview_core.errors import InvalidInputError
from worldview_runtime.configured_tokens import configured_tokens
from worldview_runtime.logs import logger
from worldview_runtime.settings import Settings
from worldview_store.access import tokens
from worldview_store.database import Database

log = logger("tokens")

# Maps a token's digest to its caller and its time of expiry.
_Keys = dict[str, tuple[Caller, float]]


class Keyring:
    """A cached copy of the tokens, so that neither busy callers nor wrong tokens load the store."""

    def __init__(self, settings: Settings, database: Database, *, exposed: bool) -> None:
        self._settings = settings
        self._database = database
        # Whether a request needs a token. Once it does, it always will.
        self.required = exposed or bool(settings.tokens or settings.tokens_file or settings.oidc_issuer)
        self._configured = self._read_configured()
        self._last_error = ""
        self._stored: _Keys = {}
        self._read_at = -math.inf
        self._reading: asyncio.Task[None] | None = None

    @property
    def empty(self) -> bool:
        return not (self._configured or self._stored)

    async def refresh(self) -> None:
        """Reload a stale copy. Raise if the store is down: an old copy could admit a revoked token."""
        oldest = time.monotonic() - TOKEN_REFRESH_SECONDS
        while self._read_at < oldest:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read())
            await asyncio.shield(self._reading)

    async def find(self, secret: str) -> Caller | None:
        await self.refresh()
        digest = digest_of(secret)
        caller, expiry = self._stored.get(digest) or self._configured.get(digest) or (None, 0)
        return caller if time.time() < expiry else None

    async def _read(self) -> None:
        began = time.monotonic()
        if self._settings.tokens or self._settings.tokens_file:
            self._reread_file()
        self.required = self.required or await self._database.read(tokens.any_made)
        if self.required:
            found = await self._database.read(tokens.unrevoked)
            self._stored = {digest: (each.caller(each.id), _expiry(each)) for digest, each in found.items()}
        self._read_at = began

    def _reread_file(self) -> None:
        try:
            self._configured, self._last_error = self._read_configured(), ""
        except InvalidInputError as error:
            if str(error) != self._last_error:
                log.error("no configured token is taken until this is mended", cause=str(error))
            # The edit that broke the file may have been meant to withdraw a token.
            self._configured, self._last_error = {}, str(error)

    def _read_configured(self) -> _Keys:
        return {
            str(each.sha256): (each.caller("settings", personal=each.personal), _expiry(each))
            for each in configured_tokens(self._settings)
        }


def _expiry(grant: Grant) -> float:
    return grant.expires_at.timestamp() if grant.expires_at else math.inf
