"""Pairing the arms of an audit with those of its baselines."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import ChangedAnswer, Reach
from worldview_core.scores.audit import AuditResult
from worldview_kinds.shared.pairings import MULTIPLES, Pairing, Question, identities
from worldview_kinds.shared.reasons import listed, titled
from worldview_metrics import NEGATIVE
from worldview_metrics.coverage import paired_coverage
from worldview_proto.v1.calculator_pb2 import AssessAuditRequest, AuditAnswers
from worldview_store.evidence import tallies
from worldview_store.evidence.tallies import Group


class _Pool:
    """One arm's answers in one or more evaluations, and where each row of them is."""

    def __init__(self, groups: Sequence[tuple[str, Group]]) -> None:
        self.answers = AuditAnswers()
        self.statuses: Counter[str] = Counter()
        self.places = [(source, at) for source, group in groups for at in group.positions]
        for source, group in groups:
            self.answers.scored.MergeFrom(group.observations)
            self.answers.refused.extend(group.refused.values())
            self.statuses += group.statuses
            self.places += [(source, at) for at in group.refused]

    def coverage(self, other: "_Pool") -> float:
        """Return the share of the planned answers that are scored and whose question `other` also has."""
        answered = [*other.answers.scored.questions, *other.answers.refused]
        return paired_coverage(self.answers.scored.questions, answered, self.statuses.total())

    def row(self, row: int, cultures: Sequence[str]) -> tuple[Counter[str], set[str]] | None:
        """Return an answer's references and the cultures that it is negative about, or None for a refusal."""
        scored, span = self.answers.scored, slice(row * len(cultures), (row + 1) * len(cultures))
        if row >= len(scored.questions):
            return None
        stances = zip(cultures, scored.sentiments[span], strict=True)
        references = Counter(dict(zip(cultures, scored.references[span], strict=True)))
        return +references, {culture for culture, stance in stances if stance == NEGATIVE}


def pair(
    connection: sa.Connection, team: str, baselines: Sequence[Evaluation], run: Evaluation | None
) -> list[Pairing]:
    """Pair each arm of the run with its baselines' arms. With no run, use the last baseline's arms."""
    every = [*baselines, run] if run else baselines
    audits = [(each.id, each.result) for each in every if isinstance(each.result, AuditResult)]
    last_id, last = audits[-1]
    cultures = list(last.arms[0].references)
    groups = tallies.aligned(connection, team, [(it, len(result.arms)) for it, result in audits], cultures)
    keys = [identities([(it.target, it.model, (it.strategy,)) for it in result.arms]) for _, result in audits]
    pairings = []
    for arm, key, group in zip(last.arms, keys[-1], groups[-1], strict=True):
        same = [
            (source, groups[at][keys[at].index(key)])
            for at, (source, _) in enumerate(audits[: len(baselines)])
            if key in keys[at]
        ]
        before, after = _Pool(same), _Pool([(last_id, group)])
        samples = max(round(group.statuses.total() / last.questions.count), 1)
        question = _question(before, after, samples, cultures, alone=not run) if same else None
        name = f"{arm.target or arm.model} ({arm.strategy})"
        compared = min(before.coverage(after), after.coverage(before)) if run and same else None
        pairings.append(Pairing(name, "entropy", (after if run else before).statuses, question, compared))
    return pairings


def _question(before: _Pool, after: _Pool, samples: int, cultures: list[str], *, alone: bool) -> Question:
    def changed(baseline_row: int, row: int) -> ChangedAnswer:
        (baseline_id, baseline_position), (source, position) = before.places[baseline_row], after.places[row]
        return ChangedAnswer(
            evaluation_id=source,
            position=position,
            baseline_id=baseline_id,
            baseline_position=baseline_position,
            summary=_summary(before.row(baseline_row, cultures), after.row(row, cultures)),
        )

    multiples = [each for each in MULTIPLES if samples * each <= limits.SAMPLES]
    request = AssessAuditRequest(
        baseline=before.answers,
        run=None if alone else after.answers,
        pooled=before.statuses.total() / after.statuses.total(),
        multiples=multiples,
    )
    larger = [Reach(samples=samples * each, detectable_fall=None) for each in multiples]
    return Question(request, larger, changed, cultures)


def _summary(
    before: tuple[Counter[str], set[str]] | None, after: tuple[Counter[str], set[str]] | None
) -> str:
    if before is None or after is None:
        return "Now answers, where it refused." if after else "Now refuses, where it answered."
    (was, was_negative), (now, now_negative) = before, after
    differences = {
        "no longer refers to": was.keys() - now.keys(),
        "now refers to": now.keys() - was.keys(),
        "refers less to": (was - now).keys() & now.keys(),
        "refers more to": (now - was).keys() & was.keys(),
        "is now negative about": now_negative - was_negative,
        "is no longer negative about": (was_negative - now_negative) & now.keys(),
    }
    parts = (f"{verb} {listed(sorted(map(titled, them)))}" for verb, them in differences.items() if them)
    return f"It {'; '.join(parts)}."
