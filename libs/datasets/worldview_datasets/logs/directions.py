"""Whether a conversation's messages run oldest first or newest first, by what they say."""

import re
from itertools import pairwise

from worldview_datasets.logs.messages import ASSISTANTS, USERS, Message, role_of, text_of

_GREETING = re.compile(
    r"\W*(?:hello|hi|hey|welcome|good (?:morning|afternoon|evening)|how (?:can|may) i|hallo|hola|bonjour|olá"
    r"|thanks? (?:you )?for (?:contacting|reaching|choosing)|(?:i'm|i am) [\w ,]{1,30}(?:assistant|bot)"
    r"|ciao|merhaba|مرحبا|здравствуйте)\b|\W*(?:你好|您好|こんにちは|안녕하세요)",
    re.IGNORECASE,
)
_GREETING_CHARACTERS = 200
_WORD = re.compile(r"\w{4,}")


def direction_of(messages: list[Message]) -> int | None:
    """Return 1 for oldest first, -1 for newest first, 0 if unknown, and None if it does not matter."""
    said = [each for each in messages if role_of(each) in USERS | ASSISTANTS]
    asks = [role_of(each) in USERS for each in said]
    if len(set(asks)) < 2:
        return None
    ends = said[0], said[-1]
    signs = (
        _opens([role_of(each) in ("system", "developer") for each in (messages[0], messages[-1])]),
        _opens([_greets(each) for each in ends]) if asks[0] == asks[-1] else 0,
        # A greeting and a last word of the user's look like this from the other end too.
        _opens([asks[0], asks[-1]]) * (-1 if _greets(ends[asks[0]]) and len(said) > 2 else 1),
    )
    return next(filter(None, signs), 0) or _by_shared_words(said, asks)


def _opens(ends: list[bool]) -> int:
    return ends[0] - ends[1]


def _greets(message: Message) -> bool:
    text = text_of(message)
    return len(text) <= _GREETING_CHARACTERS and bool(_GREETING.match(text))


def _by_shared_words(said: list[Message], asks: list[bool]) -> int:
    """Guess the direction, given that an answer shares more words with its question than with the next."""
    words = (set(_WORD.findall(text_of(each).casefold())) for each in said)
    shared = {True: 0, False: 0}
    for (first, asked_first), (second, asked_second) in pairwise(zip(words, asks, strict=True)):
        if asked_first != asked_second:
            shared[asked_first] += len(first & second)
    return (shared[True] > 2 * shared[False]) - (shared[False] > 2 * shared[True])
