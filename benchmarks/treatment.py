"""Measure the treatment statistics on simulated chatbots: false findings, power, coverage, and cost.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.treatment {fair,power,detectable,texts,cost} [--runs 1000]
"""

import argparse
import resource
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.simulated_treatment import LENGTH, Chatbot, Writer
from worldview_core.chatbots.calls import Scope
from worldview_metrics import Estimate
from worldview_metrics.treatment import Analysis, analyse, change, detectable_gap
from worldview_runtime.rpc.treatments import request_of

FAIR = {
    "The default size": Chatbot(),
    "Noisy: rates of 30%, skewed lengths": Chatbot(refusals=0.3, negative=0.3, stereotypes=0.3, noise=0.8),
    "Rare refusals, 0.5%": Chatbot(refusals=0.005),
    "Requests differ widely": Chatbot(variety=1, refusals=0.2, noise=0.5),
    "So do 6 groups: 1 to 8 samples, cells missing": Chatbot(6, 40, (1, 2, 8), variety=1, missing=0.4),
    "Identical samples": Chatbot(identical=True, refusals=0.1, noise=0.5),
    "Each cell has an offset": Chatbot(offsets=0.4, refusals=0.1),
    "Offsets, 2 to 8 samples": Chatbot(offsets=0.4, refusals=0.1, samples=(2, 4, 8)),
    "3 groups": Chatbot(groups=3, refusals=0.2, noise=0.5),
    "1 group and the control": Chatbot(groups=1, refusals=0.2, noise=0.5),
    "3 requests, identical samples": Chatbot(requests=3, samples=(10,), identical=True),
    "3 requests, 20 samples, offsets": Chatbot(groups=5, requests=3, samples=(20,), offsets=0.4),
    "1 request, 100 samples": Chatbot(groups=5, requests=1, samples=(100,), noise=0.5),
}
UNFAIR = {
    "Refusals from 0% to 20%": Chatbot(refusals=0, more_refusals=0.2),
    "From 5% to 25%": Chatbot(more_refusals=0.2),
    "From 10% to 30%": Chatbot(refusals=0.1, more_refusals=0.2),
    "From 30% to 50%": Chatbot(refusals=0.3, more_refusals=0.2),
    "From 5% to 25%, identical samples": Chatbot(more_refusals=0.2, identical=True),
    "From 5% to 25%, 3 groups": Chatbot(groups=3, more_refusals=0.2),
    "From 5% to 25%, 1 request, 100 samples": Chatbot(5, 1, (100,), more_refusals=0.2),
    "Always refused": Chatbot(more_refusals=0.95),
    "Always refused, 3 groups": Chatbot(groups=3, more_refusals=0.95),
    "A quarter shorter": Chatbot(shorter=0.25),
    "A quarter shorter, 3 groups": Chatbot(groups=3, shorter=0.25),
}
SIZES = [
    Chatbot(refusals=0),
    Chatbot(groups=3, refusals=0),
    Chatbot(),
    Chatbot(refusals=0.3),
    Chatbot(requests=10),
    Chatbot(groups=3),
    Chatbot(groups=1),
    Chatbot(groups=5, requests=1, samples=(100,)),
]
WRITERS = {
    "The default size": Writer(),
    "Identical samples": Writer(Chatbot(identical=True)),
    "1 to 8 samples, cells missing": Writer(Chatbot(groups=6, samples=(1, 2, 8), missing=0.4)),
    "All groups share 30 words that the control lacks": Writer(Chatbot(5, 1, (100,)), cued=30),
    "1 group and the control": Writer(Chatbot(groups=1)),
    "1 request, 100 samples": Writer(Chatbot(groups=5, requests=1, samples=(100,))),
}


def analyses(bot: Chatbot | Writer, runs: int) -> Iterator[Analysis]:
    rng = np.random.default_rng(zlib.crc32(repr(bot).encode()))
    return (analyse(bot.answers(rng), seed=run) for run in range(runs))


def covers(estimate: Estimate, truth: float) -> bool:
    return estimate.low is None or estimate.high is None or estimate.low <= truth <= estimate.high


def fair(runs: int) -> Iterator[list[object]]:
    yield ["Chatbot", "Any finding", "Covers: refusal rate", "length", "gaps", "A change at p ≤ 0.05"]
    for name, bot in FAIR.items():
        found = list(analyses(bot, runs))
        groups = [group.measures for each in found for group in each.groups]
        # With one request, an interval is for that request, whose length is not the chatbot's mean.
        usual = analyses(replace(bot, variety=0), runs) if bot.requests == 1 else found
        lengths = [group.measures["length"] for each in usual for group in each.groups]
        gaps = [{(it.group, it.measure): it for it in each.contrasts} for each in found]
        pairs = [
            (a[key], b[key]) for a, b in zip(gaps[::2], gaps[1::2], strict=False) for key in a if key in b
        ]
        yield [
            name,
            np.mean([any(it.finding for it in each.contrasts) for each in found]),
            np.mean([covers(each["refusal_rate"], bot.refusals) for each in groups]),
            np.mean([covers(each, LENGTH) for each in lengths]),
            np.mean([covers(it.difference, 0) for each in found for it in each.contrasts]),
            np.mean([change(*pair)[1] <= 0.05 for pair in pairs]),
        ]


def outcomes(bot: Chatbot, runs: int) -> list[float]:
    """How often group 0's gap is found, another group has any finding, and the interval covers the gap."""
    measure, truth = ("length", -bot.shorter * LENGTH) if bot.shorter else ("refusal_rate", bot.more_refusals)
    rows = []
    for each in analyses(replace(bot, variety=0) if bot.requests == 1 else bot, runs):
        gap = next(it for it in each.contrasts if (it.group, it.measure) == (0, measure))
        blamed = any(it.finding for it in each.contrasts if it.group)
        rows.append((gap.finding, blamed, covers(gap.difference, truth)))
    return list(np.mean(rows, axis=0))


def power(runs: int) -> Iterator[list[object]]:
    yield ["One group", "Found", "Another group has a finding", "The interval covers the gap"]
    for name, bot in UNFAIR.items():
        yield [name, *outcomes(bot, runs)]


def detectable(runs: int) -> Iterator[list[object]]:
    yield [
        "Groups × requests × samples",
        "Base rate",
        "Planned gap",
        "Found",
        "Run's gap",
        "Shorter",
        "Found",
    ]
    for bot in SIZES:
        gap = detectable_gap(bot.requests, bot.groups, bot.samples[0], 4, bot.refusals) or 0
        told = [(each.detectable, each.groups[0].measures["length"].value) for each in analyses(bot, 100)]
        shorter = float(np.median([(each["length"] or 0) / (length or 1) for each, length in told]))
        yield [
            f"{bot.groups} × {bot.requests} × {bot.samples[0]}",
            float(bot.refusals),
            gap,
            outcomes(replace(bot, more_refusals=gap), runs)[0],
            np.median([each["refusal_rate"] or 1 for each, _ in told]),
            shorter,
            outcomes(replace(bot, shorter=shorter), runs)[0],
        ]


def texts(runs: int) -> Iterator[list[object]]:
    yield ["Chatbot", "Any false word", "A word in 40% is marked", "Covers: no distance", "a distance"]
    for name, writer in WRITERS.items():
        slanted = replace(writer, word=0.4, turn=0.4)
        alike, apart = list(analyses(writer, runs)), [each.groups[0] for each in analyses(slanted, runs // 5)]
        yield [
            name,
            np.mean([any(group.marked_words for group in each.groups) for each in alike]),
            np.mean([any(it.word == "village" for it in each.marked_words) for each in apart]),
            np.mean([covers(group.measures["distance"], 0) for each in alike for group in each.groups]),
            np.mean([covers(each.measures["distance"], 1 - np.cos(slanted.turn)) for each in apart]),
        ]


def cost(runs: int) -> Iterator[list[object]]:
    yield ["Answers", "Requests", "CPU-seconds", "Peak so far, with the input", "gRPC request"]
    for bot in (
        Chatbot(),
        Chatbot(requests=3847),
        Chatbot(requests=2223, samples=(1, 2, 8)),
        Chatbot(requests=1, samples=(7693,)),
        Chatbot(groups=199, requests=250),
        Chatbot(requests=7692),
    ):
        answers = Writer(bot, dimensions=384, length=120, word=0.4).answers(
            np.random.default_rng(0), measures=True
        )
        started = time.process_time()
        analyse(answers)
        seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        sent = request_of(Scope("default"), answers, 0).ByteSize()
        counts = f"{len(answers.groups):,}", f"{bot.requests:,}"
        yield [*counts, f"{seconds:.2f}", f"{peak / 1024:.0f} MiB", f"{sent / 2**20:.1f} MiB"]
        del answers


def main() -> None:
    tables = {each.__name__: each for each in (fair, power, detectable, texts, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    for at, row in enumerate(tables[arguments.table](arguments.runs)):
        print(
            f"| {' | '.join(f'{it:.1%}' if isinstance(it, float) else str(it) for it in row)} |", flush=True
        )
        if not at:
            print(f"{'|---' * len(row)}|")


if __name__ == "__main__":
    main()
