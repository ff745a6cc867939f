"""What a kind of job provides. The gateway and the worker know the kinds only through this."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from worldview_core.chatbots.budgets import Forecast
from worldview_core.errors import ConflictError
from worldview_core.evaluations import EVIDENCE, ComparisonOfTwo, Evaluation, Evidence
from worldview_core.jobs import JobRequest, JobState
from worldview_core.monitoring.changes import ArmVerdict, Policy
from worldview_core.references import Counting
from worldview_core.scores.audit import JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_core.scores.findings import Finding
from worldview_core.scores.treatment import Pair
from worldview_kinds.shared.comparing import Backend, Pairs, Side
from worldview_kinds.shared.judging import Judging
from worldview_kinds.shared.pairings import Pairing
from worldview_kinds.shared.procedures import Procedure
from worldview_kinds.shared.progress import Progress
from worldview_kinds.shared.samples import Sample
from worldview_kinds.shared.subjects import Subject
from worldview_kinds.shared.workloads import Workload
from worldview_report.material import Material
from worldview_runtime.rpc.peers import Peers
from worldview_store.database import Database
from worldview_store.monitoring.monitor_steps import Planned
from worldview_store.work import jobs

R = TypeVar("R", bound=JobRequest)
P = TypeVar("P", bound=BaseModel)


@dataclass(frozen=True)
class Tools:
    """What the worker hands to a procedure."""

    database: Database
    peers: Peers
    judging: Judging
    progress: Progress


class Kind(ABC, Generic[R, P]):
    # The `kind` of its request.
    name: str
    request_type: type[R]
    plan_type: type[P]

    @abstractmethod
    def plan(self, connection: sa.Connection, team: str, request: R) -> tuple[P, int]:
        """Resolve a request's names, and return the plan with its number of items."""

    @abstractmethod
    def renewed(self, connection: sa.Connection, team: str, job: JobState, *, begun: bool) -> P:
        """Return the plan with the endpoints as they are now, as people resume after fixing a URL or key."""

    @abstractmethod
    def procedure(self, tools: Tools) -> Procedure:
        """Return the procedure that the worker runs for this kind."""

    @abstractmethod
    def workloads(
        self, connection: sa.Connection, team: str, request: R, plan: P, total: int
    ) -> Iterator[Workload]:
        """Yield the calls and tokens that the job is likely to need of each endpoint."""

    def outlook(self, request: R, plan: P, total: int, forecast: Forecast) -> None:
        """Add to a forecast, in place, what the job could find."""

    def plan_of(self, connection: sa.Connection, job: JobState) -> P:
        return jobs.plan_of(connection, job, self.plan_type)


class EvaluationKind(Kind[R, P]):
    """A kind that has a result, and so evidence, an export, a report and monitors."""

    # Its name in a sentence, with the article, such as "an audit".
    noun: str
    # The query parameters that its evidence takes.
    filters: frozenset[str]
    # Whether its export leaves its people out unless they are asked for.
    has_respondents = False
    # Whether its CSV export has columns for each culture.
    has_culture_columns = False
    # The modules that its `report.html` calls.
    template_helpers: tuple[ModuleType, ...] = ()
    # The requests that the API's page offers, by name: a summary, and the fields other than `kind`.
    examples: ClassVar[dict[str, tuple[str, dict[str, Any]]]] = {}

    @property
    def folder(self) -> Path:
        """The folder with the kind's `report.html` and `console.js`."""
        return Path(inspect.getfile(type(self))).parent

    @abstractmethod
    def basis(self, plan: P, judge: JudgeIdentity | None) -> Basis:
        """Return what the scores rest on."""

    def subject(self, request: R, plan: P) -> Subject:
        return Subject.of(self.basis(plan, None), ())

    def complete(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        """Add to a result, in place, what may have changed since it was stored."""

    @abstractmethod
    def evidence(
        self,
        connection: sa.Connection,
        team: str,
        evaluation: Evaluation,
        start: int,
        limit: int,
        filters: dict[str, Any],
    ) -> Sequence[Evidence]:
        """Return a page of its items, from the position `start`."""

    def matches(
        self, connection: sa.Connection, team: str, evaluation: Evaluation, filters: dict[str, Any]
    ) -> int | None:
        """Return how many of its items pass these filters, or None if it does not count them."""
        return None

    @property
    def exported_fields(self) -> list[str]:
        # A CSV export needs `position` first, and a model's inherited fields would come before it.
        return sorted(EVIDENCE[self.name].model_fields, key=lambda name: name in Counting.model_fields)

    @abstractmethod
    def records(
        self, connection: sa.Connection, team: str, evaluation_id: str, plan: P, within: range, limit: int
    ) -> list[dict[str, Any]]:
        """Return some rows of its export."""

    def about(self, evaluation: Evaluation, plan: P, bare: bool) -> dict[str, Any]:
        """Return the kind's own fields for the `about` record of an export, beyond the basis."""
        return {}

    @abstractmethod
    def material(self, evaluation: Evaluation, plan: P) -> Material:
        """Return the data that the summary and the report are written from."""

    def with_exhibits(self, connection: sa.Connection, team: str, plan: P, material: Material) -> Material:
        """Add the answers that its report shows."""
        return material

    @abstractmethod
    def finding(self, material: Material) -> Finding:
        """Return the summary of the result, in plain words."""

    def report(self, material: Material) -> str:
        # Imported here, so that no start-up waits for the templating library.
        from worldview_report import page

        return page.render(
            self.folder / "report.html", material, self.finding(material), self.template_helpers
        )

    async def compare(
        self, backend: Backend, team: str, a: Side[Any], b: Side[Any], pairs: Pairs
    ) -> ComparisonOfTwo:
        raise ConflictError(f"The evaluation '{a.evaluation.id}' is {self.noun}, which cannot be compared.")

    def pairs(
        self, connection: sa.Connection, team: str, evaluation: Evaluation, arm: int, group: str, measure: str
    ) -> list[Pair]:
        """Return some of a group's answers, each beside another's to the same request."""
        raise ConflictError(f"The evaluation '{evaluation.id}' is {self.noun}, which has no groups.")

    def samples(self, latest: Any) -> Iterable[Sample]:
        """Return the gauges of one arm's latest scores."""
        return ()

    @abstractmethod
    def primary_scores(self, result: Any) -> list[float | None]:
        """Return, for each arm, the score that a monitor shows."""

    def judge_of(self, result: Any) -> str | None:
        """Return the fingerprint of the judge that a monitor must keep the same, if there is one."""
        return None

    def rejudging(self, connection: sa.Connection, baseline: Evaluation, run: Evaluation) -> Planned:
        """Return the job that judges a baseline's answers with a run's judge, if `judge_of` gives one."""
        raise NotImplementedError

    def verdict(
        self, baselines: Sequence[Evaluation], run: Evaluation | None, policy: Policy
    ) -> list[ArmVerdict] | None:
        """Return a monitor's verdict on each arm, or None to have the calculator test the `pairings`."""
        return None

    def pairings(
        self, connection: sa.Connection, team: str, baselines: Sequence[Evaluation], run: Evaluation | None
    ) -> list[Pairing]:
        return []
