"""Endpoints in files: one by itself, or a table for each under its name."""

import re
from pathlib import Path
from typing import Any

from worldview_cli.documents import read_json_or_toml, validated
from worldview_core.chatbots.endpoints import NAME_PATTERN, Endpoint, EndpointSpec
from worldview_core.errors import InvalidInputError

_SPEC: Any = EndpointSpec


def one_in(path: Path, changes: dict[str, Any]) -> tuple[str | None, EndpointSpec]:
    """Return the file's only endpoint, by any name that it has and with `changes` to its fields."""
    (name, fields), *others = _entries(path)
    if others:
        raise InvalidInputError(
            f"{path} holds {len(others) + 1} endpoints. Register them with `worldview endpoints apply`, "
            "and name one with --target."
        )
    if fields.get("type") == "http" and "max_tokens" in changes:
        raise InvalidInputError("--max-tokens does not go with an http endpoint. Put the limit in its body.")
    return name, validated(path, fields | changes, _SPEC)


def all_in(path: Path, name: str | None) -> list[Endpoint]:
    """Return the file's endpoints. A single one has this name, or else its own, or else the file's."""
    entries = _entries(path)
    if name is not None and len(entries) > 1:
        raise InvalidInputError(f"--name goes with a file of one endpoint, and {path} holds {len(entries)}.")
    return [
        Endpoint(
            name=_checked(path, name or own or stem(path.stem)),
            spec=validated(f"{path}: {own}" if own else path, fields, _SPEC),
        )
        for own, fields in entries
    ]


def stem(text: str) -> str:
    """Return the start of a name, made of the text's letters and digits."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:40].strip("-") or "model"


def _entries(path: Path) -> list[tuple[str | None, dict[str, Any]]]:
    document = read_json_or_toml(path)
    if isinstance(document, dict) and isinstance(document.get("type"), str):
        name = document.pop("name", None)
        return [(None if name is None else _checked(path, name), document)]
    tables = list(document.items()) if isinstance(document, dict) else []
    if not (tables and all(isinstance(fields, dict) and "type" in fields for _, fields in tables)):
        raise InvalidInputError(
            f'{path}: an endpoint needs a `type`, which is "openai", "anthropic", "responses" or "http".'
        )
    return [(_checked(path, name), fields) for name, fields in tables]


def _checked(path: Path, name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(NAME_PATTERN, name)):
        raise InvalidInputError(f"{path}: an endpoint's name is up to 63 small letters, digits and hyphens.")
    return name
