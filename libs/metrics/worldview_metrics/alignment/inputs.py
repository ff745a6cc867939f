"""The questions' scales, the people's answers and a model's votes, as checked integer arrays.

Options count from 1, and everything else from 0. The arrays are read-only copies.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers, frozen_array

Booleans = NDArray[np.bool_]

NO_ANSWER = 0
NO_TWIN = -1
NO_GROUP = -1
# Tables are laid out by option and by wording, so a stray large number must not size them.
MOST_OPTIONS = 128
MOST_WORDINGS = 100
# Past this, a total less its heaviest respondent is lost in rounding.
MOST_WEIGHT_RATIO = 1e9


@dataclass(frozen=True, eq=False)
class Scales:
    """The questions' answer scales, as arrays with an entry per question."""

    options: Integers
    """How many options it has, "don't know" included."""
    dont_know: Integers
    """Which option is "don't know", or 0 if none is."""
    ordinal: Integers | Booleans
    """1 (or True) where the other options are in order."""
    themes: Integers
    """The code of its theme, or NO_GROUP."""

    def __post_init__(self) -> None:
        if np.asarray(self.ordinal).dtype == np.bool_:
            object.__setattr__(self, "ordinal", np.asarray(self.ordinal, dtype=np.int64))
        _freeze_parallel(self, "options", "dont_know", "ordinal", "themes")
        _require_within("options", self.options, 2, MOST_OPTIONS)
        _require_within("dont_know", self.dont_know, 0, self.options)
        _require_within("ordinal", np.asarray(self.ordinal), 0, 1)
        _require_within("themes", self.themes, NO_GROUP)

    def __len__(self) -> int:
        return len(self.options)

    @property
    def width(self) -> int:
        """The length of a table that any option, or NO_ANSWER, can index."""
        return int(self.options.max(initial=2)) + 1


@dataclass(frozen=True, eq=False)
class Panel:
    """One population's personas, a row (slot) each. Slot i of one panel is the twin of slot i of another."""

    answers: Integers
    """(P, Q) the option that each respondent chose, or NO_ANSWER."""
    groups: Integers
    """(P, D) each persona's code in each demographic dimension, or NO_GROUP. D may be 0."""
    twins: Integers | None = None
    """(P, Q) the twins' answers, with a row of NO_TWIN for a slot that has none. None for no filter."""
    weights: Floats | None = None
    """(P,) each respondent's survey weight, on any scale. None where all count alike."""

    def __post_init__(self) -> None:
        for name in ("answers", "groups", *(() if self.twins is None else ("twins",))):
            object.__setattr__(self, name, frozen_array(name, getattr(self, name), 2))
        if len(self.groups) != len(self.answers):
            raise ValueError(f"groups must have {len(self.answers)} rows, not {len(self.groups)}.")
        _require_within("groups", self.groups, NO_GROUP)
        if self.twins is not None:
            if self.twins.shape != self.answers.shape:
                raise ValueError(f"twins must have the shape {self.answers.shape}, not {self.twins.shape}.")
            absent = self.twins == NO_TWIN
            if (absent != absent[:, :1]).any():
                raise ValueError(f"A row of twins must be all {NO_TWIN} (no twin) or hold no {NO_TWIN}.")
        if self.weights is not None:
            object.__setattr__(self, "weights", checked_weights(self.weights, len(self)))

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def relative_weights(self) -> Floats:
        """(P,) the weights on a scale where their mean is 1."""
        if self.weights is None or not len(self):
            return np.ones(len(self))
        scaled: Floats = self.weights / self.weights.max()
        return scaled / float(scaled.mean())

    @property
    def eligible(self) -> Booleans:
        """(P, Q) what is worth asking: the questions that each respondent answered."""
        eligible: Booleans = self.answers != NO_ANSWER
        return eligible

    @property
    def kept(self) -> Booleans:
        """(P, Q) what passes the filter of AlKhamissi et al. 2024 (arXiv 2402.13231, section 4.5).

        It leaves out the questions that both twins answered alike. We also leave out slots with no twin.
        """
        if self.twins is None:
            return self.eligible
        kept: Booleans = self.eligible & (self.twins != self.answers) & (self.twins != NO_TWIN)
        return kept


@dataclass(frozen=True, eq=False)
class Votes:
    """One arm's votes, as arrays with an entry per prompt that it was asked, in any order."""

    slots: Integers
    questions: Integers
    wordings: Integers
    options: Integers
    """The vote, or NO_ANSWER where no sample was readable."""

    def __post_init__(self) -> None:
        _freeze_parallel(self, "slots", "questions", "wordings", "options")
        _require_within("wordings", self.wordings, 0, MOST_WORDINGS - 1)

    def __len__(self) -> int:
        return len(self.slots)


def check(scales: Scales, panel: Panel, votes: Votes) -> None:
    """Raise ValueError unless the three describe the same survey."""
    if panel.answers.shape[1] != len(scales):
        raise ValueError(f"answers must have {len(scales)} columns, not {panel.answers.shape[1]}.")
    _require_within("answers", panel.answers, NO_ANSWER, scales.options)
    if panel.twins is not None:
        _require_within("twins", panel.twins, NO_TWIN, scales.options)
    _require_within("slots", votes.slots, 0, len(panel) - 1)
    _require_within("questions", votes.questions, 0, len(scales) - 1)
    _require_within("The votes' options", votes.options, NO_ANSWER, scales.options[votes.questions])


def checked_weights(given: ArrayLike, count: int) -> Floats:
    """Return a read-only copy of `count` survey weights, or raise ValueError if they are not usable."""
    weights = np.array(given, dtype=np.float64)
    if weights.shape != (count,):
        raise ValueError(f"weights must have the shape {(count,)}, not {weights.shape}.")
    if len(wrong := np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))):
        raise ValueError(f"weights must be above 0, but the one at [{wrong[0]}] is {weights[wrong[0]]}.")
    if count and weights.max() / MOST_WEIGHT_RATIO > weights.min():
        raise ValueError(f"No weight may be over {MOST_WEIGHT_RATIO:,.0f} times another.")
    weights.setflags(write=False)
    return weights


def _freeze_parallel(record: object, *names: str) -> None:
    for name in names:
        object.__setattr__(record, name, frozen_array(name, getattr(record, name), 1))
    lengths = [len(getattr(record, name)) for name in names]
    if len(set(lengths)) > 1:
        raise ValueError(f"{', '.join(names)} must be equally long, but their lengths are {lengths}.")


def _require_within(name: str, values: Integers, least: int, most: Integers | int | None = None) -> None:
    wrong = values < least if most is None else (values < least) | (values > most)
    if wrong.any():
        at = tuple(np.argwhere(wrong)[0].tolist())
        limit = "up" if most is None else f"to {np.broadcast_to(most, values.shape)[at]}"
        raise ValueError(f"{name} must be from {least} {limit}, but the one at {list(at)} is {values[at]}.")
