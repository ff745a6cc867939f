"""Secrets by name, from the environment or from mounted files, each for the origins it is bound to."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from yarl import URL

from worldview_core.chatbots.endpoints import Endpoint, EndpointSpec, HttpSpec
from worldview_core.chatbots.slots import NAMED_CREDENTIAL, slots_in
from worldview_core.errors import HaltError
from worldview_generation.network.destinations import Pattern, entries

_ORIGINS = ".origins"
_TEAMS = ".teams"
# A file that is rewritten in place is empty for a moment.
_REWRITE_SECONDS = 2


class Credentials:
    """The secrets that endpoints name, read from the environment or from a folder.

    Only variables under our own prefix can be named, so an endpoint cannot ask for another secret.
    A credential that lists no teams is for `team` alone. `must_be_bound` says whether one that lists no
    origins is refused.
    """

    def __init__(
        self,
        environment: Mapping[str, str],
        folder: Path | None,
        *,
        team: str,
        must_be_bound: Callable[[], Awaitable[bool]],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock = clock
        self._environment = environment
        self._folder = folder
        self._team = team
        self._must_be_bound = must_be_bound
        self._last_read: dict[str, tuple[str, float]] = {}

    async def unlock(self, endpoint: Endpoint, team: str) -> tuple[Endpoint, str | None]:
        """Return the endpoint with its `{{credential:NAME}}` slots filled, and its `credential`'s secret.

        Secrets are read at every call, so that a mounted file can be rotated while we run.
        """
        spec = endpoint.spec
        named = slots_in(spec.templates, NAMED_CREDENTIAL)
        secrets = {
            name: await self._authorise(name, spec, team) for name in filter(None, [spec.credential, *named])
        }
        if named:
            filled = {
                field: _filled(template, secrets, in_url=field in spec.urls)
                for field, template in spec.templates.items()
            }
            endpoint = endpoint.model_copy(update={"spec": spec.with_templates(filled)})
        return endpoint, secrets[spec.credential] if spec.credential else None

    def secret(self, spec: EndpointSpec) -> str | None:
        """Return the current secret, to tell whether it was rotated. Only `unlock` gives one to send."""
        return self._value(spec.credential) if spec.credential else None

    def every_secret(self, spec: EndpointSpec) -> list[str]:
        """Return all the secrets that the endpoint is sent, so that its errors can be shown without them."""
        names = spec.credential, *slots_in(spec.templates, NAMED_CREDENTIAL)
        return [self._value(name) for name in names if name]

    async def _authorise(self, name: str, spec: EndpointSpec, team: str) -> str:
        self._check_team(name, team)
        secret = self._value(name)
        origins = self._restriction(name, _ORIGINS)
        if origins is not None or await self._must_be_bound():
            _check(name, origins, spec)
        return secret

    def _value(self, name: str) -> str:
        variable = _variable(name)
        if variable.endswith(("_ORIGINS", "_TEAMS")):
            raise HaltError(f"The credential '{name}' has the name of another's origins or teams. Rename it.")
        secret = (self._environment.get(variable) or self._mounted(name) or "").strip()
        if not secret:
            raise HaltError(
                f"The credential '{name}' is not set. Give the generation service the variable {variable}, "
                f"or a file named '{name}' in WORLDVIEW_CREDENTIALS_DIR."
            )
        if not (secret.isascii() and secret.isprintable()):
            raise HaltError(f"The credential '{name}' must be one line of ASCII text.")
        return secret

    def _check_team(self, name: str, team: str) -> None:
        """Raise unless the team may use the credential. Origins alone would let it use another's account."""
        stated = self._restriction(name, _TEAMS)
        teams = [self._team] if stated is None else entries(stated)
        if team not in teams and "*" not in teams:
            raise HaltError(
                f"The credential '{name}' is not for the team '{team}'. Name one that is, or have the team "
                f"added to {_where(name, _TEAMS)}."
            )

    def _restriction(self, name: str, suffix: str) -> str | None:
        variable = _variable(name)
        text = self._environment.get(f"{variable}_{suffix[1:].upper()}") or self._mounted(name + suffix)
        if text is None and self._environment.get(variable):
            return self._bound_under_another_spelling(variable, suffix)
        return text

    def _bound_under_another_spelling(self, variable: str, suffix: str) -> str | None:
        """Read the file of any name with this variable: `my-key` and `MY_KEY` must obey the same one."""
        for path in self._folder.glob(f"*{suffix}") if self._folder else ():
            if _variable(path.stem) == variable:
                return self._mounted(path.name)
        return None

    def _mounted(self, filename: str) -> str | None:
        if self._folder is None:
            return None
        try:
            text = (self._folder / filename).read_bytes().decode("utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise HaltError(f"The credential's file '{filename}' cannot be read: {error.strerror}.") from None
        if text:
            self._last_read[filename] = text, self._clock()
            return text
        text, read_at = self._last_read.get(filename, ("", 0))
        return text if self._clock() - read_at < _REWRITE_SECONDS else ""


def _variable(name: str) -> str:
    return f"WORLDVIEW_CREDENTIAL_{name.upper().replace('-', '_')}"


def _where(name: str, suffix: str) -> str:
    variable = f"{_variable(name)}_{suffix[1:].upper()}"
    return f"{variable}, or the file '{name}{suffix}' in WORLDVIEW_CREDENTIALS_DIR"


def _filled(template: Any, secrets: Mapping[str, str], *, in_url: bool) -> Any:
    if isinstance(template, str):
        spelt = partial(quote, safe="") if in_url else str
        return NAMED_CREDENTIAL.sub(lambda slot: spelt(secrets[slot[1]]), template)
    if isinstance(template, dict):
        return {key: _filled(value, secrets, in_url=False) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, secrets, in_url=False) for value in template]
    return template


def _check(name: str, origins: str | None, spec: EndpointSpec) -> None:
    # A token is as good as the secret that bought it, so its destination is bound too.
    _check_urls(name, origins, tuple(spec.urls.values()))
    if isinstance(spec, HttpSpec) and "host" in map(str.lower, spec.headers):
        raise HaltError(f"The credential '{name}' is bound to its origins, so no Host header may go with it.")


@lru_cache(maxsize=4096)
def _check_urls(name: str, origins: str | None, texts: tuple[str, ...]) -> None:
    where = _where(name, _ORIGINS)
    try:
        urls = [URL(text).origin() for text in texts]
    except ValueError:
        raise HaltError(f"The credential '{name}' is meant for a URL that cannot be used.") from None
    if origins is None:
        raise HaltError(
            f"The credential '{name}' is bound to no destination, which is allowed only on loopback and "
            f"with no tokens. If it may go to {','.join(dict.fromkeys(map(str, urls)))}, "
            f"put that in {where}."
        )
    try:
        patterns = [Pattern.of(entry) for entry in entries(origins)]
        if not all(each.scheme for each in patterns):
            raise ValueError
    except ValueError:
        # The entry is not quoted: a secret may have been put in the wrong place.
        raise HaltError(
            f"The origins of the credential '{name}' must each be like https://llm.example.com, with no "
            f"path. Mend {where}."
        ) from None
    for url in urls:
        if not any(
            each.scheme == url.scheme and each.covers(url.raw_host or "", url.port) for each in patterns
        ):
            raise HaltError(
                f"The credential '{name}' may not be sent to {url}. To allow it, add it to {where}."
            )
