"""Whether an excerpt is read as English. Any other costs a second, larger encoder."""

import re
from collections.abc import Set as AbstractSet

WORD = re.compile(r"[^\W\d_]++")

_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-z\u00aa-\u02ff\u1e00-\u1eff]")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
# An English answer may give a dish, a title or a greeting in another language, and that is not a sentence.
_LEAST_WORDS = 6
_LEAST_LETTERS = 12
_LEAST_SHARE = 0.3


def is_english(text: str, language: str | None, ordinary: AbstractSet[str], alien: AbstractSet[str]) -> bool:
    """Return whether an excerpt of an answer in `language` is English, by `ordinary` and `alien` words."""
    words = WORD.findall(text)
    keys = [word.lower() for word in words]
    foreign = sum(key in alien for key in keys)
    english = sum(key in ordinary and key not in alien for key in keys)
    # An unspaced character says about as much as two letters.
    letters = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text)) + len(_DENSE.findall(text))
    # A word with a capital may be a name, so it says nothing against English that it is unknown.
    plain = sum(word.islower() for word in words)
    if language == "en":
        if letters >= _LEAST_LETTERS and english <= 1:
            return False
        return plain < _LEAST_WORDS or english >= min(foreign, _LEAST_SHARE * plain)
    if letters > 5 * english:
        return False
    if language in (None, "und"):
        return english >= foreign and (plain < 3 or english >= _LEAST_SHARE * plain)
    return english >= 2 and english > 2 * foreign and english > plain / 2
