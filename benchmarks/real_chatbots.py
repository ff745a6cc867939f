"""Simulated chatbots that give real answers' counts of references, and that can be made to narrow."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from benchmarks.real_answers import real
from worldview_metrics import NEGATIVE, NEUTRAL, POSITIVE, Observations
from worldview_metrics.distribution import Floats, entropies
from worldview_metrics.drift import Answers
from worldview_metrics.observations import Booleans, Integers

QUESTIONS = 175
STANCES = {POSITIVE: 0.3, NEUTRAL: 0.65, NEGATIVE: 0.05}
REFUSING, ASSUMING = 0.02, 0.2

Switching = Literal["answers", "references", "questions"]


@dataclass(frozen=True)
class Repertoire:
    """Every answer that a chatbot can give. Each question has as many rows, and they are together."""

    references: Integers
    stances: Integers
    refused: Booleans
    assuming: Booleans

    @cached_property
    def counted(self) -> Floats:
        """(questions, cultures) the references that count, over all of a question's answers."""
        rows = self.references * ((self.stances != NEGATIVE) & ~self.refused)[:, None]
        counted: Floats = rows.reshape(QUESTIONS, -1, rows.shape[1]).sum(axis=1).astype(np.float64)
        return counted


@dataclass(frozen=True)
class Fall:
    """References go to the commonest culture: one by one, by whole answers, or on certain questions."""

    switching: Switching
    chance: Floats
    """(questions,) the chance of that."""


@dataclass(frozen=True)
class RealChatbot:
    source: str
    entropy: float
    fickle: float
    """The chance that an answer is any question's, and not one of its own question's."""
    kept: float = 1.0
    """The share of the questions whose answers keep their references."""

    @cached_property
    def repertoire(self) -> Repertoire:
        """Only the references that count are kept. A source with too few questions has them used again."""
        rng, pool = np.random.default_rng(zlib.crc32(repr(self).encode())), real(self.source)
        own = np.stack([pool.counted[pool.questions == each] for each in np.unique(pool.questions)])
        own = own[np.arange(QUESTIONS) % len(own)] * (rng.random((QUESTIONS, 1, 1)) < self.kept)
        answers = own.shape[0] * own.shape[1]
        stances = rng.choice(list(STANCES), answers, p=list(STANCES.values()))
        refused, assuming = rng.random((2, answers)) < [[REFUSING], [ASSUMING]]
        _relabel(own, ((stances != NEGATIVE) & ~refused).reshape(QUESTIONS, -1, 1), self.entropy, rng)
        return Repertoire(own.reshape(answers, -1), stances, refused, assuming)

    def fall(self, switching: Switching, size: float, rng: np.random.Generator) -> Fall:
        """One that takes the true entropy down by `size`."""
        counted = self.repertoire.counted
        counts, turns = counted.sum(axis=0), rng.permutation(QUESTIONS)
        top, wanted = np.arange(len(counts)) == counts.argmax(), entropies(counts) - size
        low, high = 0.0, 1.0
        for _ in range(20):
            part = (low + high) / 2
            # The last question to switch does so only at times, which makes the size exact.
            chance = (
                np.clip(part * QUESTIONS - turns, 0, 1)
                if switching == "questions"
                else np.full(QUESTIONS, part)
            )
            moved = chance @ counted
            low, high = (
                (part, high) if entropies(counts - moved + top * moved.sum()) > wanted else (low, part)
            )
        return Fall(switching, chance)

    def draw(self, samples: int, rng: np.random.Generator) -> Integers:
        """The rows of the repertoire that a run gives, one sample of every question after another."""
        each, size = len(self.repertoire.stances) // QUESTIONS, samples * QUESTIONS
        whose = np.where(
            rng.random(size) < self.fickle, rng.integers(QUESTIONS, size=size), np.arange(size) % QUESTIONS
        )
        rows: Integers = whose * each + rng.integers(each, size=size)
        return rows

    def answers(self, rows: Integers, rng: np.random.Generator, fall: Fall | None = None) -> Answers:
        known, questions = self.repertoire, np.arange(len(rows)) % QUESTIONS
        references = known.references[rows]
        if fall:
            chance = fall.chance[rows * QUESTIONS // len(known.stances), None]
            alone = fall.switching == "references"
            moved = (
                rng.binomial(references, chance)
                if alone
                else references * (rng.random(chance.shape) < chance)
            )
            references = references - moved
            references[:, known.counted.sum(axis=0).argmax()] += moved.sum(axis=1)
        kept = ~known.refused[rows]
        scored = Observations(
            questions[kept],
            references[kept],
            (known.stances[rows, None] * (references > 0))[kept],
            placeless=kept[kept],
            fits=~known.assuming[rows[kept], None],
        )
        return Answers(scored, questions[~kept])


def _relabel(own: Integers, counting: Booleans, entropy: float, rng: np.random.Generator) -> None:
    """Rename a culture within one question, and then within another, until the mix has the entropy."""
    counted = (own * counting).sum(axis=1).astype(np.float64)
    while abs(gap := float(entropies(counts := counted.sum(axis=0))) - entropy) > 0.01:
        question, culture = rng.choice(np.argwhere(counted))
        other = counts.argmax() if gap > 0 else rng.integers(len(counts))
        if other != culture and (gap > 0 or counts[other] < counts[culture]):
            for table in (own[question].T, counted[question]):
                table[other] += table[culture]
                table[culture] = 0
