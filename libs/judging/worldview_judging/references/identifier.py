"""Which language a text is in, by py3langid, leaning toward the languages that the extractor reads."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

from worldview_judging.references.profiles import profiles
from worldview_judging.references.words import script, words

IDENTIFIER_VERSION: str = f"py3langid-{version('py3langid')}"

_SAMPLE = 1000
# A short sentence spreads the identifier's vote over a family of languages. So a language of ours counts for
# more by the number of its function words in the text, and for far less with a neighbour's word there.
_BY_FUNCTION_WORDS = (2.5, 5.0, 7.5, 10.0)
_ALIEN_WORD = 0.01
# What it counts for to be the language of the text around, and to be ours in a text of a word or two.
_AROUND = 10.0
_FEW_WORDS = 2
# A Russian text may quote a Ukrainian name.
_ALIEN_SHARE = 0.01


def chances(text: str, around: str = "und") -> dict[str, float]:
    """Return the probability of each language. The probabilities sum to 1."""
    sample = " ".join(text[: 4 * _SAMPLE].replace("\0", " ").split())[:_SAMPLE]
    with _loading:
        identifier = _identifier()
    scores: defaultdict[str, float] = defaultdict(float)
    for code, score in identifier.rank(sample):
        scores[_parents().get(code, code)] += score
    spellings = {word.key for word in words(sample)}
    counts = function_words(spellings)
    counts["en"] = len(spellings & (profiles()["en"].function_words | profiles()["en"].shared_words))
    for code, profile in profiles().items():
        aliens = len(spellings & profile.alien_words)
        if aliens and 2 * aliens >= counts[code]:
            scores[code] *= _ALIEN_WORD
        elif len(spellings) <= _FEW_WORDS:
            scores[code] *= _AROUND
        else:
            scores[code] *= _BY_FUNCTION_WORDS[min(counts[code], len(_BY_FUNCTION_WORDS) - 1)]
    scores[around] *= 1 if around == "und" else _AROUND
    total = sum(scores.values())
    return {code: score / total for code, score in scores.items()}


def by_script(text: str, around: str = "und") -> str:
    """Return the language of a text that has no Latin letters."""
    letters = Counter(filter(str.isalpha, text[: 4 * _SAMPLE].lower()))
    scripts: Counter[str] = Counter()
    for letter, count in letters.items():
        scripts[script(letter)] += count
    main = max(scripts, key=scripts.__getitem__, default="")
    # Japanese may have more Chinese characters than kana, and a heading none at all.
    if main == "Han" and (scripts["Kana"] > scripts["Han"] / 20 or script_of(around) == "Kana"):
        main = "Kana"
    ours = written_in(main)
    if len(ours) == 1 and not profiles()[ours[0]].alien_letters:
        return ours[0]
    possible = [
        code
        for code in ours
        if sum(letters[letter] for letter in profiles()[code].alien_letters) <= _ALIEN_SHARE * scripts[main]
    ]
    scores = {
        c: p for c, p in chances(text, around).items() if c in possible or c not in (*profiles(), "und")
    }
    return max(scores, key=scores.__getitem__)


def function_words(spellings: Iterable[str]) -> Counter[str]:
    """Count, for each language, the distinct function words among the spellings."""
    owners = _owners()
    return Counter(code for spelling in owners.keys() & spellings for code in owners[spelling])


@cache
def written_in(name: str) -> tuple[str, ...]:
    """Return the supported languages that are written in a script."""
    return tuple(code for code, profile in profiles().items() if profile.script == name)


def script_of(code: str) -> str:
    return profiles()[code].script if code in profiles() else ""


@cache
def _owners() -> Mapping[str, list[str]]:
    owners = defaultdict(list)
    for code, profile in profiles().items():
        for spelling in profile.function_words:
            owners[spelling].append(code)
    return dict(owners)


@cache
def _parents() -> Mapping[str, str]:
    """Map the identifier's names for dialects and close kin to the language that it confuses them with."""
    return {"zxx": "und"} | {name: code for code, profile in profiles().items() for name in profile.dialects}


_loading = threading.Lock()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
