"""One HTTP exchange with another host, bounded in time, in size and in where it may go."""

import os
import ssl
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import aiohttp
from yarl import URL

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_generation.faults import CHECK_THE_SERVER, Fault, Remedy, Symptom
from worldview_generation.network.destinations import AllowList, Pattern, entries
from worldview_generation.network.proxies import Proxies
from worldview_generation.replies.responses import Response
from worldview_runtime.settings import Settings

OnPart = Callable[[Response], None] | None


@dataclass(frozen=True)
class Request:
    url: str
    headers: dict[str, str]
    body: Any = None
    form: Mapping[str, str] | None = None
    raw: bytes | None = None


class Transport:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._proxies = Proxies(settings)
        self._allowed = _allow_list(settings.outbound_allow)
        self._route = lru_cache(maxsize=4096)(self._checked_route)
        self._authorities = ""
        self._tls = ssl.create_default_context() if settings.ca_file else None
        try:
            self._load_authorities()
        except (OSError, ValueError):
            raise InvalidInputError(
                f"WORLDVIEW_CA_FILE: {settings.ca_file} is not a readable file of PEM certificates."
            ) from None
        # The operator chose the proxy, so the allow-list is about what lies behind it.
        self._direct, self._proxied = self._session(self._allowed), self._session(None)

    async def exchange(self, request: Request, seconds: float, on_part: OnPart = None) -> Response:
        """POST the request and return its response. `on_part` gets a stream's whole events as they arrive.

        A redirect is not followed: it could carry the credential to another host.
        """
        url, proxy = self._route(request.url)
        trusted = self._authorities
        try:
            async with (self._proxied if proxy else self._direct).post(
                url,
                json=request.body,
                data=request.raw or request.form,
                headers=request.headers,
                proxy=proxy,
                timeout=aiohttp.ClientTimeout(total=seconds, connect=self._settings.connect_seconds),
                allow_redirects=False,
            ) as response:
                return await _read(response, on_part)
        except aiohttp.ClientConnectorCertificateError as error:
            with suppress(OSError, ValueError):
                self._load_authorities()
            if self._authorities != trusted:
                raise Fault("has a certificate from an authority that is new to us", Remedy.ADAPT) from None
            raise self._fault(error, seconds) from None
        except (aiohttp.ClientError, TimeoutError, UnicodeError) as error:
            raise self._fault(error, seconds) from None

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()

    def _checked_route(self, text: str) -> tuple[URL, URL | None]:
        try:
            url = URL(text)
        except ValueError:
            raise Fault("has a URL that cannot be used", Remedy.HALT) from None
        proxy = self._proxies.of(url)
        if self._allowed:
            self._allowed.check(url, proxied=proxy is not None)
        return url, proxy

    def _load_authorities(self) -> None:
        if self._tls and self._settings.ca_file:
            text = self._settings.ca_file.read_text(errors="replace")
            self._tls.load_verify_locations(self._settings.ca_file)
            self._authorities = text

    def _session(self, resolver: AllowList | None) -> aiohttp.ClientSession:
        # Admission limits the connections. A cookie would make separate questions one conversation.
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ssl=self._tls or True),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "worldview-audit"},
        )

    def _fault(self, error: Exception, seconds: float) -> Fault:
        match error:
            case aiohttp.ClientConnectorCertificateError():
                cause = str(getattr(error.certificate_error, "verify_message", "not trusted")).rstrip(".")
                return Fault(
                    f"failed the TLS handshake at {error.host}:{error.port} ({cause}). If a private "
                    "authority signed its certificate, name that authority's file in WORLDVIEW_CA_FILE",
                    Remedy.HALT,
                )
            case aiohttp.ClientSSLError():
                return Fault(
                    f"failed the TLS handshake at {error.host}:{error.port}. Check whether the URL should "
                    "start with http://",
                    Remedy.HALT,
                )
            case aiohttp.ClientHttpProxyError():
                return Fault(
                    f"is unreachable: the proxy answered HTTP {error.status}. Check the proxy's rules, and "
                    "the user and password in its URL",
                    Remedy.RECONNECT if error.status >= 500 else Remedy.HALT,
                )
            case aiohttp.ClientConnectorDNSError():
                return Fault(
                    f"is unreachable: the host {error.host} is not known to DNS. Check its spelling",
                    Remedy.RECONNECT,
                )
            case aiohttp.ClientConnectorError():
                cause = os.strerror(error.errno) if error.errno else "cannot connect"
                place = (
                    "through the proxy at" if isinstance(error, aiohttp.ClientProxyConnectionError) else "at"
                )
                return Fault(
                    f"is unreachable {place} {error.host}:{error.port} ({cause}). Check the port, and that "
                    "the server is running",
                    Remedy.RECONNECT,
                )
            case aiohttp.ConnectionTimeoutError():
                return Fault(
                    f"is unreachable: no connection within {self._settings.connect_seconds:g} s. Check the "
                    "firewall, and whether a proxy is needed",
                    Remedy.RECONNECT,
                )
            case TimeoutError():
                return Fault(
                    f"did not finish its reply within {seconds:g} s",
                    Remedy.RETRY,
                    symptom=Symptom.SILENCE,
                )
            case aiohttp.InvalidURL() | UnicodeError():
                return Fault("has a URL that cannot be used", Remedy.HALT)
        return Fault(f"broke off the connection ({type(error).__name__}). {CHECK_THE_SERVER}", Remedy.RETRY)


@asynccontextmanager
async def opened_transport(settings: Settings) -> AsyncIterator[Transport]:
    transport = Transport(settings)
    try:
        yield transport
    finally:
        await transport.close()


async def _read(response: aiohttp.ClientResponse, on_part: OnPart) -> Response:
    """Read a response, up to the size limit. aiohttp unpacks gradually, so that is the unpacked size."""
    head = response.status, response.content_type, response.headers
    streaming = Response(*head, b"", response.charset) if on_part else None
    body = bytearray()
    passed = 0
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limits.REPLY_BYTES:
            raise Fault(f"sent a reply of over {limits.REPLY_BYTES // limits.MIB} MiB", Remedy.GIVE_UP)
        if on_part and streaming and streaming.succeeded and streaming.streamed:
            end = streaming.last_event_end(body, max(passed, len(body) - len(chunk) - 3))
            if end > passed:
                on_part(replace(streaming, body=bytes(body[passed:end])))
                passed = end
    if on_part and streaming and passed:
        on_part(replace(streaming, body=bytes(body[passed:])))
    return Response(*head, bytes(body), response.charset)


def _allow_list(setting: str | None) -> AllowList | None:
    if setting is None:
        return None
    patterns = []
    for entry in entries(setting):
        try:
            patterns.append(Pattern.of(entry))
            if patterns[-1].scheme:
                raise ValueError(entry)
        except ValueError:
            raise InvalidInputError(
                f"WORLDVIEW_OUTBOUND_ALLOW: '{entry}' is not a host, a wildcard such as *.example.com, "
                "an address or a network such as 10.0.0.0/8."
            ) from None
    return AllowList(patterns, aiohttp.DefaultResolver())
