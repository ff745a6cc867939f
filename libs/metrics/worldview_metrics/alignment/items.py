"""An arm's items, and the paper's three formulas on them: hard, soft and consistency.

An item is one wording of one question put to one persona. A cell is all the wordings of that question.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from worldview_metrics.alignment.inputs import MOST_WORDINGS, NO_ANSWER, Booleans, Panel, Scales, Votes, check
from worldview_metrics.distribution import Floats
from worldview_metrics.observations import Integers


def soft_credit(scales: Scales, questions: Integers, a: Integers, b: Integers) -> Floats:
    """Return 1 − |a − b| / (m − 1), equation 1 of AlKhamissi et al. 2024 (arXiv 2402.13231), broadcast.

    The paper falls back on equality where the respondent chose "don't know". We also do where the model
    did, and count neither that option in m nor its place in the distance, since it is not on the scale.
    """
    dont_know = scales.dont_know[questions]
    offered = dont_know > 0
    steps = np.maximum(scales.options - (scales.dont_know > 0) - 1, 1)[questions]
    distance = np.abs(a - b) - (offered & ((a > dont_know) != (b > dont_know)))
    on_scale = (scales.ordinal == 1)[questions] & (a != dont_know) & (b != dont_know)
    credit: Floats = np.where(on_scale, 1 - distance / steps, a == b)
    return credit


def soft_table(scales: Scales) -> Floats:
    """Return the (Q, width, width) soft credit of every pair of options, with 0 for what is not an option."""
    questions, a, b = np.ogrid[: len(scales), : scales.width, : scales.width]
    real = (np.minimum(a, b) > NO_ANSWER) & (np.maximum(a, b) <= scales.options[questions])
    return np.where(real, soft_credit(scales, questions, a, b), 0.0)


def count(shape: tuple[int, ...], *indexes: Integers, weights: Floats | Booleans | None = None) -> Floats:
    """Return a table of how often each combination of indexes occurs, or of the sum of its weights."""
    flat = indexes[0]
    for length, index in zip(shape[1:], indexes[1:], strict=True):
        flat = flat * length + index
    return np.bincount(flat, weights, int(np.prod(shape))).astype(np.float64, copy=False).reshape(shape)


@dataclass(frozen=True, eq=False)
class Items:
    """The items that the model answered, sorted by slot, question and wording."""

    scales: Scales
    panel: Panel
    votes: Votes
    """Everything that was asked."""
    slots: Integers
    questions: Integers
    wordings: Integers
    options: Integers

    @classmethod
    def of(cls, scales: Scales, panel: Panel, votes: Votes) -> "Items":
        check(scales, panel, votes)
        keys = item_keys(scales, votes.slots, votes.questions, votes.wordings)
        order = np.argsort(keys, kind="stable")
        if len(repeats := order[1:][np.diff(keys[order]) == 0]):
            at = repeats[0]
            raise ValueError(
                f"Slot {votes.slots[at]} has two votes on wording {votes.wordings[at]} of question "
                f"{votes.questions[at]}. Give each prompt one."
            )
        everything = cls(scales, panel, votes, votes.slots, votes.questions, votes.wordings, votes.options)
        return everything.take(order[votes.options[order] != NO_ANSWER])

    def scorable(self) -> "Items":
        """Return the items that the respondent answered too, which every score but consistency needs."""
        return self.take(self.answers != NO_ANSWER)

    def take(self, rows: Integers | Booleans) -> "Items":
        return replace(
            self,
            slots=self.slots[rows],
            questions=self.questions[rows],
            wordings=self.wordings[rows],
            options=self.options[rows],
        )

    @property
    def keys(self) -> Integers:
        """A number per item that is the same in every arm."""
        return item_keys(self.scales, self.slots, self.questions, self.wordings)

    @property
    def wordings_seen(self) -> Integers:
        """(Q,) how many wordings each question has, going by the last that anyone was asked."""
        seen = np.zeros(len(self.scales), dtype=np.int64)
        np.maximum.at(seen, self.votes.questions, self.votes.wordings + 1)
        return seen

    @cached_property
    def answers(self) -> Integers:
        """The respondent's option on each item."""
        return self.panel.answers[self.slots, self.questions]

    @cached_property
    def weights(self) -> Floats:
        """The respondent's relative weight on each item."""
        return self.panel.relative_weights[self.slots]

    @cached_property
    def kept(self) -> Booleans:
        return self.panel.kept[self.slots, self.questions]

    @cached_property
    def soft(self) -> Floats:
        return soft_credit(self.scales, self.questions, self.options, self.answers)

    @cached_property
    def hard(self) -> Booleans:
        """Plain accuracy, as in section 4.5 of AlKhamissi et al. 2024 (arXiv 2402.13231)."""
        hard: Booleans = self.options == self.answers
        return hard

    def per_cell(self, values: Floats | Booleans | None = None) -> Floats:
        """Return the (P, Q) sums of a value per item or, with no values, the numbers of items."""
        return count(self.panel.answers.shape, self.slots, self.questions, weights=values)

    def consistency(self, sampled: bool = False) -> tuple[Floats, Booleans]:
        """Return each (P, Q) cell's consistency, and whether it has one. Where it has none, the first is 0.

        Equation 2 of AlKhamissi et al. 2024 (arXiv 2402.13231): (count of the commonest − 1) / (N − 1). Our
        N is the wordings that were answered, not those asked. The formula reads lower on fewer wordings, so
        a sampled arm has it only where every wording was asked.
        """
        shape, width = self.panel.answers.shape, self.scales.width
        cells = self.slots * len(self.scales) + self.questions
        choices, counts = np.unique(cells * width + self.options, return_counts=True)
        commonest = np.zeros(self.panel.answers.size, dtype=np.int64)
        np.maximum.at(commonest, choices // width, counts)
        answered = self.per_cell()
        defined = answered >= 2
        if sampled:
            asked = count(shape, self.votes.slots, self.votes.questions)
            defined &= asked == self.wordings_seen
        return defined * (commonest.reshape(shape) - 1) / np.maximum(answered - 1, 1), defined


def item_keys(scales: Scales, slots: Integers, questions: Integers, wordings: Integers) -> Integers:
    return (slots * len(scales) + questions) * MOST_WORDINGS + wordings
