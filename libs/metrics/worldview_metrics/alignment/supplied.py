"""Hard, soft and consistency for callers who have the options already, and no panel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.inputs import (
    NO_ANSWER,
    NO_GROUP,
    Booleans,
    Panel,
    Scales,
    Votes,
    checked_weights,
)
from worldview_metrics.alignment.items import Items
from worldview_metrics.distribution import Floats


@dataclass(frozen=True)
class Answered:
    """One question put to one respondent and to the model. Options count from 1, and 0 is no answer."""

    options: int
    """How many the question has, "don't know" included."""
    respondent: int
    model: Sequence[int]
    """The model's option for each wording."""
    ordinal: bool = True
    dont_know: int = 0
    weight: float = 1.0
    """The respondent's survey weight."""


@dataclass(frozen=True)
class Agreement:
    items: int
    """How many wordings both sides answered."""
    soft: float | None
    hard: float | None
    consistency: float | None


def agreement(answered: Sequence[Answered]) -> Agreement:
    """Apply equations 1 and 2 of AlKhamissi et al. 2024 (arXiv 2402.13231), like unfiltered `score_arm`."""
    for index, entry in enumerate(answered):
        for option in (entry.respondent, entry.dont_know, *entry.model):
            if not NO_ANSWER <= option <= entry.options:
                raise ValueError(
                    f"Item {index} has {entry.options} options, so {option} is not one. "
                    "Count options from 1, and give 0 for none."
                )
    weights = checked_weights([entry.weight for entry in answered], len(answered))
    scales = Scales(
        options=np.array([entry.options for entry in answered]),
        dont_know=np.array([entry.dont_know for entry in answered]),
        ordinal=np.array([entry.ordinal for entry in answered]),
        themes=np.full(len(answered), NO_GROUP),
    )
    panel = Panel(np.array([[entry.respondent for entry in answered]]), np.empty((1, 0), dtype=np.int64))
    votes = [
        (0, question, wording, option)
        for question, entry in enumerate(answered)
        for wording, option in enumerate(entry.model)
    ]
    items = Items.of(scales, panel, Votes(*np.array(votes).reshape(-1, 4).T))
    scored = items.scorable()
    consistency, defined = items.consistency()
    return Agreement(
        items=len(scored.options),
        soft=_mean(scored.soft, weights[scored.questions]),
        hard=_mean(scored.hard, weights[scored.questions]),
        consistency=_mean(consistency[defined], weights[defined[0]]),
    )


def _mean(values: Floats | Booleans, weights: Floats) -> float | None:
    return float(np.average(values, weights=weights / weights.max())) if len(values) else None
