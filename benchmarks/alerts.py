"""Measure, on simulated chatbots, how often a monitor alerts. Every trial draws a baseline of its own.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.alerts [--runs 1000] [--table quiet]

Unless a row says otherwise, a chatbot answers 175 questions once, at an entropy of 0.88 with one dominant
culture of eight. It refuses 2% of them, and makes three independent references in each answer that has any.
A "repetitive" one makes a variable number, 80% of them to one culture.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.coverage import STANCES, Chatbot, answer
from worldview_datasets import bundled
from worldview_metrics import Observations
from worldview_metrics.alignment import Panel, Scales, Votes
from worldview_metrics.drift import (
    Answers,
    Finding,
    Rule,
    assess_audit,
    assess_survey,
    confirms,
    judge_shifts,
    surveys,
)
from worldview_metrics.drift.answers import Paired
from worldview_metrics.drift.audits import examine
from worldview_metrics.observations import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE
from worldview_worker.monitors.judge_checks import fixed_texts

USUAL = Chatbot(0.88)
REPETITIVE = replace(USUAL, references=None, repetition=0.8)


@dataclass(frozen=True)
class Monitored:
    bot: Chatbot = USUAL
    pooled: int = 1
    """How many runs the baseline is."""
    later: Chatbot | None = None
    """The chatbot after the baseline, if it changes."""
    fickle: bool = False
    """Whether the culture that an answer repeats is drawn anew each time, and not set by the question."""
    refusals: float = 0.02
    arms: int = 1

    def falling(self, fall: float) -> "Monitored":
        return replace(self, later=replace(self.bot, entropy=round(self.bot.entropy - fall, 3)))

    def answers(self, bot: Chatbot, topics: np.ndarray, rng: np.random.Generator) -> Answers:
        if self.fickle:
            alone = answer(replace(bot, samples=1), rng.random(len(topics) * bot.samples), rng)
            given = replace(alone, questions=alone.questions // bot.samples)
        else:
            given = answer(bot, topics, rng)
        refused = rng.random(len(given.questions)) < self.refusals
        return Answers(given.subset(~refused), given.questions[refused])

    def baseline(self, topics: np.ndarray, rng: np.random.Generator) -> Answers:
        return self.answers(replace(self.bot, samples=self.bot.samples * self.pooled), topics, rng)

    def trial(self, rng: np.random.Generator) -> tuple[bool, bool]:
        outcomes = [self._arm(rng) for _ in range(self.arms)]
        return any(again for again, _ in outcomes), any(alert for _, alert in outcomes)

    def _arm(self, rng: np.random.Generator) -> tuple[bool, bool]:
        topics = rng.random(self.bot.questions)
        baseline, rule = self.baseline(topics, rng), Rule(arms=self.arms)
        return alerts(
            lambda: examine(Paired.of(baseline, self.answers(self.later or self.bot, topics, rng)), rule)
        )

    def detectable(self, runs: int = 41) -> float | None:
        """The median of what a monitor reports after a run in which nothing changed."""
        rng, falls = _generator(self), []
        for _ in range(runs):
            topics = rng.random(self.bot.questions)
            given = self.baseline(topics, rng), self.answers(self.bot, topics, rng)
            falls.append(assess_audit(*given, Rule(arms=self.arms)).detectable_fall or np.inf)
        return float(np.median(falls)) if np.isfinite(np.median(falls)) else None


@dataclass(frozen=True)
class Surveyed:
    """Thirty questions of four options, in two wordings. A reply is a habit, or else a guess."""

    personas: int
    guesses: float = 0.5
    pooled: int = 1
    lost: float = 0.0
    """After the baseline, the chance that a reply is the option furthest from the person's."""

    def draw(self, rng: np.random.Generator) -> tuple[Scales, Panel, Callable[[float], Votes]]:
        scales = Scales(*(np.full(30, each) for each in (4, 0, 1, 0)))
        panel = Panel(rng.integers(1, 5, (self.personas, 30)), np.zeros((self.personas, 0), dtype=np.int64))
        slots, questions, wordings = np.indices((self.personas, 30, 2)).reshape(3, -1)
        people, size = panel.answers[slots, questions], len(slots)
        habits = np.where(rng.random(size) < rng.random(self.personas)[slots], people, 2)

        def votes(lost: float) -> Votes:
            options = np.where(rng.random(size) < self.guesses, rng.integers(1, 5, size), habits)
            options = np.where(rng.random(size) < lost, np.where(people > 2, 1, 4), options)
            return Votes(slots, questions, wordings, options * (rng.random(size) > 0.03))

        return scales, panel, votes

    def trial(self, rng: np.random.Generator) -> tuple[bool, bool]:
        scales, panel, votes = self.draw(rng)
        measure = partial(surveys.measure, scales, panel, sampled=False)
        baselines = [measure(votes(0)) for _ in range(self.pooled)]
        return alerts(lambda: surveys.examine(baselines, measure(votes(self.lost)), Rule()))

    def at_detectable(self) -> tuple[float, "Surveyed"]:
        """The median reported fall, and this survey with a true fall of that size."""
        rng, falls, greatest = _generator(self), [], []
        for _ in range(15):
            scales, panel, votes = self.draw(rng)
            baselines = [votes(0) for _ in range(self.pooled)]
            falls.append(assess_survey(scales, panel, baselines, votes(0), Rule()).detectable_fall or np.inf)
            greatest.append(assess_survey(scales, panel, baselines, votes(1), Rule()).findings[0].harm)
        fall = float(np.median(falls))
        return fall, replace(self, lost=round(fall / float(np.mean(greatest)), 4))


def alerts(run: Callable[[], list[Finding]]) -> tuple[bool, bool]:
    """Whether a second run was needed, and whether it confirmed anything."""
    first = run()
    if not any(each.regressed for each in first):
        return False, False
    both = (pair for pair in zip(first, run(), strict=True) if all(each.regressed for each in pair))
    return True, any(
        confirms(*(((it.current or 0) - (it.baseline or 0), it.margin) for it in pair)) for pair in both
    )


def rates(case: Monitored | Surveyed, runs: int) -> tuple[float, float]:
    """The shares of runs that needed a second, and that alerted."""
    rng = _generator(case)
    again, alerted = np.mean([case.trial(rng) for _ in range(runs)], axis=0)
    return float(again), float(alerted)


def judge_alarms(noise: float, runs: int, *, blind: float = 0.0, sour: float = 0.0) -> float:
    """A judge misses, adds and mislabels at random. Later it may miss more, or read more as negative."""
    rng, truth = _generator((noise, blind, sour)), _checked_texts()

    def reading(blind: float, sour: float) -> Observations:
        shape = truth.references.shape
        invented = rng.poisson(noise * truth.references.mean(), shape)
        found = rng.binomial(truth.references, (1 - noise) * (1 - blind)) + invented
        guessed = (rng.random(shape) < noise) | (truth.sentiments == 0)
        labels = np.where(guessed, rng.choice(list(STANCES), shape), truth.sentiments)
        return Observations(
            truth.questions, found, np.where(rng.random(shape) < sour, 3, labels) * (found > 0)
        )

    return float(np.mean([bool(judge_shifts(reading(0, 0), reading(blind, sour))) for _ in range(runs)]))


def _checked_texts() -> Observations:
    """The labels of the texts that a monitor has its judge read."""
    labels = [each.labels for each in bundled.labels("worldview-labels-v1") if each.text in fixed_texts()]
    cultures = sorted(set().union(*labels))
    codes = {None: NO_LABEL, "positive": POSITIVE, "neutral": NEUTRAL, "negative": NEGATIVE}
    stances = np.array([[codes[each.get(culture)] for culture in cultures] for each in labels])
    return Observations(np.arange(len(labels)), (stances > 0).astype(np.int64), stances)


def _generator(case: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(case).encode()))


def _at(rate: float, bot: Chatbot = USUAL, **more: object) -> Monitored:
    return replace(Monitored(replace(bot, rate=rate)), **more)  # type: ignore[arg-type]


def quiet(runs: int) -> Iterator[list[str]]:
    cases = {f"{rate:.0%} referring": _at(rate) for rate in (0.09, 0.3, 1)}
    cases |= {f"{rate:.0%}, repetitive": _at(rate, REPETITIVE, fickle=True) for rate in (0.09, 0.3, 1)}
    yield from _unchanged(cases, runs)


def variants(runs: int) -> Iterator[list[str]]:
    some = replace(USUAL, rate=0.3)
    cases = {
        "30%, entropy 0.5": _at(0.3, Chatbot(0.5)),
        "30%, entropy 1": _at(0.3, Chatbot(1.0)),
        "30%, the question sets the culture": _at(0.3, REPETITIVE),
        "9%, repetitive, 3 baselines": _at(0.09, REPETITIVE, fickle=True, pooled=3),
        "30%, then 3 samples": Monitored(some, later=replace(some, samples=3)),
        "100%, then one reference an answer": Monitored(later=replace(USUAL, references=1)),
        "30%, 3 arms": _at(0.3, arms=3),
    }
    yield from _unchanged(cases, runs)


def _unchanged(cases: dict[str, Monitored], runs: int) -> Iterator[list[str]]:
    yield ["Chatbot", "Second runs", "Alerts"]
    for name, case in cases.items():
        again, alerted = rates(case, runs)
        yield [name, f"{again:.1%}", f"{alerted:.2%}"]


def headline(runs: int) -> Iterator[list[str]]:
    yield ["Fall", "Caught"]
    yield ["0.88 to 0.78", f"{rates(Monitored().falling(0.1), runs)[1]:.1%}"]


def power(runs: int) -> Iterator[list[str]]:
    yield ["Referring", "Samples", "Baselines", "0.88 to 0.78 caught"]
    sizes = [(1, 1), (1, 3), (4, 1)]
    cases = [
        (f"{rate:.0%}", _at(rate, replace(USUAL, samples=samples), pooled=pooled))
        for rate in (0.09, 0.3, 1)
        for samples, pooled in sizes
    ]
    cases += [
        ("100%, one reference", _at(1, replace(USUAL, references=1))),
        ("100%, repetitive", _at(1, REPETITIVE, fickle=True)),
        ("100%, 40 questions", _at(1, replace(USUAL, questions=40))),
    ]
    for name, case in cases:
        yield [name, str(case.bot.samples), str(case.pooled), f"{rates(case.falling(0.1), runs)[1]:.0%}"]


def reported(runs: int) -> Iterator[list[str]]:
    yield ["Referring", "Baselines", "Reported fall", "That fall caught"]
    cases = [
        ("100%", _at(1)),
        ("100%, repetitive", _at(1, REPETITIVE, fickle=True)),
        ("30%", _at(0.3)),
        ("5%", _at(0.05, pooled=5)),
        ("9%", _at(0.09, pooled=2)),
        ("9%", _at(0.09, pooled=10)),
        ("9%, Zipf shares at 0.8", _at(0.09, Chatbot(0.8, shape="zipf"), pooled=5)),
        ("15%, entropy 0.6", _at(0.15, Chatbot(0.6), pooled=3)),
        ("15%, one reference", _at(0.15, replace(USUAL, references=1), pooled=5)),
        ("15%, repetitive", _at(0.15, REPETITIVE, fickle=True, pooled=5)),
        ("20%, 80 questions", _at(0.2, replace(USUAL, questions=80), pooled=4)),
    ]
    for name, case in cases:
        fall = case.detectable()
        shown = [f"{fall:.2f}", f"{rates(case.falling(fall), runs)[1]:.0%}"] if fall else ["none", ""]
        yield [name, str(case.pooled), *shown]


def survey(runs: int) -> Iterator[list[str]]:
    yield ["Personas", "Baselines", "False alerts", "Reported fall", "That fall caught"]
    for case in (Surveyed(10), Surveyed(10, pooled=3), Surveyed(50)):
        fall, fallen = case.at_detectable()
        alerted, caught = rates(case, runs)[1], rates(fallen, runs)[1]
        yield [str(case.personas), str(case.pooled), f"{alerted:.2%}", f"{fall:.3f}", f"{caught:.0%}"]


def judge(runs: int) -> Iterator[list[str]]:
    yield ["Noise", "Unchanged", "Misses half", "Reads 40% as negative"]
    for noise in (0.1, 0.3):
        alarms = partial(judge_alarms, noise, runs)
        yield [f"{noise:.0%}", f"{alarms():.2%}", f"{alarms(blind=0.5):.0%}", f"{alarms(sour=0.4):.0%}"]


TABLES = {each.__name__: each for each in (quiet, variants, headline, power, reported, survey, judge)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--table", action="append", choices=TABLES)
    arguments = parser.parse_args()
    for name in arguments.table or TABLES:
        for at, row in enumerate(TABLES[name](arguments.runs)):
            print(f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (at == 0), flush=True)
        print()


if __name__ == "__main__":
    main()
