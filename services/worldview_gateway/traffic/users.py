"""Reading what users wrote as it arrives, since their words are not stored for the judge."""

from collections.abc import Iterable

from worldview_core import limits
from worldview_core.chatbots.calls import Scope
from worldview_core.references import UserTurns
from worldview_gateway.context import Services
from worldview_store.traffic import streams

_TEXTS_AT_ONCE = 100


async def read_turns(
    backend: Services, team: str, name: str, said: Iterable[tuple[float, str]]
) -> dict[str, UserTurns]:
    """Return what each text brings up. Each comes with its lot, and one that is not sampled is not read."""
    rate = streams.spec_of(await backend.database.read(streams.find, team, name)).sample_rate
    texts = list({text for lot, text in said if text and lot < rate})
    found = {"": UserTurns()}
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        some = texts[start : start + _TEXTS_AT_ONCE]
        turns = [each[-limits.TEXT_CHARACTERS :] for each in some]
        found |= zip(some, (await backend.peers.judges.locate(Scope(team), turns=turns))[1], strict=True)
    return found
