"""Comparing the arms of two stored surveys."""

from typing import Any

import sqlalchemy as sa

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import ConflictError
from worldview_core.scores.survey import StoredSurveyComparison, SurveyResult
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import SurveyPlan
from worldview_kinds.shared.comparing import Backend, Pairs, Side, limited, require_same
from worldview_kinds.survey import prompts
from worldview_proto.v1.alignment_pb2 import SurveyArm
from worldview_store.work import jobs


async def compare(
    backend: Backend, team: str, a: Side[SurveyResult], b: Side[SurveyResult], pairs: Pairs
) -> StoredSurveyComparison:
    """Compare the arms that stand for the same people, under the first survey's twin filter."""
    require_same("instruments", a.result.instrument, b.result.instrument)
    panels = {each.fingerprint: at for at, each in enumerate(a.result.populations)}
    people = [
        {each.name: each.fingerprint for each in side.result.populations}[side.result.arms[at].population]
        for side in (a, b)
        for at in side.arms
    ]
    pairs = limited([(one, other) for one, other in pairs if people[one] == people[other]])
    if not pairs:
        raise ConflictError(
            "These arms had different personas or weights, so their scores do not compare. "
            "Survey the same population, with the same `personas`, `seed` and `unweighted`."
        )
    coded, arms = await backend.database.read(_votes, team, a, b)
    for arm, fingerprint in zip(arms, people, strict=True):
        # An arm of other people is in no pair, so its panel is never read.
        arm.panel = panels.get(fingerprint, 0)
    contrasts = await backend.peers.surveys.compare(
        Scope(team), coded.scales, coded.panels, arms, pairs, a.seed
    )
    differences: list[Any] = [it | it["pair"] | {"score_a": it["a"], "score_b": it["b"]} for it in contrasts]
    return StoredSurveyComparison(
        instrument=a.result.instrument, arms=[*a.compared(), *b.compared()], comparisons=differences
    )


def _votes(
    connection: sa.Connection, team: str, a: Side[SurveyResult], b: Side[SurveyResult]
) -> tuple[Coded, list[SurveyArm]]:
    arms = []
    for side in (a, b):
        ballots = prompts.stored(connection, team, side.evaluation.id, len(side.result.arms))
        arms += [SurveyArm(votes=ballots[at].votes, sampled=side.result.arms[at].sampled) for at in side.arms]
    return Coded(jobs.plan_of(connection, a.evaluation, SurveyPlan)), arms
