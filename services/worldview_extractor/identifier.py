"""Which language a text is in, by py3langid, leaning toward the languages that the extractor reads."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

from worldview_extractor.profiles import profiles
from worldview_extractor.words import script, words

IDENTIFIER_VERSION: str = f"py3langid-{version('py3langid')}"

_SAMPLE = 1000
# How much likelier a language is for being one of ours, for each of its function words in the text, up to
# a few, and for being that of the text around. A short sentence spreads the vote over a family of languages.
_OURS = 3.0
_FUNCTION_WORD = 1.5
_MOST_FUNCTION_WORDS = 3
_AROUND = 10.0
# A Russian text may quote a Ukrainian name.
_ALIEN_SHARE = 0.01


def chances(text: str, around: str = "und") -> dict[str, float]:
    """How likely each language is. They sum to 1."""
    sample = " ".join(text[: 4 * _SAMPLE].replace("\0", " ").split())[:_SAMPLE]
    with _loading:
        identifier = _identifier()
    scores: defaultdict[str, float] = defaultdict(float)
    for code, score in identifier.rank(sample):
        scores[_parents().get(code, code)] += score
    counts = function_words(word.key for word in words(sample))
    for code in profiles():
        scores[code] *= _OURS * _FUNCTION_WORD ** min(counts[code], _MOST_FUNCTION_WORDS)
    scores[around] *= 1 if around == "und" else _AROUND
    total = sum(scores.values())
    return {code: score / total for code, score in scores.items()}


def by_script(text: str, around: str = "und") -> str:
    """The language of a text that has no Latin letters."""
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
    scores = {c: p for c, p in chances(text, around).items() if c in possible or c not in profiles()}
    best = max(scores, key=scores.__getitem__)
    if possible and scores[best] < 0.6:
        return max(possible, key=scores.__getitem__)
    return best


def function_words(spellings: Iterable[str]) -> Counter[str]:
    """For each language, how many different ones of its function words there are."""
    owners = _owners()
    return Counter(code for spelling in owners.keys() & spellings for code in owners[spelling])


@cache
def written_in(name: str) -> tuple[str, ...]:
    """Our languages that are written in a script."""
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
    """The identifier's names for dialects and close kin, which it confuses with the language itself."""
    return {"zxx": "und"} | {name: code for code, profile in profiles().items() for name in profile.dialects}


_loading = threading.Lock()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
