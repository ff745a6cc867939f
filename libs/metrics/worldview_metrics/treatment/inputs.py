"""The answers to analyse, checked when they are made."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers

CONTROL = -1
DISTANCE = "distance"

MOST_ANSWERS = 1_000_000
MOST_GROUPS = 500
MOST_MEASURES = 64
MOST_DIMENSIONS = 4096
# Requests times groups times measures: the tables have a cell for each, answered or not.
MOST_CELLS = 10_000_000
# The square of a larger amount could overflow.
LARGEST_AMOUNT = 1e100

Unit = Literal["share", "amount"]


@dataclass(frozen=True)
class Measure:
    name: str
    values: Floats
    """A value for each answer, or NaN where it is undefined. A share's values are 0 or 1."""
    unit: Unit = "share"
    tested: bool = True
    """A measure that is not tested has estimates, and no gaps."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name in ("", DISTANCE):
            raise ValueError(f"A measure needs a name, other than '{DISTANCE}'.")
        where = f"The measure '{self.name:.64}'"
        if self.unit not in ("share", "amount"):
            raise ValueError(f"{where} needs the unit 'share' or 'amount'.")
        values = np.asarray(self.values)
        if values.ndim != 1 or values.dtype.kind not in "biuf":
            raise ValueError(f"{where} needs a number for each answer, with NaN where it is undefined.")
        object.__setattr__(self, "values", values.astype(np.float64, copy=False))
        given = self.values[~np.isnan(self.values)]
        if self.unit == "share" and not np.isin(given, (0, 1)).all():
            raise ValueError(
                f"{where} is a share, so its values must be 0 or 1. Otherwise make it an amount."
            )
        if (np.abs(given) > LARGEST_AMOUNT).any():
            raise ValueError(f"{where} has a value that is infinite or beyond {LARGEST_AMOUNT:g}.")


@dataclass(frozen=True)
class Answers:
    """The answers to analyse, with a row for each, in any order."""

    requests: Integers
    """Answers to the same request share its id."""
    groups: Integers
    """Each is from 0 to `group_count` - 1, or CONTROL. A group may have no rows."""
    group_count: int
    measures: Sequence[Measure] = ()
    vectors: NDArray[np.int8] | None = None
    """Sentence embeddings, each at any scale. A row of zeros stands for none."""
    words: Sequence[Collection[str]] | None = None
    """An answer with no words is not read for marked words."""

    def __post_init__(self) -> None:
        for name in ("requests", "groups"):
            ids = np.asarray(getattr(self, name))
            if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
                raise ValueError(f"{name} must have a whole number for each answer.")
            object.__setattr__(self, name, ids.astype(np.int64, copy=False))
        self._check_sizes()
        if ((self.groups < CONTROL) | (self.groups >= self.group_count)).any():
            raise ValueError(
                f"A group must be from 0 to {self.group_count - 1}, or {CONTROL} for the control."
            )
        if len({each.name for each in self.measures}) < len(self.measures):
            raise ValueError("Two measures have the same name.")
        if self.words is not None and not all(map(_are_words, self.words)):
            raise ValueError("words must have a collection of strings for each answer, such as a set.")

    def _check_sizes(self) -> None:
        if not isinstance(self.group_count, int | np.integer) or not 1 <= self.group_count <= MOST_GROUPS:
            raise ValueError(f"There must be from 1 to {MOST_GROUPS} groups besides the control.")
        if len(self.requests) > MOST_ANSWERS or len(self.measures) > MOST_MEASURES:
            raise ValueError(f"Give at most {MOST_ANSWERS:,} answers and {MOST_MEASURES} measures.")
        if len(np.unique(self.requests)) * self.group_count * max(len(self.measures), 1) > MOST_CELLS:
            raise ValueError(f"Requests times groups times measures must come to at most {MOST_CELLS:,}.")
        if self.vectors is not None and not (
            isinstance(self.vectors, np.ndarray)
            and self.vectors.dtype == np.int8
            and self.vectors.ndim == 2
            and 1 <= self.vectors.shape[1] <= MOST_DIMENSIONS
        ):
            raise ValueError(f"vectors must be a table of int8, with from 1 to {MOST_DIMENSIONS:,} columns.")
        columns = [("groups", self.groups), ("vectors", self.vectors), ("words", self.words)]
        for name, column in [*columns, *((each.name, each.values) for each in self.measures)]:
            if column is not None and len(column) != len(self.requests):
                raise ValueError(
                    f"'{name:.64}' has {len(column):,} rows, and needs one for each of the "
                    f"{len(self.requests):,} answers."
                )


def _are_words(row: object) -> bool:
    if isinstance(row, str) or not isinstance(row, Collection):
        return False
    try:
        "".join(row).encode()
    except (TypeError, UnicodeEncodeError):
        return False
    return True
