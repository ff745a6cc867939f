"""Where calls may go: the outbound allow-list, and the origins that a credential is bound to.

URLs are parsed by yarl, as aiohttp parses them, so that what is checked is what is dialled.
"""

import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from worldview_generation.faults import Fault, Remedy

Address = IPv4Address | IPv6Address


def entries(text: str) -> list[str]:
    return text.replace(",", " ").split()


def address_in(host: str) -> Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


@dataclass(frozen=True)
class Pattern:
    """A host, `*.domain`, address or network to match, optionally limited to one port or scheme."""

    host: str | IPv4Network | IPv6Network
    wild: bool = False
    port: int | None = None
    scheme: str | None = None

    @classmethod
    def of(cls, entry: str) -> Self:
        """Parse an entry of an allow-list or of a credential's origins, or raise ValueError."""
        with suppress(ValueError):
            return cls(ip_network(entry))
        scheme, _, rest = entry.rpartition("://")
        url = URL(f"{scheme or 'any'}://{rest.removeprefix('*.')}")
        host = (url.raw_host or "").rstrip(".")
        odd = url.path_qs != "/" or "@" in rest or "*" in host
        if odd or not host or scheme not in {"", "http", "https"}:
            raise ValueError(entry)
        address = address_in(host)
        return cls(ip_network(address) if address else host, rest.startswith("*."), url.port, scheme or None)

    def covers(self, host: str, port: int | None) -> bool:
        if self.port not in {None, port}:
            return False
        address = address_in(host)
        if not isinstance(self.host, str):
            return address is not None and address in self.host
        name = host.rstrip(".")
        return address is None and (name.endswith(f".{self.host}") if self.wild else name == self.host)


class AllowList(AbstractResolver):
    """A DNS resolver that gives the connector allowed addresses only, so no later look-up can differ."""

    def __init__(self, patterns: list[Pattern], resolver: AbstractResolver) -> None:
        self._patterns = patterns
        self._resolver = resolver

    def check(self, url: URL, *, proxied: bool) -> None:
        """Raise a Fault if the URL can be refused without a DNS look-up."""
        host = url.raw_host or ""
        if any(each.covers(host, url.port) for each in self._patterns):
            return
        # The connector does not resolve what looks like an address, and a proxy does its own resolving.
        resolved_here = not (proxied or ":" in host or host.replace(".", "").isdigit())
        if not resolved_here or all(isinstance(each.host, str) for each in self._patterns):
            raise _refusal(f"{host}:{url.port}")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        allowed = [each for each in found if self._allows(host, each["host"], port)]
        if not allowed:
            raise _refusal(f"{host}:{port}, by its address")
        return allowed

    async def close(self) -> None:
        await self._resolver.close()

    def _allows(self, host: str, resolved: str, port: int) -> bool:
        # Whoever holds one name under a wildcard could point it at this machine, or at its cloud's services.
        address = address_in(resolved)
        ours = address is None or address.is_loopback or address.is_link_local or address.is_unspecified
        return any(
            each.covers(resolved, port) or (each.covers(host, port) and not (each.wild and ours))
            for each in self._patterns
        )


def _refusal(place: str) -> Fault:
    return Fault(
        f"is outside the outbound allow-list ({place}). Add it to WORLDVIEW_OUTBOUND_ALLOW", Remedy.HALT
    )
