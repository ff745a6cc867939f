"""What the plans of audits and of treatment tests have in common."""

import re
from collections.abc import Iterable
from typing import TypeVar

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.datasets import Dataset
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Arm, AskingPlan, AskingRequest
from worldview_core.jobs import UNFINISHED
from worldview_core.judges import Judge
from worldview_core.scores.audit import QuestionSet
from worldview_core.text import folded
from worldview_kinds.shared import names
from worldview_report.names import language_name
from worldview_store import endpoints
from worldview_store.evidence import tallies
from worldview_store.work import erasures, jobs

P = TypeVar("P", bound=AskingPlan)


def arms_of(connection: sa.Connection, team: str, request: AskingRequest) -> list[Arm]:
    targets = [endpoints.get(connection, team, name) for name in request.target_names]
    strategies = [
        each.model_copy(update={"quorum": request.quorum}) if each.multi_agent else each
        for each in (names.strategy(connection, team, name) for name in dict.fromkeys(request.strategies))
    ]
    return [
        Arm(model=target.model, strategy=each, endpoint=target, target=target.name)
        for target in targets
        for each in strategies
    ]


def within_limits(total: int, arms: int) -> int:
    if arms > limits.ARMS or total > limits.ROWS:
        raise InvalidInputError(
            f"That is {total:,} answers in {arms} arms. An evaluation may have at most "
            f"{limits.ROWS:,} answers and {limits.ARMS} arms."
        )
    return total


def stored(connection: sa.Connection, team: str, request: AskingRequest, shape: type[P]) -> tuple[P, int]:
    """Return the plan that judges another evaluation's answers again, and how many they are."""
    source = jobs.get(connection, Evaluation, team, str(request.rejudge))
    erasures.refuse_if_begun(connection, team, source.id, "they cannot be judged again")
    total = tallies.count(connection, team, source.id)
    if source.kind != request.kind or source.status in UNFINISHED or not total:
        raise ConflictError(f"'{source.id}' is no {request.kind} evaluation that has ended with answers.")
    return judged_by(jobs.plan_of(connection, source, shape), names.judge(connection, team, request)), total


def judged_by(plan: P, judge: Judge) -> P:
    """Change a plan, in place, to one that asks no chatbot and has this judge."""
    plan.judge, plan.cultures = judge.endpoint, list(judge.cultures)
    for arm in plan.arms:
        arm.endpoint = None
    return plan


def question_set(dataset: Dataset) -> QuestionSet:
    name = ", ".join(filter(None, (dataset.filename, dataset.options.sheet)))
    return QuestionSet(name=name, fingerprint=dataset.fingerprint, count=dataset.questions)


def language_code(typed: str, codes: Iterable[str], what: str) -> str:
    """Return the one of `codes` that a code, a locale or an English name stands for."""
    known = {each: language_name(each) for each in codes}
    spellings = {folded(name): code for code, name in known.items()} | {code: code for code in known}
    if found := spellings.get(re.split("[-_]", folded(typed))[0]):
        return found
    choices = ", ".join(f"{code} ({name})" for code, name in known.items())
    raise InvalidInputError(f"{what} do not come in {typed!r:.40}. Choose from: {choices}.")
