"""Reads OpenTelemetry spans in OTLP's JSON form as steps of their traces. A malformed span never raises."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from worldview_core.text import storable
from worldview_datasets.logs import conventions
from worldview_datasets.logs.attributes import Attributes, attributes_of, first_of, texts_of
from worldview_datasets.logs.conventions import Events
from worldview_datasets.logs.messages import Skip, answer_to, is_cut_off, messages_in, question_in
from worldview_datasets.logs.observations import AGENTS, CALLS, NO_REPLY, Found, Observation, digest, found_in
from worldview_datasets.logs.outputs import ended, endings_in, replies_in
from worldview_datasets.logs.payloads import Reply, question_from
from worldview_judging.trace_steps import Role

Span = Mapping[str, Any]

_NOTHING = (Skip.NO_CONTENT, Skip.NO_ANSWER)


def spans_of(request: Mapping[str, Any]) -> Iterator[Span]:
    # Tempo says `batches`, and a protobuf library may keep the fields' own names.
    for resource in _under(request, "resourceSpans", "resource_spans", "batches"):
        for scope in _under(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans"):
            yield from _under(scope, "spans")


def read_span(span: Span) -> Found:
    try:
        return _read(span)
    except (ValueError, OverflowError, RecursionError):
        return found_in(Observation("", "", None, "call", replies=[(Skip.UNREADABLE, False)]))


def time_of(value: object) -> float | None:
    """Return the seconds since the epoch of a time in ISO 8601, as exports that are not OTLP write it."""
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(str(value)).timestamp()
    return None


def _read(span: Span) -> Found:
    events: Events = [(str(each.get("name")), attributes_of(each)) for each in _under(span, "events") if each]
    # Some conventions put on an event what others put on the span.
    attributes = {key: value for _, each in events for key, value in each.items()} | attributes_of(span)
    # An SDK's console exporter keeps the ids under `context`.
    ids = context if isinstance(context := span.get("context"), Mapping) else span
    models = [storable(each) for each in texts_of(attributes, conventions.MODELS)]
    kinds = [each.lower() for each in texts_of(attributes, conventions.KINDS)]
    kind = next((each for group in (NO_REPLY, AGENTS, CALLS) for each in kinds if each in group), "")
    parent = _id(first_of(span, ("parentSpanId", "parent_span_id", "parent_id")))
    seen = Observation(
        # With no trace, only the very same span is a repeat.
        trace=_id(first_of(ids, ("traceId", "trace_id"))) or digest(json.dumps(span, sort_keys=True)),
        span=_id(first_of(ids, ("spanId", "span_id"))) or "",
        parent=None if first_of(attributes, conventions.ROOT_MARKS) else parent,
        role="other",
        kind=kind,
        names=texts_of(span, ("name",)) + conventions.names_of(attributes),
        model=next(iter(models), None),
        ended=int(str(first_of(span, ("endTimeUnixNano", "end_time_unix_nano")) or 0)) / 1e9
        or time_of(span.get("end_time")),
        error=_error(span, attributes),
    )
    if kind in NO_REPLY:
        return found_in(seen)
    seen.role = _role(kind, kinds, attributes, events, has_model=bool(models))
    counts = (
        "droppedAttributesCount",
        "dropped_attributes_count",
        "droppedEventsCount",
        "dropped_events_count",
    )
    dropped = any(span.get(key) not in (None, 0, "0") for key in counts)
    # A limit on the length of attributes cuts a long history short well before it cuts an answer.
    with suppress(ValueError):
        seen.inputs = conventions.inputs_of(attributes, events, dropped=dropped)
    whole = first_of(attributes, conventions.WHOLE_INPUTS)
    seen.question = question_in(seen.inputs) or question_from(whole)
    seen.replies = _replies(seen, attributes, events)
    if dropped and all(turn in _NOTHING for turn, _ in seen.replies):
        seen.replies = [(Skip.INCOMPLETE, False)]
    found = found_in(seen)
    lost_question = dropped and bool(found.answers) and not seen.question
    return replace(found, requested=models[-1] if models else None, lost_question=lost_question)


def _role(kind: str, kinds: list[str], attributes: Attributes, events: Events, *, has_model: bool) -> Role:
    if kind in AGENTS:
        return "agent"
    if kind in CALLS:
        return "either" if kind == "generation" and not has_model else "call"
    if "chain" in kinds or "span" in kinds:
        return "agent" if conventions.has_messages(attributes, events) else "other"
    return "call" if has_model or conventions.is_of_a_model(attributes, events) else "other"


def _replies(seen: Observation, attributes: Attributes, events: Events) -> list[Reply]:
    try:
        outputs = conventions.outputs_of(attributes, events)
    except ValueError:
        replies: list[Reply] = [(Skip.UNREADABLE, False)]
    else:
        replies = [
            ended((answer_to(seen.question, each), is_cut_off(each)), [], seen.question)
            for each in outputs[-conventions.MOST_MESSAGES :]
        ]
    if all(turn in _NOTHING for turn, _ in replies):
        whole = first_of(attributes, conventions.WHOLE_OUTPUTS)
        replies = replies_in(whole, seen.question) if whole or not replies else replies
    reasons = conventions.finish_reasons_of(attributes)
    if reasons == [None] and len(replies) == 1:
        reasons = [*endings_in(first_of(attributes, conventions.WHOLE_OUTPUTS))]
    # An agent lists the steps that it took, where a model lists alternatives.
    if seen.role in ("agent", "other"):
        replies, reasons = replies[-1:], reasons[-1:]
    if len(reasons) == len(replies):
        return [ended(reply, [reason], seen.question) for reply, reason in zip(replies, reasons, strict=True)]
    return [ended(reply, reasons[:10], seen.question) for reply in replies]


def _error(span: Span, attributes: Attributes) -> str | None:
    status = given if isinstance(given := span.get("status"), Mapping) else {}
    if (
        first_of(status, ("code", "status_code")) in (2, "STATUS_CODE_ERROR", "ERROR")
        or attributes.get("langfuse.observation.level") == "ERROR"
        or attributes.get("error.type")
    ):
        return " ".join(
            texts_of(status, ("message", "description")) + texts_of(attributes, conventions.ERRORS)
        )
    return None


def _id(value: object) -> str | None:
    """Return an id in hex, as OTLP/JSON spells it, decoding the base64 of protobuf's own JSON."""
    spelt = str(value or "")
    if re.fullmatch(r"[\w+/]{22}==|[\w+/]{11}=", spelt, re.ASCII):
        spelt = base64.b64decode(spelt).hex()
    spelt = spelt.lower().removeprefix("0x")
    return spelt if spelt.strip("0") else None


def _under(holder: Mapping[str, Any], *names: str) -> list[Span]:
    return [each for name in names for each in messages_in(holder.get(name))]
