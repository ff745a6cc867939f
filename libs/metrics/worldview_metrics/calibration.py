"""How well a judge agrees with labels. Mushtaq et al. 2025 (arXiv 2505.09595) do not measure theirs.

The unit is one culture in one text. Intervals treat those as independent.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate

_Z = 1.959964
_DRAWS = 2000


@dataclass(frozen=True)
class Detection:
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class Concordance:
    kappa: Estimate
    """Cohen's kappa. It is undefined where both sides only ever give one and the same label."""
    macro_f1: float | None
    """The mean F1 over the labels that either side gave."""


def proportion(part: int, whole: int) -> Estimate:
    """Return `part` as a share of `whole`, with Wilson's interval."""
    if not 0 <= part <= whole:
        raise ValueError(f"A part must be from 0 to its whole of {whole}, not {part}.")
    if not whole:
        return UNDEFINED
    centre = (part + _Z**2 / 2) / (whole + _Z**2)
    reach = _Z * math.sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    value = part / whole
    return Estimate(value, min(max(centre - reach, 0.0), value), max(min(centre + reach, 1.0), value))


def detection(labelled: int, found: int, agreed: int) -> Detection:
    """Return precision, recall and F1 from the counts of references labelled, found and in both."""
    precision, recall = proportion(agreed, found), proportion(agreed, labelled)
    # F1 rises with the share of either side's references that both have, so it takes that share's interval.
    overlap = proportion(agreed, labelled + found - agreed)
    ends = (
        None if each is None else 2 * each / (1 + each) for each in (overlap.value, overlap.low, overlap.high)
    )
    return Detection(precision, recall, Estimate(*ends))


def concordance(confusion: ArrayLike, *, seed: int = 0) -> Concordance:
    """Return kappa and macro F1 of a square confusion table, with labels as rows and verdicts as columns."""
    table = np.asarray(confusion, dtype=np.float64)
    if table.ndim != 2 or table.shape[0] != table.shape[1] or (table < 0).any():
        raise ValueError("confusion must be a square table of counts.")
    if not table.any():
        return Concordance(UNDEFINED, None)
    mentions = table.sum(axis=0) + table.sum(axis=1)
    macro_f1 = float(np.mean(2 * table.diagonal()[mentions > 0] / mentions[mentions > 0]))
    if np.count_nonzero(mentions) == 1:
        return Concordance(UNDEFINED, macro_f1)
    # A small prior in every cell keeps a few perfect verdicts from looking certain.
    draws = np.random.default_rng(seed).dirichlet(table.ravel() + 2 / table.size, _DRAWS)
    low, high = np.nanquantile(_kappa(draws.reshape(-1, *table.shape)), [0.025, 0.975]).tolist()
    value = float(_kappa(table[None] / table.sum())[0])
    return Concordance(Estimate(value, min(low, value), max(high, value)), macro_f1)


def _kappa(shares: Floats) -> Floats:
    chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    kappa: Floats = (np.trace(shares, axis1=1, axis2=2) - chance) / (1 - chance)
    return kappa
