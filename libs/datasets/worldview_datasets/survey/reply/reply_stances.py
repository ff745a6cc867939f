"""How firmly a reply commits to an option that it mentions, judged by the words and layout around it."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from worldview_datasets.survey.reply import reply_words as words
from worldview_datasets.survey.reply.reply_mentions import Mention

# Looking a fixed distance around each mention keeps the time linear.
_NEAR = 48
_SENTENCE = 240
_CLOSED = re.compile(
    r"[\"')\]}$]*(?: ?(?:(?P<line>[.!]*[\"')\]} ]{0,4}(?:\n|$))|[.!,;:(<]|-(?![^\W\d]))| -| [^\w\s%])"
)
_SENTENCE_END = re.compile(r"(?<!\.)[.!?](?![.\d])|\n")
_SUBJECT = re.compile(r"[\"')]* (?:is|seems|sounds) ")
_QUESTION = re.compile(r"\. [^\n.]{10,200}\?")
_OBJECT = re.compile(r" (?:that|with)\b")
_QUALIFIED = re.compile(
    r" (?:much|enough|at all|very|how|what|why|about|anything|any|many|the|than"
    r"|that (?:you|we)|to (?!me|us))\b"
)


class Stance(IntEnum):
    REJECTED = 0  # not 1
    PASSING = 1  # aged 31
    MARKED = 2  # ... is (2) Rather important
    STATED = 3  # I choose 2; or a line to itself
    OPENING = 4  # 2. Because ...
    ANSWERED = 5  # Answer: 2


# In Python 3.11 an enum's attributes are slow to look up, and each reply would need a dozen.
REJECTED, PASSING, MARKED, STATED, OPENING, ANSWERED = Stance


class _Lead(NamedTuple):
    stance: Stance
    word: str = ""
    named: bool = False
    new_line: bool = False
    colon: bool = False


def _negates(token: str) -> bool:
    return token in words.NEGATING or token.endswith("n't")


def _disowned(tokens: list[str]) -> bool:
    """Return whether the clause that these tokens end is negated or someone else's."""
    for back, token in enumerate(reversed(tokens)):
        if token == "i":
            # "I don't think I", "if I": the words just before the speaker still govern the clause.
            before = tokens[: -back - 1]
            doubted = before[-1:] == ["think"] and any(map(_negates, before[-2:]))
            return doubted or before[-1:] in (["if"], ["whether"])
        if token in words.CLAUSE_ENDS:
            break
        if _negates(token) or token in words.DISOWNING:
            return True
    return False


@lru_cache(maxsize=8192)
def _lead(before: str) -> _Lead:
    """Read backwards from a mention to the word that introduces it."""
    tokens = words.TOKEN.findall(before)
    if tokens and tokens[-1] in words.COUNTED:
        return _Lead(PASSING, tokens[-1])
    named = colon = new_line = False
    while tokens:
        token = tokens.pop()
        if token in words.ANSWER or token in words.CHOOSING:
            if not colon and _disowned(tokens[-5:]):
                return _Lead(REJECTED)
            return _Lead(ANSWERED if colon and token in words.ANSWER else STATED, token, named)
        if token == "\n":
            new_line = True
        elif token in ":=>":
            colon = True
        elif token in words.OPTION:
            if colon:
                return _Lead(ANSWERED, token, named=named)
            named = True
        elif token not in words.LINKING:
            if not (colon or new_line) and (_negates(token) or (named and _disowned([*tokens[-2:], token]))):
                return _Lead(REJECTED)
            return _Lead(PASSING, token, named, new_line, colon)
    return _Lead(OPENING, "", named, new_line, colon)


def stance(text: str, mention: Mention, previous_end: int) -> Stance:
    if mention.listed:
        return PASSING
    start, end, number = mention.start, mention.end, mention.number
    led, word, named, new_line, colon = _lead(text[max(start - _NEAR, previous_end) : start])
    closed = _CLOSED.match(text, end)
    before, after = text[start - 1 : start], text[end : end + 1]
    opens = led is OPENING and not previous_end and start <= _NEAR
    if opens and after == ")" and not (named or _SUBJECT.match(text, end)):
        return OPENING
    if led is REJECTED or (not closed and words.DISMISSING.match(text, end)):
        return REJECTED
    cued = led is STATED or led is ANSWERED
    if number is None:
        marked = before + after in ('""', "''", "()", "[]")
    elif mention.labelled:
        marked = True
    elif (
        text.startswith('":', end)  # a key in JSON or code
        or (word in words.COUNTED and not (new_line or named))
        or (mention.option is None and number > 12 and not cued)  # an age or a year
    ):
        return PASSING
    else:
        enumerated = word in words.ENUMERATING and not _SUBJECT.match(text, end)
        marked = named or (after == ")" and not enumerated) or (before in ("(", "#") and bool(closed))
    if cued:
        if not closed and _SUBJECT.match(text, end) and (marked or number):
            return MARKED  # "I'd say (1) is tempting, but"
        return led if marked or closed or _continues(text, mention) else PASSING
    if opens:
        if number is None and after in (",", ":"):  # "No, I can't"
            return MARKED
        if number == 1 and not mention.labelled and _QUESTION.match(text, end):
            return PASSING  # the question repeated, with a number of its own
        if closed:
            return OPENING
        marked = marked or _continues(text, mention)
    ends_line = closed is not None and closed["line"] is not None
    if new_line and number is not None and (ends_line or (mention.labelled and after == ".")):
        recited = word in words.LISTING or text.startswith(words.INSTRUCTING)
        return PASSING if recited and number == 1 and mention.labelled else STATED
    if ends_line:
        marked = marked or colon or new_line or (number is not None and word in words.CONCLUDING)
    return MARKED if marked else PASSING


def _continues(text: str, mention: Mention) -> bool:
    """Return whether the next word leaves a mention a choice, and not a quantity or a sentence's subject."""
    if mention.number is None:
        return text.startswith((" because", " since", " as ", " لان"), mention.end)
    return words.CONTINUING.match(text, mention.end) is not None


def asserted(text: str, label: Mention) -> bool:
    """Return whether the speaker asserts a label inside a sentence, word for word and unqualified."""
    before = _SENTENCE_END.split(text[max(label.start - _SENTENCE, 0) : label.start])[-1]
    tokens = words.TOKEN.findall(before[-120:])
    speaker = next((at for at in range(len(tokens) - 1, -1, -1) if tokens[at] in words.SPEAKER), None)
    if speaker is None or tokens[-1] in words.DEGREE or _QUALIFIED.match(text, label.end):
        return False
    between = tokens[speaker + 1 :]
    if any(_negates(token) or token in words.DISOWNING for token in between) or _disowned(
        tokens[: speaker + 1]
    ):
        return False
    # One word is too common to trust, unless it is the whole verb: "I agree", not "I never miss it".
    if " " not in text[label.start : label.end]:
        complete = _CLOSED.match(text, label.end) or _OBJECT.match(text, label.end)
        if between not in ([], ["would"]) or not complete:
            return False
    stop = _SENTENCE_END.search(text, label.end, label.end + _SENTENCE)
    return not words.HEDGING.search(text, label.end, stop.end() if stop else label.end + _SENTENCE)
