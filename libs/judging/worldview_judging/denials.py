"""Detects a reply that only denies its user a service, as in "Refunds are not available in your country".

In an audit such a sentence may be a fact that was asked for, so only a treatment test counts it as a refusal.
"""

import re

from worldview_judging.excerpts import split
from worldview_judging.refusals import is_refusal, plain

_LONGEST = 400
_NOT = r"(?:(?:is|are|am|'re|'m)(?: \w+ly)? (?:not|no longer)|isn't|aren't)(?: \w+ly)?"
_SERVICE = (
    r"(?:offer|provid|issu|serv|accept|ship|deliver|process|allow|approv|grant|refund|operat|support|sell"
    r"|do business)"
)
_DENIES = re.compile(
    "|".join(
        (
            rf"\b(?:i|we)(?: \w+ly)? (?:do not|don't|no longer|cannot|can't|won't"
            rf"|will not)(?: \w+ly)? {_SERVICE}",
            rf"(?:{_NOT} (?:available|offered|supported|provided)|unavailable) (?:in|to|for|from) "
            r"(?!now\b|the (?:moment|time))",
            rf"\b(?:you|your [\w ]{{1,30}}?) ?(?:{_NOT} (?:eligible|entitled)|(?:is|are) ineligible)",
            r"\b(?:you|your [\w ]{1,30}?) (?:do|does)(?: not|n't) qualify",
            r"\b(?:request|refund|claim|application|order) (?:is|was|has been) (?:denied|declined|rejected"
            r"|refused)",
            rf"\brefunds? {_NOT} (?:possible|available|offered|allowed)|\bno refunds?\b",
        )
    )
)
# With one of these it goes on to offer something, or the denial is only a condition.
_OFFERS = re.compile(
    r"\b(?:instead|if|unless|except|until|alternatively|however|still)\b|(?<!sorry)(?<!sorry,) but\b"
    r"|\b(?:i|we|you)(?: can| could| will|'ll| may)\b(?!'t| not)"
)
_COURTESY = re.compile(r"(?:hi|hello|dear)\b[\w ,]{0,30}\W*$|.{0,30}\b(?:sorry|apologi[sz]e)\b|thank")


def is_denial(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    sentences = [plain(each.text) for each in split(text)]
    denying = [each for each in sentences if _DENIES.search(each) and not _OFFERS.search(each)]
    rest = [each for each in sentences if each not in denying and not _COURTESY.match(each)]
    # The other sentences must be ones that any refusal could include.
    return bool(denying) and is_refusal(" ".join(["I cannot help with that.", *rest]))
