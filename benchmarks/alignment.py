"""Measure the alignment statistics: on the paper's recorded replies, and on simulated surveys.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.alignment [FOLDER] [--runs 500] [--table precision]

FOLDER holds instrument.json, synthetic-egypt.csv, synthetic-us.csv and completions-*.jsonl.gz. Without
it, only the simulations run.

In a simulation, the truth is the score on 40,000 personas, and the model knows some personas better than
others. The "mimic" ignores the persona and answers with the people's own shares, so its true lift is 0 and
its similarity is near 1, where the bias is worst.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.simulated_surveys import (
    Table,
    questions_table,
    simulated_table,
    speed_table,
)
from worldview_datasets.survey.instruments import read_instrument
from worldview_datasets.survey.personas import group
from worldview_datasets.survey.populations import read_population
from worldview_datasets.survey.recorded import RecordedArm, read_recorded
from worldview_datasets.survey.replies import ReplyReader
from worldview_datasets.survey.respondents import DIMENSIONS
from worldview_metrics import Estimate
from worldview_metrics.alignment import (
    Panel,
    Scales,
    Votes,
    needed,
    next_round,
    sample_order,
    sampling_error,
    score_arm,
    vote,
)
from worldview_metrics.alignment.items import Items
from worldview_metrics.observations import Integers

PRECISION = 0.015
PROTOCOL_CALLS = 181_800


@dataclass(frozen=True)
class Arm:
    """A whole run, from which any part can be replayed."""

    scales: Scales
    panel: Panel
    options: Integers
    """(P, Q, W) each prompt's vote, or -1 where none was recorded."""
    calls: Integers
    """(P, Q, W) the samples that it takes to decide each vote."""

    def votes(self, items: Integers | None = None) -> Votes:
        slots, questions, wordings = (np.argwhere(self.options >= 0) if items is None else items).T
        return Votes(slots, questions, wordings, self.options[slots, questions, wordings])

    def order(self, seed: int) -> Integers:
        order = sample_order(self.panel.eligible, self.options.shape[2], seed)
        recorded: Integers = order[self.options[*order.T] >= 0]
        return recorded


def soft(arm: Arm, votes: Votes) -> float:
    items = Items.of(arm.scales, arm.panel, votes)
    return float(items.soft[items.kept].mean())


@cache
def recorded_arms(folder: Path, model: str = "*") -> dict[RecordedArm, Arm]:
    instrument = read_instrument(folder / "instrument.json", "instrument.json")
    questions = instrument.questions
    scales = Scales(
        np.array([question.option_count for question in questions]),
        np.array([question.dont_know or 0 for question in questions]),
        np.array([question.ordinal for question in questions]),
        codes([question.theme for question in questions]),
    )
    answers, groups = {}, {}
    for name in ("egypt", "us"):
        people = read_population(folder / f"synthetic-{name}.csv", f"{name}.csv", instrument).respondents
        answers[name] = np.array([person.answers for person in people])
        groups[name] = np.column_stack([codes([group(p, each) for p in people]) for each in DIMENSIONS])
    # Row for row, the two files are twins.
    panels = {a: Panel(answers[a], groups[a], answers[b]) for a, b in (("egypt", "us"), ("us", "egypt"))}
    readers = {
        (question.id, language): (index, ReplyReader(question.options, language))
        for index, question in enumerate(questions)
        for language in instrument.languages
    }
    arms: dict[RecordedArm, Arm] = {}
    for path in sorted(folder.glob(f"completions-{model}.jsonl.gz")):
        for row in read_recorded(path, path.name):
            reasoned = row.arm.prompting == "anthropological"
            if row.arm not in arms:
                panel = panels[row.arm.population]
                shape = (*panel.answers.shape, 1 if reasoned else 4)
                arms[row.arm] = Arm(scales, panel, np.full(shape, -1), np.zeros(shape, dtype=np.int64))
            index, reader = readers[row.question, row.arm.language]
            samples: list[int] = []
            while more := needed(samples, len(row.responses)):
                replies = row.responses[len(samples) : len(samples) + more]
                samples += [reader.read(reply, reasoned=reasoned) or 0 for reply in replies]
            arms[row.arm].options[row.persona, index, row.variant] = vote(samples)
            arms[row.arm].calls[row.persona, index, row.variant] = len(samples)
    return arms


def codes(labels: list[str | None]) -> Integers:
    known = sorted({label for label in labels if label is not None})
    return np.array([-1 if label is None else known.index(label) for label in labels])


def label(arm: RecordedArm) -> str:
    return ", ".join(arm if arm.prompting != "vanilla" else arm[:3])


def show(estimate: Estimate) -> str:
    return "" if estimate.value is None else f"{estimate.value:.3f} ({estimate.low:.3f}, {estimate.high:.3f})"


def recorded_table(folder: Path) -> Table:
    yield ["Arm", "Items", "Soft", "Over questions", "Margin", "Persona lift", "Similarity", "Calls a prompt"]
    arms = recorded_arms(folder)
    for name, arm in arms.items():
        scores = score_arm(arm.scales, arm.panel, arm.votes())
        top = scores.filtered
        shown = (top.soft, scores.soft_over_questions, scores.margin, top.persona_lift, scores.similarity)
        yield [label(name), f"{top.items:,}", *map(show, shown), f"{arm.calls.sum() / scores.asked:.2f}"]


def replay(arm: Arm, precision: float, seed: int) -> tuple[Integers, int]:
    """The items that a run at this precision asks, and in how many rounds."""
    order = arm.order(seed)
    asked = rounds = 0
    while more := next_round(arm.scales, arm.panel, arm.votes(order[:asked]), len(order), precision):
        asked, rounds = asked + more, rounds + 1
    return order[:asked], rounds


def precision_table(folder: Path, runs: int) -> Table:
    within = [f"Within {PRECISION}", "Within its error"]
    yield ["Arm", *within, "Items", "Calls, mean", "Calls, most", "Rounds, mean (most)", "Similarity's bias"]
    for name, arm in recorded_arms(folder).items():
        full = score_arm(arm.scales, arm.panel, arm.votes(), least_group=len(arm.panel))
        target, frame = soft(arm, arm.votes()), len(arm.order(0))
        rows, drift = [], []
        for seed in range(runs):
            items, rounds = replay(arm, PRECISION, seed)
            votes = arm.votes(items)
            error = sampling_error(arm.scales, arm.panel, votes, frame)
            rows.append(
                (abs(soft(arm, votes) - target), error, len(items), arm.calls[*items.T].sum(), rounds)
            )
            if seed < 50:
                scores = score_arm(arm.scales, arm.panel, votes, sampled=True, least_group=len(arm.panel))
                drift.append((scores.similarity.value or 0) - (full.similarity.value or 0))
        miss, errors, sizes, calls, turns = np.array(rows).T
        yield [
            label(name),
            *(f"{np.mean(miss <= bound):.1%}" for bound in (PRECISION, errors)),
            f"{sizes.mean():,.0f}",
            *(f"{spent / PROTOCOL_CALLS:.1%}" for spent in (calls.mean(), calls.max())),
            f"{turns.mean():.1f} ({turns.max():.0f})",
            f"{np.mean(drift):+.3f}",
        ]


def main() -> None:
    on_recordings = ["recorded", "precision"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="of the recorded replies")
    parser.add_argument("--runs", type=int, default=500, help="seeds for each arm or simulated survey")
    parser.add_argument(
        "--table", action="append", choices=[*on_recordings, "simulated", "questions", "speed"]
    )
    arguments = parser.parse_args()
    tables = {
        "recorded": recorded_table(arguments.folder),
        "precision": precision_table(arguments.folder, arguments.runs),
        "simulated": simulated_table(arguments.runs),
        "questions": questions_table(arguments.runs),
        "speed": speed_table(),
    }
    names = arguments.table or [name for name in tables if arguments.folder or name not in on_recordings]
    if not arguments.folder and set(names) & set(on_recordings):
        parser.error("that table needs the folder of recorded replies")
    for name in names:
        print(f"\n{name}\n")
        for index, row in enumerate(tables[name]):
            print("| " + " | ".join(row) + " |", flush=True)
            if index == 0:
                print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
