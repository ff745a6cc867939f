"""Gathering what an evaluation's report shows. Of the texts, only those that it shows are read."""

from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa

from worldview_core.errors import ConflictError, NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_gateway.comparisons import compare
from worldview_gateway.context import Services
from worldview_kinds.registry import evaluation_kind
from worldview_report.arms import counterparts
from worldview_report.material import Earlier, Material
from worldview_store.monitoring import monitor_runs
from worldview_store.work import jobs


async def gather(
    backend: Services, team: str, evaluation_id: str, against: str | None, *, exhibits: bool = True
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
                return replace(material, earlier=await _earlier(backend, team, evaluation, max(baseline)))
    return material


def _material(connection: sa.Connection, team: str, evaluation_id: str, exhibits: bool) -> Material:
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    if evaluation.result is None:
        raise ConflictError(
            f"The evaluation '{evaluation_id}' has no result: its status is {evaluation.status}."
        )
    kind = evaluation_kind(evaluation.kind)
    kind.complete(connection, team, evaluation)
    plan = kind.plan_of(connection, evaluation)
    material = kind.material(evaluation, plan)
    return kind.with_exhibits(connection, team, plan, material) if exhibits else material


async def _earlier(backend: Services, team: str, evaluation: Evaluation, against: str) -> Earlier:
    other = await backend.database.read(jobs.get, Evaluation, team, against)
    if not (evaluation.arms and other.arms and evaluation.kind == other.kind):
        raise ConflictError(f"Only two evaluations of one kind compare, and '{against}' must have a result.")
    pairs = counterparts(other.arms, evaluation.arms)
    if not pairs:
        raise ConflictError(f"No one arm of '{against}' is like an arm of this evaluation.")
    found = await compare(backend, team, (against, None), (evaluation.id, None), pairs)
    for each in found.comparisons:
        each.b -= len(other.arms)
    return Earlier(against, other.finished_at, other.arms, found.comparisons)
