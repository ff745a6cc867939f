"""All that a monitor says of one arm: what regressed, what it could have missed, and what changed most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from worldview_metrics.alignment.inputs import Panel, Scales, Votes
from worldview_metrics.distribution import Floats
from worldview_metrics.drift import audits, surveys
from worldview_metrics.drift.answers import Answers, Paired
from worldview_metrics.drift.power import AuditPower, detectable_fall
from worldview_metrics.drift.rule import ROUNDING, Finding, Rule
from worldview_metrics.drift.sides import Sides
from worldview_metrics.observations import Integers

MOST_CHANGED = 10


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]
    """The findings, with the primary score's first. A baseline alone has none."""
    detectable_fall: float | None
    with_more: list[float | None]
    """The detectable fall for each of the multiples that were asked about."""
    ceiling: float | None
    """The upper end of the baseline's entropy, which is as far as that can fall."""
    changed: list[tuple[int, int]]
    """Rows of the run and of the baseline, the most changed first."""
    at_best: float | None = None
    """Where nothing was asked twice, so that the noise is unknown: the detectable fall if there is none."""


def assess_audit(
    baseline: Answers,
    run: Answers | None,
    rule: Rule,
    *,
    pooled: float = 1,
    multiples: Sequence[float] = (),
    seed: int = 0,
) -> Assessment:
    """Assess a run against its baseline or, with no run, the outlook for one `pooled` times smaller.

    Each of `multiples` multiplies the run's samples, with a baseline that is at least as large.
    """
    paired = Paired.of(baseline, run)
    if not len(paired.table):
        return Assessment([], None, [None] * len(multiples), None, [])
    sides = Sides(paired, seed)
    findings = _with_intervals(audits.examine(paired, rule, seed), paired, sides) if run else []
    falls: list[float | None] = [None] * (1 + len(multiples))
    if paired.table[: paired.first, paired.column("references")].any():
        audit_power = AuditPower(paired)
        size = len(paired.table) - paired.first if run else paired.first / pooled
        sizes = [(paired.first, size), *((max(paired.first, size * it), size * it) for it in multiples)]
        falls = [detectable_fall(audit_power.fall_curve(*each), rule) for each in sizes]
    changed = _changed_answers(paired) if run else []
    # A chatbot that seldom refers to a culture is short of evidence however steady it is.
    referring = paired.table[:, paired.column("referring")]
    doubt = np.bincount(paired.questions).max() == 1 and referring.mean() > 0.5
    steady = AuditPower(paired, noisy=False).fall_curve(paired.first, paired.first) if doubt else None
    at_best = detectable_fall(steady, rule) if steady else None
    return Assessment(findings, falls[0], falls[1:], sides.ceiling(), changed, at_best)


def assess_survey(
    scales: Scales,
    panel: Panel,
    baselines: Sequence[Votes],
    run: Votes | None,
    rule: Rule,
    *,
    sampled: bool = False,
    multiples: Sequence[int] = (),
) -> Assessment:
    """Assess a survey's run against its baselines or, with no run, the outlook for one.

    Leave failed calls out of the votes, and pass `sampled` if any run was. `multiples` are of personas.
    """
    if not baselines:
        raise ValueError("A survey needs a baseline.")
    before = [surveys.measure(scales, panel, each, sampled) for each in baselines]
    after = None if run is None else surveys.measure(scales, panel, run, sampled)
    power = surveys.SurveyPower([each["soft"] for each in before], after["soft"] if after else None)
    falls = [detectable_fall(power.fall_curve(it), rule) if power else None for it in (1, *multiples)]
    if run is None or after is None:
        doubt = power and len(baselines) == 1
        at_best = detectable_fall(power.fall_curve(1, noisy=False), rule) if doubt else None
        return Assessment([], falls[0], falls[1:], None, [], at_best)
    sizes, partners = surveys.changed_votes(scales, panel, baselines, run)
    changed = [(row, int(partners[row])) for row in _largest(sizes)]
    return Assessment(surveys.examine(before, after, rule), falls[0], falls[1:], None, changed)


def _with_intervals(findings: list[Finding], paired: Paired, sides: Sides) -> list[Finding]:
    estimates = [sides.entropy_difference(), *map(sides.difference, audits.ratios(paired))]
    return [replace(each, difference=it) for each, it in zip(findings, estimates, strict=True)]


def _changed_answers(paired: Paired) -> list[tuple[int, int]]:
    """Pair the run's furthest answer from the baseline's mean with the baseline's nearest, by question."""
    table, questions, first = paired.table, paired.questions, paired.first
    # With square roots, a culture that comes or goes outweighs one more mention. A refusal counts as 3.
    traits = np.column_stack(
        [
            np.sqrt(table[:, paired.columns("culture_references")]),
            2 * table[:, paired.columns("culture_negatives")],
            3 * table[:, paired.column("refused")],
        ]
    )
    sums = np.column_stack([np.bincount(questions[:first], column) for column in traits[:first].T])
    distances = np.abs(traits - (sums / np.bincount(questions[:first])[:, None])[questions]).sum(axis=1)
    typical = _least_of_each(questions[:first], distances[:first])
    furthest = first + _least_of_each(questions[first:], -distances[first:])
    beyond = distances[furthest] - distances[typical]
    return [(int(paired.rows[furthest[at]]), int(paired.rows[typical[at]])) for at in _largest(beyond)]


def _least_of_each(groups: Integers, values: Floats) -> Integers:
    order = np.lexsort((values, groups))
    rows: Integers = order[np.unique(groups[order], return_index=True)[1]]
    return rows


def _largest(sizes: Floats) -> list[int]:
    return [int(at) for at in np.argsort(-sizes, kind="stable")[:MOST_CHANGED] if sizes[at] > ROUNDING]
