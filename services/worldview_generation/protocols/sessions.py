"""What ties the turns of one conversation together at a chatbot that remembers them."""

import re
import uuid

from aiohttp import CookieJar
from yarl import URL

from worldview_core.chatbots.endpoints import EndpointSpec, HttpSpec, SessionSpec
from worldview_generation.network.transport import Request
from worldview_generation.protocols.paths import found_at, hint
from worldview_generation.replies.responses import Response

# An id may go into a header, or into a URL's path, where dots alone would lead elsewhere.
_USABLE_ID = re.compile(r"(?!\.+$)[\x20-\x7e]{1,8000}")


class Session:
    """One conversation's ids and cookies. They are never stored, so it cannot go on after a crash."""

    def __init__(self, spec: SessionSpec | None) -> None:
        self._spec = spec
        self.conversation = str(uuid.uuid4())
        self.id: str | int | None = None
        # Why no id was found, if none was. It follows the endpoint's name in a sentence.
        self.problem: str | None = None
        # Every cookie is kept, a load balancer's too. `unsafe` takes those of a host that is an IP address.
        self._cookies = CookieJar(unsafe=True, quote_cookie=False)

    @property
    def needs_opening(self) -> bool:
        return bool(self._spec and self._spec.url and self.id is None)

    def add_cookies(self, request: Request) -> None:
        if len(self._cookies) and (cookies := self._cookies.filter_cookies(URL(request.url))):
            own = [request.headers.pop(name) for name in list(request.headers) if name.lower() == "cookie"]
            # The filter changes a value's quotes, and a server expects it back as it was sent.
            as_sent = {(each.key, each.value): each.coded_value for each in self._cookies}
            kept = (f"{name}={as_sent.get((name, each.value), each.value)}" for name, each in cookies.items())
            request.headers["Cookie"] = "; ".join([*own, *kept])

    def note(self, request: Request, response: Response) -> None:
        """Keep a response's cookies, and its id if the session has none yet."""
        given = [value for name, value in response.headers.items() if name.lower() == "set-cookie"]
        self._cookies.update_cookies_from_headers(list(filter(_USABLE_ID.fullmatch, given)), URL(request.url))
        if self._spec and self.id is None and response.succeeded:
            self.id = self._id_in(self._spec, response)
            self.problem = None if self.id is not None else _missing_id_problem(self._spec, response)

    def _id_in(self, spec: SessionSpec, response: Response) -> str | int | None:
        found: list[object] = [each.value for each in self._cookies if each.key == spec.cookie]
        for event in response.events() if spec.id_path else ():
            if isinstance(event.document, dict | list):
                found += found_at(spec.id_path, event)
            elif spec.id_path == "$":
                found.append(event.data.strip() if event.document is None else event.document)
        ids = (each for each in found if isinstance(each, str | int) and not isinstance(each, bool))
        return next((each for each in ids if _USABLE_ID.fullmatch(str(each))), None)


def new_session(spec: EndpointSpec) -> Session | None:
    """Return a new session, or None for an endpoint that remembers nothing."""
    return Session(spec.session) if isinstance(spec, HttpSpec) and spec.stateful else None


def _missing_id_problem(spec: SessionSpec, response: Response) -> str:
    if spec.cookie:
        return f"did not set the session's cookie '{spec.cookie}'"
    return f"sent no session id at the id_path {spec.id_path}{hint(response)}"
