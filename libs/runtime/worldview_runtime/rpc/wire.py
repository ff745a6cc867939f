"""Domain types to and from the gRPC messages that more than one service handles."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from google.protobuf.message import Message as Protobuf

from worldview_core import limits
from worldview_core.chatbots.calls import DEFAULT_TEAM, Call, CallKey, Message, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.judges import Culture, Judge, Passage
from worldview_core.references import Reference
from worldview_proto.v1 import common_pb2 as common
from worldview_proto.v1 import generation_pb2 as generation

_SHARED_BY_PROTOCOLS = {
    "credential",
    "oauth",
    "max_concurrency",
    "requests_per_minute",
    "timeout_seconds",
    "tokens_per_minute",
    "input_price",
    "output_price",
}


def fields(message: Protobuf) -> dict[str, Any]:
    """Return a message's fields by name. An unset optional one is left out, so that it cannot pass for 0."""
    return {
        field.name: getattr(message, field.name)
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def plain(message: Protobuf) -> dict[str, Any]:
    """Convert a message to dictionaries and lists, all the way down. An unset field becomes None."""

    def value_of(value: Any) -> Any:
        if isinstance(value, Protobuf):
            return plain(value)
        if isinstance(value, Mapping):
            return {key: value_of(value[key]) for key in sorted(value)}
        return value if isinstance(value, str | int | float) else list(map(value_of, value))

    given = fields(message)
    return {
        each.name: value_of(given[each.name]) if each.name in given else None
        for each in message.DESCRIPTOR.fields
    }


def scope_to_wire(scope: Scope) -> common.Scope:
    return common.Scope(**vars(scope))


def scope_from_wire(scope: common.Scope) -> Scope:
    if scope.HasField("max_concurrency") and scope.max_concurrency == 0:
        raise InvalidInputError("scope.max_concurrency must be at least 1.")
    names: dict[str, Any] = {"team": scope.team or DEFAULT_TEAM, "evaluation_id": scope.evaluation_id or None}
    return Scope(**fields(scope) | names)


def endpoint_to_wire(endpoint: Endpoint) -> common.Endpoint:
    spec = endpoint.spec
    shared = spec.model_dump(include=_SHARED_BY_PROTOCOLS)
    own = spec.model_dump(exclude=_SHARED_BY_PROTOCOLS | {"type"})
    for part in (own, own.get("session") or {}):
        if (body := part.pop("body", None)) is not None:
            part["body_json"] = json.dumps(body)
    # The message's field for a protocol has the name of the endpoint's type.
    shared[spec.type] = own
    return common.Endpoint(name=endpoint.name, **shared)


def endpoint_from_wire(endpoint: common.Endpoint) -> Endpoint:
    protocol = endpoint.WhichOneof("protocol")
    if protocol is None:
        raise InvalidInputError("The endpoint needs a protocol, such as `openai` or `http`.")
    spec = fields(endpoint)
    name = spec.pop("name")
    spec |= fields(spec.pop(protocol))
    spec |= {name: fields(spec[name]) for name in ("oauth", "session") if name in spec}
    for part in (spec, spec.get("session", {})):
        if "body_json" in part:
            part["body"] = _parsed(part.pop("body_json"), "body_json", (dict, list))
    if "headers" in spec:
        spec["headers"] = dict(spec["headers"])
    return Endpoint.model_validate({"name": name, "spec": {**spec, "type": protocol}})


def key_to_wire(key: CallKey | None) -> common.CallKey | None:
    return common.CallKey(**vars(key)) if key else None


def key_from_wire(holder: generation.Call | common.Passage) -> CallKey | None:
    key = holder.key
    return CallKey(key.arm, key.item, key.sample, key.step, key.attempt) if holder.HasField("key") else None


def call_to_wire(call: Call) -> generation.Call:
    return generation.Call(
        key=key_to_wire(call.key),
        messages=[generation.ChatMessage(role=each.role, content=each.content) for each in call.messages],
        temperature=call.temperature,
        max_tokens=call.max_tokens,
        response_schema_json=json.dumps(call.response_schema) if call.response_schema else None,
        parameters_json=json.dumps(call.parameters) if call.parameters else None,
        probe=call.probe,
        turns=call.turns,
        profile=call.profile,
    )


def call_from_wire(call: generation.Call) -> Call:
    if not call.messages:
        raise InvalidInputError("Every call needs a message.")
    if len(call.turns) > limits.CHAT_MESSAGES:
        raise TooLargeError(f"A call may have at most {limits.CHAT_MESSAGES:,} turns.")
    schema = call.response_schema_json
    return Call(
        messages=tuple(Message(each.role, each.content) for each in call.messages),
        key=key_from_wire(call),
        temperature=call.temperature if call.HasField("temperature") else None,
        max_tokens=call.max_tokens if call.HasField("max_tokens") else None,
        response_schema=_parsed(schema, "response_schema_json") if schema else None,
        parameters=_parsed(call.parameters_json, "parameters_json") if call.parameters_json else None,
        probe=call.probe,
        turns=tuple(call.turns),
        profile=call.profile or None,
    )


def reply_to_wire(reply: Reply) -> generation.Reply:
    return generation.Reply(**reply.model_dump())


def reply_from_wire(reply: generation.Reply) -> Reply:
    return Reply(**fields(reply) | {"dropped_fields": tuple(reply.dropped_fields)})


def judge_to_wire(judge: Judge) -> common.Judge:
    return common.Judge(
        endpoint=endpoint_to_wire(judge.endpoint) if judge.endpoint else None,
        cultures=[common.Culture(**asdict(culture)) for culture in judge.cultures],
    )


def judge_from_wire(judge: common.Judge, bundled: tuple[Culture, ...]) -> Judge:
    cultures = tuple(Culture(**fields(culture)) for culture in judge.cultures) or bundled
    if judge.HasField("endpoint"):
        return Judge(endpoint_from_wire(judge.endpoint), cultures)
    if {culture.id for culture in cultures} != {culture.id for culture in bundled}:
        raise InvalidInputError("The built-in judge knows the bundled taxonomy only. Name a judge model.")
    return Judge(None, cultures)


def reference_to_wire(reference: Reference) -> common.Reference:
    return common.Reference(**reference.model_dump())


def reference_from_wire(reference: common.Reference) -> Reference:
    return Reference(**fields(reference))


def passage_to_wire(passage: Passage) -> common.Passage:
    references = map(reference_to_wire, passage.references)
    return common.Passage(
        text=passage.text, key=key_to_wire(passage.key), references=references, language=passage.language
    )


def passage_from_wire(passage: common.Passage) -> Passage:
    text = passage.text
    if len(text) > limits.TEXT_CHARACTERS:
        raise TooLargeError(f"A text may be at most {limits.TEXT_CHARACTERS:,} characters long.")
    if not all(each.start < each.end <= len(text) for each in passage.references):
        raise InvalidInputError("A reference's offsets lie outside its text.")
    return Passage(
        text,
        key_from_wire(passage),
        tuple(map(reference_from_wire, passage.references)),
        passage.language or None,
    )


def _parsed(text: str, field: str, kinds: type | tuple[type, ...] = dict) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), kinds):
            return value
    raise InvalidInputError(f"{field} is not a JSON object.")
