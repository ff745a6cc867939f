"""Chatbots and judge models."""

from collections.abc import Iterator
from typing import Any

from worldview_client.connection import Connection, body, parsed, segment
from worldview_core.chatbots.checks import Check
from worldview_core.chatbots.endpoints import Endpoint, EndpointSpec


class Endpoints:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Endpoint]:
        return map(_endpoint, self._connection.pages(dict, "/v1/endpoints"))

    def put(self, name: str, spec: EndpointSpec | dict[str, Any]) -> Endpoint:
        return _endpoint(self._connection.read(dict, "PUT", _path(name), json=body(spec)))

    def register(self, *endpoints: Endpoint | None) -> None:
        for endpoint in filter(None, endpoints):
            self.put(endpoint.name, endpoint.spec)

    def get(self, name: str) -> Endpoint:
        return _endpoint(self._connection.read(dict, "GET", _path(name)))

    def check(self, name: str) -> Check:
        """Try the endpoint in a few calls. What is wrong with it is returned as a finding, not raised."""
        return self._connection.read(Check, "POST", f"{_path(name)}/check")

    def delete(self, name: str) -> None:
        self._connection.call("DELETE", _path(name))


def _path(name: str) -> str:
    return f"/v1/endpoints/{segment(name)}"


def _endpoint(shown: dict[str, Any]) -> Endpoint:
    return parsed(Endpoint, {"name": shown.pop("name", None), "spec": shown})
