"""What the protocols of model APIs have in common."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from worldview_core.chatbots.calls import Call
from worldview_core.chatbots.endpoints import ModelSpec
from worldview_generation.faults import Fault, Remedy
from worldview_generation.replies.events import Event
from worldview_generation.replies.reading import Reading
from worldview_generation.replies.responses import Response

M = TypeVar("M", bound=BaseModel)


def sampling(spec: ModelSpec, call: Call) -> dict[str, Any]:
    """Return only the sampling fields that were set, to leave a production chatbot's own sampling alone."""
    return given(
        temperature=spec.temperature if call.temperature is None else call.temperature,
        max_tokens=call.max_tokens or spec.max_tokens,
    )


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def asked_for(call: Call) -> set[str]:
    """Return the names of the call's parameters, except a false `store`, which asks for nothing."""
    return {name for name, value in (call.parameters or {}).items() if name != "store" or value}


def system_and_rest(call: Call) -> tuple[str | None, list[dict[str, str]]]:
    system = "\n\n".join(each.content for each in call.messages if each.role == "system")
    return system or None, [vars(each) for each in call.messages if each.role != "system"]


def wanted_format(call: Call) -> dict[str, Any] | None:
    """Return the format that the call wants of its reply, with any schema's fields beside its `type`."""
    if call.response_schema:
        return {"type": "json_schema", "name": "reply", "strict": True, "schema": call.response_schema}
    wanted = (call.parameters or {}).get("response_format")
    if not isinstance(wanted, dict) or wanted.get("type") == "text":
        return None
    inner = wanted.get("json_schema")
    return {"type": wanted.get("type"), **(inner if isinstance(inner, dict) else {})}


def documents(reading: Reading, response: Response) -> Iterator[Event]:
    """Yield each event that holds something."""
    for event in response.events():
        if event.ends_stream:
            reading.ended = True
        elif event.data.strip() or not response.streamed:
            yield event


def parse_event(shape: type[M], event: Event, response: Response, expected: str) -> M:
    try:
        return shape.model_validate(event.document)
    except ValidationError:
        # Half a JSON object is the last of a stream that broke off.
        remedy = Remedy.RETRY if response.streamed and event.is_cut_off else Remedy.GIVE_UP
        raise Fault(f"sent something other than {expected}", remedy) from None


def check_finished(reading: Reading, expected: str) -> None:
    """Raise a Fault unless the reply is whole, in a protocol that always gives a finish reason."""
    if reading.streamed and not reading.finish_reasons:
        raise Fault("ended its stream before the reply was whole", Remedy.RETRY)
    if not reading.found:
        raise Fault(f"sent something other than {expected}", Remedy.GIVE_UP)
