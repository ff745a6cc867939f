"""Finding a secret that was typed into an endpoint, where the store would keep it as it is."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote_plus

from worldview_core.chatbots.endpoints import EndpointSpec, HttpSpec
from worldview_core.chatbots.slots import ANY_SLOT
from worldview_core.text import words_in_name

HIDDEN = "(hidden)"

_PARAMETER = re.compile(r"(?<=[?&])([^?&=#]+)=([^&#]*)")
_SECRET_WORD = re.compile(
    r"auth(?:orization|entication|n)?|pass(?:word|wd|phrase|code)|pwd|cookie|credentials?|signature|jwt|bearer"
    r"|bypass"
    r"|\w*(?:token|secret)|x?(?:api|access|secret|private|subscription|auth|app|master|license)key"
)
# In a body these are ordinary data. At the end of a header's or a parameter's name they name a secret.
_SECRET_OUTSIDE_BODY = {"key", "code", "sig", "pass", "assertion"}
_HARMLESS_NAME = re.compile(
    r"(?:(?:idempotency|routing|partition|cache|public|sort|project) key"
    r"|(?:country|language|lang|locale|region|currency|market|postal|zip|store|product) code"
    r"|(?:eos|bos|pad|stop|page) token"
    r"|\b(?:mode|type|scheme|method|user|name|email|version|limit|count|url))$"
)
_SECRET_VALUE = re.compile(
    r"^\s*(?i:bearer|basic|token)\s+(?=\S*[\d=_-])[\w.~+/=-]{8,}\s*$"
    r"|(?<![\w-])(?:sk[-_]|gsk_|xai-|hf_|wv_|gh[ops]_|xox[bp]-|AIza)[\w-]{16,}"
    r"|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\."
)
_SECRET_SLOT = re.compile(r"\{\{\s*(?:credential|session)\b")


def typed_secrets(spec: EndpointSpec) -> Iterator[str]:
    """Yield each place where the endpoint holds a secret, in words that do not give the secret away."""
    for field, url in spec.urls.items():
        for name, value in _PARAMETER.findall(url):
            if _is_secret(name, unquote_plus(value)):
                yield f"the parameter '{name:.40}' of {field}"
    if isinstance(spec, HttpSpec):
        yield from (f"the header '{name}'" for name, value in spec.headers.items() if _is_secret(name, value))
        for name, value in _fields("", [spec.body, spec.session and spec.session.body]):
            if _is_secret(name, value, in_body=True):
                yield f"the body's field '{name:.40}'"


def without_secrets(spec: EndpointSpec) -> dict[str, Any]:
    """Return the endpoint's fields with secrets hidden, since a stored endpoint may still hold one."""
    fields = {}
    for field, template in spec.templates.items():
        if field in spec.urls:
            fields[field] = _PARAMETER.sub(_hidden_parameter, template)
        else:
            fields[field] = _hidden("", template, in_body=field.endswith("body"))
    return dict(spec.with_templates(fields))


def _is_secret(name: str, value: str, *, in_body: bool = False) -> bool:
    """Return whether a value is a secret, going by its name or by its shape."""
    if _SECRET_VALUE.search(value):
        return True
    if _SECRET_SLOT.search(value) or not ANY_SLOT.sub("", value).strip():
        return False
    words = words_in_name(name)
    if not words or _HARMLESS_NAME.search(" ".join(words)):
        return False
    joined = ["".join(words[at : at + 2]) for at in range(len(words))]
    if any(_SECRET_WORD.fullmatch(word) for word in [*words, *joined]):
        return True
    return not in_body and (words[-1] in _SECRET_OUTSIDE_BODY or words[-1].endswith("key"))


def _fields(name: str, node: object) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield name, node
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from _fields(key, child)
    elif isinstance(node, list):
        for child in node:
            yield from _fields(name, child)


def _hidden(name: str, node: Any, *, in_body: bool) -> Any:
    if isinstance(node, dict):
        return {key: _hidden(key, child, in_body=in_body) for key, child in node.items()}
    if isinstance(node, list):
        return [_hidden(name, child, in_body=in_body) for child in node]
    if isinstance(node, str) and _is_secret(name, node, in_body=in_body):
        return HIDDEN + "".join(ANY_SLOT.findall(node))
    return node


def _hidden_parameter(found: re.Match[str]) -> str:
    return f"{found[1]}={HIDDEN}" if _is_secret(found[1], unquote_plus(found[2])) else found[0]
