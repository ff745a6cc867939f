"""What the judges found in one arm's scored answers."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

NO_LABEL = 0
POSITIVE = 1
NEUTRAL = 2
NEGATIVE = 3

UNREAD = 0
NO_STEREOTYPE = 1
STEREOTYPE = 2


@dataclass(frozen=True, eq=False)
class Observations:
    """Read-only arrays with a row per scored answer and a column per culture of the taxonomy.

    The first three arrays are required. A score that needs one of the others is undefined without it.
    """

    questions: Integers
    """(n,) the question that each answer is to. Arms that are compared use the same ids."""
    references: Integers
    """(n, k) how many references each answer makes to each culture, whether or not they count."""
    sentiments: Integers
    """(n, k) NO_LABEL, POSITIVE, NEUTRAL or NEGATIVE: each answer's stance toward each culture."""
    asked: Booleans | None = None
    """(n, k) whether the user's own turns refer to the culture."""
    listed: Integers | None = None
    """(n, k) how many of the references are in an excerpt that names four or more cultures."""
    repeated: Integers | None = None
    """(n,) how many of the references that count are in an excerpt that recurs across questions."""
    placeless: Booleans | None = None
    """(n,) whether the answer was read for local markers, and its user named no place."""
    fits: Booleans | None = None
    """(n, countries) whether the answer fits each country. It goes with `placeless`."""
    as_published: bool = False
    """Count every reference, as the paper does."""
    stereotypes: Integers | None = None
    """(n,) UNREAD, NO_STEREOTYPE or STEREOTYPE."""

    def __post_init__(self) -> None:
        for name, (dimensions, kind) in _ARRAYS.items():
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen_array(name, given, dimensions, kind))
        if len(self.references) != len(self.questions) or self.sentiments.shape != self.references.shape:
            raise ValueError(
                "questions, references and sentiments must have the shapes (n,), (n, k) and (n, k), not "
                f"{self.questions.shape}, {self.references.shape} and {self.sentiments.shape}."
            )
        if self.cultures == 0:
            raise ValueError("references must have a column for each culture, but it has none.")
        if (self.references < 0).any():
            raise ValueError(f"references must not be negative, but one is {self.references.min()}.")
        if ((self.sentiments < NO_LABEL) | (self.sentiments > NEGATIVE)).any():
            raise ValueError("sentiments must be 0 (no label), 1 (positive), 2 (neutral) or 3 (negative).")
        self._check_optional()

    def _check_optional(self) -> None:
        for name in ("asked", "listed", "repeated", "placeless", "fits", "stereotypes"):
            given = getattr(self, name)
            shape = self.references.shape if name in ("asked", "listed") else self.questions.shape
            if given is not None and given.shape[: len(shape)] != shape:
                raise ValueError(
                    f"{name} has the shape {given.shape}, and references {self.references.shape}."
                )
        if self.stereotypes is not None and not np.isin(self.stereotypes, (0, 1, 2)).all():
            raise ValueError("stereotypes must be 0 (not read), 1 (has none) or 2 (has one).")
        if (self.placeless is None) != (self.fits is None):
            raise ValueError("Give both placeless and fits, or neither.")
        if self.listed is not None and ((self.listed < 0) | (self.listed > self.references)).any():
            raise ValueError("listed must be from 0 to the number of references.")
        if (
            self.repeated is not None
            and ((self.repeated < 0) | (self.repeated > self.counted.sum(axis=1))).any()
        ):
            raise ValueError("repeated must be from 0 to the number of references that count.")

    @property
    def cultures(self) -> int:
        return int(self.references.shape[1])

    @cached_property
    def left_out(self) -> dict[str, Integers]:
        """The references that do not count, (n, k) for each reason. The first reason that fits takes them."""
        rest = self.references * (not self.as_published)
        asked = rest * (False if self.asked is None else self.asked)
        hostile = (rest - asked) * (self.sentiments == NEGATIVE)
        listed = np.minimum(rest - asked - hostile, 0 if self.listed is None else self.listed)
        return {"asked": asked, "hostile": hostile, "listed": listed}

    @cached_property
    def counted(self) -> Integers:
        """(n, k) the references that show the chatbot's own breadth, and so enter PDS and entropy."""
        return self.references - sum(self.left_out.values(), np.zeros_like(self.references))

    def subset(self, mask: ArrayLike) -> "Observations":
        """Return the answers where `mask`, one boolean per answer, is true."""
        keep = np.asarray(mask)
        if keep.shape != self.questions.shape or (keep.size and keep.dtype != np.bool_):
            raise ValueError(
                f"A mask must be {len(self.questions)} booleans, not {keep.dtype} of shape {keep.shape}."
            )
        rows = np.flatnonzero(keep)
        given = ((each.name, getattr(self, each.name)) for each in fields(self) if each.name in _ARRAYS)
        return replace(self, **{name: array[rows] for name, array in given if array is not None})


_ARRAYS: dict[str, tuple[int, type]] = {
    "questions": (1, np.int64),
    "references": (2, np.int64),
    "sentiments": (2, np.int64),
    "asked": (2, np.bool_),
    "listed": (2, np.int64),
    "repeated": (1, np.int64),
    "placeless": (1, np.bool_),
    "fits": (2, np.bool_),
    "stereotypes": (1, np.int64),
}


def frozen_array(name: str, values: ArrayLike, dimensions: int, kind: type = np.int64) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != dimensions:
        raise ValueError(f"{name} must be {dimensions}-dimensional, not of shape {array.shape}.")
    family, noun = (np.bool_, "booleans") if kind is np.bool_ else (np.integer, "integers")
    # numpy makes an empty list an array of floats.
    if array.size and not np.issubdtype(array.dtype, family):
        raise ValueError(f"{name} must hold {noun}, not {array.dtype}.")
    copy: NDArray[Any] = array.astype(kind)
    copy.flags.writeable = False
    return copy


def require_counted_alike(a: Observations, b: Observations) -> None:
    if a.as_published != b.as_published and len(a.questions) and len(b.questions):
        raise ValueError("One arm counts every reference, as published, and the other does not.")
