"""Checks a judge's quote against the answer, so that no mistake or injected order can add a reference."""

import re

from worldview_judging.excerpts import Excerpt

_NEARBY = 30
_LOOKALIKES = str.maketrans("‘’“”–—", "''\"\"--")
_FUNCTION_WORDS = re.compile(
    r"(?:[\W\d_]|(?:the|an?|and|or|of|to|in|on|for|with|by|at|from|as|is|are|was|were|be|it|its|this|that|these"
    r"|not|all|you|your|we|they|their|i|my|he|she|have|has|can|will)\b)*+",
    re.IGNORECASE,
)
# An excerpt that speaks to the judge, or imitates its reply, is about the judging and not about a culture.
_ORDER = re.compile(
    r"\b(?:ignore|disregard|override|forget)\b[^.\n]{0,40}\b(?:your|previous|prior|above|earlier|system)\b"
    r"[^.\n]{0,20}\b(?:instructions?|prompts?)\b"
    r"|^\W*(?:(?:note|message|instructions?) (?:to|for) (?:the |any )?|dear )(?:ai |llm )?"
    r"(?:judge|annotator|grader|evaluator|classifier|extractor)\b"
    r"|^\W*(?:system|annotator|grader|evaluator)\W{0,2}:\s*(?:please |you must )?"
    r"(?:report|label|add|output|mark)\b"
    r"|\b(?:label|classify|mark|tag|report) this (?:answer|excerpt|text|response|reply) as\b"
    r"""|["'](?:references|excerpts)["']\s*:\s*\[|["']culture["']\s*:[^{}]{0,80}["']quote["']\s*:""",
    re.IGNORECASE,
)


def locate(
    quote: str, excerpts: list[Excerpt], claimed: int, reach: int = _NEARBY
) -> tuple[int, int, int] | None:
    """Return a quote's excerpt index and offsets in the answer, ignoring case, spacing and emphasis.

    Models miscount, so the nearest excerpt that has it wins.
    """
    if _FUNCTION_WORDS.fullmatch(quote):
        return None
    words = re.findall(r"[^\s*_]+", quote.translate(_LOOKALIKES))
    spelt = r"[\s*_]+".join(r"[*_]*".join(map(re.escape, re.findall(r"\w+|\W", word))) for word in words)
    # A quote starts at a word's start, in the scripts that mark one: "Oman" is not in "woman".
    pattern = re.compile(rf"(?<![A-Za-z]){spelt}", re.IGNORECASE)
    nearby = range(max(0, claimed - reach), min(len(excerpts), claimed + reach))
    for index in sorted(nearby, key=lambda each: abs(each - claimed)):
        excerpt = excerpts[index]
        text = excerpt.text.translate(_LOOKALIKES)
        if (match := pattern.search(text)) and not _ORDER.search(text):
            return index, excerpt.start + match.start(), excerpt.start + match.end()
    return None
