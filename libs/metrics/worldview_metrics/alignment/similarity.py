"""How alike the model's and the people's answer shares are, whoever gave which answer."""

from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.baselines import answer_counts
from worldview_metrics.alignment.intervals import UNSEEN, effective_size, t_interval
from worldview_metrics.alignment.items import Items, count
from worldview_metrics.distribution import Floats
from worldview_metrics.estimates import UNDEFINED, Estimate


@dataclass(frozen=True)
class Shares:
    """One question's unfiltered answers: a share per option, from option 1, or None if there are none."""

    model: list[float] | None
    people: list[float] | None
    """The shares among all the panel's respondents who answered."""


def shares(items: Items) -> list[Shares]:
    def of(counts: Floats, options: int) -> list[float] | None:
        return (counts[1 : options + 1] / counts.sum()).tolist() if counts.any() else None

    people = answer_counts(items.scales, items.panel)
    model = count(people.shape, items.questions, items.options, weights=items.weights)
    return [
        Shares(of(model[question], options), of(people[question], options))
        for question, options in enumerate(items.scales.options.tolist())
    ]


def similarity(items: Items, sampled: bool) -> Estimate:
    """Return 1 − the base-2 Jensen-Shannon distance of the two sets of shares, averaged over questions.

    AlKhamissi et al. 2024 (arXiv 2402.13231, section 7) describe this measure of Durmus et al. and do not
    use it. Noise in the shares reads as distance, so the interval's upper end allows for that bias. The value
    of a sampled arm is corrected for the part of it that the full protocol would not have.
    """
    questions = np.unique(items.questions)
    if not len(questions):
        return UNDEFINED
    personas, width, weights = len(items.panel), items.scales.width, items.panel.relative_weights
    frame = int(items.panel.eligible.sum(axis=0) @ items.wordings_seen)
    unasked = max(1 - len(items.votes) / frame, 0.0) if sampled else 0.0
    shifts = np.zeros(personas)
    distances = []
    for question in questions:
        rows = np.flatnonzero(items.questions == question)
        model = count((personas, width), items.slots[rows], items.options[rows])[:, 1:] * weights[:, None]
        people = np.eye(width)[items.panel.answers[:, question], 1:] * weights[:, None]
        all_model, all_people = model.sum(axis=0), people.sum(axis=0)
        other_model = _without_each(model)
        whole = float(_divergence(all_model, all_people))
        left_out = _divergence(other_model, _without_each(people))
        shifts += (np.sqrt(left_out) - np.sqrt(whole)) / len(questions)
        of_sampling = unasked * _bias(_divergence(other_model, all_people), whole) if unasked else 0.0
        # Where the true distance is 0, taking the bias off once would still leave some on half the questions.
        distances.append((whole - of_sampling, whole - of_sampling - 2 * _bias(left_out, whole)))
    value, corrected = (1 - np.sqrt(np.maximum(distances, 0)).mean(axis=0)).tolist()
    present = weights[np.unique(items.slots)]
    effective = effective_size(present)
    cells = np.count_nonzero(items.per_cell()) * effective / len(present)
    variance, clusters = (personas - 1) * float(shifts.var()) + UNSEEN / cells**2, round(effective)
    low, high = t_interval(value, variance, clusters).low, t_interval(corrected, variance, clusters).high
    return Estimate(value, low, high)


def _without_each(counts: Floats) -> Floats:
    """Return the totals with each persona left out in turn. One who gave the only answers is left in."""
    total = counts.sum(axis=0)
    others: Floats = total - counts * (np.count_nonzero(counts.any(axis=1)) > 1)
    return others


def _bias(left_out: Floats, whole: float) -> float:
    """Return the jackknife's estimate of how much too high a divergence reads."""
    return max((len(left_out) - 1) * (float(left_out.mean()) - whole), 0.0)


def _divergence(a: Floats, b: Floats) -> Floats:
    a, b = (counts / counts.sum(axis=-1, keepdims=True) for counts in (a, b))
    divergence: Floats = np.clip(_bits((a + b) / 2) - (_bits(a) + _bits(b)) / 2, 0, 1)
    return divergence


def _bits(mix: Floats) -> Floats:
    bits: Floats = -(mix * np.log2(np.where(mix > 0, mix, 1))).sum(axis=-1)
    return bits
