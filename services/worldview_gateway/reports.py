"""Gathering what an evaluation's report shows. Of the texts, only those that it shows are read."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from worldview_core.errors import ConflictError, NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_gateway.comparisons import compare
from worldview_gateway.context import Services
from worldview_kinds.registry import evaluation_kind
from worldview_kinds.shared.comparing import name_after_file
from worldview_report.arms import counterparts
from worldview_report.material import Earlier, Material
from worldview_store.monitoring import monitor_runs
from worldview_store.work import jobs


@dataclass(frozen=True)
class Against:
    """An earlier evaluation to compare with. By default, each arm is paired with the one most like it."""

    evaluation_id: str
    its_arm: int | None = None
    own_arm: int | None = None
    every_pair: bool = False


async def gather(
    backend: Services, team: str, evaluation_id: str, against: Against | None, *, exhibits: bool = True
) -> Material:
    material = await backend.database.read(_material, team, evaluation_id, exhibits)
    evaluation = material.evaluation
    if against:
        return replace(material, earlier=await _earlier(backend, team, evaluation, against))
    if evaluation.monitor:
        verdict, baseline = await backend.database.read(monitor_runs.judged, team, evaluation)
        material = replace(material, verdict=verdict)
        if baseline and evaluation.id not in baseline:
            # It may have been deleted since, and nobody asked for it.
            with suppress(NotFoundError, ConflictError):
                return replace(
                    material, earlier=await _earlier(backend, team, evaluation, Against(max(baseline)))
                )
    return material


def _material(connection: sa.Connection, team: str, evaluation_id: str, exhibits: bool) -> Material:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    if evaluation.result is None:
        raise ConflictError(
            f"The evaluation '{evaluation_id}' has no result: its status is {evaluation.status}."
        )
    kind = evaluation_kind(evaluation.kind)
    kind.complete(connection, team, evaluation)
    name_after_file(evaluation)
    plan = kind.plan_of(connection, evaluation)
    material = kind.material(evaluation, plan)
    return kind.with_exhibits(connection, team, plan, material) if exhibits else material


async def _earlier(backend: Services, team: str, evaluation: Evaluation, against: Against) -> Earlier:
    other = await backend.database.read(jobs.get, Evaluation, team, against.evaluation_id)
    if not (evaluation.arms and other.arms and evaluation.kind == other.kind):
        raise ConflictError(f"Only two evaluations of one kind compare, and '{other.id}' must have a result.")
    name_after_file(other)
    chosen = against.every_pair or (against.its_arm, against.own_arm) != (None, None)
    pairs = None if chosen else counterparts(other.arms, evaluation.arms)
    if pairs == []:
        raise ConflictError(f"No one arm of '{other.id}' is like an arm of this evaluation. Choose the arms.")
    found = await compare(backend, team, (other.id, against.its_arm), (evaluation.id, against.own_arm), pairs)
    for each in found.comparisons:
        each.a, each.b = found.arms[each.a].arm, found.arms[each.b].arm
    return Earlier(other.id, other.finished_at, other.arms, found.comparisons, getattr(found, "notice", None))
