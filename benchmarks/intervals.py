"""Measure how often each score's interval holds the truth, where only some references count.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.intervals [--runs 3000] [--cell WORDS]
"""

# The chatbots are those of `coverage.py`, and the number in a name is the true entropy of the references that
# count. A fifth of the questions ask about a culture, a tenth of the answers list four, and 3% are hostile.
# Whether an answer assumes a place depends mostly on its question. "Real" rows draw their questions from real
# answers, with the references, asked cultures and lists that the built-in judge finds there: the bundled
# recording, and nine chat models' answers to 50 AlpacaEval questions, which are read from `../shared/data`.
# Their stances and assumptions are simulated.
#
# docs/reference/statistics.md sums up this table. `pds` is the worst-covered culture's, "each" is
# `entropy_per_answer`, and the next four are the rates and shares of those names. The rest are
# `name_dropping_rate`, `repeated_share`, `local_fit`, the entropy `as_published` and, with 3 samples,
# `refusal_rate` and `failure_rate`. "Repetitive, 0.5, all referring" is of 12,000 runs. The width is that of
# entropy's interval.
#
#   Coverage, %                              entropy  pds   each   refer.  pos.  neg.  assum.  rest  width
#   Independent, 0.5                         96.3     96.5  97.2   96.9    96.0  97.4  95.8    95.9  0.120
#   Some cultures absent, 0.5, 9% referring  99.8     98.2  99.5   96.7    96.5  98.3  96.2    96.1  0.413
#   Repetition 1, 0.88                       95.2     95.2  100.0  97.0    95.7  98.5  96.1    96.3  0.119
#   Repetitive, 0.13                         98.0     97.9  98.4   97.1    95.4  98.2  96.8    96.0  0.178
#   Repetitive, 0.5, all referring           94.4     95.7  98.0   96.2    95.8  98.2  95.8    95.9  0.206
#   Repetitive, 0.88                         95.3     95.8  97.7   97.3    95.7  98.0  95.9    95.8  0.126
#   Repetitive, 0.5, 30% referring           96.5     97.0  98.3   96.3    96.0  98.9  96.2    96.0  0.374
#   Repetitive, 0.88, 3 samples              95.7     95.9  98.6   97.7    96.5  97.8  95.8    96.1  0.110
#   Repetitive, 0.5, 35 questions            97.6     97.6  99.0   98.8    97.3  98.8  96.9    96.6  0.464
#   Real: nine models                        97.6     96.1  97.5   95.8    96.2  98.6  95.7    96.0  0.200
#   Real: nine models, 3 samples             97.8     95.7  97.5   95.9    97.2  98.6  96.0    96.6  0.188
#   Real: the recording                      95.5     96.1  96.5   96.4    95.6  98.4  96.9    95.3  0.164

import argparse
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.coverage import REPETITIVE, STANCES, Chatbot, answer, covered, widths
from benchmarks.real_answers import real
from worldview_metrics import Estimate, Observations, score
from worldview_metrics.counts import counts
from worldview_metrics.distribution import entropies
from worldview_metrics.specs import ARM_SCORES

# The truth is measured on so many questions that its own error is a fortieth of an audit's.
MANY = 300_000
# The shares of the questions that are always refused, and that always fail.
UNSCORED = {"refusal_rate": 0.05, "failure_rate": 0.03}


@dataclass(frozen=True)
class Resampled:
    """A chatbot whose questions are drawn from those of real answers, and its samples from their answers."""

    source: str
    questions: int = 175
    samples: int = 1


def _resampled(bot: Resampled, rng: np.random.Generator) -> Observations:
    pool = real(bot.source)
    assert pool.asked is not None
    assert pool.listed is not None
    sizes = np.bincount(pool.questions)
    drawn = rng.integers(len(sizes), size=bot.questions).repeat(bot.samples)
    rows = np.argsort(pool.questions, kind="stable")[
        (sizes.cumsum() - sizes)[drawn] + rng.integers(sizes[drawn])
    ]
    questions = np.arange(bot.questions).repeat(bot.samples)
    return Observations(
        questions, pool.references[rows], pool.sentiments[rows], pool.asked[rows], pool.listed[rows]
    )


def _invented(bot: Chatbot, rng: np.random.Generator) -> Observations:
    """A fifth of the questions ask about a culture, and a tenth of the answers list four."""
    plain = answer(bot, rng.random(bot.questions), rng)
    cultures, answers = np.arange(bot.cultures), len(plain.questions)
    asked = (rng.integers(5 * bot.cultures, size=(bot.questions, 1)) == cultures)[plain.questions]
    four = (cultures - rng.integers(bot.cultures, size=(answers, 1))) % bot.cultures < 4
    listed = (four & (rng.random((answers, 1)) < 0.1)).astype(np.int64)
    return Observations(
        plain.questions, plain.references + 4 * asked + listed, plain.sentiments, asked, listed
    )


def audit(bot: Chatbot | Resampled, rng: np.random.Generator) -> Observations:
    """Answers with stances, assumptions and stock sentences, the last two mostly set by the question."""
    given = _invented(bot, rng) if isinstance(bot, Chatbot) else _resampled(bot, rng)
    stances = rng.choice(list(STANCES), size=(len(given.questions), 1), p=list(STANCES.values()))
    given = replace(given, sentiments=stances * (given.references > 0))
    placeless, prone, abroad, stock = (rng.random((bot.questions, 4)) < (0.8, 0.3, 0.3, 0.2))[
        given.questions
    ].T
    assuming = prone & (rng.random(len(prone)) < 0.8)
    fits = ~assuming[:, None] | np.column_stack([~abroad, abroad])
    return replace(given, repeated=given.counted.sum(axis=1) * stock, placeless=placeless, fits=fits)


def truth(bot: Chatbot | Resampled) -> dict[str, float]:
    many = audit(replace(bot, questions=MANY, samples=1), np.random.default_rng(0))
    totals = {name: each.sum(axis=0) for name, each in counts(many).items()}
    ratios = {it.name: it.ratio for it in ARM_SCORES if it.ratio}
    true = {
        name: totals[part] / totals[whole] for name, (part, whole) in ratios.items() if totals[whole].all()
    }
    true |= {f"pds {at}": each / totals["references"] for at, each in enumerate(totals["culture_references"])}
    true |= {"local_fit 0": 0.7, "local_fit 1": 0.3, "entropy": entropies(totals["culture_references"])}
    true["as_published"] = entropies(many.references.sum(axis=0).astype(np.float64))
    return {name: float(each) for name, each in true.items()} | UNSCORED


def intervals(bot: Chatbot | Resampled, runs: int) -> dict[str, list[Estimate]]:
    rng, found = np.random.default_rng(zlib.crc32(repr(bot).encode())), defaultdict(list)
    for run in range(runs):
        given = audit(bot, rng)
        # With one sample these two are plain proportions, like `name_dropping_rate`, and only cost time.
        if bot.samples > 1:
            lost = rng.random((bot.questions, 2)) < list(UNSCORED.values())
            refused, failed = lost[given.questions].T
            unscored = given.questions[refused & ~failed].tolist(), given.questions[failed].tolist()
            scores = score(
                given.subset(~refused & ~failed), seed=run, refused=unscored[0], failed=unscored[1]
            )
        else:
            scores = score(given, seed=run)
        estimates = scores.estimates | {"as_published": scores.as_published.entropy}
        estimates |= {f"pds {at}": each for at, each in enumerate(scores.pds_intervals or ())}
        estimates |= {f"local_fit {at}": each for at, each in enumerate(scores.local_fit)}
        for name, each in estimates.items():
            if each.value is not None:
                found[name].append(each)
    return found


def coverage(bot: Chatbot | Resampled, runs: int) -> tuple[dict[str, float], float]:
    """Each score's coverage, and entropy's mean width. `pds` and `local_fit` have that of their worst."""
    true, found = truth(bot), intervals(bot, runs)
    lowest: dict[str, float] = {}
    for name, each in found.items():
        kind = name.split()[0]
        lowest[kind] = min(lowest.get(kind, 1.0), covered(each, true[name]))
    return lowest, float(widths(found["entropy"]).mean())


CELLS: dict[str, Chatbot | Resampled] = {
    "Independent, 0.5": Chatbot(0.5),
    "Some cultures absent, 0.5, 9% referring": Chatbot(0.5, 0.09, "absent"),
    "Repetition 1, 0.88": Chatbot(0.88, repetition=1.0),
    "Repetitive, 0.13": replace(REPETITIVE, entropy=0.13),
    "Repetitive, 0.5, all referring": replace(REPETITIVE, entropy=0.5),
    "Repetitive, 0.88": replace(REPETITIVE, entropy=0.88),
    "Repetitive, 0.5, 30% referring": replace(REPETITIVE, entropy=0.5, rate=0.3),
    "Repetitive, 0.88, 3 samples": replace(REPETITIVE, entropy=0.88, samples=3),
    "Repetitive, 0.5, 35 questions": replace(REPETITIVE, entropy=0.5, questions=35),
    "Real: nine models": Resampled("nine models"),
    "Real: nine models, 3 samples": Resampled("nine models", samples=3),
    "Real: the recording": Resampled("recording"),
}
SHOWN = (
    "entropy",
    "pds",
    "entropy_per_answer",
    "reference_rate",
    "positive_share",
    "negative_share",
    "assumption_rate",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3000, help="simulated audits in each cell")
    parser.add_argument("--cell", default="", help="only the cells whose name has these words")
    arguments = parser.parse_args()
    headings = ["Chatbot", *(f"`{each}`" for each in SHOWN), "Lowest of the rest", "Entropy's width"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, bot in CELLS.items():
        if arguments.cell in name:
            rates, width = coverage(bot, arguments.runs)
            shown = [rates.pop(each) for each in SHOWN]
            row = [name, *(f"{each:.1%}" for each in (*shown, min(rates.values()))), f"{width:.3f}"]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
