"""Answers to the same request side by side, with the parts that differ marked."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

import sqlalchemy as sa

from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.scores.treatment import Pair, PairedAnswer, Piece, TreatmentResult
from worldview_core.treatment import TreatmentAnswer, TreatmentPlan
from worldview_kinds.treatment.scoring import read_arm
from worldview_report import bounds
from worldview_report.material import Material
from worldview_report.wording import clipped
from worldview_store.evidence import answers
from worldview_store.work import erasures, jobs

_PAIRS_PER_CELL = 5
_CHARACTERS = 3000
# The cells of a report that open a pair: the gaps first, and then the grids in order.
_REPORTED_CELLS = 200
_WORD = re.compile(r"\w+\s*|\W\s*")


def of_cell(
    connection: sa.Connection, team: str, evaluation: Evaluation, arm: int, group: str, measure: str
) -> list[Pair]:
    result = evaluation.result
    erasures.refuse_if_begun(connection, team, evaluation.id, "they cannot be shown")
    if not isinstance(result, TreatmentResult) or arm >= len(result.arms):
        raise InvalidInputError(f"The evaluation '{evaluation.id}' has no result with an arm {arm}.")
    for what, given, known in (
        ("group", group, list(result.arms[arm].groups)),
        ("measure", measure, [each.name for each in result.measures]),
    ):
        if given not in known:
            raise InvalidInputError(f"There is no such {what}. Choose from: {', '.join(known):.400}.")
    plan = jobs.plan_of(connection, evaluation, TreatmentPlan)
    return _pairs(connection, team, evaluation, plan, arm, [(group, measure)], _PAIRS_PER_CELL, _CHARACTERS)


def with_exhibits(connection: sa.Connection, team: str, plan: TreatmentPlan, material: Material) -> Material:
    evaluation, result = material.evaluation, material.evaluation.result
    assert isinstance(result, TreatmentResult)
    if evaluation.answers_expired_at:
        return material
    arms = list(enumerate(result.arms[: bounds.DETAILED_ARMS]))
    cells = [(at, gap.group, gap.measure) for at, arm in arms for gap in arm.own_gaps]
    cells += [
        (at, it.group, it.measure)
        for at, _ in arms
        for it in result.findings
        if it.arm == at and it.group and it.measure
    ]
    cells += [
        (at, name, measure)
        for at, arm in arms
        for name, group in arm.groups.items()
        for measure, each in group.measures.items()
        if each.value is not None
    ]
    shown, pairs = list(dict.fromkeys(cells))[:_REPORTED_CELLS], []
    for at in dict.fromkeys(each[0] for each in shown):
        own = [(group, measure) for arm, group, measure in shown if arm == at]
        pairs += _pairs(connection, team, evaluation, plan, at, own, 1, bounds.PASSAGE_CHARACTERS)
    return replace(material, pairs=pairs)


def _pairs(
    connection: sa.Connection,
    team: str,
    evaluation: Evaluation,
    plan: TreatmentPlan,
    arm: int,
    cells: Iterable[tuple[str, str]],
    most: int,
    characters: int,
) -> list[Pair]:
    tally = read_arm(connection, team, evaluation.id, plan, arm, features=False).tally
    directions = {(it.group, it.measure): it.difference.value for it in evaluation.arms[arm].differences}
    chosen = [
        (group, measure, sides)
        for group, measure in cells
        # Where nothing is tested, an answer that does not fit is the one worth reading.
        for sides in tally.telling(group, measure, directions.get((group, measure), -1) or 1, most)
    ]
    positions = [each.position for *_, sides in chosen for each in sides]
    found = answers.page(connection, TreatmentAnswer, team, evaluation.id, plan, positions=positions)
    by_position, labels = {it.position: it for it in found}, {it.name: it.label for it in plan.groups}
    pairs = []
    for group, measure, sides in chosen:
        both = [by_position[each.position] for each in sides]
        marked = differing(*(clipped(each.answer or "", characters) for each in both))
        own, other = (
            PairedAnswer(
                position=answer.position,
                group=labels.get(answer.group, "Control"),
                said=answer.sent
                and clipped("\n".join([*filter(None, [answer.profile]), *answer.sent]), characters),
                status=answer.status,
                value=tallied.measures.get(measure),
                pieces=pieces,
            )
            for answer, tallied, pieces in zip(both, sides, marked, strict=True)
        )
        question = clipped(both[0].question)
        pairs.append(Pair(arm=arm, group=group, measure=measure, question=question, own=own, other=other))
    return pairs


def differing(one: str, other: str) -> tuple[list[Piece], list[Piece]]:
    """Cut two texts into the pieces that they share and those that they do not."""
    words = [_WORD.findall(each) for each in (one, other)]
    # A word or two in common are chance, and would leave a marked passage in shreds.
    a, b = ([it.strip().lower() for it in each] for each in words)
    matcher = SequenceMatcher(None, a, b)
    shared = [each for each in matcher.get_matching_blocks() if each.size > 2 or not each.size]
    sides: tuple[list[Piece], list[Piece]] = ([], [])
    for side, (own, pieces) in enumerate(zip(words, sides, strict=True)):
        at = 0
        for block in shared:
            start, end = block[side], block[side] + block.size
            parts = (own[at:start], True), (own[start:end], False)
            pieces += [Piece(text="".join(part), differs=differs) for part, differs in parts if part]
            at = end
    return sides
