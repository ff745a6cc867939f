"""Requests to a gateway, with its problems turned back into the error family."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from worldview_core import errors
from worldview_core.chatbots.endpoints import Url

T = TypeVar("T")

_TIMEOUT = httpx.Timeout(660, connect=5)
_POLL_SECONDS = 0.5
# A gateway that restarts is back within this, and the work has gone on without it.
_OUTAGE_SECONDS = 60
_ERRORS: dict[int, type[errors.WorldviewError]] = {
    402: errors.BudgetError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.TooLargeError,
    429: errors.UnavailableError,
    502: errors.HaltError,
    504: errors.DeadlineError,
}


class Connection:
    def __init__(self, url: str, token: str | None, **options: Any) -> None:
        try:
            TypeAdapter(Url).validate_python(url)
        except ValidationError:
            raise errors.InvalidInputError("The server must be a URL, as http://127.0.0.1:8000 is.") from None
        if token and not (token.isascii() and token.isprintable()):
            raise errors.InvalidInputError("The token (WORLDVIEW_TOKEN) must be one line of ASCII text.")
        # A proxy named in the environment cannot reach this machine's loopback.
        remote = urlsplit(url).hostname not in {"127.0.0.1", "localhost", "::1"}
        usual: dict[str, Any] = {"timeout": _TIMEOUT, "trust_env": remote}
        self._http = httpx.Client(base_url=url, **usual | options)
        if token:
            self._http.headers["Authorization"] = f"Bearer {token}"

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Call any route and return its JSON, or None if it has no body. The options are httpx's."""
        with self._response(method, path, **options) as response:
            if response.status_code == httpx.codes.NO_CONTENT:
                return None
            response.read()
            with suppress(ValueError):
                return response.json()
            raise self._unexpected_response(response)

    def read(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        return parsed(shape, self.call(method, path, **options))

    def pages(self, shape: type[T], path: str, **filters: object) -> Iterator[T]:
        """Yield each item of a list, fetching a page at a time."""
        cursor = None
        while True:
            page = self.read(_Page, "GET", path, params=given(limit=1000, cursor=cursor) | given(**filters))
            yield from (parsed(shape, item) for item in page.items)
            if (cursor := page.next_cursor) is None:
                return

    def stream(self, path: str, **query: object) -> Iterator[bytes]:
        with self._response("GET", path, params=given(**query)) as response:
            yield from response.iter_bytes()

    @contextmanager
    def _response(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    response.read()
                    raise self._problem(response)
                yield response
        except httpx.RequestError as error:
            cause, server = str(error) or type(error).__name__, self._http.base_url
            raise errors.UnavailableError(f"Cannot reach the server at {server} ({cause}).") from None

    def _problem(self, response: httpx.Response) -> errors.WorldviewError:
        usual = errors.InvalidInputError if response.is_client_error else errors.UnavailableError
        with suppress(ValueError, LookupError, TypeError):
            return _ERRORS.get(response.status_code, usual)(response.json()["detail"])
        return self._unexpected_response(response)

    def _unexpected_response(self, response: httpx.Response) -> errors.WorldviewError:
        return errors.UnavailableError(
            f"{self._http.base_url} answered HTTP {response.status_code}, and not as WorldView Audit does."
        )


class _Page(BaseModel):
    items: list[Any]
    next_cursor: str | None


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def parsed(shape: type[T], document: object) -> T:
    try:
        # A later server may add fields, even to the requests that it sends back.
        found: T = _adapter(shape).validate_python(document, extra="ignore")
    except ValidationError as error:
        raise errors.UnavailableError(
            f"The server's answer cannot be read ({errors.explain(error.errors()[:1])}). "
            "Is it WorldView Audit, of this client's version?"
        ) from None
    return found


def body(document: BaseModel | dict[str, Any]) -> dict[str, Any]:
    """Return a document as a request's body. A model's defaults are left out, for the server to choose."""
    if isinstance(document, BaseModel):
        return document.model_dump(mode="json", exclude_defaults=True)
    return document


def given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def segment(text: str) -> str:
    return quote(text, safe="").replace(".", "%2E") or "%20"


def poll_until(fetch: Callable[[], T], ended: Callable[[T], bool], what: str, timeout: float | None) -> T:
    began = heard = time.monotonic()
    while True:
        try:
            if ended(found := fetch()):
                return found
            heard = time.monotonic()
        except errors.UnavailableError:
            if time.monotonic() - heard > _OUTAGE_SECONDS:
                raise
        if timeout is not None and time.monotonic() - began >= timeout:
            raise errors.DeadlineError(f"{what} was not seen to end in {timeout:g} s. It is not cancelled.")
        time.sleep(_POLL_SECONDS)


def save(pieces: Iterator[bytes], path: Path) -> None:
    """Write a download to `path`. If it breaks off, no partial file is left and any earlier file is kept."""
    # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    direct = path.is_symlink() or (path.exists() and not path.is_file())
    partial = path if direct else path.with_name(f".{path.name}.part")
    try:
        try:
            with partial.open("wb") as file:
                # Copy the mode before writing: the file that it replaces may have been made private.
                if not direct and path.exists():
                    shutil.copymode(path, partial)
                file.writelines(pieces)
            if not direct:
                partial.replace(path)
        finally:
            if not direct:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise errors.InvalidInputError(f"Cannot write {path}: {error.strerror}.") from None
