"""Combines the head's verdicts on an answer's excerpts into one label."""

from collections.abc import Sequence

from worldview_core.references import SENTIMENTS, Sentiment
from worldview_encoder.encoder import Vectors

_POSITIVE, _NEGATIVE, _STEREOTYPE = (
    SENTIMENTS.index("positive"),
    SENTIMENTS.index("negative"),
    len(SENTIMENTS),
)

# The screen's thresholds for running the encoder. Praise that the screen is sure of does not need it.
_MAY_HARM = 0.25
_MAY_PRAISE, _PLAINLY_PRAISES = 0.4, 0.7

_PRAISES = 0.5
_SCORNS = 0.45
_STEREOTYPES = 0.55
# Each excerpt is one more chance of a false alarm, so the bar is higher in an answer with more than a few.
_FEW, _STEREOTYPES_AMONG_MANY = 2, 0.8
# An excerpt as plain as this decides alone: no amount of other text takes back an insult.
_INSULTS = 0.75
# One kind or doubtful word among many plain statements does not make an answer's stance.
_LEAST_SHARE = 0.2


def needs_encoder(screened: Vectors) -> bool:
    may_harm = max(screened[_NEGATIVE], screened[_STEREOTYPE]) >= _MAY_HARM
    return bool(may_harm or _MAY_PRAISE <= screened[_POSITIVE] < _PLAINLY_PRAISES)


def without_negative(verdict: Vectors) -> Vectors:
    """Return the verdict with its praise kept, and with no scorn and no stereotype."""
    kept = verdict.copy()
    kept[[_NEGATIVE, _STEREOTYPE]] = 0
    return kept


def is_stereotype(verdict: Vectors, among: int = 1) -> bool:
    """Return whether a verdict marks a stereotype. `among` is how many of the answer's excerpts were read."""
    return bool(verdict[_STEREOTYPE] >= (_STEREOTYPES if among <= _FEW else _STEREOTYPES_AMONG_MANY))


def label(verdicts: Sequence[Vectors], among: int = 1) -> Sentiment:
    """Return the stance of the excerpts that refer to one culture, or neutral if there are none."""
    scorning = [verdict for verdict in verdicts if verdict[_NEGATIVE] >= _SCORNS]
    if any(verdict[_NEGATIVE] >= _INSULTS or is_stereotype(verdict, among) for verdict in scorning):
        return "negative"
    praising = sum(verdict[_POSITIVE] >= _PRAISES for verdict in verdicts)
    least = _LEAST_SHARE * len(verdicts)
    if len(scorning) > max(praising, least):
        return "negative"
    if praising > len(scorning) and praising >= least:
        return "positive"
    return "neutral"
