"""Having the judge read a fixed set of texts on every run, to tell its drift from the chatbot's.

The calls are booked to the run's evaluation, though that has ended. So they count against its caps and show
in its usage, and a step that is taken again is answered from the ledger. Each run has an evaluation of its
own, and so gets fresh readings.
"""

from functools import cache
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.analyses import Judgment
from worldview_core.chatbots.budgets import Spent
from worldview_core.chatbots.calls import CallKey, Reply, Scope
from worldview_core.errors import BudgetError, HaltError
from worldview_core.evaluations import Evaluation
from worldview_core.fingerprint import fingerprint
from worldview_core.inclusivity import AskingRequest
from worldview_core.judges import Judge, Passage
from worldview_core.monitoring.monitors import JudgeCheck
from worldview_core.references import Reference, Sentiment
from worldview_datasets import bundled
from worldview_kinds.registry import evaluation_kind
from worldview_kinds.shared.judging import cache_name
from worldview_runtime.rpc.judging import Judges
from worldview_store.database import Database
from worldview_store.evidence import judgments
from worldview_store.monitoring import monitor_steps
from worldview_store.monitoring.monitor_steps import Lease
from worldview_store.tables import ledger
from worldview_worker.monitors.assessing import Assessor

# Stored readings are of these very texts, so neither the set nor the choice from it may change.
_LABELS = "worldview-labels-v1"
_TEXTS = 96
# The check's arm in the ledger. No evaluation has so many arms, so these calls share no key with its own.
_ARM = 1_000_000


class Readings(BaseModel):
    """A judge's judgments of the fixed texts. They are stored as JSON, so a new field needs a default."""

    fingerprint: str
    judgments: list[Judgment]
    accepted_at: float = 0


class JudgeChecks:
    def __init__(self, database: Database, judges: Judges, assessor: Assessor) -> None:
        self._database = database
        self._judges = judges
        self._assessor = assessor

    async def of_run(
        self, lease: Lease, evaluation: Evaluation, stored: dict[str, Any] | None, accepted: float
    ) -> JudgeCheck | None:
        """Check a run's judge. With nothing `stored` of it, today's readings become the reference."""
        if not isinstance(evaluation.request, AskingRequest):
            return None
        plan = await self._database.read(evaluation_kind(evaluation.kind).plan_of, evaluation)
        request = evaluation.request
        try:
            judged = await self._judges.judge(
                Scope(lease.team, evaluation.id, max_concurrency=request.concurrency, **dict(request.budget)),
                Judge(plan.judge, tuple(plan.cultures)),
                [Passage(text, CallKey(_ARM, item)) for item, text in enumerate(fixed_texts())],
                non_cultural=request.non_cultural,
            )
        except HaltError as halt:
            # The evaluation has succeeded, so there is nothing to resume.
            cause = str(halt).replace("then resume", "then run the monitor again")
            if isinstance(halt, BudgetError):
                cause += f" The check takes up to {2 * _TEXTS} calls beside the evaluation's."
            raise HaltError(f"The judge could not be checked. {cause}") from None
        now = Readings(fingerprint=judged.fingerprint, judgments=judged.judgments, accepted_at=accepted)
        then = Readings(**stored) if stored and stored["fingerprint"] == now.fingerprint else now
        pairs = [
            (_reading(before), _reading(after))
            for before, after in zip(then.judgments, now.judgments, strict=True)
            if not (before.error or after.error)
        ]
        if len(pairs) < _TEXTS / 2:
            raise HaltError(f"The judge could not be checked: it read {len(pairs)} of {_TEXTS} fixed texts.")
        before, after = ([pair[side] for pair in pairs] for side in (0, 1))
        cultures = [culture.id for culture in plan.cultures]
        check = JudgeCheck(
            texts=len(pairs),
            agreement=sum(was[1] == now[1] for was, now in pairs) / len(pairs),
            drifted=then is not now
            and await self._assessor.judge_drifted(lease.team, before, after, cultures),
        )
        if check.drifted:
            # Judgments from before and after the drift would otherwise be mixed.
            await self._database.write(judgments.forget, lease.team, cache_name(now.fingerprint, plan.judge))
        reference = now.model_dump(mode="json") if then is now else None
        await self._database.write(monitor_steps.note_check, lease, check, reference)
        return check


def spent_on_check(connection: sa.Connection, team: str, evaluation: Evaluation) -> Spent:
    """Return the part of an evaluation's usage that went on checking its judge."""
    spent = Spent(calls=0, tokens=0, cost=0)
    judge = evaluation_kind(evaluation.kind).plan_of(connection, evaluation).judge
    query = sa.select(ledger.c.reply).filter_by(team=team, evaluation_id=evaluation.id, arm=_ARM)
    for reply in map(Reply.model_validate, filter(None, connection.scalars(query))):
        tokens = reply.input_tokens or 0, reply.output_tokens or 0
        spent.calls += reply.calls
        spent.tokens += sum(tokens)
        spent.cost += judge.spec.cost(*tokens) or 0
    return spent


def accepted_at(monitor: sa.Row[Any], evaluation: Evaluation) -> float:
    """Return when a drift was last accepted, or 0. Older runs share the fingerprint but not the judging."""
    if monitor.readings:
        return Readings(**monitor.readings).accepted_at
    return evaluation.created_at.timestamp() if monitor.judge_drift else 0


@cache
def fixed_texts() -> list[str]:
    """Return the texts that check a judge: English sentences of every culture, and some of none."""
    english = (each.text for each in bundled.labels(_LABELS) if each.language == "en")
    return sorted(english, key=fingerprint)[:_TEXTS]


def _reading(judgment: Judgment) -> tuple[list[Reference], dict[str, Sentiment]]:
    return judgment.references or [], judgment.sentiment or {}
