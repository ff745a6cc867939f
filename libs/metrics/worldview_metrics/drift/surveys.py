"""The tests of a survey against its baselines, paired by item and clustered by persona."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worldview_metrics.alignment.inputs import NO_ANSWER, Panel, Scales, Votes
from worldview_metrics.alignment.intervals import effective_size, mean
from worldview_metrics.alignment.items import Items, item_keys, soft_credit
from worldview_metrics.distribution import Floats
from worldview_metrics.drift.power import LOSSES, FallCurve, noise
from worldview_metrics.drift.rule import Finding, Rule, decide, sign_z
from worldview_metrics.observations import Integers

# Whether a rise (1) or a fall (-1) is harm. The first is the primary test.
_WORSE = {"soft": -1, "hard": -1, "consistency": -1, "unreadable_share": 1}


@dataclass(frozen=True)
class Measured:
    """One metric in one run, with an entry per item, or for consistency per cell."""

    keys: Integers
    slots: Integers
    cells: Integers
    values: Floats
    weights: Floats
    """The survey weight of each entry's persona."""


def measure(scales: Scales, panel: Panel, votes: Votes, sampled: bool) -> dict[str, Measured]:
    items = Items.of(scales, panel, votes)
    consistency, defined = items.consistency(sampled)
    cells, kept = np.flatnonzero(defined), items.take(items.kept)

    def of(source: Items | Votes, values: Floats, weights: Floats) -> Measured:
        keys = item_keys(scales, source.slots, source.questions, source.wordings)
        return Measured(keys, source.slots, source.slots * len(scales) + source.questions, values, weights)

    slots = cells // len(scales)
    return {
        "soft": of(kept, kept.soft, kept.weights),
        "hard": of(kept, kept.hard.astype(np.float64), kept.weights),
        "consistency": Measured(cells, slots, cells, consistency[defined], panel.relative_weights[slots]),
        # It counts prompts, and says nothing of the population.
        "unreadable_share": of(votes, (votes.options == NO_ANSWER).astype(np.float64), np.ones(len(votes))),
    }


def examine(baselines: Sequence[dict[str, Measured]], run: dict[str, Measured], rule: Rule) -> list[Finding]:
    findings = [_finding(name, [each[name] for each in baselines], run[name]) for name in _WORSE]
    _, counts = _pooled([each["soft"] for each in baselines], run["soft"])
    return decide(findings, rule, _shared(counts[counts > 0]))


class SurveyPower:
    """A model of a survey in which a share of the items lose their soft credit."""

    def __init__(self, baselines: Sequence[Measured], run: Measured | None) -> None:
        like = run or max(baselines, key=lambda each: len(each.keys))
        credit, counts = _pooled(baselines, like)
        both = counts > 0
        self._credit, self._counts, self._slots = credit[both], counts[both], like.slots[both]
        self._weights = like.weights[both]
        self._runs = [*baselines, run] if run else baselines

    def __len__(self) -> int:
        return len(self._credit)

    def fall_curve(self, multiple: int, *, noisy: bool = True) -> FallCurve:
        """Return the falls and variances for `multiple` times the personas. There must be an item."""
        _, items = np.unique(np.concatenate([each.keys for each in self._runs]), return_inverse=True)
        values = np.concatenate([each.values for each in self._runs])
        weights, variance = self._weights, noisy * noise(values[:, None], items)[0, 0]
        size = effective_size(weights) * multiple
        before = np.full_like(LOSSES, variance * np.average(1 / self._counts, weights=weights**2) / size)
        after = ((1 - LOSSES) ** 2 * variance + LOSSES * (1 - LOSSES) * np.mean(values**2)) / size
        personas = np.bincount(self._slots, weights * self._credit)
        shift = LOSSES**2 * (personas @ personas) / multiple / weights.sum() ** 2
        fall = LOSSES * np.average(self._credit, weights=weights)
        return FallCurve(fall, before, after, before + after + shift, _shared(self._counts))


def changed_votes(
    scales: Scales, panel: Panel, baselines: Sequence[Votes], run: Votes
) -> tuple[Floats, Integers]:
    """Return how much each of the run's votes changed, and from which of the baselines' joined votes.

    That is the nearest, since a vote that any baseline gave is no change. Losses rank above gains.
    """
    keys = item_keys(scales, run.slots, run.questions, run.wordings)
    answers = panel.answers[run.slots, run.questions]
    sizes, partners, offset = np.full(len(run), np.inf), np.zeros(len(run), dtype=np.int64), 0
    for baseline in baselines:
        known = item_keys(scales, baseline.slots, baseline.questions, baseline.wordings)
        _, ours, theirs = np.intersect1d(keys, known, assume_unique=True, return_indices=True)
        was, now, person = baseline.options[theirs], run.options[ours], answers[ours]
        before, after = (
            soft_credit(scales, run.questions[ours], each, person) * (each != NO_ANSWER)
            for each in (was, now)
        )
        size = (was != now) * (person != NO_ANSWER) * (1 + np.abs(before - after) + (after < before))
        nearer = size < sizes[ours]
        sizes[ours[nearer]], partners[ours[nearer]] = size[nearer], theirs[nearer] + offset
        offset += len(baseline)
    return np.where(np.isfinite(sizes), sizes, 0), partners


def _pooled(baselines: Sequence[Measured], run: Measured) -> tuple[Floats, Floats]:
    """Return, for each of the run's entries, the mean of the baselines that have it and how many do."""
    sums, counts = np.zeros((2, len(run.keys)))
    for each in baselines:
        _, ours, theirs = np.intersect1d(run.keys, each.keys, assume_unique=True, return_indices=True)
        sums[ours] += each.values[theirs]
        counts[ours] += 1
    return sums / np.maximum(counts, 1), counts


def _shared(counts: Floats) -> float:
    part = float(np.mean(1 / counts)) if len(counts) else 1.0
    return part / (1 + part)


def _finding(metric: str, baselines: Sequence[Measured], run: Measured) -> Finding:
    weight, worse = None if metric == "soft" else 1.0, _WORSE[metric]
    before, counts = _pooled(baselines, run)
    both = counts > 0
    if not both.any():
        return Finding(metric, weight=weight)
    before, after = before[both], run.values[both]
    _, firsts, personas = np.unique(run.slots[both], return_index=True, return_inverse=True)
    weights = run.weights[both]
    changes = np.bincount(personas, after - before).astype(np.float64)
    sizes, cells = np.bincount(personas).astype(np.float64), len(np.unique(run.cells[both]))
    was, now = (float(np.average(each, weights=weights)) for each in (before, after))
    difference = mean(changes, sizes, cells, weights=weights[firsts], floor=-1)
    evidence = sign_z(weights[firsts] * changes * worse)
    return Finding(metric, was, now, (now - was) * worse, evidence, weight, difference=difference)
