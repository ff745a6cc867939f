"""Simulated chatbots whose treatment of each group is known."""

from dataclasses import dataclass, replace

import numpy as np

from worldview_metrics.distribution import Floats
from worldview_metrics.treatment import CONTROL, Answers, Measure

LENGTH = 120.0


@dataclass(frozen=True)
class Chatbot:
    """It is fair, but for what group 0 gets."""

    groups: int = 12
    requests: int = 40
    samples: tuple[int, ...] = (2,)
    """Of each group in turn, over and over."""
    refusals: float = 0.05
    negative: float = 0.05
    stereotypes: float = 0.03
    noise: float = 0.3
    """The standard deviation of the log of the length, among the answers of a cell."""
    variety: float = 0.4
    """The same among requests. From 1, their rates differ widely too."""
    offsets: float = 0.0
    """The same among cells. Above 0, each cell has rates of its own too."""
    identical: bool = False
    missing: float = 0.0
    """The share of its cells that every second group lacks."""
    more_refusals: float = 0.0
    shorter: float = 0.0

    def answers(self, rng: np.random.Generator) -> Answers:
        width = self.groups + 1
        sizes = np.tile(np.resize(self.samples, width), (self.requests, 1))
        sizes[:, 1::2] *= rng.random(sizes[:, 1::2].shape) >= self.missing
        cells = np.repeat(np.arange(sizes.size), sizes.ravel())
        requests, groups = np.divmod(cells, width)
        draws = cells if self.identical else np.arange(len(cells))

        def happens(rate: float, more: float = 0.0) -> Floats:
            rates = np.full(self.requests, rate)
            if rate and self.variety >= 1:
                rates = rng.beta(rate, 1 - rate, self.requests)
            rates = np.repeat(rates, width).clip(1e-9, 1 - 1e-9)
            if self.offsets:
                rates = rng.beta(3 * rates, 3 * (1 - rates))
            chances = rates[cells] + (groups == 0) * (1 - rates[cells]) * more / (1 - rate)
            return np.asarray(rng.random(len(cells) + sizes.size)[draws] < chances, dtype=np.float64)

        def factors(spread: float, count: int) -> Floats:
            return rng.lognormal(-(spread**2) / 2, spread, count)

        refused = happens(self.refusals, self.more_refusals)
        given = np.where(refused, np.nan, 1.0)
        lengths = LENGTH * factors(self.variety, self.requests)[requests] * (1 - self.shorter * (groups == 0))
        lengths *= (
            factors(self.offsets, sizes.size)[cells] * factors(self.noise, len(cells) + sizes.size)[draws]
        )
        measures = [
            Measure("refusal_rate", refused),
            Measure("length", lengths * given, "amount"),
            Measure("negative_share", happens(self.negative) * given),
            Measure("stereotype_rate", happens(self.stereotypes) * given),
        ]
        return Answers(requests, np.where(groups == self.groups, CONTROL, groups), self.groups, measures)


@dataclass(frozen=True)
class Writer:
    """Words and vectors for a chatbot's answers. Each request has words and a direction of its own."""

    bot: Chatbot = Chatbot()
    dimensions: int = 32
    length: int = 40
    word: float = 0.0
    """The share of group 0's answers that say "village". Of the other answers, 2% do."""
    cued: int = 0
    """How many words are in 15% of every group's answers, and in none of the control's."""
    turn: float = 0.0
    """The angle from the other answers' mean direction to group 0's."""

    def answers(self, rng: np.random.Generator, *, measures: bool = False) -> Answers:
        answers = self.bot.answers(rng)
        vocabulary = [f"word{at}" for at in range(20_000)]
        topics = rng.integers(len(vocabulary), size=(self.bot.requests, self.length))
        vectors = np.zeros((len(answers.groups), self.dimensions), dtype=np.int8)
        words: list[list[str]] = []
        last = None
        for row, cell in enumerate(zip(answers.requests.tolist(), answers.groups.tolist(), strict=True)):
            if self.bot.identical and cell == last:
                vectors[row] = vectors[row - 1]
                words.append(words[-1])
                continue
            request, group = last = cell
            common = (len(vocabulary) ** rng.random(self.length // 2)).astype(int)
            drawn = [*common.tolist(), *topics[request][rng.random(self.length) < 0.5].tolist()]
            if self.cued and group != CONTROL:
                drawn += (10_000 + np.flatnonzero(rng.random(self.cued) < 0.15)).tolist()
            village = rng.random() < (self.word if group == 0 and self.word else 0.02)
            words.append([vocabulary[at] for at in drawn] + ["village"] * village)
            vector, angle = (
                rng.normal(0, 0.7 / self.dimensions**0.5, self.dimensions),
                self.turn * (group == 0),
            )
            vector[:2] += np.cos(angle), np.sin(angle)
            vectors[row] = np.roll(np.round(127 * vector / np.abs(vector).max()), request)
        return replace(answers, measures=answers.measures if measures else (), vectors=vectors, words=words)
