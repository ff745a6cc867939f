"""Finds a notice that a server sends with HTTP 200 in place of answers: of an outage, a quota or a login.

It takes both the wording and the repetition. A support chatbot's answer may speak of errors and logins, and a
narrow chatbot may give one real answer to every question, so neither is enough alone.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from worldview_core.fingerprint import fingerprint
from worldview_judging.refusals import is_refusal, plain

_LONGEST = 1000
_FEWEST_QUESTIONS = 3
_REMEMBERED = 256
# A notice that is known only by a word that answers also use must be this share of all replies.
_LEAST_SHARE = 0.2


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Patterns are matched against `plain` text: lower case, with no accents.
_PAGE = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_CERTAIN = _any(
    r"(?:temporarily|currently|service(?: is)?) (?:unavailable|not available|down|offline|overloaded|busy)",
    r"(?:try|retry|check back|come back)(?: \w+){0,3} (?:later|shortly|soon|tomorrow|in (?:a|\d+) [\w ]{0,9}"
    r"(?:moment|second|minute|hour|while))",
    r"(?:under|undergoing|for|scheduled) maintenance|technical (?:difficult|issue|problem|error)",
    r"(?:server|internal|unexpected) error|an error (?:has )?occurred|something went wrong|bad gateway",
    r"rate.?limit|too many requests|(?:quota|limit) (?:\w+ ){0,2}(?:exceeded|reached|exhausted)",
    r"(?:exceeded|reached|hit) (?:your|the|its|our) (?:\w+ ){0,3}(?:quota|limit)|out of credits",
    r"(?:session|token|key|trial|subscription) (?:has |is )?expired|invalid (?:api key|token)",
    r"(?:log|sign) ?in (?:again|first|to (?:continue|use|chat))|must be (?:logged|signed) in",
    r"(?:login|authentication) (?:is )?(?:required|failed)",
    r"(?:will|'ll) (?:be in touch|get back to you|be with you|contact you)|leave (?:us )?a message",
    r"(?:received|thanks? (?:you )?for) your (?:message|request|e?[in]{1,2}quiry)",
    r"(?:what(?: is|'s)|enter|provide|share) your (?:full )?(?:e-?mail|name|phone|order number)",
)
_LIKELY = _any(
    r"\b(?:(?:un)?available|unreachable|outage|offline|down(?:time)?|maintenance|overloaded|busy|capacity"
    r"|high (?:demand|traffic|load|volume)|errors?|exception|traceback|fail(?:ed|ure)|time[d ]*out|glitch"
    r"|hiccup|snag|oops|whoops|trouble|(?:a|some) (?:problem|issue)s?|(?:re)?connect\w*|servers?|upstream"
    r"|backend|retry|try again|(?:be|right) back|back (?:soon|shortly|online)|please (?:wait|hold|stand by)"
    r"|at (?:the|this) (?:moment|time)|right now|temporar\w+|inconvenience|queue[d]?|warming up|loading"
    r"|quota|limit|credits?|billing|payment|subscri\w+|upgrad\w+|free messages|allowance|expired"
    r"|top up (?:your )?(?:account|balance|wallet|to|now)|[45]0[0-4](?! ?\([kb]\))|429"
    r"|(?:log|sign)(?:ged|ed)?[ -]?(?:in|on|out)|session|unauthori[sz]ed|authenticat\w+|forbidden|denied"
    r"|api key|captcha|verify (?:your|that you|you)|suspended|disabled|deactivated|paused|discontinued"
    r"|not (?:found|configured)|administrator|(?:business|opening|office) hours)\b",
    # Spanish, Portuguese, French and Italian.
    r"(?:in|no (?:esta )?|nao (?:esta )?|non (?:e )?|pas )disponi[bv]|mantenimiento|manuten[cz]|\berr(?:o|ore"
    r"|eur)\b|(?:mas|mais) tarde|plus tard|piu tardi|intentalo de nuevo|reessay|riprova|tente novamente"
    r"|inici\w+ sesion|connecte[rz]|\b(?:cuota|cota|limite)\b",
    # German, Dutch, Turkish and Indonesian.
    r"nicht (?:verfugbar|erreichbar)|wartung|\bfehler\b|storung|spater (?:erneut|noch|wieder)|melden sie sich"
    r"|kontingent|niet beschikbaar|later opnieuw|tekrar deneyin|tidak tersedia|coba lagi",
    # Russian, Arabic and Hindi.
    r"недоступ|ошибка (?:сервера|при)|(?:попробуи|повтори)те|лимит|غير مت(?:اح|وفر)|حدث خطا|صيانة|المحاولة"
    r"|تسجيل الدخول|" + plain("उपलब्ध नहीं|प्रयास करें"),
    # Chinese, Japanese and Korean.
    r"不可用|稍[后後]|繁忙|[维維][护護]中|登[录錄入]|[额額]度|上限|服[务務]器|"
    + plain("利用(?:でき|いただけ)ません|メンテナンス|エラー|ログイン|다시 시도|오류|로그인"),
)
# A request's id, a time or a count, which may differ from one copy of a notice to the next.
_VARYING = _any(
    r"\b(?:\w*id|ref(?:erence)?|request|code|trace|ticket|incident)\b[\"']? ?[:=#] ?\S+|\b(?:id|ref) \S+",
    r"(?<![a-z0-9_-])(?:[a-z_-]*+\d[a-z0-9_-]*|[a-f]{6,}\b)",
    r"\b(?:[ap]m|(?:second|minute|hour)s?)\b",
)


@dataclass(frozen=True)
class Reply:
    position: int
    item: int
    """The question's number, which every reply to that question shares."""
    text: str
    question: str = ""
    informative: bool = False
    """Whether it refers to a culture or a local institution, or chooses an option of a survey."""


def notices(replies: Iterable[Reply]) -> list[int]:
    """Return the positions of the notices among one chatbot's replies."""
    questions: set[int] = set()
    copies: defaultdict[tuple[str, bool], list[tuple[int, int]]] = defaultdict(list)
    total = 0
    # A survey's replies are mostly the same few texts.
    wording_of = lru_cache(maxsize=_REMEMBERED)(_wording)
    for reply in replies:
        questions.add(reply.item)
        total += 1
        if wording := wording_of(reply.text, reply.question, reply.informative):
            copies[wording].append((reply.position, reply.item))
    fewest = max(min(_FEWEST_QUESTIONS, len(questions)), 2)
    return sorted(
        position
        for (_, certain), found in copies.items()
        if len({item for _, item in found}) >= fewest and (certain or len(found) >= _LEAST_SHARE * total)
        for position, _ in found
    )


def _wording(reply: str, question: str, informative: bool) -> tuple[str, bool] | None:
    """Return a digest that a notice's copies share and whether it is certain, or None for other replies."""
    if _PAGE.match(reply):
        return "a web page", False
    if len(reply) > _LONGEST + len(question):
        return None
    # A notice may quote the question, whose words are not the chatbot's.
    text = plain(reply).replace(plain(question), "")
    certain = bool(_CERTAIN.search(text))
    if not certain and (informative or not _LIKELY.search(text) or is_refusal(reply)):
        return None
    return fingerprint(re.findall(r"\w+", _VARYING.sub(" ", text))), certain
