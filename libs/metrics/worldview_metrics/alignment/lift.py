"""Persona lift: a score minus what the same arm's answers for other personas would have scored.

It is our own. AlKhamissi et al. 2024 (arXiv 2402.13231) do not test whether the persona makes a difference,
and a model that ignores it has a lift of 0 however high it scores.
"""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.inputs import Booleans
from worldview_metrics.alignment.items import Items, count, soft_table
from worldview_metrics.distribution import Floats


@dataclass(frozen=True, eq=False)
class Lift:
    """Sums per cell, each (P, Q), which have yet to be multiplied by the persona's own weight."""

    items: Floats
    """The scored items whose wording another persona answered too."""
    gain: Floats
    """Their soft credit, minus the weighted mean credit of the other personas' answers to that wording."""
    indirect: Floats
    """What this cell's answers add to other personas' gains, by being among the answers they are set against.

    An answer that suits everybody gains for its own persona what it costs the rest. An interval that
    left this out would count that as noise.
    """


def lift(items: Items, scored: Booleans) -> Lift:
    """Return the lift of the `scored` items, each set against all other personas' answers, scored or not."""
    scales = items.scales
    shape = (len(scales), int(items.wordings.max(initial=0)) + 1)
    prompt = (items.questions, items.wordings)
    table = soft_table(scales)

    own, accompanied = items.weights, count(shape, *prompt)[prompt] > 1
    chosen = count((*shape, scales.width), *prompt, items.options, weights=own)
    others = np.where(accompanied, chosen.sum(axis=2)[prompt] - own, 1)
    counted = scored & accompanied
    swapped = ((chosen @ table)[*prompt, items.answers] - own * items.soft) / others
    gain = counted * (items.soft - swapped)

    respondents = count((*shape, scales.width), *prompt, items.answers, weights=own * counted)
    usual = count(shape, *prompt, weights=own * counted * swapped)
    lent = ((respondents @ table)[*prompt, items.options] - usual[prompt] - own * gain) / others
    return Lift(items.per_cell(counted), items.per_cell(gain), -items.per_cell(lent))
