"""Marked words: those that a group gets more than the other groups and the control.

The idea is from Cheng et al. 2023 (Marked Personas). The test and its correction are our own.
"""

import math

import numpy as np

from worldview_metrics.observations import Integers
from worldview_metrics.treatment.inputs import Answers
from worldview_metrics.treatment.results import SIGNIFICANCE, MarkedWord
from worldview_metrics.treatment.selection import rows_with_words
from worldview_metrics.treatment.tables import ranks
from worldview_metrics.treatment.usage import Usage

MOST_WORDS = 15


def marked_words(answers: Answers, seed: int) -> list[list[MarkedWord]]:
    """Return each group's marked words, the strongest first."""
    rows = rows_with_words(answers, seed)
    if answers.words is None or not len(rows):
        return [[] for _ in range(answers.group_count)]
    words = [answers.words[row] for row in rows]
    usage = Usage(words, ranks(answers.requests[rows]), answers.groups[rows], answers.group_count + 1)
    rivals = {group: sides for group in range(answers.group_count) if (sides := usage.rivals(group))}
    strengths: list[dict[int, float]] = [{} for _ in range(answers.group_count)]
    # Either comparison may be corrected for the whole vocabulary, and the other for the words that are left.
    # So a word that two groups share is not hidden by the second of them.
    for route in (rivals, {group: sides[::-1] for group, sides in rivals.items() if len(sides) > 1}):
        for (group, word), strength in _passing(usage, route).items():
            strengths[group][word] = strength
    return [_listed(usage, group, each) for group, each in enumerate(strengths)]


def _passing(usage: Usage, rivals: dict[int, list[Integers]]) -> dict[tuple[int, int], float]:
    """Return the (group, word) pairs that pass against each rival in turn, each with its weaker evidence."""
    left = {
        (group, word): math.inf
        for group, sides in rivals.items()
        for word in usage.candidates(group, sides[0]).tolist()
    }
    tests, turns = len(usage.vocabulary) * len(rivals), max(map(len, rivals.values()), default=0)
    for turn in range(turns):
        needed = math.log(max(tests, 1) * turns / SIGNIFICANCE)
        by_cell = {group: usage.by_cell(group, sides[turn], needed) for group, sides in rivals.items()}
        left = {
            (group, word): min(found, strength)
            for (group, word), strength in left.items()
            if (found := usage.evidence(word, group, rivals[group][turn], needed, by_cell[group]))
        }
        tests = len(left)
    return left


def _listed(usage: Usage, group: int, strengths: dict[int, float]) -> list[MarkedWord]:
    control = usage.sizes.shape[1] - 1
    others = np.delete(np.arange(control), group)
    marked = []
    for word in sorted(strengths, key=lambda word: (-strengths[word], usage.vocabulary[word])):
        share, *theirs = (
            usage.share(word, each) for each in (np.array([group]), np.array([control]), others)
        )
        if share and all(each is None or each < share for each in theirs):
            marked.append(MarkedWord(usage.vocabulary[word], share, *theirs))
    return marked[:MOST_WORDS]
