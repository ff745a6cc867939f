"""The traces and observations of a Langfuse export, as steps."""

from collections.abc import Mapping

from worldview_datasets.logs import conventions
from worldview_datasets.logs.answers import Fields
from worldview_datasets.logs.attributes import first_of, texts_of
from worldview_datasets.logs.observations import AGENTS, NO_REPLY, Found, Observation, digest, found_in
from worldview_datasets.logs.outputs import ended, replies_in
from worldview_datasets.logs.payloads import question_from, structure
from worldview_datasets.logs.spans import time_of
from worldview_judging.trace_steps import Role


def read_trace(given: Fields) -> Found:
    """Return a trace's own input and output, as those of an agent."""
    return read_observation(given | {"traceid": given["id"], "id": "", "type": "agent"}, None)


def read_observation(given: Fields, model: object) -> Found:
    kind = str(given.get("type") or "generation").lower()
    model = model or first_of(given, ("model", "providedmodelname"))
    role: Role = "agent" if kind in AGENTS else "other"
    if kind == "generation":
        # With no model it may only wrap the calls below it.
        role = "call" if model else "either"
    notes = _notes(given)
    seen = Observation(
        trace=str(given.get("traceid") or digest(repr(given))),
        span=str(given.get("id")),
        parent=str(given.get("parentobservationid") or "") or None,
        role=role,
        kind=kind,
        names=texts_of(given, ("name",)) + texts_of(notes, ("langgraph_node",)),
        model=str(model) if model else None,
        ended=time_of(first_of(given, ("endtime", "starttime"))),
        error=str(given.get("statusmessage")) if str(given.get("level")).upper() == "ERROR" else None,
    )
    if kind not in NO_REPLY:
        seen.inputs = conventions.messages_from(given.get("input"))
        seen.question = question_from(given.get("input"))
        replies = replies_in(given.get("output"), seen.question)
        reasons = conventions.finish_reasons_of(notes)
        seen.replies = [ended(replies[0], reasons, seen.question)] if len(replies) == 1 else replies
    return found_in(seen)


def _notes(given: Fields) -> Fields:
    """Return the metadata, among which Langfuse keeps the attributes of the span that it was sent."""
    notes: Fields = {}
    for each in (given.get("modelparameters"), given.get("metadata")):
        if isinstance(parsed := structure(each), Mapping):
            notes |= parsed
    return notes | (dict(inner) if isinstance(inner := structure(notes.get("attributes")), Mapping) else {})
