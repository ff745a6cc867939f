"""Connecting a command to a gateway: a running one, or services started for the purpose."""

import asyncio
import json
import shlex
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ParamSpec, TypeVar

from pydantic import SecretStr

from worldview_cli import stack
from worldview_cli.commands.tokens import user
from worldview_client import Worldview
from worldview_core.access import new_secret
from worldview_core.errors import InvalidInputError
from worldview_runtime.logs import configure_logs
from worldview_runtime.settings import Settings, load_settings

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True)
class Place:
    server: str | None
    data_dir: Path | None
    # Whether the command names something stored, and so needs the folder that `worldview serve` uses.
    stored: bool

    def __post_init__(self) -> None:
        if self.server and self.data_dir:
            raise InvalidInputError("--server cannot be combined with --data-dir.")

    @property
    def private(self) -> bool:
        """Whether to work in a store of its own: an audit run beside others must not take up their work."""
        if self.server or self.data_dir or self.stored:
            return False
        return not load_settings().model_fields_set & {"data_dir", "database_url"}

    @property
    def flag(self) -> str:
        """The flag with which another command reaches the same server or folder."""
        if self.server:
            return f"--server {shlex.quote(self.server)}"
        return f"--data-dir {shlex.quote(str(self.data_dir))}" if self.data_dir else ""


def call(place: Place, work: Callable[[Worldview], T]) -> T:
    """Connect to a gateway and return the result of `work`, for a command that starts no job."""

    async def connect_and_work(place: Place) -> T:
        async with connected(place) as api:
            return await in_thread(work, api)

    with tempfile.TemporaryDirectory(prefix="worldview-") as folder:
        return asyncio.run(
            connect_and_work(replace(place, data_dir=Path(folder)) if place.private else place)
        )


async def in_thread(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """Run blocking work in a daemon thread, which unlike `to_thread` does not hold up Ctrl-C."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments, **options))
        except BaseException as error:
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


@asynccontextmanager
async def connected(place: Place) -> AsyncIterator[Worldview]:
    if place.server:
        token = load_settings().token
        with Worldview(place.server, token.get_secret_value().strip() if token else None) as api:
            yield api
        return
    settings = load_settings(data_dir=place.data_dir, host="127.0.0.1", port=0)
    configure_logs(settings.log_level if "log_level" in settings.model_fields_set else "error")
    settings = await stack.by_itself(settings)
    secret = new_secret()
    async with stack.everything(_with_own_token(settings, secret)) as url:
        with Worldview(url, secret) as api:
            yield api


def _with_own_token(settings: Settings, secret: str) -> Settings:
    """Return settings with a token for this command, which can open the store, to keep other users out."""
    own = {"name": user(), "team": settings.team, "scopes": ["admin"], "token": secret, "personal": False}
    unset = dict.fromkeys(["tokens_file", "oidc_issuer", "oidc_audience", "oidc_jwks_url"])
    return settings.binding_credentials(False).model_copy(
        update=unset | {"tokens": SecretStr(json.dumps([own])), "api_requests_per_minute": 0}
    )
