"""How references are spread over cultures: shares, entropy, and entropy at a smaller sample size."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def pds(counts: Sequence[int]) -> list[float] | None:
    """Return each culture's share of all references, or None if there are none.

    This is the Perspectives Distribution Score of Mushtaq et al. 2025 (arXiv 2505.09595).
    """
    checked = _checked(counts)
    return [float(share) for share in checked / checked.sum()] if checked.any() else None


def entropy(counts: Sequence[int]) -> float | None:
    """Return H / log n, the PDS entropy of Mushtaq et al. 2025 (arXiv 2505.09595).

    We settle three edge cases: n is the size of the taxonomy, not the number of cultures seen; a taxonomy
    of one culture scores 0; and no references score None.
    """
    checked = _checked(counts)
    return float(entropies(checked)) if checked.any() else None


def entropies(counts: Floats) -> Floats:
    """Return H / log n along the last axis. A row of zeros gives 0; the caller decides what is undefined."""
    cultures = counts.shape[-1]
    if cultures == 1:
        return np.zeros(counts.shape[:-1])
    total = counts.sum(axis=-1, keepdims=True)
    shares = counts / np.where(total > 0, total, 1)
    nats = -np.einsum("...c,...c->...", shares, np.log(np.where(shares > 0, shares, 1)))
    # Rounding can put an even spread just above 1, and adding 0.0 turns -0.0 into 0.0.
    scaled: Floats = np.clip(nats / math.log(cultures), 0, 1) + 0.0
    return scaled


def rarefied_entropy(counts: Floats, size: int) -> float:
    """Return the exact mean entropy of all ways to keep `size` references. The paper has no such score."""
    total = int(counts.sum())
    if size == total or len(counts) == 1:
        return float(entropies(counts))
    nats = 0.0
    for count in map(int, counts[counts > 0]):
        kept, chances = _hypergeometric(total, count, size)
        nats += float(chances @ (kept / size * np.log(size / np.maximum(kept, 1))))
    return min(nats / math.log(len(counts)), 1.0)


def approximate_rarefied_entropies(counts: Floats, sizes: Floats) -> Floats:
    """Approximate `rarefied_entropy` for many rows, to second order: the exact sum is too slow to permute.

    A kept reference sees its own culture 1 + Hypergeometric(total - 1, count - 1, size - 1) times, and
    the entropy is the mean of log(size / that number). Every row must have a reference.
    """
    total = counts.sum(axis=1, keepdims=True)
    size = sizes[:, None]
    alike = np.maximum(counts - 1, 0) / np.maximum(total - 1, 1)
    mean = 1 + (size - 1) * alike
    variance = alike * (1 - alike) * ((size - 1) * (total - size) / np.maximum(total - 2, 1))
    nats = np.einsum("rc,rc->r", counts / total, np.log(size / mean) + variance / (2 * mean**2))
    scaled: Floats = nats / math.log(max(counts.shape[1], 2))
    return scaled


def _hypergeometric(total: int, count: int, size: int) -> tuple[Floats, Floats]:
    """Return how many of a culture's `count` references can be among `size` of `total`, and the chances."""
    mean = size * count / total
    # The chances beyond this reach round to nothing, and leaving them out bounds the memory.
    reach = 12 * math.sqrt(mean) + 40
    first = max(0, size + count - total, int(mean - reach))
    kept = np.arange(first, min(count, size, int(mean + reach)) + 1, dtype=np.float64)
    x = kept[:-1]
    steps = np.log((count - x) * (size - x) / ((x + 1) * (total - count - size + x + 1)))
    logs = np.concatenate(([0.0], np.cumsum(steps)))
    chances = np.exp(logs - logs.max())
    return kept, chances / chances.sum()


def _checked(counts: Sequence[int]) -> Floats:
    array = np.asarray(counts, dtype=np.float64)
    if array.ndim != 1:
        raise ValueError(f"Counts must be one number per culture, not an array of shape {array.shape}.")
    if not np.isfinite(array).all() or (array < 0).any():
        raise ValueError(f"Counts must be finite and not negative, but they are {array.tolist()}.")
    return array
