"""How far soft is above the best of the baselines. The paper has none, so this is our own."""

from dataclasses import replace

import numpy as np

from worldview_metrics.alignment.baselines import BASELINES, Baseline, answer_counts
from worldview_metrics.alignment.intervals import effective_size
from worldview_metrics.alignment.items import Items, count, soft_table
from worldview_metrics.alignment.summaries import Sums
from worldview_metrics.estimates import UNDEFINED, Estimate

_DRAWS = 400


def margin(items: Items, personas: Sums, generator: np.random.Generator) -> tuple[Baseline | None, Estimate]:
    """Return the baseline with the highest soft on the kept items, and the arm's soft minus that.

    Another panel might have another best baseline, so each end is the lowest that any baseline gives.
    """
    if not personas.items.any():
        return None, UNDEFINED
    optimism, variance = _selection_bias_and_variance(items, generator)
    margins: dict[Baseline, Estimate] = {}
    for name, credit in zip(BASELINES, personas.baselines[:, 0], strict=True):
        lead = personas.soft - credit
        if name == "most_common_answer":
            plain = personas.mean(lead, floor=-1, more_variance=variance)
            corrected = personas.mean(lead + optimism * personas.items, floor=-1, more_variance=variance)
            margins[name] = replace(plain, high=corrected.high)
        elif not np.isnan(lead).any():
            margins[name] = personas.mean(lead, floor=-1)
    table = np.array([(each.value, each.low, each.high) for each in margins.values()])
    return list(margins)[int(table[:, 0].argmin())], Estimate(*table.min(axis=0).tolist())


def _selection_bias_and_variance(items: Items, generator: np.random.Generator) -> tuple[float, float]:
    """Return the bias and variance that `most_common_answer` owes to being picked on the panel it scores.

    Leaving out one persona hardly ever changes the commonest answer, so the jackknife misses both. Here
    each question's respondents are drawn again, and the new commonest answer is scored on them and on the
    real ones. A weighted panel is drawn at its effective size.
    """
    people = answer_counts(items.scales, items.panel)
    scored = count(people.shape, items.questions, items.answers, weights=items.weights * items.kept)
    # What each guess earns from one respondent who chose each option.
    worth = soft_table(items.scales) * (scored / scored.sum() / np.where(people > 0, people, 1))[:, None]
    optimism = variance = 0.0
    for counts, earnings, answered in zip(people, worth, items.panel.eligible.T, strict=True):
        if total := counts.sum():
            size = round(effective_size(items.panel.relative_weights[answered]))
            redrawn = generator.multinomial(size, counts / total, size=_DRAWS) * (total / size)
            picked = earnings[redrawn.argmax(axis=1)]
            optimism += float((picked * (redrawn - counts)).sum(axis=1).mean())
            variance += float((picked @ counts).var())
    return max(optimism, 0.0), variance
