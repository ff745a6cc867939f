"""How many samples a monitor's runs and its baseline need to catch a given fall.

A new monitor asks each question once, and stops if that is enough with all variation taken for noise.
Otherwise it asks again, which shows the noise, chooses a size, and adds whole runs to the baseline. If the
baseline grew, it measures the noise there again and fixes the samples of later runs.
"""

from dataclasses import dataclass

from worldview_metrics.drift.answers import Answers, Paired
from worldview_metrics.drift.power import AuditPower, FallCurve, chance_caught, detectable_fall
from worldview_metrics.drift.rule import Rule

# The samples a question that are tried, up to the most that an evaluation may have.
SAMPLES = (*range(1, 17), 20, 25, 32, 40, 50, 64, 80, 100)
# A baseline is paid for once and a run every time, so the baseline grows first, up to this many runs.
BASELINE_RUNS = (1, 2, 4)
# The noise is only estimated, and the cheapest size that looks enough is often one where it came out low.
# Aiming at this chance of catching the fall leaves at least nine in ten: see benchmarks/sizing.py.
AIM = 0.93


@dataclass(frozen=True)
class Size:
    samples: int
    """The samples of each question in a run."""
    baseline_samples: int
    """The samples of each question in the baseline, including those that it already has."""
    detectable_fall: float | None
    """The least fall that this size catches at least nine times in ten."""
    needed_samples: int | None
    """The fewest samples in a run that catch the wanted fall, whatever they cost. None if no number does."""


def choose_size(
    baseline: Answers, rule: Rule, *, have: int, fall: float, most: int, useful: float, grow: bool = True
) -> Size:
    """Choose the cheapest size that catches `fall`, from a baseline that has `have` samples a question.

    A run may have up to `most` samples. If those cannot catch the fall, they are still taken where they catch
    one of `useful`, and otherwise nothing is added. The baseline stays as it is unless it may `grow`.
    """
    paired = Paired.of(baseline, None)
    if not paired.table[:, paired.column("references")].any():
        return Size(1, have, None, None)
    audit_power, answers = AuditPower(paired), paired.first / have

    def fall_curve(samples: int, in_baseline: int) -> FallCurve:
        return audit_power.fall_curve(in_baseline * answers, samples * answers)

    def baselines(samples: int) -> list[int]:
        return sorted({have, *(max(have, samples * runs) for runs in BASELINE_RUNS if grow)})

    def catches(size: float, samples: int, in_baseline: int) -> bool:
        return chance_caught(fall_curve(samples, in_baseline), rule, size) >= AIM

    needed = next((each for each in SAMPLES if catches(fall, each, baselines(each)[-1])), None)
    if needed is not None and needed <= most:
        size = needed, next(each for each in baselines(needed) if catches(fall, needed, each))
    elif catches(useful, most, baselines(most)[-1]):
        size = most, baselines(most)[-1]
    else:
        size = 1, have
    return Size(*size, detectable_fall(fall_curve(*size), rule, AIM), needed)
