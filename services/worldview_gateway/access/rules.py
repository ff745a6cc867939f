"""The scope that a request needs. It follows from the method and the path, so no body is read to learn it."""

import re
from collections.abc import Container
from typing import Any

from worldview_core.access import Permission

_READING = {"GET", "HEAD", "OPTIONS"}
_PUBLIC = {"/healthz", "/readyz", "/openapi.json", "/docs", "/", "/console"}
# These routes compute an answer from the request, and neither store nor spend.
_CALCULATIONS = {
    "/v1/metrics/pds",
    "/v1/metrics/alignment",
    "/v1/metrics/treatment",
    "/v1/estimates",
    "/v1/fingerprints",
}
_INTAKE = re.compile(r"/v1/traffic/[^/]+/(conversations|v1/traces)")
_GATE = re.compile(r"/v1/evaluations/[^/]+/gate")
_CHECK = re.compile(r"/v1/endpoints/[^/]+/check")
# Rules that tighten go by prefix, since the router also takes a path with a newline at its end.
_ANY_METHOD = {
    "/metrics": Permission.scrape,
    "/openai/": Permission.chat,
    "/v1/activity": Permission.admin,
    # A receiver's URL may be a secret.
    "/v1/webhooks": Permission.admin,
}
_ADMINS_CHANGE = ("/v1/endpoints", "/v1/budget")

ANY_TOKEN = "/v1/me"


def is_public(method: str, path: str) -> bool:
    return method in _READING and (path in _PUBLIC or path.startswith("/console/"))


def needed(method: str, path: str) -> Permission | None:
    """Return the scope needed, or None if any token will do. The default is `read` or `write`, by method."""
    for prefix, permission in _ANY_METHOD.items():
        if path.startswith(prefix):
            return permission
    if method in _READING:
        return None if path == ANY_TOKEN else Permission.read
    if method == "POST" and (path in _CALCULATIONS or _GATE.fullmatch(path)):
        return Permission.read
    if method == "POST" and _INTAKE.fullmatch(path):
        return Permission.ingest
    if path.startswith(_ADMINS_CHANGE) and not (method == "POST" and _CHECK.fullmatch(path)):
        return Permission.admin
    return Permission.write


def is_granted(permission: Permission, held: Container[Permission]) -> bool:
    """Return whether the held scopes grant this one. `write` includes `ingest`, which collectors need."""
    return permission in held or (permission is Permission.ingest and Permission.write in held)


def is_recorded(method: str, permission: Permission | None) -> bool:
    return method not in _READING and permission in {Permission.write, Permission.admin}


def describe(document: dict[str, Any]) -> None:
    """Add each operation's scope to the OpenAPI document."""
    scheme = {"type": "http", "scheme": "bearer", "description": "An API token, or an OIDC access token."}
    document["components"]["securitySchemes"] = {"token": scheme}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if not is_public(method.upper(), path):
                permission = needed(method.upper(), path)
                operation["security"] = [{"token": [permission.value] if permission else []}]
