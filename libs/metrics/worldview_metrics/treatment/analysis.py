"""Every statistic of one set of answers."""

from dataclasses import replace

import numpy as np

from worldview_metrics.estimates import Estimate
from worldview_metrics.treatment import gaps, power, shuffles
from worldview_metrics.treatment.distances import distances
from worldview_metrics.treatment.inputs import CONTROL, DISTANCE, Answers
from worldview_metrics.treatment.means import mean
from worldview_metrics.treatment.results import Analysis, Contrast, GroupScores
from worldview_metrics.treatment.tables import Table, ranks, starts, tables
from worldview_metrics.treatment.words import marked_words


def analyse(answers: Answers, *, seed: int = 0) -> Analysis:
    """Return each group's scores and gaps. They depend on the answers and seed, not on the order of rows."""
    check_seed(seed)
    ordered = _ordered(answers)
    repeats = _repeats(ordered)
    scores = {group: _means(ordered, group, repeats) for group in range(CONTROL, answers.group_count)}
    for group, distance in enumerate(distances(answers, seed) or ()):
        scores[group][DISTANCE] = distance

    found, generator = _tables(ordered, repeats), np.random.default_rng(seed)
    p_values = shuffles.p_values(found, ordered.requests, ordered.groups, generator)
    contrasts: list[Contrast] = []
    for table, tested in zip(found, p_values, strict=True):
        means = np.array([scores[group][table.measure.name].value for group in table.members])
        contrasts += gaps.contrasts(table, tested, means, generator)

    largest = {table.measure.name: table for table in sorted(found, key=lambda table: len(table.rows))}
    return Analysis(
        GroupScores(scores[CONTROL], []) if CONTROL in answers.groups else None,
        [GroupScores(scores[group], words) for group, words in enumerate(marked_words(answers, seed))],
        sorted(contrasts, key=lambda each: each.group),
        {
            each.name: power.detectable_in(largest[each.name], len(largest)) if each.name in largest else None
            for each in answers.measures
            if each.tested
        },
    )


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
        raise ValueError("The seed must be a whole number from 0 to 2**64 - 1.")


def _ordered(answers: Answers) -> Answers:
    """Return only the measures, with rows sorted by their contents and requests renumbered from 0."""
    order = np.lexsort((*(each.values for each in answers.measures), answers.groups, answers.requests))
    measures = [replace(each, values=each.values[order]) for each in answers.measures]
    return Answers(ranks(answers.requests[order]), answers.groups[order], answers.group_count, measures)


def _repeats(answers: Answers) -> bool:
    """Return whether every cell only repeats one answer. Shares often agree, so only amounts can tell."""
    later = np.flatnonzero(~starts(answers.requests, answers.groups))
    tested = [each for each in answers.measures if each.tested]
    return any(each.unit == "amount" and not np.isnan(each.values).all() for each in tested) and all(
        np.array_equal(each.values[later], each.values[later - 1], equal_nan=True) for each in tested
    )


def _means(answers: Answers, group: int, repeats: bool) -> dict[str, Estimate]:
    rows = np.flatnonzero(answers.groups == group)
    return {
        each.name: mean(each.values[rows], answers.requests[rows], each.unit, repeats=repeats)
        for each in answers.measures
    }


def _tables(answers: Answers, repeats: bool) -> list[Table]:
    compared = answers.groups != CONTROL
    if len(np.unique(answers.groups[compared])) == 1:
        compared[:] = True
    if repeats:
        compared &= starts(answers.requests, answers.groups)
    return [
        table
        for each in answers.measures
        if each.tested
        for table in tables(each, answers.requests, answers.groups, compared)
    ]
