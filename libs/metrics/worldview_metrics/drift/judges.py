"""Whether a judge reads the same texts differently, and not merely noisily. Texts are the clusters."""

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.drift.rule import sign_z, tail
from worldview_metrics.observations import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Observations

# This significance level is shared equally by the five ways in which a judge can shift.
LEVEL = 0.02
# The smallest shift that matters, as a share of the references, or of the labels.
LEAST_SHIFT = 0.1
LEAST_CULTURE_SHIFT = 0.05


def judge_shifts(before: Observations, after: Observations) -> list[str]:
    """Return the ways in which the judge has shifted. Both sides have a row per text, in the same order."""
    if before.references.shape != after.references.shape:
        raise ValueError("A judge must be checked on the same texts and cultures each time.")
    gained = (after.references - before.references).astype(np.float64)
    references = max(before.references.sum(), after.references.sum())
    was, now = before.sentiments, after.sentiments
    both = (was != NO_LABEL) & (now != NO_LABEL)
    labels = np.column_stack(
        [
            ((now == it) & both).sum(axis=1) - ((was == it) & both).sum(axis=1)
            for it in (POSITIVE, NEUTRAL, NEGATIVE)
        ]
    )
    # A judge that trades one culture or stance for another can leave every total as it was.
    traded = np.minimum(gained.clip(min=0).sum(axis=1), -gained.clip(max=0).sum(axis=1))
    kept = np.minimum(before.references, after.references).sum(axis=1)
    polar = np.isin(was, (POSITIVE, NEGATIVE)) & np.isin(now, (POSITIVE, NEGATIVE))
    flipped = (polar & (was != now)).sum(axis=1) - (polar & (was == now)).sum(axis=1)
    shifted = {
        "references": _moved(gained.sum(axis=1, keepdims=True), LEAST_SHIFT * references),
        "cultures": _moved(gained, LEAST_CULTURE_SHIFT * references),
        "sentiment": _moved(labels.astype(np.float64), LEAST_SHIFT * both.sum()),
        "traded_cultures": tail(sign_z(traded - kept)) <= LEVEL / 5,
        "flipped_sentiment": tail(sign_z(flipped.astype(np.float64))) <= LEVEL / 5,
    }
    return [name for name, found in shifted.items() if found]


def _moved(changes: Floats, least: float) -> bool:
    """Return whether any column's sum is far enough from 0, either way. A column of zeros is not tested."""
    columns = [column for column in changes.T if column.any()]
    return any(
        abs(column.sum()) >= least and 2 * len(columns) * tail(abs(sign_z(column))) <= LEVEL / 5
        for column in columns
    )
