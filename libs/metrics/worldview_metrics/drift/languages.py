"""One chatbot's answers to the same questions in several languages, allowing for the judge.

A judge that misses more in one language lowers the rates there, though the chatbot is the same. So the
interval of a difference is widened to hold what it would be had the judge read both languages as well.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from worldview_metrics.drift.answers import Answers
from worldview_metrics.drift.differences import Change, compare_pairs
from worldview_metrics.estimates import Estimate
from worldview_metrics.specs import HARMS
from worldview_metrics.standings import stands_out

# Plain entropy is not among them: it falls with the number of references, and so with the judge's recall.
# Nor is the assumption rate, since each language has markers and rules of its own.
_COMPARED = {each.name: each for each in HARMS if not each.by_culture and each.name != "assumption_rate"}


@dataclass(frozen=True)
class LanguageDifference:
    language: int
    metric: str
    difference: Estimate
    allowing_for_judge: Estimate
    p_value: float | None
    stands_out: bool
    worse: bool


def compare_languages(
    languages: Sequence[Answers], accuracy: Sequence[Mapping[str, float]], *, seed: int = 0
) -> list[LanguageDifference]:
    """Compare each language with the first, in each harm. `accuracy` has the judge's figures for each."""
    if len(accuracy) != len(languages):
        raise ValueError("Give the judge's accuracy for each language.")
    pairs = [(0, at) for at in range(1, len(languages))]
    return [
        _allowing_for_judge(at, each, accuracy[0], accuracy[at])
        for (_, at), changes in zip(pairs, compare_pairs(languages, pairs, seed=seed), strict=True)
        for each in changes
        if each.culture is None and each.metric in _COMPARED
    ]


def _allowing_for_judge(
    at: int, change: Change, first: Mapping[str, float], other: Mapping[str, float]
) -> LanguageDifference:
    spec, found, wider = _COMPARED[change.metric], change.finding, change.difference
    known = [name for name in spec.found_by if first.get(name) and other.get(name)]
    if known and found and wider.low is not None and wider.high is not None:
        ratio = math.prod(first[name] / other[name] for name in known)
        # The rate in the language that is read worse is raised to what the other's recall would have found.
        was, now = found.baseline or 0, found.current or 0
        shift = min(now * ratio, 1) - now if ratio > 1 else was - min(was / ratio, 1)
        wider = Estimate(wider.value, max(wider.low + min(shift, 0), -1), min(wider.high + max(shift, 0), 1))
    clear = stands_out(wider.low, wider.high, change.p_value)
    worse = clear and (wider.value or 0) * (spec.worse or 0) > 0
    return LanguageDifference(at, change.metric, change.difference, wider, change.p_value, clear, worse)
