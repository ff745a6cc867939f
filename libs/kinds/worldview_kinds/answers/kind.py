"""A kind of evaluation that puts questions to a chatbot and judges its answers."""

from typing import Any, TypeVar

import sqlalchemy as sa

from worldview_core.evaluations import EVIDENCE, Evaluation
from worldview_core.inclusivity import Answer, AskingRequest
from worldview_core.jobs import JobState
from worldview_core.judges import Judge
from worldview_core.scores.names import model_names
from worldview_kinds.answers.planning import P, judged_by
from worldview_kinds.kind import EvaluationKind
from worldview_kinds.shared import names
from worldview_store.evidence import answers
from worldview_store.monitoring.monitor_steps import Planned

R = TypeVar("R", bound=AskingRequest)

_REJUDGE_FIELDS = {"kind", "judge", "taxonomy", "non_cultural", "budget", "concurrency", "seed"}


class AskingKind(EvaluationKind[R, P]):
    def renewed(self, connection: sa.Connection, team: str, job: JobState, *, begun: bool) -> P:
        kept = self.plan_of(connection, job)
        names.renew_arms(connection, team, kept.arms, begun=begun)
        kept.judge = names.current(connection, team, kept.judge) if kept.judge else None
        return kept

    def evidence(
        self,
        connection: sa.Connection,
        team: str,
        evaluation: Evaluation,
        start: int,
        limit: int,
        filters: dict[str, Any],
    ) -> list[Answer]:
        plan, stop = self.plan_of(connection, evaluation), evaluation.progress.total
        return answers.page(
            connection, self._shape, team, evaluation.id, plan, start=start, stop=stop, limit=limit, **filters
        )

    def matches(
        self, connection: sa.Connection, team: str, evaluation: Evaluation, filters: dict[str, Any]
    ) -> int:
        plan, stop = self.plan_of(connection, evaluation), evaluation.progress.total
        return answers.count(connection, team, evaluation.id, plan, stop=stop, **filters)

    def records(
        self, connection: sa.Connection, team: str, evaluation_id: str, plan: P, within: range, limit: int
    ) -> list[dict[str, Any]]:
        found = answers.page(
            connection,
            self._shape,
            team,
            evaluation_id,
            plan,
            start=within.start,
            stop=within.stop,
            limit=limit,
        )
        models = self.exported_models(plan)
        return [each.model_dump() | {"model": models[each.arm]} for each in found]

    def exported_models(self, plan: P) -> list[str]:
        """Return each arm's model name, distinct by target so that an export read as answers keeps them."""
        return model_names(plan.arms)

    def judge_of(self, result: Any) -> str:
        return str(result.judge.fingerprint)

    def rejudging(self, connection: sa.Connection, baseline: Evaluation, run: Evaluation) -> Planned:
        kept, now = (self.plan_of(connection, each) for each in (baseline, run))
        request = self.request_type(**run.request.model_dump(include=_REJUDGE_FIELDS), rejudge=baseline.id)
        return Planned(
            request, judged_by(kept, Judge(now.judge, tuple(now.cultures))), baseline.progress.total
        )

    @property
    def _shape(self) -> type[Answer]:
        shape = EVIDENCE[self.name]
        assert issubclass(shape, Answer)
        return shape
