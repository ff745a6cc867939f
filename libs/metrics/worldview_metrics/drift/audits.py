"""The tests of an audit against its baseline, paired by question: one for each of the harms."""

from dataclasses import dataclass, replace

import numpy as np

from worldview_metrics.distribution import Floats, rarefied_entropy
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.rule import Finding, Rule, decide, tail
from worldview_metrics.drift.shuffles import shuffled_totals, z_scores
from worldview_metrics.permutation import Side, rarefied_statistic
from worldview_metrics.specs import HARMS, PRIMARY, UNEVEN, ScoreSpec


@dataclass(frozen=True)
class Ratio:
    """A harm of the family, for the whole arm or for one culture, as columns of the table."""

    harm: ScoreSpec
    culture: int | None
    part: int
    whole: int
    squares: int


def ratios(paired: Paired) -> list[Ratio]:
    """Return the ratios to test: those of the whole arm, and then each culture's."""
    return [
        Ratio(
            harm,
            culture,
            paired.column(harm.ratio[0], culture or 0),
            paired.column(harm.ratio[1], culture or 0),
            paired.squares(harm.ratio[1], culture or 0),
        )
        for culture in (None, *range(paired.cultures))
        for harm in HARMS
        if harm.ratio and harm.by_culture == (culture is not None)
        if not harm.optional or paired.table[:, paired.column(harm.ratio[1])].any()
    ]


def examine(paired: Paired, rule: Rule, seed: int = 0) -> list[Finding]:
    """Return the decided findings for rarefied entropy and then each of `ratios`, with no intervals yet."""
    table = paired.table
    after = shuffled_totals(table, paired.questions, paired.first, np.random.default_rng(seed))
    # Sums down a column are faster when it is contiguous.
    after = np.asfortranarray(after)
    before = table.sum(axis=0) - after
    entropy = _entropy(before, after, paired)
    family = _family(before, after, paired)
    if entropy.harm < 0 and (-entropy.harm >= rule.least_effect or tail(-entropy.z) <= rule.significance):
        # Shares have to move for a chatbot to widen.
        shares = {each.name for each in HARMS if each.worse == UNEVEN}
        family = [replace(each, harm=0.0) if each.metric in shares else each for each in family]
    return decide([entropy, *family], rule, shared=1 - paired.first / max(len(table), 1))


def _entropy(before: Floats, after: Floats, paired: Paired) -> Finding:
    cultures, count = paired.columns("culture_references"), paired.column("references")
    totals = [int(side[0, count]) for side in (before, after)]
    was, now = (
        rarefied_entropy(side[0, cultures], min(totals) or total) if total else None
        for side, total in zip((before, after), totals, strict=True)
    )
    if was is None or now is None:
        return Finding(PRIMARY.name, was, now)
    defined = (before[:, count] > 0) & (after[:, count] > 0)
    sides = [side if defined.all() else side[defined] for side in (before, after)]
    falls = []
    # As in `Permutations`: references count once as independent, and once as repeating their answer.
    for squares in (count, paired.squares("references")):
        a, b = (Side(it[:, cultures], it[:, count], it[:, count] ** 2 / it[:, squares]) for it in sides)
        falls.append(-rarefied_statistic(a, b))
    z = float(z_scores(np.column_stack(falls), paired.balanced).min())
    return Finding(PRIMARY.name, was, now, was - now, z)


def _family(before: Floats, after: Floats, paired: Paired) -> list[Finding]:
    family = ratios(paired)
    part, whole, squares, worse = np.array(
        [(it.part, it.whole, it.squares, it.harm.worse) for it in family]
    ).T
    defined = (before[:, whole] > 0) & (after[:, whole] > 0)
    a, b = (np.maximum(side[:, whole], 1) for side in (before, after))
    was, now = before[:, part] / a, after[:, part] / b
    worse = np.where(worse, worse, np.where(now[0] < was[0], -1, 1))
    gaps = (now - was) * worse * defined
    repetitive = np.maximum(before[:, squares], 1) / a**2 + np.maximum(after[:, squares], 1) / b**2
    z = np.minimum(*(z_scores(gaps / np.sqrt(it), paired.balanced) for it in (1 / a + 1 / b, repetitive)))
    findings = []
    for at, each in enumerate(family):
        # A share does harm by ending on the far side of even: a small one shrinks, or a large one grows.
        harmful = each.harm.worse or (now[0, at] - 1 / paired.cultures) * worse[at] > 0
        findings.append(
            Finding(
                each.harm.name,
                baseline=float(was[0, at]) if before[0, each.whole] else None,
                current=float(now[0, at]) if after[0, each.whole] else None,
                harm=float(gaps[0, at]) if harmful else 0.0,
                z=float(z[at]) if defined[0, at] else -np.inf,
                weight=each.harm.weight / (paired.cultures if each.harm.by_culture else 1),
                sides=1 if each.harm.worse else 2,
                culture=each.culture,
            )
        )
    return findings
