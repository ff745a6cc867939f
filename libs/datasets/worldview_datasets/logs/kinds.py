"""Which kind of log a record comes from, by its keys."""

from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import Any

from worldview_datasets.apps.evaluations import is_promptfoo_table
from worldview_datasets.apps.threads import under
from worldview_datasets.columns import bare
from worldview_datasets.logs.messages import ASSISTANTS, messages_in, role_of
from worldview_datasets.logs.payloads import as_message, is_message, keyed, structure
from worldview_datasets.outcomes import has_failed

CONVERSATIONS = ("messages", "conversations", "conversation", "items", "turns", "chat")
INPUTS = ("request", "messages", "input", "inputs", "prompt")
OUTPUTS = ("response", "output", "outputs", "completion", "answer", "reply", "message")


class Kind(StrEnum):
    REQUEST = "batch input"
    RESULT = "batch output"
    SPAN = "OTLP spans"
    OBSERVATION = "Langfuse observations"
    TRACE = "Langfuse traces"
    CALL = "model calls"
    CONVERSATION = "conversations"
    MESSAGE = "messages"
    CHATGPT = "ChatGPT's export"
    CLAUDE = "Claude's export"
    OPEN_WEBUI = "Open WebUI's export"
    INSPECT = "Inspect's samples"
    PROMPTFOO = "promptfoo's results"


def kind_of(value: Mapping[str, Any]) -> Kind | None:
    """Return the kind of log that a record is from. For a table's header, pass None for each value."""
    if (traced := _traced(tuple(value))) is not None:
        return traced
    if app := _app(value):
        return app
    fields = keyed(value)
    if "customid" in fields:
        if isinstance(structure(fields.get("body") or fields.get("params")), Mapping):
            return Kind.REQUEST
        reply = structure(fields.get("response") or fields.get("result"))
        if isinstance(reply, Mapping) or (reply is None and "error" in fields):
            return Kind.RESULT
    if "choices" in fields and isinstance(fields["choices"], list) and "question" not in fields:
        return Kind.CALL if all(isinstance(each, Mapping) for each in fields["choices"]) else None
    if fields.get("object") == "response":
        return Kind.CALL
    asked, said = (next((key for key in keys if key in fields), None) for keys in (INPUTS, OUTPUTS))
    if asked and said and (_is_payload(fields[said]) or _is_request(asked, fields[asked])):
        return Kind.CALL
    if asked and not said and has_failed(fields) and _is_request(asked, fields[asked]):
        return Kind.CALL
    if conversation_in(fields) is not None:
        return Kind.CONVERSATION
    if any(key in fields and fields[key] is None for key in CONVERSATIONS[:2]):
        return Kind.CONVERSATION
    return Kind.MESSAGE if is_message(value) and not (asked and said) else None


def conversation_in(fields: Mapping[str, Any]) -> list[Any] | None:
    for key in CONVERSATIONS:
        listed = structure(fields.get(key))
        if isinstance(listed, list) and (any(map(is_message, listed)) or (not listed and key != "items")):
            return listed
    return None


def _app(value: Mapping[str, Any]) -> Kind | None:
    if isinstance(value.get("mapping"), dict) and ("current_node" in value or "create_time" in value):
        return Kind.CHATGPT
    if isinstance(value.get("chat_messages"), list) and "uuid" in value:
        return Kind.CLAUDE
    if under(value, "chat", "history", "messages") or under(value, "history", "messages"):
        return Kind.OPEN_WEBUI
    if isinstance(value.get("messages"), list) and "epoch" in value and "target" in value:
        return Kind.INSPECT
    if under(value, "provider") and under(value, "prompt") and ("vars" in value or "testCase" in value):
        return Kind.PROMPTFOO
    return Kind.PROMPTFOO if "Grader Reason" in value and is_promptfoo_table(value) else None


@lru_cache(maxsize=64)
def _traced(names: tuple[str, ...]) -> Kind | None:
    keys = set(map(bare, names))
    # Langfuse says `input` and `output`, and a team's own table may share its other columns.
    own = not keys.isdisjoint(("prompt", "response", "reply"))
    if "traceid" in keys and ("parentobservationid" in keys or (keys >= {"type", "starttime"} and not own)):
        return Kind.OBSERVATION
    if keys >= {"traceid", "spanid"} and keys & {"attributes", "starttimeunixnano", "endtimeunixnano"}:
        return Kind.SPAN
    if keys >= {"context", "attributes", "kind"}:
        return Kind.SPAN
    marks = keys & {"projectid", "htmlpath", "bookmarked", "observations", "release"}
    told = "observations" in keys or ("output" in keys and not own)
    return Kind.TRACE if keys >= {"id", "timestamp"} and marks and told else None


def _is_request(key: str, value: object) -> bool:
    """Return whether a value is a request. Messages that end with the assistant's are a conversation."""
    if key != "messages":
        return _is_payload(value)
    listed = messages_in(structure(value))
    return role_of(as_message(listed[-1])) not in ASSISTANTS if listed else value is None


def _is_payload(value: object) -> bool:
    """Return whether a value is messages or a provider's own object. Other JSON is just an answer."""
    value = structure(value)
    if isinstance(value, list):
        return any(map(is_message, value))
    if not isinstance(value, Mapping):
        return False
    listed = any(messages_in(value.get(key)) for key in ("messages", "choices", "candidates"))
    return (
        listed
        or is_message(value)
        or value.get("object") == "response"
        or isinstance(value.get("body"), Mapping)
    )
