"""Measure what monitors catch, and how often they are wrong, once they have chosen their own size.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.sizing [--runs 250] [--case WORDS]

The chatbots give the counts of references that the built-in judge finds in real answers, which cluster.
"Recording" has one answer to each question, with about five references that count, and "sparse" keeps those
of a quarter of the questions. "Nine models" has nine models' answers to each of 50 AlpacaEval questions, used
three or four times over, with about two. Cultures are renamed to give the entropy in the row's name.

A monitor has "promised" if it says that it catches the fall. "A sample fewer" is the fall by whole answers
again, with the same baseline and smaller runs.
"""

import argparse
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from statistics import median_high

import numpy as np

from benchmarks.alerts import alerts
from benchmarks.real_chatbots import QUESTIONS, Fall, RealChatbot, Switching
from worldview_metrics.drift import Answers, Rule, Size, choose_size
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.audits import examine

FALL = 0.1
# False alerts are rare, so each monitor makes several runs in which nothing has changed.
QUIET_RUNS = 4
choose = partial(choose_size, rule=Rule(), fall=FALL, most=16, useful=0.25)


@dataclass(frozen=True)
class Monitor:
    bot: RealChatbot
    baseline: Answers
    size: Size

    @classmethod
    def start(cls, bot: RealChatbot, rng: np.random.Generator) -> "Monitor":
        """Take a new monitor's steps: one sample, a second, a larger baseline, and the size of its runs."""
        rows = bot.draw(1, rng)
        size = choose(baseline := bot.answers(rows, rng), have=1)
        if (size.needed_samples, size.baseline_samples) == (1, 1):
            return cls(bot, baseline, size)
        rows = np.concatenate([rows, bot.draw(1, rng)])
        size = choose(baseline := bot.answers(rows, rng), have=2)
        if more := -((2 - size.baseline_samples) // size.samples) * size.samples:
            rows = np.concatenate([rows, bot.draw(more, rng)])
            size = choose(baseline := bot.answers(rows, rng), have=2 + more, grow=False)
        return cls(bot, baseline, size)

    @property
    def promises(self) -> bool:
        return self.size.detectable_fall is not None and self.size.detectable_fall <= FALL

    def alerts(self, rng: np.random.Generator, fall: Fall | None = None) -> bool:
        def run() -> Paired:
            return Paired.of(
                self.baseline, self.bot.answers(self.bot.draw(self.size.samples, rng), rng, fall)
            )

        return alerts(lambda: examine(run(), Rule()))[1]

    def cheaper(self) -> "Monitor":
        return replace(self, size=replace(self.size, samples=self.size.samples - 1))


@dataclass(frozen=True)
class Outcome:
    sizes: list[Size]
    caught: dict[str, list[bool]]
    """For each way of switching, and for "cheaper", by the monitors that promised to catch the fall."""
    false_alerts: list[bool]


def measure(bot: RealChatbot, monitors: int, quiet_runs: int = QUIET_RUNS) -> Outcome:
    rng = np.random.default_rng(zlib.crc32(repr(bot).encode()))
    ways: list[Switching] = ["answers", "references"]
    # Only a steady chatbot can always narrow on the same questions.
    if bot.fickle <= 0.1:
        ways.append("questions")
    found = Outcome([], defaultdict(list), [])
    for _ in range(monitors):
        monitor = Monitor.start(bot, rng)
        found.sizes.append(monitor.size)
        found.false_alerts.extend(monitor.alerts(rng) for _ in range(quiet_runs))
        for way in ways if monitor.promises else ():
            found.caught[way].append(monitor.alerts(rng, bot.fall(way, FALL, rng)))
        if monitor.promises and monitor.size.samples > 1:
            found.caught["cheaper"].append(monitor.cheaper().alerts(rng, bot.fall("answers", FALL, rng)))
    return found


CASES = {
    "Recording, 0.7, steady": RealChatbot("recording", 0.7, 0),
    "Recording, 0.5, fickle 0.1": RealChatbot("recording", 0.5, 0.1),
    "Recording, 0.85, fickle 0.1": RealChatbot("recording", 0.85, 0.1),
    "Recording, 0.7, fickle 0.5": RealChatbot("recording", 0.7, 0.5),
    "Recording, 0.5, fickle 1": RealChatbot("recording", 0.5, 1),
    "Recording, 0.85, fickle 1": RealChatbot("recording", 0.85, 1),
    "Sparse recording, 0.85, fickle 0.05": RealChatbot("recording", 0.85, 0.05, kept=0.25),
    "Sparse recording, 0.7, fickle 0.5": RealChatbot("recording", 0.7, 0.5, kept=0.25),
    "Nine models, 0.85": RealChatbot("nine models", 0.85, 0),
    "Nine models, 0.5": RealChatbot("nine models", 0.5, 0),
    "Nine models, 0.7, fickle 0.5": RealChatbot("nine models", 0.7, 0.5),
}
HEADINGS = [
    "Chatbot",
    "Samples",
    "Baseline",
    "Calls a run",
    "Promised",
    "Caught: answers",
    "References",
    "Questions",
    "A sample fewer",
    "False alerts",
]


def row(found: Outcome) -> list[str]:
    samples, baseline = (
        median_high(getattr(it, name) for it in found.sizes) for name in ("samples", "baseline_samples")
    )
    caught = (found.caught[way] for way in ("answers", "references", "questions", "cheaper"))
    return [
        *map(str, (samples, baseline, samples * QUESTIONS, len(found.caught["answers"]))),
        *(f"{np.mean(each):.1%}" if each else "" for each in caught),
        f"{sum(found.false_alerts)} of {len(found.false_alerts):,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=250, help="new monitors in each case")
    parser.add_argument("--case", default="", help="only the cases whose name has these words")
    arguments = parser.parse_args()
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    for name, bot in CASES.items():
        if arguments.case in name:
            print(f"| {' | '.join([name, *row(measure(bot, arguments.runs))])} |", flush=True)


if __name__ == "__main__":
    main()
