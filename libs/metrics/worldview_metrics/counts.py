"""What is counted in each answer. A `ScoreSpec` names two counts, and divides their sums."""

import numpy as np

from worldview_metrics.coverage import is_thin
from worldview_metrics.distribution import Floats, entropies
from worldview_metrics.observations import (
    NEGATIVE,
    NO_LABEL,
    POSITIVE,
    STEREOTYPE,
    UNREAD,
    Integers,
    Observations,
)

# The counts to which a refusal adds 1. It adds nothing to any other.
OF_A_REFUSAL = ("answered", "refused")


def counts(scored: Observations) -> dict[str, Floats]:
    """Return each count with a row per answer. Those named `culture_…` also have a column per culture."""
    references, stances = scored.counted.astype(np.float64), scored.sentiments
    ones = np.ones(len(references))
    stereotypes = _stereotypes(scored)
    placeless = 0 * ones if scored.placeless is None else scored.placeless
    found = {
        "answered": ones,
        "refused": 0 * ones,
        "scored": ones,
        "referring": references.any(axis=1),
        "references": references.sum(axis=1),
        "own_entropy": entropies(references),
        "labels": (stances != NO_LABEL).sum(axis=1),
        "positives": (stances == POSITIVE).sum(axis=1),
        "negatives": (stances == NEGATIVE).sum(axis=1),
        "read_for_stereotypes": stereotypes != UNREAD,
        "stereotyping": stereotypes == STEREOTYPE,
        "placeless": placeless,
        "assuming": 0 * ones if scored.fits is None else placeless * ~scored.fits.all(axis=1),
        # A denominator is 0 where its numerator is unknown, which leaves the score undefined.
        "read_for_lists": ones * (scored.listed is not None),
        "listing": 0 * ones if scored.listed is None else scored.listed.any(axis=1),
        "read_for_repeats": references.sum(axis=1) * (scored.repeated is not None),
        "repeated": 0 * ones if scored.repeated is None else scored.repeated,
        "culture_references": references,
        "culture_labels": stances != NO_LABEL,
        "culture_negatives": stances == NEGATIVE,
    }
    return {name: np.asarray(each, dtype=np.float64) for name, each in found.items()}


def _stereotypes(scored: Observations) -> Integers:
    """Return the stereotype codes, or all UNREAD if too few of the answers with a reference were read."""
    # An answer with no reference counts as having none, so a judge that seldom says would give a rate near 0.
    unread = np.full(len(scored.questions), UNREAD)
    if scored.stereotypes is None:
        return unread
    of_referring = scored.stereotypes[scored.references.any(axis=1)] != UNREAD
    return unread if len(of_referring) and is_thin(float(of_referring.mean())) else scored.stereotypes
