"""The `{{slots}}` of an endpoint's templates."""

import re

_IDS = ("conversation", "uuid")
# The slots that each field of an `http` endpoint may hold.
SLOTS_OF = {
    "url": ("session", *_IDS),
    "headers": ("credential", "session", *_IDS),
    "body": ("prompt", "messages", "system", "profile", "credential", "session", *_IDS),
    "session.url": _IDS,
    "session.body": ("system", "profile", "credential", *_IDS),
}
SLOT = re.compile(rf"\{{\{{\s*({'|'.join(SLOTS_OF['body'])})\s*\}}\}}")
CREDENTIAL_NAME = r"(?!sk[-_])[A-Za-z][A-Za-z0-9_-]{0,39}"
# A further secret, which may also appear in a URL's path or query.
NAMED_CREDENTIAL = re.compile(rf"\{{\{{\s*credential:({CREDENTIAL_NAME})\s*\}}\}}")
ANY_SLOT = re.compile(r"\{\{\s*[$\w][\w$.:-]*\s*\}\}")


def slots_in(template: object, pattern: re.Pattern[str] = SLOT) -> set[str]:
    if isinstance(template, str):
        return set(pattern.findall(template))
    return {slot for child in children(template) for slot in slots_in(child, pattern)}


def children(node: object) -> list[object]:
    if isinstance(node, dict):
        return list(node.values())
    return node if isinstance(node, list) else []
