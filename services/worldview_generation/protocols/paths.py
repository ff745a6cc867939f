"""Searching a reply by JSONPath."""

import re
from collections.abc import Iterator
from functools import lru_cache

import jsonpath

from worldview_generation.faults import Fault, Remedy
from worldview_generation.replies.events import Event, meanings_of
from worldview_generation.replies.responses import Response

_HINT_DEPTH = 6
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,20}")
_compiled = lru_cache(maxsize=1024)(jsonpath.compile)


def found_at(path: str | None, event: Event) -> list[object]:
    """Return the values at a path, without nulls and without what is marked as reasoning."""
    if not (path and isinstance(event.document, dict | list)):
        return []
    try:
        matches = _compiled(path).finditer(event.document)
        return [each.obj for each in matches if each.obj is not None and not _is_reasoning(each)]
    except (jsonpath.JSONPathError, RecursionError):
        raise Fault(f"sent a reply that the path {path} cannot search", Remedy.GIVE_UP) from None


def _is_reasoning(match: jsonpath.JSONPathMatch) -> bool:
    """Return whether the match lies in a list's part that is marked as reasoning, or as a tool's."""
    while match.parent:
        part, match = match.obj, match.parent
        if (
            isinstance(part, dict)
            and isinstance(match.obj, list)
            and (part.get("thought") is True or "aside" in meanings_of(part.get("type")))
        ):
            return True
    return False


def hint(response: Response) -> str:
    """Return a hint at the paths where the reply has text, longest first. It names keys, never values."""
    document = next((event.document for event in response.events()), None)
    if not isinstance(document, dict | list):
        return ". The reply is not a JSON document: the path $ takes plain text"
    texts = sorted(_texts(document, "$", _HINT_DEPTH), key=lambda found: -found[1])
    return f". It has text at {', '.join(path for path, _ in texts[:3])}" if texts else ""


def _texts(node: object, path: str, depth: int) -> Iterator[tuple[str, int]]:
    if isinstance(node, str):
        yield path, len(node)
    elif isinstance(node, list) and node and depth:
        yield from _texts(node[0], f"{path}[0]", depth - 1)
    elif isinstance(node, dict) and depth:
        for key, value in node.items():
            # Any other key may be data, such as an echo of the prompt or of the secret.
            if _FIELD_NAME.fullmatch(key):
                yield from _texts(value, f"{path}.{key}", depth - 1)
