"""Reading what users wrote as it arrives, since their words are not stored for the judge.

The built-in lexicon reads them, whichever judge the stream has. What stays is the cultures and topics that
they bring up, and whether they name a place.
"""

import asyncio
from collections.abc import Iterable

from worldview_core import limits
from worldview_core.references import UserTurns


async def read_turns(rate: float, said: Iterable[tuple[float, str]]) -> dict[str, UserTurns]:
    """Return what each sampled text brings up. A text is sampled if its sample key is under `rate`."""
    return await asyncio.to_thread(_read, {text for sample_key, text in said if text and sample_key < rate})


def _read(texts: set[str]) -> dict[str, UserTurns]:
    # This runs here, so that traffic is taken while the extractor is down. Only traffic loads the lists.
    from worldview_judging.locating import load_locator

    return {"": UserTurns()} | {
        each: load_locator().user_turns(each[-limits.TEXT_CHARACTERS :]) for each in texts
    }
