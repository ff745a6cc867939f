"""Who is calling, and what they may do."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from ipaddress import ip_address
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from worldview_core.chatbots.endpoints import Label, Name

# A gateway reads the tokens again once its copy is this old.
TOKEN_REFRESH_SECONDS = 1.0


# Users know these as scopes. In this code a `Scope` is what a model call is made on behalf of.
class Permission(StrEnum):
    """A scope of a token, which allows one class of requests."""

    read = "read"
    write = "write"
    chat = "chat"
    admin = "admin"
    scrape = "scrape"
    ingest = "ingest"


_IMPLIED = {
    Permission.write: {Permission.read},
    Permission.admin: {Permission.read, Permission.write, Permission.chat},
}


def with_implied(given: Collection[Permission]) -> list[Permission]:
    held = set(given).union(*(_IMPLIED.get(each, ()) for each in given))
    return [each for each in Permission if each in held]


class Caller(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Label
    team: Name | None = Field(description="Null for a scraper, which belongs to none.")
    scopes: list[Permission]
    via: str = Field(description="A stored token's id, `settings`, `oidc`, or `loopback` with no token.")
    personal: bool = Field(True, description="Whether question reviews are recorded under `name`.")


class Grant(BaseModel):
    """What a token allows, and to whom."""

    model_config = ConfigDict(extra="forbid")

    name: Label
    team: Name | None = None
    scopes: list[Permission] = Field(min_length=1)
    expires_at: datetime | None = None

    @model_validator(mode="after")
    def _a_team_or_the_scraper(self) -> Self:
        if Permission.scrape not in self.scopes:
            if self.team is None:
                raise ValueError("a token needs a team")
        elif self.team or set(self.scopes) != {Permission.scrape}:
            raise ValueError("scrape shows every team's scores, so it goes with no team and no other scope")
        return self

    def caller(self, via: str, *, personal: bool = True) -> Caller:
        scopes = with_implied(self.scopes)
        return Caller(name=self.name, team=self.team, scopes=scopes, via=via, personal=personal)


def new_secret() -> str:
    """Return a new token secret, with a prefix that lets secret scanners recognise it."""
    return f"wv_{secrets.token_urlsafe(32)}"


def digest_of(secret: str) -> str:
    """Return a secret's SHA-256. A secret is random, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
