"""Comparing the arms of two stored audits."""

import sqlalchemy as sa

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import ConflictError
from worldview_core.inclusivity import AuditPlan
from worldview_core.scores.audit import AuditResult, StoredComparison
from worldview_kinds.audit.findings.caveats import counted_the_old_way
from worldview_kinds.shared.comparing import Backend, Pairs, Side, limited, require_same
from worldview_report.names import language_name
from worldview_report.wording import counted, listed
from worldview_store.evidence import answers, judges, tallies
from worldview_store.work import jobs


async def compare(
    backend: Backend, team: str, a: Side[AuditResult], b: Side[AuditResult], pairs: Pairs
) -> StoredComparison:
    _require_counted_alike(a, b)
    require_same("judges", a.result.judge, b.result.judge)
    notice = await backend.database.read(_overlap, team, a, b)
    pairs = limited(pairs)
    await backend.database.read(_require_same_rules, team, {a.evaluation.id, b.evaluation.id})
    counts = [(side.evaluation.id, len(side.result.arms)) for side in (a, b)]
    cultures = list(a.result.arms[0].references)
    groups = await backend.database.read(tallies.aligned, team, counts, cultures)
    arms = [own[at] for side, own in zip((a, b), groups, strict=True) for at in side.arms]
    return StoredComparison(
        judge=await backend.database.read(judges.with_accuracy, team, a.result.judge),
        questions=a.result.questions,
        notice=notice,
        arms=[*a.compared(), *b.compared()],
        comparisons=await backend.peers.calculator.compare(Scope(team), arms, cultures, pairs, a.seed),
    )


def _overlap(connection: sa.Connection, team: str, a: Side[AuditResult], b: Side[AuditResult]) -> str | None:
    """Return a notice of how many questions the two audits share, or None if they had the same."""
    if a.result.questions.fingerprint == b.result.questions.fingerprint:
        return None
    # A question is one item in all its languages, so its answers would be paired across them.
    asked = [jobs.plan_of(connection, side.evaluation, AuditPlan).languages for side in (a, b)]
    if asked[0] != asked[1]:
        first, second = (listed(map(language_name, each)) for each in asked)
        raise ConflictError(
            f"One evaluation was asked in {first} and the other in {second}, so they do not compare. "
            "Ask both in the same languages."
        )
    both, in_a, in_b = tallies.shared(connection, team, a.evaluation.id, b.evaluation.id)
    if not both:
        raise ConflictError(
            "The two evaluations had different questions, with none in common, so they do not compare. "
            "Ask both the same ones."
        )
    return (
        f"The two evaluations had different questions, so they are compared on the "
        f"{counted(both, 'question')} that they share, of {in_a:,} in the one before and {in_b:,} in the one "
        "after. Each one's own scores are of all its questions."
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
    """Raise if only one evaluation used the old rules for refusals, which would show a false rise in them."""
    outdated = [each for each in ids if len(ids) > 1 and answers.outdated(connection, team, each)]
    if len(outdated) == 1:
        raise ConflictError(
            f"The evaluation '{outdated[0]}' was scored by an earlier version's rules for refusals and "
            f"reasoning. Judge it again with `worldview audit --rejudge {outdated[0]}`, and compare that."
        )
