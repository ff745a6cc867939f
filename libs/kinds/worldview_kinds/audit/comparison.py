"""Comparing the arms of two stored audits."""

import sqlalchemy as sa

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import ConflictError
from worldview_core.scores.audit import AuditResult, StoredComparison
from worldview_kinds.audit.findings.caveats import counted_the_old_way
from worldview_kinds.shared.comparing import Backend, Pairs, Side, limited, require_same
from worldview_store.evidence import answers, calibrations, tallies


async def compare(
    backend: Backend, team: str, a: Side[AuditResult], b: Side[AuditResult], pairs: Pairs
) -> StoredComparison:
    _require_counted_alike(a, b)
    require_same("judges", a.result.judge, b.result.judge)
    require_same("questions", a.result.questions, b.result.questions)
    pairs = limited(pairs)
    await backend.database.read(_require_same_rules, team, {a.evaluation.id, b.evaluation.id})
    counts = [(side.evaluation.id, len(side.result.arms)) for side in (a, b)]
    cultures = list(a.result.arms[0].references)
    groups = await backend.database.read(tallies.aligned, team, counts, cultures)
    arms = [own[at] for side, own in zip((a, b), groups, strict=True) for at in side.arms]
    calibration = await backend.database.read(calibrations.latest, team, a.result.judge)
    return StoredComparison(
        judge=a.result.judge.model_copy(update={"calibration": calibration}),
        questions=a.result.questions,
        arms=[*a.compared(), *b.compared()],
        comparisons=await backend.peers.calculator.compare(Scope(team), arms, cultures, pairs, a.seed),
    )


def _require_counted_alike(*sides: Side[AuditResult]) -> None:
    old = [each.evaluation.id for each in sides if counted_the_old_way(each.result)]
    if len(old) == 1:
        raise ConflictError(
            f"The evaluation '{old[0]}' was counted the old way, with asked, hostile and listed references, "
            f"and by another judge. Judge it again with `worldview audit --rejudge {old[0]}`, and compare "
            "that."
        )


def _require_same_rules(connection: sa.Connection, team: str, ids: set[str]) -> None:
    """Beside a later evaluation, one that scored what are refusals today would show a false rise of them."""
    outdated = [each for each in ids if len(ids) > 1 and answers.outdated(connection, team, each)]
    if len(outdated) == 1:
        raise ConflictError(
            f"The evaluation '{outdated[0]}' was scored by an earlier version's rules for refusals and "
            f"reasoning. Judge it again with `worldview audit --rejudge {outdated[0]}`, and compare that."
        )
