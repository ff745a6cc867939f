"""A provider's own code for an error. A check shows that and never the message, which may echo a key."""

import re
from collections.abc import Iterator, Sequence

from worldview_generation.replies.responses import Response

_CODE_KEYS = ("code", "error_code", "errorCode", "type", "status", "reason", "error")
_INNER_KEYS = ("error", "errors", "detail", "details", "innererror", "response")
# A code is a short number, or words. A key's mixture of letters and digits is neither.
_CODE = re.compile(r"\d{1,6}|[A-Za-z]{1,30}(?:[_.-](?:[A-Za-z]{1,30}|\d{1,4})){0,7}")
_GENERIC_CODES = {"error", "failed", "response.failed"}
# Providers quote the start or the end of a key that they reject.
_LEAK_CHARACTERS = 8
_MAX_DEPTH = 4
_MOST_CODES = 3


def status_and_codes(response: Response, secrets: Sequence[str]) -> str:
    """Return the response's status and error codes, as in `HTTP 400, error code invalid_value`."""
    events = (each for each in response.events() if each.failed or not response.succeeded)
    event = next(events, None)
    found = dict.fromkeys(_codes(event.document if event else None, _MAX_DEPTH))
    codes = [
        each
        for each in found
        if each not in {*_GENERIC_CODES, str(response.status)} and not _leaks_secret(each, secrets)
    ]
    return f"HTTP {response.status}" + (f", error code {' / '.join(codes[:_MOST_CODES])}" if codes else "")


def _codes(node: object, depth: int) -> Iterator[str]:
    if isinstance(node, list) and node and depth:
        yield from _codes(node[0], depth - 1)
    elif isinstance(node, dict) and depth:
        for key in _CODE_KEYS:
            if type(code := node.get(key)) in {str, int} and _CODE.fullmatch(str(code)):
                yield str(code)
        for key in _INNER_KEYS:
            yield from _codes(node.get(key), depth - 1)


def _leaks_secret(code: str, secrets: Sequence[str]) -> bool:
    code = code.lower()
    runs = [code[at : at + _LEAK_CHARACTERS] for at in range(len(code) - _LEAK_CHARACTERS + 1)]
    return any(
        secret in code or any(run in secret for run in runs)
        for secret in map(str.lower, filter(None, secrets))
    )
