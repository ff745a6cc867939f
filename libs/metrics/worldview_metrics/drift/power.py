"""The least fall of the primary score that the rule would catch, from the noise in the answers."""

import math
from dataclasses import dataclass

import numpy as np

from worldview_metrics.distribution import Floats, entropies
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.rule import PRIMARY_PART, ROUNDING, Rule, deviate
from worldview_metrics.drift.shuffles import unskewed
from worldview_metrics.observations import Integers

POWER = 0.9
# The parts of the references, or of a survey's credit, whose loss is tried.
LOSSES = np.linspace(0, 1, 101) ** 2
# The chance errors of a baseline and of two runs, in each of 2,000 trials.
_RANDOM_ERRORS = np.random.default_rng(0).standard_normal((3, 2000))
# A run with a chance count of references loses more when it is lean than it gains when it is rich, which
# accounts for 1 of this. The rest is a margin, set by simulation, for a normal curve's errors on few answers.
_SPARSENESS = 4


@dataclass(frozen=True)
class FallCurve:
    """The true fall and the variances of what would be measured, with an entry for each of LOSSES."""

    fall: Floats
    baseline: Floats
    run: Floats
    assumed: Floats
    """The difference's variance, as the test sees it. It takes a real change for noise too."""
    shared: float
    """The baseline's part of the noise, if nothing changed."""
    skew: Floats | float = 0.0
    """The difference's skew. A long tail of chance falls makes a true one hard to prove."""


def detectable_fall(fall_curve: FallCurve, rule: Rule, power: float = POWER) -> float | None:
    """Return the least fall that is caught and confirmed `power` of the time, or None if no fall is."""
    chances: list[float] = []
    # A fall under the least effect is missed half of the time or more.
    for at in range(max(int(np.argmax(fall_curve.fall > rule.least_effect)) - 1, 0), len(LOSSES)):
        chances = [*chances[-1:], _caught(fall_curve, rule, at)]
        if chances[-1] >= power:
            return float(np.interp(power, chances, fall_curve.fall[at + 1 - len(chances) : at + 1]))
    return None


def chance_caught(fall_curve: FallCurve, rule: Rule, fall: float) -> float:
    """Return how often a fall of this size is caught and confirmed: 0 if the score cannot fall so far."""
    if fall_curve.fall[-1] < fall:
        return 0.0
    at = max(int(np.argmax(fall_curve.fall >= fall)), 1)
    chances = [_caught(fall_curve, rule, each) for each in (at - 1, at)]
    return float(np.interp(fall, fall_curve.fall[at - 1 : at + 1], chances))


def _caught(fall_curve: FallCurve, rule: Rule, at: int) -> float:
    """Return the chance that the fall of `LOSSES[at]` is caught and confirmed."""
    entries = fall_curve.fall, fall_curve.baseline, fall_curve.run, fall_curve.assumed, fall_curve.skew
    fall, baseline, run, assumed, skew = (np.broadcast_to(each, LOSSES.shape)[at] for each in entries)
    falls = fall + _RANDOM_ERRORS[0] * np.sqrt(baseline) + _RANDOM_ERRORS[1:] * np.sqrt(run)
    z = unskewed(falls / np.maximum(np.sqrt(assumed), ROUNDING), skew)
    each = ((falls > rule.least_effect) & (z > deviate(rule.significance / rule.arms))).all(axis=0)
    together = z.mean(axis=0) > rule.bar(PRIMARY_PART, fall_curve.shared)
    return float((each & together).mean())


def noise(values: Floats, groups: Integers) -> Floats:
    """Return the covariance of the columns when the same thing is asked again.

    Where nothing was asked twice, all that differs between the rows is taken for noise, which overstates it.
    """
    if np.bincount(groups).max() < 2:
        groups = np.zeros_like(groups)
    sizes = np.bincount(groups)
    means = np.column_stack([np.bincount(groups, column) for column in values.T]) / sizes[:, None]
    apart = values - means[groups]
    covariance: Floats = apart.T @ apart / max(len(values) - len(sizes), 1)
    return covariance


class AuditPower:
    """A model of an audit in which some answers give all their references to the commonest culture."""

    def __init__(self, paired: Paired, *, noisy: bool = True) -> None:
        """Fit the model to a baseline that has a reference. Unless `noisy`, answers repeat exactly."""
        references = paired.table[:, paired.columns("culture_references")]
        baseline = references[: paired.first]
        counts = baseline.sum(axis=0)
        self._products = baseline.T @ baseline / len(baseline)
        self._shares = counts / counts.sum()
        self._top = int(counts.argmax())
        self._density = float(counts.sum()) / paired.first
        # What an answer adds beyond the mix that it is drawn from is all that can move the shares.
        surplus = (
            references - references.sum(axis=1, keepdims=True) * references.sum(axis=0) / references.sum()
        )
        self._noise = noisy * noise(surplus, paired.questions)
        self._count_noise = noisy * noise(references.sum(axis=1, keepdims=True), paired.questions)[0, 0]

    def fall_curve(self, baseline: float, run: float) -> FallCurve:
        """Return the falls and variances for this many answers on each side."""
        shares, lost = self._shares, LOSSES[:, None]
        baseline, run = self._effective_answers(baseline), self._effective_answers(run)
        narrowed = (1 - lost) * shares + lost * (np.arange(len(shares)) == self._top)
        shared = run / (baseline + run)
        pooled = shared * narrowed + (1 - shared) * shares
        before = self._variance(shares[None, :], baseline, 1.0)
        after = self._variance(narrowed, run, (1 - LOSSES) ** 2) + self._loss_variance(narrowed, run) / run
        moves = self._loss_variance(pooled, baseline + run) + self._shift(pooled, baseline + run, shared)
        kept = shared * (1 - LOSSES) ** 2 + 1 - shared
        assumed = sum(self._variance(pooled, side, kept) for side in (baseline, run))
        assumed += moves * shared * (1 / baseline + 1 / run)
        skew = _skew(pooled, assumed, baseline * self._density, run * self._density)
        return FallCurve(entropies(shares) - entropies(narrowed), before, after, assumed, shared, skew)

    def _effective_answers(self, answers: float) -> float:
        """Return what this many answers are worth, in answers whose count of references is steady."""
        return float(answers / (1 + _SPARSENESS * self._count_noise / (answers * self._density**2)))

    def _slopes(self, mixes: Floats, answers: float) -> tuple[Floats, Floats]:
        """Return the entropy's first and second derivatives, kept finite by a floor of half a reference."""
        padded = np.maximum(mixes, 0.5 / (answers * self._density))
        scale = math.log(max(mixes.shape[1], 2))
        return -np.log(padded) / scale, 1 / padded / scale

    def _variance(self, mixes: Floats, answers: float, kept: Floats | float) -> Floats:
        """Return the entropy's variance. At an even mix the slope is 0, so only the second term is left."""
        slopes, curves = self._slopes(mixes, answers)
        covariance = self._noise / (answers * self._density**2)
        first = np.maximum(((slopes @ covariance) * slopes).sum(axis=1), 0)
        variance: Floats = kept * first + kept**2 * ((curves @ covariance**2) * curves).sum(axis=1) / 2
        return variance

    def _steps(self, mixes: Floats, answers: float) -> Floats:
        """Return the entropy lost if one reference in each answer goes from a culture to the commonest."""
        slopes, _ = self._slopes(mixes, answers)
        steps: Floats = (slopes - slopes[:, [self._top]]) / self._density
        return steps

    def _loss_variance(self, mixes: Floats, answers: float) -> Floats:
        """Return the variance per answer from whether it is lost. It is lost whole, the worst case."""
        steps = self._steps(mixes, answers)
        chance: Floats = LOSSES * (1 - LOSSES) * np.maximum(((steps @ self._products) * steps).sum(axis=1), 0)
        return chance

    def _shift(self, mixes: Floats, answers: float, shared: float) -> Floats:
        """Return an answer's mean loss squared, less the noise in it that `_variance` has counted."""
        steps = self._steps(mixes, answers)
        counted = self._noise + shared * self._count_noise * np.outer(self._shares, self._shares)
        shift: Floats = LOSSES**2 * np.maximum(((steps @ (self._products - counted)) * steps).sum(axis=1), 0)
        return shift


def _skew(mixes: Floats, variance: Floats, baseline: float, run: float) -> Floats:
    """Return the skew of a chance fall in entropy with this variance, for sides with this many references.

    A small sample's entropy strays further down than up. Sides of one size cancel that out, and a pooled
    baseline does not. The references are taken for as many independent ones as would give the variance.
    """
    surprise = -np.log(np.where(mixes > 0, mixes, 1))
    surprise -= (mixes * surprise).sum(axis=1, keepdims=True)
    second, third = ((mixes * surprise**power).sum(axis=1) for power in (2, 3))
    freedom = np.maximum(np.count_nonzero(mixes, axis=1) - 1, 1)
    nats = np.maximum(variance, ROUNDING) * math.log(max(mixes.shape[1], 2)) ** 2
    # The variance is linear * lump + square * lump**2, where `lump` references count as one.
    linear, square = second * (1 / baseline + 1 / run), freedom / 2 * (1 / baseline**2 + 1 / run**2)
    lump = 2 * nats / (linear + np.sqrt(linear**2 + 4 * square * nats))
    after, before = (
        (3 * second - third) * (lump / side) ** 2 + freedom * (lump / side) ** 3 for side in (run, baseline)
    )
    skew: Floats = (after - before) / nats**1.5
    return skew
