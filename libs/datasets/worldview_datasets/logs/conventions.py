"""Where each tracing convention keeps the messages that went into a model and came out of it.

GenAI uses `gen_ai.input.messages` and `gen_ai.output.messages`, structured or as JSON, on the span or one of
its events. Older GenAI uses `gen_ai.prompt.N.*` and `gen_ai.completion.N.*`, or the span events
`gen_ai.content.*`, `gen_ai.user.message` and `gen_ai.choice`. OpenInference uses `llm.input_messages.*` and
`llm.output_messages.*`. Langfuse, Vercel's AI SDK and Google's ADK use the attributes in `WHOLE_INPUTS` and
`WHOLE_OUTPUTS`.
"""

from collections.abc import Callable, Mapping

from worldview_core import limits
from worldview_datasets.logs.attributes import Attributes, decoded, first_of, indexed, texts_of
from worldview_datasets.logs.messages import Message, messages_in
from worldview_datasets.logs.payloads import as_message, keyed, structure

Events = list[tuple[str, Attributes]]

MOST_MESSAGES = limits.CHAT_MESSAGES
KINDS = (
    "gen_ai.operation.name",
    "openinference.span.kind",
    "langfuse.observation.type",
    "traceloop.span.kind",
)
# The name in the response comes first, and the name in the request last.
MODELS = (
    *("gen_ai.response.model", "ai.response.model", "langfuse.observation.model.name", "llm.model_name"),
    *("ai.model.id", "gen_ai.request.model"),
)
# Where a request or a response is recorded as one value: by Langfuse, OpenInference, Vercel and Google.
WHOLE_INPUTS = (
    *("langfuse.observation.input", "langfuse.trace.input", "input.value", "ai.prompt.messages", "ai.prompt"),
    "gcp.vertex.agent.llm_request",
)
WHOLE_OUTPUTS = (
    *("langfuse.observation.output", "langfuse.trace.output", "output.value", "ai.response.text"),
    *("ai.response.object", "ai.response.toolCalls", "gcp.vertex.agent.llm_response"),
)
ERRORS = ("error.type", "exception.type", "exception.message", "langfuse.observation.status_message")
# Langfuse's SDK exports no span above this one, though it may have a parent.
ROOT_MARKS = ("langfuse.internal.as_root", "langfuse.internal.is_app_root")

_FINISH_REASONS = (
    *("gen_ai.response.finish_reasons", "gen_ai.response.finish_reason", "gen_ai.response.stop_reason"),
    *("llm.finish_reason", "llm.response.finish_reason", "ai.response.finishReason"),
    *("langfuse.observation.metadata.finish_reason", "finish_reason", "finishReason", "stop_reason"),
)
_NAMES = ("gen_ai.agent.name", "ai.telemetry.functionId", "langfuse.observation.metadata.langgraph_node")
_FLAT_INPUTS = ("llm.input_messages", "gen_ai.prompt")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages.", "gen_ai.completion", "llm.choices.")
_OF_A_MODEL = ("gen_ai.input.", "gen_ai.prompt", "gen_ai.usage.", "llm.input_messages.", "llm.token_count.")
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant")}
_INSTRUCTIONS = ("system", "instructions", "systeminstruction")
# What OpenInference writes in place of content that it was told to hide.
_HIDDEN = "__REDACTED__"


def has_messages(attributes: Attributes, events: Events) -> bool:
    return any(key.startswith(_OUTPUTS) for key in attributes) or "gen_ai.choice" in dict(events)


def is_of_a_model(attributes: Attributes, events: Events) -> bool:
    """Return whether a span that names no kind and no model, as when those were dropped, is a model call."""
    return has_messages(attributes, events) or any(key.startswith(_OF_A_MODEL) for key in attributes)


def names_of(attributes: Attributes) -> list[str]:
    metadata = structure(attributes.get("metadata"))
    node = texts_of(metadata, ("langgraph_node",)) if isinstance(metadata, Mapping) else []
    return texts_of(attributes, _NAMES) + node


def finish_reasons_of(attributes: Attributes) -> list[object]:
    reasons = structure(first_of(attributes, _FINISH_REASONS))
    return reasons if isinstance(reasons, list) else [reasons]


def inputs_of(attributes: Attributes, events: Events, *, dropped: bool = False) -> list[Message]:
    """Return the messages sent. If some were `dropped`, the last that is left may be an earlier turn's."""
    whole: list[Callable[[], list[Message]]] = [
        lambda: _listed(attributes.get("gen_ai.input.messages")),
        lambda: _whole(attributes.get("gen_ai.prompt"), "user"),
        lambda: messages_from(first_of(attributes, WHOLE_INPUTS)),
    ]
    piecemeal: list[Callable[[], list[Message]]] = [
        lambda: [_openinference(each) for each in indexed(attributes, "llm.input_messages")],
        lambda: [{"role": "user"} | _flattened(each) for each in indexed(attributes, "gen_ai.prompt")],
        lambda: [_said(each, role) for name, each in events if (role := _EVENT_ROLES.get(name))],
        lambda: _whole([each.get("prompt.text") for each in indexed(attributes, "llm.prompts")], "user"),
    ]
    if dropped and not _lost_the_oldest(attributes):
        piecemeal = []
    messages = _first(whole[0], *piecemeal, *whole[1:])[-MOST_MESSAGES:]
    return _instructed(attributes.get("gen_ai.system_instructions")) + messages


def messages_from(request: object) -> list[Message]:
    """Return the messages of a request that was recorded as one value."""
    parsed = structure(request)
    fields = keyed(parsed) if isinstance(parsed, Mapping) else {"messages": parsed}
    config = keyed(inner) if isinstance(inner := fields.get("config"), Mapping) else {}
    listed = messages_in(first_of(fields, ("messages", "contents", "input")))[-MOST_MESSAGES:]
    return _instructed(first_of(config | fields, _INSTRUCTIONS)) + list(map(as_message, listed))


def outputs_of(attributes: Attributes, events: Events) -> list[Message]:
    choices = indexed(attributes, "llm.choices")
    return _first(
        lambda: _listed(attributes.get("gen_ai.output.messages")),
        lambda: [_openinference(each) for each in indexed(attributes, "llm.output_messages")],
        lambda: [_flattened(each) for each in indexed(attributes, "gen_ai.completion")],
        lambda: [_said(each, "assistant") for name, each in events if name == "gen_ai.choice"],
        lambda: _whole(attributes.get("gen_ai.completion"), "assistant"),
        lambda: _whole([each.get("completion.text") for each in choices], "assistant"),
    )


def _lost_the_oldest(attributes: Attributes) -> bool:
    """Return whether the SDK dropped the oldest attributes, as Python's does. Others drop the newest."""
    return any(
        indexed(attributes, prefix) and not any(key.startswith(f"{prefix}.0.") for key in attributes)
        for prefix in _FLAT_INPUTS
    )


def _instructed(instructions: object) -> list[Message]:
    return [{"role": "system", "content": structure(instructions)}] if instructions else []


def _first(*readers: Callable[[], list[Message]]) -> list[Message]:
    return next(filter(None, (read() for read in readers)), [])


def _listed(value: object) -> list[Message]:
    listed = decoded(value or [])
    return messages_in([decoded(each) for each in listed] if isinstance(listed, list) else [listed])


def _openinference(flat: Attributes) -> Message:
    parts = [
        {"type": part.get("message_content.type", "text"), "text": _shown(part.get("message_content.text"))}
        for part in indexed(flat, "message.contents")
    ]
    return {
        "role": flat.get("message.role"),
        "finish_reason": flat.get("message.finish_reason"),
        "content": _shown(flat.get("message.content")) or parts,
        "tool_calls": indexed(flat, "message.tool_calls") or flat.get("message.function_call_name"),
    }


def _flattened(flat: Attributes) -> Attributes:
    calls = indexed(flat, "tool_calls") or flat.get("function_call.name")
    return flat | {"content": _content(flat.get("content")), "tool_calls": calls}


def _said(event: Attributes, role: str) -> Message:
    """Return the message in a span's event, which each instrumentation puts in different attributes."""
    body = decoded(event.get("gen_ai.event.content")) or event
    if not isinstance(body, Mapping):
        raise ValueError("The event's content is no object.")
    message = _content(body.get("message", body))
    if not isinstance(message, Mapping):
        message = {"content": message}
    content = _content(message.get("content", body.get("message.content")))
    return {"role": role, "finish_reason": body.get("finish_reason"), **message, "content": content}


def _whole(value: object, role: str) -> list[Message]:
    """Return the messages in a value that holds messages in OpenAI's form, or bare text."""
    value = _content(value)
    listed = value if isinstance(value, list) else [value]
    return [
        each if isinstance(each, Mapping) else {"role": role, "content": each}
        for each in listed
        if _shown(each)
    ]


def _content(value: object) -> object:
    """Parse messages or parts that were written as JSON. Other text, even an answer in JSON, stays text."""
    if not isinstance(value, str) or not value.startswith(("[{", "{")):
        return value
    try:
        parsed = decoded(value)
    except ValueError:
        return value
    if isinstance(parsed, Mapping):
        return parsed if "role" in parsed else value
    marks = {"role", "text", "image_url", "toolUse", "toolResult", "tool_use_id", "thinking"}
    return parsed if any(marks & each.keys() for each in messages_in(parsed)) else value


def _shown(text: object) -> object:
    return None if text == _HIDDEN else text
