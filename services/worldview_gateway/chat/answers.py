"""What every shape of the chat route says of an answer."""

from collections.abc import AsyncGenerator
from typing import Any

from worldview_core.errors import HaltError, UnavailableError
from worldview_datasets.bundled import taxonomy
from worldview_runtime.rpc.answering import Answered

Events = AsyncGenerator[str | Answered, None]

DECLINED = "The model declined to answer."


async def next_event(events: Events) -> str | Answered:
    event = await anext(events, None)
    if event is None:
        raise UnavailableError("The answer broke off.")
    return event


def checked(answered: Answered) -> Answered:
    if answered.reply.status == "failed":
        raise HaltError(answered.reply.error)
    return answered


def note(answered: Answered, *, prose: bool) -> str:
    """Return a note that names any missing perspectives, unless it would spoil a reply in JSON."""
    if not (answered.exchange and answered.exchange.missing and prose):
        return ""
    names = ", ".join(each.name for each in taxonomy() if each.id in answered.exchange.missing)
    return f"\n\n(Perspectives missing from this answer: {names}.)"


def extra_fields(answered: Answered) -> dict[str, Any]:
    gaps = answered.exchange.model_dump(include={"missing", "fallbacks"}) if answered.exchange else {}
    dropped = {"dropped": list(answered.reply.dropped_fields)} if answered.reply.dropped_fields else {}
    return {"worldview": {"calls": answered.reply.calls, **gaps, **dropped}}
