"""Removes the language's name from "answer in French" or "my bad English", which ask about no culture."""

import re
from functools import cache

from babel import Locale

from worldview_judging.languages import catalog

_ORDER = r"(?:answer|reply|respond|write|explain)(?: (?:me|it|this|back|only|always|briefly))* in"
_MANNER = r"(?:bad|poor|broken|terrible|simple|plain|easy)"
# Anything else that follows may be what the name describes: "write in French style".
_END = r"(?= *(?:[^\w -]|$|(?:please|only|and|is|isn)\b))"


def without_language_requests(turns: str) -> str:
    return _request().sub(r"\g<lead>", turns)


@cache
def _request() -> re.Pattern[str]:
    names = "|".join(Locale("en").languages[code] for code in sorted({"en", *catalog.codes()}))
    return re.compile(rf"\b(?P<lead>(?:{_ORDER}|my) (?:{_MANNER} )?)(?:{names}){_END}", re.IGNORECASE)
