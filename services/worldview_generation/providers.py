"""How providers differ, as read from providers.toml."""

import re
import tomllib
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib.resources import files
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict

from worldview_generation.faults import Fault, Remedy

_CHAT_PATH = "/chat/completions"
_Sign = Annotated[re.Pattern[str], BeforeValidator(lambda each: re.compile("|".join(each), re.IGNORECASE))]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Negotiable(_Strict):
    names: tuple[str, ...]
    names_in: dict[str, tuple[str, ...]] = {}
    signs: tuple[str, ...] = ()
    matters: bool = False
    callers: bool = False


class Signs(_Strict):
    filtered: _Sign
    no_quota: _Sign
    rate_limited: _Sign
    perhaps_quota: _Sign
    wrong_key: _Sign
    too_long: _Sign
    limit_reached: _Sign
    not_taken: _Sign
    no_model: _Sign
    out_of_range: _Sign
    retry_after: _Sign


class Provider(_Strict):
    hosts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    base_path: str = ""
    key_header: str | None = None
    prefers: tuple[str, ...] = ()
    rejects: tuple[str, ...] = ()

    def authorisation(self, key: str | None, *, oauth: bool) -> dict[str, str]:
        if key and self.key_header and not oauth:
            return {self.key_header: key}
        return {"Authorization": f"Bearer {key}"} if key else {}

    def serves(self, base_url: str) -> bool:
        parts = urlsplit(base_url)
        hosts = parts.hostname or "", parts.netloc.lower()
        return any(fnmatchcase(host, each) for host in hosts for each in self.hosts) or any(
            fnmatchcase(parts.path, each) for each in self.paths
        )


class _Catalogue(_Strict):
    fields: dict[str, Negotiable]
    signs: Signs
    events: dict[str, _Sign]
    providers: dict[str, Provider]


_CATALOGUE = _Catalogue(**tomllib.loads(files(__package__).joinpath("providers.toml").read_text("utf-8")))
FIELDS, SIGNS, EVENTS = _CATALOGUE.fields, _CATALOGUE.signs, _CATALOGUE.events


@lru_cache(maxsize=4096)
def provider_and_url(base_url: str, name: str | None, route: str = _CHAT_PATH) -> tuple[Provider, str]:
    """Return the provider, found by its name or else by the URL, and the URL of one of its routes."""
    known = _CATALOGUE.providers
    name = name or next((name for name, each in known.items() if each.serves(base_url)), "generic")
    if name not in known:
        raise Fault(f"names the provider '{name}'. Choose from: {', '.join(known)}", Remedy.HALT)
    parts = urlsplit(base_url)
    path = parts.path.rstrip("/").removesuffix(route) if parts.path.strip("/") else known[name].base_path
    return known[name], parts._replace(path=path + route).geturl()
