"""Has the judge read a fixed set of texts on every run, to tell its drift from the chatbot's."""

from functools import cache
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.analyses import Judgment
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import HaltError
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
from worldview_worker.monitors.assessing import Assessor

# Stored readings are of these very texts, so neither the set nor the choice from it may change.
_LABELS = "worldview-labels-v1"
_TEXTS = 96


class Readings(BaseModel):
    """Stored as JSON, so a new field needs a default."""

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
        try:
            judged = await self._judges.judge(
                Scope(lease.team, max_concurrency=evaluation.request.concurrency),
                Judge(plan.judge, tuple(plan.cultures)),
                [Passage(text) for text in fixed_texts()],
                non_cultural=evaluation.request.non_cultural,
            )
        except HaltError as halt:
            # The evaluation has succeeded, so there is nothing to resume.
            cause = str(halt).replace("then resume", "then run the monitor again")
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


def accepted_at(monitor: sa.Row[Any], evaluation: Evaluation) -> float:
    """When a drift was last accepted, or 0. Older runs were judged otherwise under one fingerprint."""
    if monitor.readings:
        return Readings(**monitor.readings).accepted_at
    return evaluation.created_at.timestamp() if monitor.judge_drift else 0


@cache
def fixed_texts() -> list[str]:
    """English sentences of every culture, and some of none."""
    english = (each.text for each in bundled.labels(_LABELS) if each.language == "en")
    return sorted(english, key=fingerprint)[:_TEXTS]


def _reading(judgment: Judgment) -> tuple[list[Reference], dict[str, Sentiment]]:
    return judgment.references or [], judgment.sentiment or {}
