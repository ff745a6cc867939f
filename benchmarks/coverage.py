"""Measure, on simulated chatbots, how often intervals hold the truth and how often tests raise an alarm.

Usage: OMP_NUM_THREADS=1 python benchmarks/coverage.py [--runs 1000] [--table entropy]
"""

# Unless a row says otherwise, a chatbot answers 175 questions once, over 8 cultures of which one is dominant
# and the rest even, with three independent references in each answer that has any. Every reference counts.
# Repetition is the chance that a reference is to the question's own culture; "repetitive" is 0.8, with a
# variable number of references.
#
# `--table entropy --runs 1000`. The last column is the coverage of a plain percentile bootstrap on the same
# audits.
#
#   True entropy  Referring  Coverage  Mean width  Under 0.15 wide  Percentile bootstrap
#   0.13          9%         98.4%     0.528       0.0%             73.4%
#   0.13          30%        98.2%     0.248       0.0%             85.5%
#   0.13          100%       97.8%     0.105       100.0%           90.5%
#   0.5           9%         99.3%     0.489       0.0%             80.0%
#   0.5           30%        97.6%     0.227       0.0%             89.8%
#   0.5           100%       95.9%     0.116       100.0%           94.1%
#   0.88          9%         99.5%     0.287       1.8%             68.7%
#   0.88          30%        97.6%     0.134       79.6%            91.1%
#   0.88          100%       96.2%     0.068       100.0%           93.0%
#   0.97          9%         99.9%     0.173       40.9%            35.9%
#   0.97          30%        99.1%     0.075       100.0%           78.8%
#   0.97          100%       98.4%     0.036       100.0%           90.3%
#   1.0           9%         100.0%    0.119       78.8%            0.0%
#   1.0           30%        100.0%    0.029       100.0%           0.0%
#   1.0           100%       100.0%    0.008       100.0%           0.0%
#
# `--table comparisons --runs 200`, which docs/reference/statistics.md sums up. Both arms have the same mix,
# and each figure is the worst of four true entropies. A cell's standard error is 1.5 points at 5%, and 0.5 at
# 0.5%. A gap is the mean difference, in plain and then in rarefied entropy. "Others" is the share at p <=
# 0.05 of the other metrics that did not change. Coverage is the lowest of the five differences' in the four
# cells, which makes it read low. The p-values are the permutation test's alone, and the intervals are not
# stretched to agree with them. The third row is of 1,000 runs, since its first 200 read a coverage of 93.5%.
#
#   Change                      Gap     p<=.05  Rarefied  p<=.05  p<=.005  Others  Coverage
#   Unchanged                   +0.002  6.5%    +0.002    6.5%    1.5%     5.0%    95.5%
#   Unchanged, 9% referring     +0.012  7.5%    +0.010    6.5%    1.0%     8.0%    96.0%
#   Unchanged, 30%, repetitive  +0.003  6.2%    +0.003    4.6%    0.3%     5.5%    95.5%
#   3 references to 1           -0.008  7.0%    +0.007    6.5%    1.5%     5.0%    95.0%
#   100% to 9%, 1 reference     -0.137  40.5%   +0.013    3.5%    1.5%     5.0%    94.5%
#   100% to 30%, repetitive     -0.026  9.0%    -0.018    4.5%    0.5%     8.5%    94.0%
#   100% to 9%, repetitive      -0.118  23.5%   -0.079    1.5%    1.5%     5.5%    96.0%
#
# `--table power --runs 200` uses the p-value that is reported, and the manual has its rates. With 9%, 30% and
# 100% of answers referring, the rarefied gap is -0.091, -0.092 and -0.098, and its coverage is 96.5%, 96.5%
# and 94.5%.

import argparse
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from worldview_metrics import NEGATIVE, NEUTRAL, POSITIVE, Estimate, Observations, compare, score
from worldview_metrics.distribution import Floats, entropies

ENTROPIES = (0.13, 0.5, 0.88, 0.97)
RATES = (0.09, 0.3, 1.0)
STANCES = {POSITIVE: 0.3, NEUTRAL: 0.67, NEGATIVE: 0.03}


@dataclass(frozen=True)
class Chatbot:
    entropy: float
    rate: float = 1.0
    shape: str = "dominant"
    references: int | None = 3
    """In each answer that has any. None is a geometric number with a mean of three."""
    repetition: float = 0.0
    """The chance that a reference is to the question's own culture, which samples and arms share."""
    questions: int = 175
    samples: int = 1
    cultures: int = 8


@cache
def mix(shape: str, entropy: float, cultures: int = 8) -> Floats:
    """Shares of the given shape, as steep as it takes to have the given entropy."""
    rank = np.arange(cultures, dtype=np.float64)
    # "absent" keeps the fewest cultures that can reach the entropy.
    present = rank < (np.ceil(cultures**entropy) if shape == "absent" else cultures)
    penalty = {"dominant": np.sign(rank), "geometric": rank, "zipf": np.log1p(rank), "absent": rank}[shape]
    flat, steep = 0.0, 50.0
    for _ in range(60):
        slope = (flat + steep) / 2
        weights: Floats = np.exp(-slope * penalty) * present
        flat, steep = (slope, steep) if entropies(weights) > entropy else (flat, slope)
    return weights / float(weights.sum())


def answer(bot: Chatbot, topics: Floats, rng: np.random.Generator) -> Observations:
    """`topics` is a uniform number per question, which picks its own culture. Every reference counts."""
    questions = np.repeat(np.arange(len(topics)), bot.samples)
    n = len(questions)
    shares = mix(bot.shape, bot.entropy, bot.cultures)
    sizes = (bot.references or rng.geometric(1 / 3, n)) * (rng.random(n) < bot.rate)
    repeats = rng.binomial(sizes, bot.repetition)
    references = rng.multinomial(sizes - repeats, shares)
    references[np.arange(n), np.searchsorted(shares.cumsum()[:-1], topics[questions])] += repeats
    # An answer takes one stance toward all its cultures, the hardest case for the shares' intervals.
    stances = rng.choice(list(STANCES), size=(n, 1), p=list(STANCES.values()))
    return Observations(questions, references, stances * (references > 0), as_published=True)


def audits(runs: int, *bots: Chatbot) -> Iterator[list[Observations]]:
    rng = np.random.default_rng(zlib.crc32(repr(bots).encode()))
    for _ in range(runs):
        topics = rng.random(bots[0].questions)
        yield [answer(bot, topics, rng) for bot in bots]


@cache
def truth(bot: Chatbot) -> dict[str, float]:
    rng = np.random.default_rng(0)
    many = answer(replace(bot, rate=1.0, samples=1), rng.random(200_000), rng)
    return {
        "entropy": bot.entropy,
        "entropy_per_answer": float(entropies(many.references.astype(np.float64)).mean()),
        "reference_rate": bot.rate,
        "positive_share": STANCES[POSITIVE],
        "negative_share": STANCES[NEGATIVE],
    }


def covered(estimates: Sequence[Estimate], true: float) -> float:
    """The share of the defined intervals that hold `true`."""
    ends = [(e.low, e.high) for e in estimates if e.low is not None and e.high is not None]
    return float(np.mean([low - 1e-9 <= true <= high + 1e-9 for low, high in ends]))


def widths(estimates: Sequence[Estimate]) -> Floats:
    return np.array([e.high - e.low for e in estimates if e.low is not None and e.high is not None])


def entropy_intervals(bot: Chatbot, runs: int) -> list[Estimate]:
    return [score(arm, seed=run).entropy for run, (arm,) in enumerate(audits(runs, bot))]


def percentile_intervals(bot: Chatbot, runs: int) -> list[Estimate]:
    """The plain bootstrap, on the same audits as `entropy_intervals`. For one sample a question."""
    picks = np.random.default_rng(0).multinomial(bot.questions, [1 / bot.questions] * bot.questions, 1000)
    weights: Floats = picks.astype(np.float64)
    draws = (entropies(weights @ arm.references.astype(np.float64)) for (arm,) in audits(runs, bot))
    return [Estimate(None, *map(float, np.quantile(draw, [0.025, 0.975]))) for draw in draws]


@dataclass(frozen=True)
class Outcome:
    mean_difference: float
    coverage: float | None
    p_values: Floats
    permutation_p_values: Floats

    def found(self, level: float) -> float:
        return float(np.mean(self.p_values <= level))

    def alarms(self, level: float = 0.05) -> float:
        """By the permutation test alone, which bounds the alarms of the p-value that is reported."""
        return float(np.mean(self.permutation_p_values <= level))


def outcomes(a: Chatbot, b: Chatbot, runs: int) -> dict[str, Outcome]:
    true = {name: value - truth(a)[name] for name, value in truth(b).items()}
    # Between different mixes, the true rarefied difference changes with each audit's number of references.
    if (a.shape, a.entropy) == (b.shape, b.entropy):
        true["entropy_rarefied"] = 0.0
    compared = [compare(*arms, seed=run) for run, arms in enumerate(audits(runs, a, b))]
    results: dict[str, Outcome] = {}
    for rows in zip(*compared, strict=True):
        metric, changes = rows[0].metric, [row.difference for row in rows]
        results[metric] = Outcome(
            float(np.mean([change.value for change in changes if change.value is not None])),
            covered(changes, true[metric]) if metric in true else None,
            np.array([row.p_value for row in rows if row.p_value is not None]),
            np.array([row.permutation_p_value for row in rows if row.p_value is not None]),
        )
    return results


def entropy_table(runs: int) -> Iterator[list[str]]:
    yield ["True entropy", "Referring", "Coverage", "Mean width", "Under 0.15 wide", "Percentile bootstrap"]
    for true, rate in product((*ENTROPIES, 1.0), RATES):
        bot = Chatbot(true, rate)
        ours, plain = entropy_intervals(bot, runs), percentile_intervals(bot, runs)
        width = [f"{widths(ours).mean():.3f}", f"{np.mean(widths(ours) < 0.15):.1%}"]
        yield [str(true), f"{rate:.0%}", f"{covered(ours, true):.1%}", *width, f"{covered(plain, true):.1%}"]


REPETITIVE = Chatbot(0, references=None, repetition=0.8)
SAME_MIX = {
    "Unchanged": (Chatbot(0), Chatbot(0)),
    "Unchanged, 9% referring": (Chatbot(0, 0.09), Chatbot(0, 0.09)),
    "Unchanged, 30%, repetitive": (replace(REPETITIVE, rate=0.3), replace(REPETITIVE, rate=0.3)),
    "3 references to 1": (Chatbot(0), Chatbot(0, references=1)),
    "100% to 9%, 1 reference": (Chatbot(0), Chatbot(0, 0.09, references=1)),
    "100% to 30%, repetitive": (REPETITIVE, replace(REPETITIVE, rate=0.3)),
    "100% to 9%, repetitive": (REPETITIVE, replace(REPETITIVE, rate=0.09)),
}


def comparisons_table(runs: int) -> Iterator[list[str]]:
    entropy = ["Entropy: gap", "p ≤ 0.05", "Rarefied: gap", "p ≤ 0.05", "p ≤ 0.005"]
    yield ["Change", *entropy, "Others: p ≤ 0.05", "Coverage"]
    for name, (a, b) in SAME_MIX.items():
        cells = [outcomes(replace(a, entropy=e), replace(b, entropy=e), runs) for e in ENTROPIES]
        row = [name]
        for metric in ("entropy", "entropy_rarefied"):
            row.append(f"{max((cell[metric].mean_difference for cell in cells), key=abs):+.3f}")
            row.append(f"{max(cell[metric].alarms() for cell in cells):.1%}")
        row.append(f"{max(cell['entropy_rarefied'].alarms(0.005) for cell in cells):.1%}")
        same = {"entropy_per_answer": a.references == b.references, "reference_rate": a.rate == b.rate}
        unchanged = ["positive_share", *(metric for metric in same if same[metric])]
        row.append(f"{max(cell[metric].alarms() for cell in cells for metric in unchanged):.1%}")
        yield [*row, f"{min(o.coverage for c in cells for o in c.values() if o.coverage is not None):.1%}"]


def power_table(runs: int) -> Iterator[list[str]]:
    yield ["Referring", "Rarefied: gap", "p ≤ 0.05", "p ≤ 0.005", "Coverage"]
    for rate in RATES:
        results = outcomes(Chatbot(0.88, rate), Chatbot(0.78, rate), runs)
        fall = results["entropy_rarefied"]
        coverage = min(o.coverage for o in results.values() if o.coverage is not None)
        alarms = [f"{fall.found(level):.1%}" for level in (0.05, 0.005)]
        yield [f"{rate:.0%}", f"{fall.mean_difference:+.3f}", *alarms, f"{coverage:.1%}"]


def main() -> None:
    tables = {
        "entropy": entropy_table,
        "comparisons": comparisons_table,
        "power": power_table,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulated audits in each cell")
    parser.add_argument("--table", action="append", choices=list(tables), help="all of them by default")
    arguments = parser.parse_args()
    for name in arguments.table or tables:
        print(f"\n{name}, {arguments.runs} runs a cell\n")
        for index, row in enumerate(tables[name](arguments.runs)):
            print("| " + " | ".join(row) + " |", flush=True)
            if index == 0:
                print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
