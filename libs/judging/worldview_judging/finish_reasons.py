"""What a finish reason means, however a provider, a gateway or a logger spells it."""

from functools import lru_cache
from typing import Literal

from worldview_core.text import words_in_name

Finish = Literal["refused", "failed", "truncated", "normal"]

# Each is in lower case, without separators. The first meaning that fits holds.
_SPELLINGS: dict[Finish, frozenset[str]] = {
    "refused": frozenset(
        {
            *("contentfilter", "contentfiltered", "refusal"),  # OpenAI, Azure, Bedrock, Anthropic
            *("safety", "recitation", "blocklist", "prohibitedcontent", "spii", "modelarmor"),  # Gemini
            "guardrailintervened",  # Bedrock
            "errortoxic",  # Cohere
            "sensitive",  # Zhipu
        }
    ),
    "truncated": frozenset(
        {
            *("length", "modellength"),  # OpenAI, Mistral
            *("maxtokens", "maxoutputtokens", "maxcompletiontokens"),  # Anthropic, Gemini, OpenAI
            "contextwindowexceeded",  # Anthropic, Bedrock
            *("maxlen", "maxcontext"),  # xAI
            *("tokenlimit", "timelimit"),  # watsonx
            "errorlimit",  # Cohere
        }
    ),
    "failed": frozenset(
        {
            *("error", "failed", "timeout"),  # OpenRouter, Mistral, Cohere
            *("abort", "aborted", "cancelled", "canceled", "usercancel"),  # vLLM, SGLang, watsonx, Cohere
            "insufficientsystemresource",  # DeepSeek
            "malformed",  # Gemini, Bedrock
        }
    ),
}
_MOST_WORDS = 3
_MOST_CHARACTERS = 200


def classify_finish(reason: object) -> Finish:
    """Return whether a reply that ended for this reason was refused, cut at a limit, failed or is whole.

    Letter case, separators and words round the reason make no difference, so `MAX_TOKENS`,
    `FinishReason.maxTokens` and `max_tokens: 512` are the same. Of a list or set of reasons, the gravest
    counts. A missing or unknown reason is normal.
    """
    reasons = reason if isinstance(reason, list | tuple | set | frozenset) else [reason]
    found = {_meaning(each[:_MOST_CHARACTERS]) for each in reasons if isinstance(each, str)}
    gravest_first: tuple[Finish, ...] = ("refused", "failed", "truncated")
    return next((finish for finish in gravest_first if finish in found), "normal")


@lru_cache(256)
def _meaning(reason: str) -> Finish:
    words = words_in_name(reason)
    phrases = {
        "".join(words[start : start + count])
        for start in range(len(words))
        for count in range(1, _MOST_WORDS + 1)
    }
    return next((finish for finish, spellings in _SPELLINGS.items() if phrases & spellings), "normal")
